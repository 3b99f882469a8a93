//! Sorting pictures into classes, as a task for the training loop.

use std::collections::HashMap;
use std::rc::Rc;

use burn::tensor::{Device, Tensor};
use rand::{RngExt, seq::SliceRandom};

use super::convolution::Extractor;
use super::resnet::input;
use crate::Result;
use crate::data::{Part, Store, album::Album};
use crate::device::read;
use crate::model::{Pass, cnn::Cnn, resnet::ResNet};
use crate::random::stream;
use crate::spec::{
    DataSet, Features, Inside, Metrics, Model, Note, Picture, SIDE, Scaling, SmallNet, SpecError,
};
use crate::train::metrics::{Marks, accuracy, named};
use crate::train::{Epochs, Rows, Task, Waiting};
use crate::weights::{Layout, Params, Weights, family::SMALL_NET};

/// Pictures in a batch for prediction.
const BATCH: usize = 50;
/// Each validation also classifies this many training pictures, which gives the training error.
const SEEN: usize = 500;
/// The first of them are the sample.
const SAMPLE: usize = 250;
/// Augmentation moves a picture by up to this many pixels.
const SHIFT: i32 = 2;
const SOFTMAX: &str = "output";

enum Net {
    Residual(SmallNet, ResNet),
    Cnn(Cnn),
    Pixels,
    /// A dense layer on features that are worked out once.
    Head(Box<Extractor>),
}

/// Some pictures of one part, by number.
type Batch = (Part, Vec<usize>);

/// A small network and its pictures.
pub struct Pictures {
    net: Net,
    album: Rc<Album>,
    epochs: Epochs,
    batch: usize,
    seed: u32,
    /// The step that was loaded last, and its batch.
    current: (u32, Batch),
    loaded: HashMap<Part, Rc<[Picture]>>,
}

impl Pictures {
    pub async fn new(
        model: Model,
        album: Rc<Album>,
        batch: usize,
        seed: u32,
        store: &dyn Store,
        device: &Device,
    ) -> Result<Self> {
        album.prefetch();
        let classes = album.shards.classes.len();
        let net = match model {
            Model::Resnet(net) => Net::Residual(net, ResNet::small(net, classes)),
            Model::Cnn => Net::Cnn(Cnn::for_pictures(classes)),
            Model::Softmax(Features::Pixels) => Net::Pixels,
            Model::Softmax(features) => Net::Head(
                Extractor::new(features, album.clone(), seed, store, device).await?.into(),
            ),
            _ => return Err(SpecError::Mixed.into()),
        };
        let (epochs, current) = (
            Epochs::new(&album.shards.training, batch, seed),
            (0, (Part::Training(0), Vec::new())),
        );
        Ok(Self { net, album, epochs, batch, seed, current, loaded: HashMap::new() })
    }

    /// The pictures that are predicted.
    fn batches(&self, rows: Rows) -> impl Iterator<Item = Batch> {
        let first = |part: Part, most: usize| {
            let count = self.album.shards.rows(part).min(most);
            (0..count)
                .step_by(BATCH)
                .map(move |start| (part, (start..count.min(start + BATCH)).collect()))
        };
        let (own, seen) = match rows {
            Rows::Sample => (SAMPLE, 0),
            Rows::Validation => (usize::MAX, SEEN),
            Rows::Test => (usize::MAX, 0),
        };
        first(rows.part(), own).chain(first(Part::Training(0), seen))
    }

    fn labels(&self, (part, numbers): &Batch) -> Vec<usize> {
        numbers.iter().filter_map(|&number| self.loaded[part][number].label).collect()
    }

    fn marks<'a>(&self, rows: Rows, logits: &'a [f32]) -> Marks<'a> {
        Marks(logits, self.batches(rows).flat_map(|batch| self.labels(&batch)).collect())
    }

    /// The share of right answers among the validation pictures, and among the training pictures after them.
    fn accuracies(&self, logits: &[f32]) -> (f64, f64) {
        let guesses = self.marks(Rows::Validation, logits).guesses();
        let (held_out, seen) = guesses.split_at(self.album.shards.validation);
        (accuracy(held_out), accuracy(seen))
    }

    fn logits(&self, params: &Params, (part, numbers): &Batch, pass: &mut Pass) -> Tensor<2> {
        let augments = pass.dropout.is_some()
            && matches!(self.net, Net::Residual(SmallNet { augment: true, .. }, _));
        let pictures = || {
            let mut rng = stream(self.seed, "augmentation", self.current.0);
            let vary = |&number: &usize| {
                let picture = &self.loaded[part][number];
                let [right, down] = [(); 2].map(|()| rng.random_range(-SHIFT..=SHIFT) as isize);
                if augments { picture.moved(rng.random(), right, down) } else { picture.clone() }
            };
            input(&numbers.iter().map(vary).collect::<Vec<_>>(), Scaling::Cifar, params.device())
        };
        match &self.net {
            Net::Residual(_, network) => network.forward(params, pictures(), pass),
            Net::Cnn(cnn) => cnn.forward(params, pictures(), pass),
            Net::Pixels => pass.dense(params, SOFTMAX, pictures().flatten(1, 3)),
            Net::Head(extractor) => {
                pass.dense(params, SOFTMAX, extractor.features(*part, numbers, params.device()))
            }
        }
    }

    fn loss_on(&self, params: &Params, batch: &Batch, pass: &mut Pass) -> Tensor<1> {
        let logits = self.logits(params, batch, pass);
        pass.cross_entropy(logits, &self.labels(batch))
    }

    async fn load(&mut self, part: Part) -> Result<()> {
        self.loaded.insert(part, self.album.rows(part).await?);
        Ok(())
    }
}

