//! What the training loop reports. `run` is always an index into the experiment's runs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{DataSummary, Filters, Gauges, Measurement, Review, Shift, Suspects};

/// Measurements by name. Every value is finite.
pub type Metrics = BTreeMap<String, f64>;

/// Something that happened in an experiment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Event {
    /// The runs are ready, and will take at most these numbers of steps.
    Started { data: DataSummary, steps: Vec<u32> },
    /// A run has taken one step for each of `losses`, the last of them being `step`.
    Trained { run: usize, step: u32, losses: Vec<f32> },
    /// A run's error was measured on a sample of its training rows.
    Measured { run: usize, step: u32, measurement: Measurement },
    /// A run has news.
    Noted { run: usize, step: u32, note: Note },
    /// A run was measured on validation data.
    Validated { run: usize, step: u32, metrics: Metrics },
    /// A run's insides were measured.
    Inspected { run: usize, step: u32, inside: Inside },
    /// A run has a new best model, as a safetensors file.
    Improved {
        run: usize,
        step: u32,
        #[serde(with = "serde_bytes")]
        model: Vec<u8>,
    },
    /// A run is over.
    Ended { run: usize, outcome: Outcome },
}

impl Event {
    /// The run that it is about, and the step that this had come to.
    pub fn place(&self) -> Option<(usize, u32)> {
        match *self {
            Self::Started { .. } => None,
            Self::Ended { run, ref outcome } => Some((run, outcome.steps)),
            Self::Trained { run, step, .. }
            | Self::Measured { run, step, .. }
            | Self::Noted { run, step, .. }
            | Self::Validated { run, step, .. }
            | Self::Inspected { run, step, .. }
            | Self::Improved { run, step, .. } => Some((run, step)),
        }
    }
}

/// News from the work around training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Note {
    /// This share of the work before the first step is done.
    Preparing(f32),
    /// A step of the grid was tried, and ended after so many steps at this error.
    #[allow(missing_docs)]
    Tried { size: f32, steps: u32, error: f32 },
    /// The training set has grown.
    Gathered(Gauges),
    /// A rollback was blamed on examples.
    Blamed(Suspects),
    /// A round of training is over.
    Reviewed(Review),
    /// The nearest-case classifier and the CNN have sorted more of the stream.
    Operated([Shift; 2]),
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The run's name in the experiment.
    pub name: String,
    /// Steps taken.
    pub steps: u32,
    /// This run's own working time, without pauses, downloads or the other runs.
    pub seconds: f64,
    /// The part of `seconds` that went into training steps, not into measuring.
    pub training_seconds: f64,
    /// The best checkpoint's figures on the test rows. Empty after a divergence.
    pub metrics: Metrics,
    /// Why the run stopped early, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diverged: Option<Divergence>,
}

/// The ways in which training blows up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Divergence {
    /// The loss or an output is infinite or NaN.
    #[error("its numbers grew past what a computer can hold")]
    Overflow,
    /// The loss is finite, but hopeless.
    #[error("its loss stayed over a thousand times that of a guess")]
    Explosion,
}

/// A look inside a network, on a fixed sample of its data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inside {
    /// In a recurrent layer, the size of the last state's gradient by the word vector 0, 1, 2… places
    /// back. In a ResNet, that of the loss's gradient by each convolution's weights, from the first.
    pub gradients: Vec<f32>,
    /// What the first recurrent layer's units do.
    pub units: Option<Units>,
    /// What an autoencoder has learnt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub filters: Option<Filters>,
}

/// The candidates of a recurrent layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Units {
    /// For each unit, the steepest slope that its activation had on the sample.
    pub slopes: Vec<f32>,
    /// The candidate's values, φ(…).
    pub activations: Histogram,
    /// The candidate's input products, U x.
    pub products: Histogram,
    /// The same as the cell gets them: after batch norm, or with the bias added.
    pub inputs: Histogram,
}

impl Units {
    /// A unit is dead when its activation's slope stays below this, whatever the activation.
    pub const DEAD_SLOPE: f32 = 0.01;

    /// The share of units that pass next to no gradient.
    pub fn dead_share(&self) -> f64 {
        let dead = self.slopes.iter().filter(|&&s| s < Self::DEAD_SLOPE);
        dead.count() as f64 / self.slopes.len() as f64
    }
}

/// Where some values lie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    /// The centre of the first bin, which also takes everything below it.
    pub low: f32,
    /// The centre of the last bin, which also takes everything above it.
    pub high: f32,
    /// The share of the values in each bin.
    pub shares: Vec<f32>,
    /// The values' mean.
    pub mean: f32,
    /// The values' standard deviation.
    pub deviation: f32,
}
