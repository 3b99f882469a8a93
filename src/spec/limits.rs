//! What an experiment may ask for.

use std::ops::RangeInclusive;

use super::{Experiment, Length, MAX_PIECES, Model, Network, SIDE, Training};

/// What one training step may need. A browser gives a worker 2 to 4 GB.
const MAX_GIGABYTES: f64 = 1.0;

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
    /// A step would not fit in memory.
    #[error(
        "One step could need {0:.1} GB, and the limit is {MAX_GIGABYTES}. Use a smaller batch or network."
    )]
    Memory(f64),
    /// Runs race on the same data.
    #[error("The runs and their data must all be about questions, or all about pictures.")]
    Mixed,
}

impl Experiment {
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
            let gigabytes = run.model.kept_numbers() * f64::from(run.training.batch) * 4e-9;
            if gigabytes > MAX_GIGABYTES {
                return Err(SpecError::Memory(gigabytes));
            }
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

impl Model {
    /// About how many numbers a training step keeps for one example, at the worst.
    fn kept_numbers(&self) -> f64 {
        match *self {
            Self::TfIdf => 8.0 * MAX_PIECES as f64,
            Self::Recurrent(network) => {
                let cells = network.layers * (1 + u32::from(network.bidirectional));
                let a_piece = 3 * network.vector
                    + cells * network.width * (4 * network.cell.parts().len() as u32 + 4);
                f64::from(a_piece) * MAX_PIECES as f64
            }
            // Six sets of maps a block, in three stages that each hold half as much as the one before.
            Self::Resnet(net) => {
                6.0 * 1.75 * f64::from(net.blocks * net.width * (SIDE as u32 / net.stride).pow(2))
            }
        }
    }
}
