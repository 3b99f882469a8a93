//! What a lab gives the loop.

use std::future::ready;
use std::ops::Range;

use burn::tensor::{Device, Tensor};
use futures::future::LocalBoxFuture;

use crate::Result;
use crate::data::Part;
use crate::model::Pass;
use crate::spec::{Inside, Metrics, Note, Review};
use crate::weights::{Layout, Params, Weights};

/// Something that may have to wait for a download or a device.
pub type Waiting<'a, T> = LocalBoxFuture<'a, Result<T>>;

/// Rows that a model is measured on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rows {
    /// Always the same training rows. Their loss steers the step, and is what a target is set for.
    Sample,
    /// They choose the checkpoint.
    Validation,
    /// They are looked at once, at the end.
    Test,
}

impl Rows {
    /// How they go through a network. The sample does as in training, but without dropout: batch
    /// norm's running statistics lag behind the weights, and would blame a step for that.
    pub fn pass(self) -> Pass {
        Pass { training: self == Self::Sample, ..Pass::default() }
    }

    /// Where they are.
    pub fn part(self) -> Part {
        match self {
            Self::Sample => Part::Training(0),
            Self::Validation => Part::Validation,
            Self::Test => Part::Test,
        }
    }
}

/// A model and its data.
pub trait Task {
    /// The model's tensors. A model without any takes no steps.
    fn layout(&self) -> Layout;

    /// Its starting weights.
    fn start(&mut self, seed: u32) -> Weights {
        self.layout().draw(seed)
    }

    /// Does a little of the work that comes before the first step. Gives nothing once that is all done.
    fn prepare<'a>(&'a mut self, _device: &'a Device) -> Waiting<'a, Option<Note>> {
        Box::pin(ready(Ok(None)))
    }

    /// Batches in one pass over the training rows.
    fn steps_per_epoch(&self) -> u32;

    /// Waits for the data of this step, counted from 0, and gives its number of examples.
    fn load_step(&mut self, step: u32) -> Waiting<'_, usize>;

    /// The loss on the batch that was loaded last.
    fn loss(&self, params: &Params, pass: &mut Pass) -> Tensor<1>;

    /// Waits for rows to measure on, and gives the number of batches that they make.
    fn load_rows(&mut self, rows: Rows) -> Waiting<'_, usize>;

    /// The outputs for one of those batches.
    fn predict(&self, params: &Params, rows: Rows, batch: usize) -> Tensor<1>;

    /// From all outputs for the sample: the loss of each example that counts.
    fn losses(&self, outputs: &[f32]) -> Vec<f32>;

    /// From all validation outputs: the merit that picks the best checkpoint, and what to report.
    fn validate(&self, outputs: &[f32]) -> (f64, Metrics);

    /// The final figures, from the best checkpoint's outputs.
    fn test(&self, validation: &[f32], test: &[f32]) -> Metrics;

    /// Makes a checkpoint into a model that stands alone, if this task has such a thing.
    fn export(&self, _weights: &Weights, _validation: &[f32]) -> Option<Weights> {
        None
    }

    /// Looks inside the network, if there is anything to see. The sample is loaded.
    fn inspect<'a>(&'a self, _params: &'a Params) -> Waiting<'a, Option<Inside>> {
        Box::pin(ready(Ok(None)))
    }

    /// How often training may start over. A task with more than one round has a state of its own,
    /// so its run has no checkpoints to go on from.
    fn rounds(&self) -> u32 {
        1
    }

    /// Hears that these steps were undone, and gets the sample's outputs from before them.
    fn blame(&mut self, _steps: Range<u32>, _sample: &[f32]) -> Option<Note> {
        None
    }

    /// Judges a round of training by its last outputs. One that has not passed is repeated.
    fn review(&mut self, _sample: &[f32], _validation: &[f32]) -> Option<Review> {
        None
    }

    /// Does a little of the work that comes after training. Gives nothing once that is all done.
    fn operate<'a>(&'a mut self, _params: &'a Params) -> Waiting<'a, Option<Note>> {
        Box::pin(ready(Ok(None)))
    }
}
