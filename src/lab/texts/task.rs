//! Sorting texts into classes, as a task for the training loop.

use std::collections::HashMap;
use std::rc::Rc;

use burn::tensor::Tensor;

use super::{batches, reader::Reader};
use crate::Result;
use crate::data::{Part, corpus::Corpus};
use crate::model::{Pass, question_net::OUTPUT_BIAS};
use crate::spec::{Inside, Metrics};
use crate::train::metrics::{Answers, Marks, accuracy, interval, macro_averages, named};
use crate::train::{Epochs, Place, Rows, Task, Waiting};
use crate::weights::{Layout, Params, Weights};

/// The first training rows are the sample.
const SAMPLE: usize = 512;

/// Some rows, encoded and dealt into batches.
struct Encoded<I> {
    inputs: Vec<I>,
    labels: Vec<usize>,
    batches: Vec<Vec<usize>>,
}

pub struct Texts<R: Reader> {
    reader: R,
    corpus: Rc<Corpus>,
    batch: usize,
    epochs: Epochs,
    /// Of two classes, the log-odds of a training text being of the second.
    prior: f32,
    measured: HashMap<Rows, Encoded<R::Input>>,
    /// Every run of a race encodes for itself, so each keeps only the shard that it is in.
    shard: Encoded<R::Input>,
    /// The place of the step that was loaded last.
    place: Option<Place>,
}

/// Accuracy, and F1, precision and recall: of the second of two classes, or averaged over more.
pub fn class_figures(guesses: &[(usize, usize)], classes: usize) -> Metrics {
    let mut metrics = if classes == 2 {
        let answers = guesses.iter().map(|&(guess, label)| (guess as f32, label == 1));
        yes_figures(&Answers(answers.collect()), 0.5)
    } else {
        let [f1, precision, recall] = macro_averages(guesses.iter().copied(), classes);
        let [low, high] = interval(guesses, |rows| macro_averages(rows, classes)[0]);
        named([
            ("f1", f1),
            ("f1_low", low),
            ("f1_high", high),
            ("precision", precision),
            ("recall", recall),
        ])
    };
    metrics.insert("accuracy".into(), accuracy(guesses));
    metrics
}

fn yes_figures(answers: &Answers, threshold: f32) -> Metrics {
    let (counts, [low, high]) = (answers.confusion(threshold), answers.f1_interval(threshold));
    named([
        ("f1", counts.f1()),
        ("f1_low", low),
        ("f1_high", high),
        ("precision", counts.precision()),
        ("recall", counts.recall()),
    ])
}

impl<R: Reader> Texts<R> {
    pub async fn new(reader: R, corpus: Rc<Corpus>, batch: usize, seed: u32) -> Result<Self> {
        let rows = corpus.parts.rows(Part::Training(0)).await?;
        let count = |label| rows.iter().filter(|row| row.label == label).count() as f32 + 1.0;
        Ok(Self {
            epochs: Epochs::new(&corpus.parts.shards.training, batch, seed),
            prior: (count(1) / count(0)).ln(),
            measured: HashMap::new(),
            shard: Encoded { inputs: Vec::new(), labels: Vec::new(), batches: Vec::new() },
            place: None,
            reader,
            corpus,
            batch,
        })
    }

    /// The first rows of a part, not yet dealt.
    async fn encode(&self, part: Part, most: usize) -> Result<Encoded<R::Input>> {
        let rows = self.corpus.parts.rows(part).await?;
        let (inputs, labels) =
            rows.iter().take(most).map(|row| (self.reader.encode(&row.text), row.label)).unzip();
        Ok(Encoded { inputs, labels, batches: Vec::new() })
    }

    fn logits(
        &self,
        params: &Params,
        rows: &Encoded<R::Input>,
        batch: usize,
        pass: &mut Pass,
    ) -> Tensor<2> {
        let inputs: Vec<_> = rows.batches[batch].iter().map(|&row| &rows.inputs[row]).collect();
        self.reader.logits(params, &inputs, pass)
    }

    /// Pairs logits, which come in the order of the batches, with their labels.
    fn marks<'a>(&self, rows: Rows, logits: &'a [f32]) -> Marks<'a> {
        let Encoded { labels, batches, .. } = &self.measured[&rows];
        Marks(logits, batches.iter().flatten().map(|&row| labels[row]).collect())
    }

    /// The same, where there are two classes.
    fn answers(&self, rows: Rows, logits: &[f32]) -> Option<Answers> {
        let answers = || {
            self.marks(rows, logits).rows().map(|(logit, label)| (logit[0], label == 1)).collect()
        };
        (self.corpus.outputs() == 1).then(|| Answers(answers()))
    }
}

