//! Nearest neighbours as a task that takes no steps. Its "outputs" are each text's neighbours.

use std::collections::HashMap;
use std::future::ready;
use std::rc::Rc;

use burn::tensor::{Device, Tensor};

use super::task::class_figures;
use crate::data::corpus::{Corpus, Row};
use crate::data::{Part, terms::Terms};
use crate::device::floats;
use crate::model::{Pass, neighbours::Neighbours};
use crate::spec::{Metrics, Note};
use crate::train::metrics::{accuracy, guess, named};
use crate::train::{Rows, Task, Waiting};
use crate::weights::{Layout, Params};

const PLAIN: [usize; 1] = [5];
/// The numbers of neighbours that the optimised one tries.
const TRIED: [usize; 8] = [1, 3, 5, 9, 15, 25, 41, 65];
/// Of a large set, only the first shards are searched: 32,768 texts.
const SHARDS: usize = 4;
const BATCH: usize = 25;

pub struct Knn {
    corpus: Rc<Corpus>,
    optimised: bool,
    /// The terms, the stored texts, and their labels.
    memory: Option<(Terms, Neighbours, Vec<usize>)>,
    loaded: HashMap<Rows, Rc<[Row]>>,
}

impl Knn {
    pub fn new(corpus: Rc<Corpus>, optimised: bool) -> Self {
        Self { corpus, optimised, memory: None, loaded: HashMap::new() }
    }

    fn counts(&self) -> impl DoubleEndedIterator<Item = usize> {
        let stored = self.corpus.parts.shards.training[0];
        (if self.optimised { &TRIED[..] } else { &PLAIN })
            .iter()
            .map(move |&count| count.min(stored))
    }

    /// Each row's guess and label, by its first `count` neighbours. `outputs` has a label and a cosine for each neighbour.
    fn guesses(&self, rows: Rows, outputs: &[f32], count: usize) -> Vec<(usize, usize)> {
        let vote = |(neighbours, row): (&[f32], &Row)| {
            let mut votes = vec![0.0; self.corpus.parts.shards.classes.len()];
            for neighbour in neighbours.chunks(2).take(count) {
                // The plain one counts heads, and goes by similarity only in a tie.
                votes[neighbour[0] as usize] +=
                    if self.optimised { neighbour[1] } else { 1.0 + neighbour[1] / 100.0 };
            }
            (guess(&votes), row.label)
        };
        let rows = &self.loaded[&rows];
        outputs.chunks(outputs.len() / rows.len()).zip(rows.iter()).map(vote).collect()
    }

    /// The number of neighbours that validates best, and its accuracy.
    fn tuned(&self, validation: &[f32]) -> (usize, f64) {
        let accuracies = self
            .counts()
            .map(|count| (count, accuracy(&self.guesses(Rows::Validation, validation, count))));
        accuracies.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a number to try")
    }
}

impl Task for Knn {
    fn layout(&self) -> Layout {
        Layout::default()
    }

    fn prepare<'a>(&'a mut self, _: &'a Device) -> Waiting<'a, Option<Note>> {
        Box::pin(async move {
            let mut shards = Vec::new();
            for shard in 0..self.corpus.parts.shards.training.len().min(SHARDS) {
                shards.push(self.corpus.parts.rows(Part::Training(shard)).await?);
            }
            let rows = || shards.iter().flat_map(|rows| rows.iter());
            let terms = Terms::learn(rows().map(|row| row.text.as_str()), false);
            let neighbours = Neighbours::new(
                rows().map(|row| terms.bag(&row.text)).collect(),
                terms.count(),
                self.optimised,
            );
            self.memory = Some((terms, neighbours, rows().map(|row| row.label).collect()));
            Ok(None)
        })
    }

    fn steps_per_epoch(&self) -> u32 {
        0
    }

    fn load_step(&mut self, _: u32) -> Waiting<'_, usize> {
        Box::pin(ready(Ok(0)))
    }

    fn loss(&self, _: &Params, _: &mut Pass) -> Tensor<1> {
        unreachable!("a model without tensors takes no steps")
    }

    fn load_rows(&mut self, rows: Rows) -> Waiting<'_, usize> {
        Box::pin(async move {
            self.loaded.insert(rows, self.corpus.parts.rows(rows.part()).await?);
            Ok(self.loaded[&rows].len().div_ceil(BATCH))
        })
    }

    fn predict(&self, params: &Params, rows: Rows, batch: usize) -> Tensor<1> {
        let (terms, neighbours, labels) = self.memory.as_ref().expect("it was prepared");
        let (rows, count) = (
            self.loaded[&rows].iter().skip(batch * BATCH).take(BATCH),
            self.counts().next_back().unwrap_or(1),
        );
        let nearest = rows.flat_map(|row| neighbours.nearest(&terms.bag(&row.text), count));
        let outputs: Vec<f32> =
            nearest.flat_map(|(text, cosine)| [labels[text] as f32, cosine]).collect();
        let shape = [outputs.len()];
        floats(outputs, shape, params.device())
    }

    fn losses(&self, _: &[f32]) -> Vec<f32> {
        Vec::new()
    }

    fn validate(&self, outputs: &[f32]) -> (f64, Metrics) {
        let (_, accuracy) = self.tuned(outputs);
        (accuracy, named([("accuracy", accuracy)]))
    }

    fn test(&self, validation: &[f32], test: &[f32]) -> Metrics {
        let (count, validated) = self.tuned(validation);
        let mut metrics = class_figures(
            &self.guesses(Rows::Test, test, count),
            self.corpus.parts.shards.classes.len(),
        );
        metrics.extend(named([("neighbours", count as f64), ("validation_accuracy", validated)]));
        metrics
    }
}
