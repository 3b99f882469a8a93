//! The settings of the training loop.

use serde::{Deserialize, Serialize};

use super::CaseRule;

/// How a model learns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    /// Turns gradients into updates.
    pub optimiser: Optimiser,
    /// The step size, also called the learning rate.
    pub step: f64,
    /// How the step size changes during the run.
    pub controller: Controller,
    /// Examples a step.
    pub batch: u32,
    /// When the run ends.
    pub length: Length,
    /// It ends earlier once the loss on a sample of its training rows is this low. 0 turns this off.
    pub target: f64,
    /// The greatest length of the whole gradient; a longer one is scaled down. 0 turns this off.
    pub clip: f64,
    /// How many times the model is measured on validation data.
    pub validations: u32,
    /// How many times the network's insides are measured.
    pub inspections: u32,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            optimiser: Optimiser::Adam,
            step: 0.004,
            controller: Controller::Cosine,
            batch: 64,
            length: Length::Auto,
            target: 0.0,
            clip: 1.0,
            validations: 12,
            inspections: 0,
        }
    }
}

/// A rule that turns a gradient into an update.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    /// Adam, with PyTorch's constants.
    Adam,
    /// Gradient descent with momentum 0.9.
    Momentum,
    /// Plain gradient descent.
    Sgd,
}

/// A rule that sets the step size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Controller {
    /// The same step throughout.
    Fixed,
    /// Half a cosine, from the given step down to zero.
    Cosine,
    /// The fixed step that does best, of several multiples of the given one. Each is tried first.
    Grid,
    /// Cases change the step after each stretch, and a stretch that does harm is undone.
    Cases(CaseRule),
}

/// How long a run is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Length {
    /// Two epochs, or 200 steps if that is more.
    Auto,
    /// Passes over the training rows.
    Epochs(f64),
    /// Batches.
    Steps(u32),
}

impl Length {
    /// The number of steps, on data that makes `per_epoch` batches.
    pub fn steps(self, per_epoch: u32) -> u32 {
        match self {
            Self::Auto => per_epoch.saturating_mul(2).max(200),
            Self::Epochs(epochs) => (epochs * f64::from(per_epoch)).ceil() as u32,
            Self::Steps(steps) => steps,
        }
    }
}
