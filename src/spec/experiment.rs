//! An experiment: the one value that a preset, a worker message and a spec file all carry.

use std::ops::RangeInclusive;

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

/// A numeric setting's name and the values that it may take.
#[derive(Clone, Debug, PartialEq)]
pub struct Limit(pub &'static str, pub RangeInclusive<f64>);

/// The limits of every numeric setting. The page's controls and the validator both read these.
#[allow(missing_docs)]
impl Limit {
    pub const RUNS: Self = Self("runs", 1.0..=12.0);
    pub const STEP: Self = Self("step", 1e-6..=100.0);
    pub const BATCH: Self = Self("batch", 1.0..=256.0);
    pub const EPOCHS: Self = Self("epochs", 0.01..=100.0);
    pub const STEPS: Self = Self("steps", 1.0..=1e6);
    pub const CLIP: Self = Self("clip", 0.0..=1000.0);
    pub const VALIDATIONS: Self = Self("validations", 1.0..=100.0);
    pub const INSPECTIONS: Self = Self("inspections", 0.0..=100.0);
    pub const VECTOR: Self = Self("vector", 1.0..=256.0);
    pub const WIDTH: Self = Self("width", 1.0..=256.0);
    pub const LAYERS: Self = Self("layers", 1.0..=3.0);
    pub const BLOCKS: Self = Self("blocks", 1.0..=18.0);
    pub const CHANNELS: Self = Self("width", 2.0..=32.0);
    pub const DROPOUT: Self = Self("dropout", 0.0..=0.9);
}

impl Limit {
    /// Refuses a value outside the limit, NaN included.
    pub fn check(&self, value: impl Into<f64>) -> Result<(), SpecError> {
        let value = value.into();
        if self.1.contains(&value) {
            return Ok(());
        }
        let limit = self.clone();
        Err(SpecError::OutOfRange { limit, value })
    }
}

/// Why an experiment cannot run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpecError {
    /// A number is outside its limit.
    #[error(
        "The setting “{}” is {value}, but must be from {} to {}.",
        limit.0, limit.1.start(), limit.1.end()
    )]
    OutOfRange {
        /// The limit that was passed.
        limit: Limit,
        /// The value that passed it.
        value: f64,
    },
    /// Results could not be told apart.
    #[error("Two runs are named “{0}”. Give each its own name.")]
    SameName(String),
    /// Pretrained vectors come in one size.
    #[error(
        "Pretrained word vectors have {size} numbers each. Set “vector” to {size}, or use random ones.",
        size = Network::PRETRAINED_SIZE
    )]
    PretrainedSize,
    /// A small ResNet's shortcuts could not be built.
    #[error("A ResNet's “width” must be even, and its “stride” 1, 2 or 4.")]
    Uneven,
    /// Runs race on the same data.
    #[error("The runs and their data must all be about questions, or all about pictures.")]
    Mixed,
}

impl Experiment {
    /// What its runs learn about.
    pub fn subject(&self) -> Subject {
        self.runs.first().map_or(Subject::Questions, |run| run.model.subject())
    }

    /// Checks every setting. The engine refuses an experiment that fails this.
    pub fn validate(&self) -> Result<(), SpecError> {
        Limit::RUNS.check(self.runs.len() as f64)?;
        for (index, run) in self.runs.iter().enumerate() {
            if self.runs[..index].iter().any(|other| other.name == run.name) {
                return Err(SpecError::SameName(run.name.clone()));
            }
            let subject = run.model.subject();
            if subject != self.subject()
                || self.data.is_some_and(|set| !subject.sets().contains(&set))
            {
                return Err(SpecError::Mixed);
            }
            match run.model {
                Model::Recurrent(network) => network.validate()?,
                Model::Resnet(net) => net.validate()?,
                Model::TfIdf => {}
            }
            run.training.validate()?;
        }
        Ok(())
    }
}

impl Training {
    fn validate(&self) -> Result<(), SpecError> {
        Limit::STEP.check(self.step)?;
        Limit::BATCH.check(self.batch)?;
        Limit::CLIP.check(self.clip)?;
        Limit::VALIDATIONS.check(self.validations)?;
        Limit::INSPECTIONS.check(self.inspections)?;
        match self.length {
            Length::Auto => Ok(()),
            Length::Epochs(epochs) => Limit::EPOCHS.check(epochs),
            Length::Steps(steps) => Limit::STEPS.check(steps),
        }
    }
}