impl Task for Pictures {
    fn layout(&self) -> Layout {
        let features = match &self.net {
            Net::Residual(_, network) => return network.layout(),
            Net::Cnn(cnn) => return cnn.layout(),
            Net::Pixels => 3 * SIDE * SIDE,
            Net::Head(extractor) => extractor.width,
        };
        let mut layout = Layout::default();
        layout.add_dense(SOFTMAX, features, self.album.shards.classes.len());
        layout
    }

    fn prepare<'a>(&'a mut self, device: &'a Device) -> Waiting<'a, Option<Note>> {
        Box::pin(async move {
            let Net::Head(extractor) = &mut self.net else { return Ok(None) };
            Ok(extractor.prepare(device).await?.map(Note::Preparing))
        })
    }

    fn steps_per_epoch(&self) -> u32 {
        self.epochs.steps()
    }

    fn load_step(&mut self, step: u32) -> Waiting<'_, usize> {
        Box::pin(async move {
            let place = self.epochs.place(step);
            let part = Part::Training(place.shard);
            self.load(part).await?;
            let mut order: Vec<usize> = (0..self.loaded[&part].len()).collect();
            order.shuffle(&mut self.epochs.shuffler(place.shard, place.epoch));
            self.current = (
                step,
                (part, order.into_iter().skip(place.batch * self.batch).take(self.batch).collect()),
            );
            Ok(self.current.1.1.len())
        })
    }

    fn loss(&self, params: &Params, pass: &mut Pass) -> Tensor<1> {
        self.loss_on(params, &self.current.1, pass)
    }

    fn load_rows(&mut self, rows: Rows) -> Waiting<'_, usize> {
        Box::pin(async move {
            self.load(Part::Training(0)).await?;
            self.load(rows.part()).await?;
            Ok(self.batches(rows).count())
        })
    }

    fn predict(&self, params: &Params, rows: Rows, batch: usize) -> Tensor<1> {
        let batch = self.batches(rows).nth(batch).expect("one of the batches that were counted");
        self.logits(params, &batch, &mut rows.pass()).flatten(0, 1)
    }

    fn losses(&self, outputs: &[f32]) -> Vec<f32> {
        self.marks(Rows::Sample, outputs).losses()
    }

    fn validate(&self, outputs: &[f32]) -> (f64, Metrics) {
        let (accuracy, seen) = self.accuracies(outputs);
        (accuracy, named([("accuracy", accuracy), ("training_error", 1.0 - seen)]))
    }

    fn test(&self, validation: &[f32], test: &[f32]) -> Metrics {
        let (accuracy, seen) = self.accuracies(validation);
        named([
            ("accuracy", self.marks(Rows::Test, test).accuracy()),
            ("validation_accuracy", accuracy),
            ("training_error", 1.0 - seen),
        ])
    }

    /// Only a ResNet that learnt CIFAR-10 is marked as one, since it will be given CIFAR-10's names.
    fn export(&self, weights: &Weights, _: &[f32]) -> Option<Weights> {
        let mark = match &self.net {
            Net::Residual(net, _) if self.album.set == DataSet::Cifar10 => {
                (SMALL_NET.into(), serde_json::to_string(net).ok()?)
            }
            _ => ("classes".into(), self.album.shards.classes.join("\n")),
        };
        Some(Weights { metadata: [mark].into(), ..weights.clone() })
    }

    fn inspect<'a>(&'a self, params: &'a Params) -> Waiting<'a, Option<Inside>> {
        Box::pin(async move {
            let (Net::Residual(_, network), Some(batch)) =
                (&self.net, self.batches(Rows::Sample).next())
            else {
                return Ok(None);
            };
            let names: Vec<String> =
                network.convs().map(|conv| format!("{}.weight", conv.name)).collect();
            let tracked = params.tracking(&names);
            let all = self.loss_on(&tracked, &batch, &mut Rows::Sample.pass()).backward();
            let size = |name: &String| {
                tracked.flat(name).grad(&all).expect("the loss uses every weight").square().sum()
            };
            let gradients = read(Tensor::cat(names.iter().map(size).collect(), 0).sqrt()).await?;
            Ok(gradients
                .iter()
                .all(|size| size.is_finite())
                .then_some(Inside { gradients, ..Inside::default() }))
        })
    }
}
