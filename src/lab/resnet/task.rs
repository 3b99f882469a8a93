//! Sorting pictures into ten classes, as a task for the training loop.

use std::collections::HashMap;
use std::rc::Rc;

use burn::tensor::Tensor;
use futures::future::LocalBoxFuture;
use rand::{RngExt, seq::SliceRandom};

use super::input;
use crate::Result;
use crate::data::{Part, album::Album};
use crate::device::read;
use crate::model::{Pass, loss::cross_entropy, resnet::ResNet};
use crate::random::stream;
use crate::spec::{CLASSES, Classification, Inside, Metrics, Picture, Scaling, SmallNet};
use crate::train::{Epochs, HeldOut, Task, metrics::named};
use crate::weights::{Layout, Params, Weights, family::SMALL_NET};

/// Pictures in a batch for prediction.
const BATCH: usize = 50;
/// Each validation also classifies this many training pictures, which gives the training error.
const SEEN: usize = 500;
/// Augmentation moves a picture by up to this many pixels.
const SHIFT: i32 = 2;

/// A small network and its pictures.
pub struct Pictures {
    net: SmallNet,
    network: ResNet,
    album: Rc<Album>,
    epochs: Epochs,
    batch: usize,
    seed: u32,
    current: Vec<Picture>,
    loaded: HashMap<Part, Rc<[Picture]>>,
}

impl Pictures {
    /// Nothing is loaded yet.
    pub fn new(net: SmallNet, album: Rc<Album>, batch: usize, seed: u32) -> Self {
        let epochs = Epochs::new(&album.shards(), batch, seed);
        Self {
            net,
            network: net.into(),
            album,
            epochs,
            batch,
            seed,
            current: Vec::new(),
            loaded: HashMap::new(),
        }
    }

    /// The pictures that are predicted, in batches.
    fn held_out(&self, rows: HeldOut) -> impl Iterator<Item = &[Picture]> {
        let seen = if rows == HeldOut::Validation { SEEN } else { 0 };
        self.loaded[&rows.into()]
            .chunks(BATCH)
            .chain(self.loaded[&Part::Training(0)][..seen].chunks(BATCH))
    }

    /// The share of right answers among the held-out pictures, and among the training pictures after them.
    fn accuracies(&self, rows: HeldOut, logits: &[f32]) -> (f64, f64) {
        let guesses = logits
            .chunks(CLASSES.len())
            .map(|logits| Classification { logits: logits.to_vec() }.class());
        let right: Vec<bool> = self
            .held_out(rows)
            .flatten()
            .zip(guesses)
            .map(|(picture, guess)| picture.label == Some(guess))
            .collect();
        let share = |right: &[bool]| {
            right.iter().filter(|&&right| right).count() as f64 / right.len().max(1) as f64
        };
        let (held_out, seen) = right.split_at(self.loaded[&rows.into()].len());
        (share(held_out), share(seen))
    }

    fn logits(&self, params: &Params, pictures: &[Picture], pass: &mut Pass) -> Tensor<2> {
        self.network.forward(params, input(pictures, Scaling::Cifar, params.device()), pass)
    }

    fn loss_on(&self, params: &Params, pictures: &[Picture], pass: &mut Pass) -> Tensor<1> {
        let labels: Vec<usize> = pictures.iter().filter_map(|picture| picture.label).collect();
        cross_entropy(self.logits(params, pictures, pass), &labels)
    }
}

impl Task for Pictures {
    fn layout(&self) -> Layout {
        self.network.layout()
    }

    fn steps_per_epoch(&self) -> u32 {
        self.epochs.steps()
    }

    fn load_step(&mut self, step: u32) -> LocalBoxFuture<'_, Result<usize>> {
        Box::pin(async move {
            let place = self.epochs.place(step);
            let pictures = self.album.pictures(Part::Training(place.shard)).await?;
            let mut order: Vec<&Picture> = pictures.iter().collect();
            order.shuffle(&mut self.epochs.shuffler(place.shard, place.epoch));
            let mut rng = stream(self.seed, "augmentation", step);
            let vary = |&picture: &&Picture| {
                let [right, down] = [(); 2].map(|()| rng.random_range(-SHIFT..=SHIFT) as isize);
                if self.net.augment {
                    picture.moved(rng.random(), right, down)
                } else {
                    picture.clone()
                }
            };
            self.current =
                order.iter().skip(place.batch * self.batch).take(self.batch).map(vary).collect();
            Ok(self.current.len())
        })
    }

    fn loss(&self, params: &Params, pass: &mut Pass) -> Tensor<1> {
        self.loss_on(params, &self.current, pass)
    }

    fn load_held_out(&mut self, rows: HeldOut) -> LocalBoxFuture<'_, Result<usize>> {
        Box::pin(async move {
            for part in [Part::Training(0), rows.into()] {
                self.loaded.insert(part, self.album.pictures(part).await?);
            }
            Ok(self.held_out(rows).count())
        })
    }

    fn predict(&self, params: &Params, rows: HeldOut, batch: usize) -> Tensor<1> {
        let pictures =
            self.held_out(rows).nth(batch).expect("one of the batches that were counted");
        self.logits(params, pictures, &mut Pass::default()).flatten(0, 1)
    }

    fn validate(&self, outputs: &[f32]) -> (f64, Metrics) {
        let (accuracy, seen) = self.accuracies(HeldOut::Validation, outputs);
        (accuracy, named([("accuracy", accuracy), ("training_error", 1.0 - seen)]))
    }

    fn test(&self, validation: &[f32], test: &[f32]) -> Metrics {
        let (accuracy, seen) = self.accuracies(HeldOut::Validation, validation);
        named([
            ("accuracy", self.accuracies(HeldOut::Test, test).0),
            ("validation_accuracy", accuracy),
            ("training_error", 1.0 - seen),
        ])
    }

    /// A network that learnt the drawn shapes is not exported, since it would give them CIFAR-10's names.
    fn export(&self, weights: &Weights, _: &[f32]) -> Option<Weights> {
        let settings = serde_json::to_string(&self.net).ok().filter(|_| self.album.is_real())?;
        Some(Weights { metadata: [(SMALL_NET.into(), settings)].into(), ..weights.clone() })
    }

    fn inspect<'a>(&'a self, params: &'a Params) -> LocalBoxFuture<'a, Result<Option<Inside>>> {
        Box::pin(async move {
            let names: Vec<String> =
                self.network.convs().map(|conv| format!("{}.weight", conv.name)).collect();
            let (tracked, mut pass) =
                (params.tracking(&names), Pass { training: true, ..Pass::default() });
            let all = self
                .loss_on(&tracked, &self.loaded[&Part::Validation][..BATCH], &mut pass)
                .backward();
            let size = |name: &String| {
                tracked.flat(name).grad(&all).expect("the loss uses every weight").square().sum()
            };
            let gradients = read(Tensor::cat(names.iter().map(size).collect(), 0).sqrt()).await?;
            Ok(gradients
                .iter()
                .all(|size| size.is_finite())
                .then_some(Inside { gradients, units: None }))
        })
    }
}
