//! An experiment: the one value that a preset, a worker message and a spec file all carry.

use serde::{Deserialize, Serialize};

use super::{Network, SmallNet};

/// One or more runs that race on the same data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    /// Decides the starting weights, the order of the batches and the dropout masks.
    #[serde(default)]
    pub seed: u32,
    /// What to learn from. Without it: the public set where that is installed, else the built-in one.
    #[serde(default)]
    pub data: Option<DataSet>,
    /// The runs, in the order of their curves.
    pub runs: Vec<RunSpec>,
}

impl Experiment {
    /// What its runs learn about.
    pub fn subject(&self) -> Subject {
        self.runs.first().map_or(Subject::Questions, |run| run.model.subject())
    }
}

/// A data set that Lectern knows by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DataSet {
    /// Real questions, labelled by Quora.
    Quora,
    /// Built-in mild questions, model-written and model-labelled.
    Classroom,
    /// Real photos, from CIFAR-10's first training batch.
    Cifar10,
    /// Built-in drawn shapes.
    Shapes,
}

impl DataSet {
    /// The name that people know.
    pub fn label(self) -> &'static str {
        match self {
            Self::Quora => "Quora's data",
            Self::Classroom => "Classroom questions",
            Self::Cifar10 => "CIFAR-10",
            Self::Shapes => "Drawn shapes",
        }
    }
}

/// What a model learns about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Subject {
    Questions,
    Pictures,
}

impl Subject {
    /// Its public data set, and its built-in one.
    pub fn sets(self) -> [DataSet; 2] {
        match self {
            Self::Questions => [DataSet::Quora, DataSet::Classroom],
            Self::Pictures => [DataSet::Cifar10, DataSet::Shapes],
        }
    }
}

/// One model, and how to train it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunSpec {
    /// Names the curve and the result.
    pub name: String,
    /// What learns.
    pub model: Model,
    /// How it learns.
    #[serde(default)]
    pub training: Training,
}

/// What a run trains.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// A recurrent network that reads a question piece by piece.
    Recurrent(Network),
    /// Logistic regression on the TF-IDF of words and word pairs: the baseline to beat.
    TfIdf,
    /// A small convolutional network, with or without shortcuts.
    Resnet(SmallNet),
}

impl Model {
    /// What it learns about.
    pub fn subject(&self) -> Subject {
        match self {
            Self::Recurrent(_) | Self::TfIdf => Subject::Questions,
            Self::Resnet(_) => Subject::Pictures,
        }
    }
}

impl std::fmt::Display for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TfIdf => write!(f, "TF-IDF baseline"),
            Self::Recurrent(network) => {
                let norm = if network.batch_norm { ", batch norm" } else { "" };
                write!(f, "{}, {}{norm}", network.cell.label(), network.activation.label())
            }
            Self::Resnet(net) => write!(
                f,
                "{}, {} layers",
                if net.residual { "Residual" } else { "Plain" },
                net.depth()
            ),
        }
    }
}

/// The settings of the training loop.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Controller {
    /// The same step throughout.
    Fixed,
    /// Half a cosine, from the given step down to zero.
    Cosine,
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
