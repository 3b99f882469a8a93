//! The one training loop. A [`Race`] holds runs; a run takes a [`Task`] through bounded slices of
//! work, and answers with events. Whoever calls it decides when to go on, so pausing, stepping and
//! cancelling need nothing from the loop.

mod epochs;
mod learner;
pub mod metrics;
mod race;
mod run;

use burn::tensor::Tensor;
use futures::future::LocalBoxFuture;

pub use epochs::{Epochs, Place};
pub use learner::Learner;
pub use race::Race;
pub use run::Run;

use crate::Result;
use crate::data::Part;
use crate::model::Pass;
use crate::spec::{Inside, Metrics};
use crate::weights::{Layout, Params, Weights};

/// Rows that are never trained on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeldOut {
    /// They choose the checkpoint.
    Validation,
    /// They are looked at once, at the end.
    Test,
}

impl From<HeldOut> for Part {
    fn from(rows: HeldOut) -> Self {
        match rows {
            HeldOut::Validation => Self::Validation,
            HeldOut::Test => Self::Test,
        }
    }
}

/// What a lab gives the loop: a model and its data.
pub trait Task {
    /// The model's tensors.
    fn layout(&self) -> Layout;

    /// Its starting weights.
    fn start(&mut self, seed: u32) -> Weights {
        self.layout().draw(seed)
    }

    /// Batches in one pass over the training rows.
    fn steps_per_epoch(&self) -> u32;

    /// Waits for the data of this step, counted from 0, and gives its number of examples.
    fn load_step(&mut self, step: u32) -> LocalBoxFuture<'_, Result<usize>>;

    /// The loss on the batch that was loaded last.
    fn loss(&self, params: &Params, pass: &mut Pass) -> Tensor<1>;

    /// Waits for held-out rows, and gives the number of batches that they make.
    fn load_held_out(&mut self, rows: HeldOut) -> LocalBoxFuture<'_, Result<usize>>;

    /// The outputs for one of those batches.
    fn predict(&self, params: &Params, rows: HeldOut, batch: usize) -> Tensor<1>;

    /// From all validation outputs: the merit that picks the best checkpoint, and what to report.
    fn validate(&self, outputs: &[f32]) -> (f64, Metrics);

    /// The final figures, from the best checkpoint's outputs.
    fn test(&self, validation: &[f32], test: &[f32]) -> Metrics;

    /// Makes a checkpoint into a model that stands alone, if this task has such a thing.
    fn export(&self, weights: &Weights, validation: &[f32]) -> Option<Weights>;

    /// Looks inside the network, if there is anything to see. The validation rows are loaded.
    fn inspect<'a>(&'a self, params: &'a Params) -> LocalBoxFuture<'a, Result<Option<Inside>>>;
}