fn lengths<R: Reader>(rows: &Encoded<R::Input>) -> Vec<usize> {
    rows.inputs.iter().map(R::length).collect()
}

impl<R: Reader> Task for Texts<R> {
    fn layout(&self) -> Layout {
        self.reader.layout(self.corpus.outputs())
    }

    fn start(&mut self, seed: u32) -> Weights {
        let mut weights = self.layout().draw(seed);
        self.reader.adjust(&mut weights);
        // Otherwise the first steps would inflate the state, only to make up this constant.
        if let [bias] = weights.values_mut(OUTPUT_BIAS) {
            *bias = self.prior;
        }
        weights
    }

    fn steps_per_epoch(&self) -> u32 {
        self.epochs.steps()
    }

    fn load_step(&mut self, step: u32) -> Waiting<'_, usize> {
        Box::pin(async move {
            let place @ Place { epoch, shard, batch } = self.epochs.place(step);
            if self.place.is_none_or(|last| last.shard != shard) {
                self.shard = self.encode(Part::Training(shard), usize::MAX).await?;
            }
            if self
                .place
                .replace(place)
                .is_none_or(|last| (last.shard, last.epoch) != (shard, epoch))
            {
                let mut rng = self.epochs.shuffler(shard, epoch);
                self.shard.batches =
                    batches::for_training(&lengths::<R>(&self.shard), self.batch, &mut rng);
            }
            Ok(self.shard.batches[batch].len())
        })
    }

    fn loss(&self, params: &Params, pass: &mut Pass) -> Tensor<1> {
        let batch = self.place.expect("a step was loaded").batch;
        let labels: Vec<usize> =
            self.shard.batches[batch].iter().map(|&row| self.shard.labels[row]).collect();
        let logits = self.logits(params, &self.shard, batch, pass);
        pass.cross_entropy(logits, &labels)
    }

    fn load_rows(&mut self, rows: Rows) -> Waiting<'_, usize> {
        Box::pin(async move {
            if !self.measured.contains_key(&rows) {
                let mut encoded = self
                    .encode(rows.part(), if rows == Rows::Sample { SAMPLE } else { usize::MAX })
                    .await?;
                encoded.batches = batches::for_prediction(&lengths::<R>(&encoded));
                self.measured.insert(rows, encoded);
            }
            Ok(self.measured[&rows].batches.len())
        })
    }

    fn predict(&self, params: &Params, rows: Rows, batch: usize) -> Tensor<1> {
        self.logits(params, &self.measured[&rows], batch, &mut rows.pass()).flatten(0, 1)
    }

    fn losses(&self, outputs: &[f32]) -> Vec<f32> {
        self.marks(Rows::Sample, outputs).losses()
    }

    fn validate(&self, outputs: &[f32]) -> (f64, Metrics) {
        let marks = self.marks(Rows::Validation, outputs);
        let Some(answers) = self.answers(Rows::Validation, outputs) else {
            let [f1, ..] = macro_averages(marks.guesses().into_iter(), self.corpus.outputs());
            return (marks.accuracy(), named([("accuracy", marks.accuracy()), ("f1", f1)]));
        };
        let (f1, merit) =
            (answers.confusion(answers.best_threshold()).f1(), answers.average_precision());
        (
            merit,
            named([("accuracy", marks.accuracy()), ("f1", f1), ("precision_recall_area", merit)]),
        )
    }

    fn test(&self, validation: &[f32], test: &[f32]) -> Metrics {
        let (marks, (_, validated)) = (self.marks(Rows::Test, test), self.validate(validation));
        let mut metrics =
            match self.answers(Rows::Validation, validation).zip(self.answers(Rows::Test, test)) {
                Some((validation, test)) => yes_figures(&test, validation.best_threshold()),
                None => class_figures(&marks.guesses(), self.corpus.outputs()),
            };
        metrics.extend(named([
            ("accuracy", marks.accuracy()),
            ("validation_accuracy", validated["accuracy"]),
            ("validation_f1", validated["f1"]),
        ]));
        metrics
    }

    fn export(&self, weights: &Weights, validation: &[f32]) -> Option<Weights> {
        self.reader.export(
            weights,
            self.answers(Rows::Validation, validation),
            &self.corpus.parts.shards.classes,
        )
    }

    fn inspect<'a>(&'a self, params: &'a Params) -> Waiting<'a, Option<Inside>> {
        Box::pin(self.reader.inspect(params, &self.measured[&Rows::Sample].inputs))
    }
}
