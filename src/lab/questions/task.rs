//! Telling insincere questions from sincere ones, as a task for the training loop.

use std::collections::HashMap;
use std::rc::Rc;

use burn::tensor::Tensor;
use futures::future::LocalBoxFuture;

use super::{batches, reader::Reader};
use crate::Result;
use crate::data::{Part, corpus::Corpus};
use crate::device::floats;
use crate::model::{Pass, loss::binary_cross_entropy, question_net::OUTPUT_BIAS};

use crate::spec::{Inside, Metrics};
use crate::train::metrics::{Answers, named};
use crate::train::{Epochs, HeldOut, Place, Task};
use crate::weights::{Layout, Params, Weights};

/// One part of the corpus, encoded and dealt into batches.
struct Encoded<I> {
    inputs: Vec<I>,
    labels: Vec<bool>,
    batches: Vec<Vec<usize>>,
    /// The epoch that `batches` were dealt for.
    epoch: Option<u32>,
}

pub struct Questions<R: Reader> {
    reader: R,
    corpus: Rc<Corpus>,
    batch: usize,
    epochs: Epochs,
    /// The log-odds of a training question being insincere.
    prior: f32,
    parts: HashMap<Part, Encoded<R::Input>>,
    /// The part and batch of the step that was loaded last.
    current: (Part, usize),
}

impl<R: Reader> Questions<R> {
    pub async fn new(reader: R, corpus: Rc<Corpus>, batch: usize, seed: u32) -> Result<Self> {
        let rows = corpus.rows(Part::Training(0)).await?;
        let count = |label| rows.iter().filter(|row| row.insincere == label).count() as f32 + 1.0;
        let (prior, current) = ((count(true) / count(false)).ln(), (Part::Training(0), 0));
        let epochs = Epochs::new(&corpus.shards.training, batch, seed);
        Ok(Self { reader, corpus, batch, epochs, prior, parts: HashMap::new(), current })
    }

    /// Encodes a part if that is still to do, and deals it for this epoch.
    async fn load(&mut self, part: Part, epoch: u32) -> Result<&[Vec<usize>]> {
        let rows = self.corpus.rows(part).await?;
        let encoded = self.parts.entry(part).or_insert_with(|| Encoded {
            inputs: rows.iter().map(|row| self.reader.encode(&row.text)).collect(),
            labels: rows.iter().map(|row| row.insincere).collect(),
            batches: Vec::new(),
            epoch: None,
        });
        if encoded.epoch.replace(epoch) != Some(epoch) {
            let lengths: Vec<usize> = encoded.inputs.iter().map(R::length).collect();
            encoded.batches = match part {
                Part::Training(shard) => {
                    let mut rng = self.epochs.shuffler(shard, epoch);
                    batches::for_training(&lengths, self.batch, &mut rng)
                }
                Part::Validation | Part::Test => batches::for_prediction(&lengths),
            };
        }
        Ok(&encoded.batches)
    }

    fn logits(&self, params: &Params, (part, batch): (Part, usize), pass: &mut Pass) -> Tensor<1> {
        let Encoded { inputs, batches, .. } = &self.parts[&part];
        let inputs: Vec<_> = batches[batch].iter().map(|&row| &inputs[row]).collect();
        self.reader.logits(params, &inputs, pass)
    }

    /// Pairs logits, which come in the order of the batches, with their labels.
    fn answers(&self, part: Part, logits: &[f32]) -> Answers {
        let Encoded { labels, batches, .. } = &self.parts[&part];
        Answers(
            logits.iter().copied().zip(batches.iter().flatten().map(|&row| labels[row])).collect(),
        )
    }
}

impl<R: Reader> Task for Questions<R> {
    fn layout(&self) -> Layout {
        self.reader.layout()
    }

    fn start(&mut self, seed: u32) -> Weights {
        let mut weights = self.layout().draw(seed);
        self.reader.adjust(&mut weights);
        // Otherwise the first steps would inflate the state, only to make up this constant.
        weights.values_mut(OUTPUT_BIAS)[0] = self.prior;
        weights
    }

    fn steps_per_epoch(&self) -> u32 {
        self.epochs.steps()
    }

    fn load_step(&mut self, step: u32) -> LocalBoxFuture<'_, Result<usize>> {
        let Place { epoch, shard, batch } = self.epochs.place(step);
        // Every run of a race encodes for itself, so each keeps only the shard that it is in.
        if self.current.0 != Part::Training(shard) {
            self.parts.remove(&self.current.0);
        }
        self.current = (Part::Training(shard), batch);
        Box::pin(async move { Ok(self.load(Part::Training(shard), epoch).await?[batch].len()) })
    }

    fn loss(&self, params: &Params, pass: &mut Pass) -> Tensor<1> {
        let Encoded { labels, batches, .. } = &self.parts[&self.current.0];
        let rows = &batches[self.current.1];
        let targets = rows.iter().map(|&row| f32::from(labels[row])).collect();
        let targets = floats(targets, [rows.len()], params.device());
        binary_cross_entropy(self.logits(params, self.current, pass), targets)
    }

    fn load_held_out(&mut self, rows: HeldOut) -> LocalBoxFuture<'_, Result<usize>> {
        Box::pin(async move { Ok(self.load(rows.into(), 0).await?.len()) })
    }

    fn predict(&self, params: &Params, rows: HeldOut, batch: usize) -> Tensor<1> {
        self.logits(params, (rows.into(), batch), &mut Pass::default())
    }

    fn validate(&self, outputs: &[f32]) -> (f64, Metrics) {
        let answers = self.answers(Part::Validation, outputs);
        let f1 = answers.confusion(answers.best_threshold()).f1();
        let merit = answers.average_precision();
        (merit, named([("f1", f1), ("precision_recall_area", merit)]))
    }

    fn test(&self, validation: &[f32], test: &[f32]) -> Metrics {
        let validation = self.answers(Part::Validation, validation);
        let (threshold, test) = (validation.best_threshold(), self.answers(Part::Test, test));
        let (counts, [low, high]) = (test.confusion(threshold), test.f1_interval(threshold));
        named([
            ("f1", counts.f1()),
            ("f1_low", low),
            ("f1_high", high),
            ("precision", counts.precision()),
            ("recall", counts.recall()),
            ("validation_f1", validation.confusion(threshold).f1()),
        ])
    }

    fn export(&self, weights: &Weights, validation: &[f32]) -> Option<Weights> {
        self.reader.export(weights, &self.answers(Part::Validation, validation))
    }

    fn inspect<'a>(&'a self, params: &'a Params) -> LocalBoxFuture<'a, Result<Option<Inside>>> {
        Box::pin(self.reader.inspect(params, &self.parts[&Part::Validation].inputs))
    }
}
