//! What an experiment may ask for.

use std::ops::RangeInclusive;

use super::{
    BANDS, Controller, DataSet, Experiment, Features, Length, MAX_PIECES, Model, Network, SIDE,
    Training,
};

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
    pub const TARGET: Self = Self("target", 0.0..=100.0);
    pub const CASES: Self = Self("cases", 0.0..=256.0);
    pub const SOLUTION: Self = Self("solution", -100.0..=100.0);
    pub const SITUATION: Self = Self("situation", -1.0..=1000.0);
    pub const SIMILARITY: Self = Self("similarity", 0.0..=1.0);
    pub const TOLERANCE: Self = Self("tolerance", 1.0..=100.0);
    pub const SIGNAL_FILTERS: Self = Self("filters", 1.0..=64.0);
    pub const LABELLED: Self = Self("labelled", 1.0..=50.0);
    pub const SET_SIZE: Self = Self("size", 50.0..=2000.0);
    pub const NOISE: Self = Self("noise", 0.0..=0.5);
    pub const ACCURACY: Self = Self("accuracy", 0.0..=1.0);
    pub const SIGNALS: Self = Self("signals", 100.0..=1e6);
    pub const PATCH: Self = Self("patch", 2.0..=12.0);
    pub const UNITS: Self = Self("units", 1.0..=400.0);
    pub const RHO: Self = Self("rho", 0.001..=0.9);
    pub const BETA: Self = Self("beta", 0.0..=100.0);
    pub const DECAY: Self = Self("decay", 0.0..=1.0);
    pub const EPSILON: Self = Self("epsilon", 0.001..=10.0);
    pub const STRIDE: Self = Self("stride", 1.0..=8.0);
    pub const GRID: Self = Self("grid", 1.0..=8.0);
    pub const TEXT_FILTERS: Self = Self("filters", 1.0..=256.0);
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
        "This could need {0:.1} GB, and the limit is {MAX_GIGABYTES}. Use a smaller batch or network."
    )]
    Memory(f64),
    /// Runs race on the same data.
    #[error(
        "The runs and their data must all be about texts, all about pictures, or all about signals."
    )]
    Mixed,
    /// A photo has no classes.
    #[error("A photo has no labels, so only an autoencoder can learn from it.")]
    Unlabelled,
    /// A filter does not fit the picture.
    #[error("A filter of {0} × {0} does not fit a picture of {SIDE} × {SIDE}.")]
    Filter(u32),
    /// A filter's numbers do not make a square.
    #[error("A filter needs as many rows as it has numbers in each, all from −1000 to 1000.")]
    Weights,
    /// A grid does not fit the feature map.
    #[error(
        "The feature map is only {0} × {0}, so the grid can be no finer. Use a coarser grid or a shorter stride."
    )]
    Grid(usize),
}

/// Refuses to keep this many numbers at once.
pub fn fits_in_memory(numbers: f64) -> Result<(), SpecError> {
    match numbers * 4e-9 {
        gigabytes if gigabytes > MAX_GIGABYTES => Err(SpecError::Memory(gigabytes)),
        _ => Ok(()),
    }
}

impl Experiment {
    /// Checks every setting. The engine refuses an experiment that fails this.
    pub fn validate(&self) -> Result<(), SpecError> {
        Limit::RUNS.check(self.runs.len() as f64)?;
        Limit::CASES.check(self.cases.len() as f64)?;
        for case in &self.cases {
            Limit::SOLUTION.check(case.solution)?;
            let super::Situation { size, level, progress } = case.situation;
            [size, level, progress]
                .into_iter()
                .try_for_each(|value| Limit::SITUATION.check(value))?;
        }
        for (index, run) in self.runs.iter().enumerate() {
            if self.runs[..index].iter().any(|other| other.name == run.name) {
                return Err(SpecError::SameName(run.name.clone()));
            }
            let subject = run.model.subject().widened();
            let fits = match self.data {
                Some(DataSet::Photo) if !matches!(run.model, Model::Autoencoder(_)) => {
                    return Err(SpecError::Unlabelled);
                }
                None | Some(DataSet::Own | DataSet::Photo) => true,
                Some(set) => subject.sets().contains(&set),
            };
            if !fits || subject != self.subject().widened() {
                return Err(SpecError::Mixed);
            }
            run.model.validate()?;
            run.training.validate()?;
            fits_in_memory(run.model.kept_numbers() * f64::from(run.training.batch))?;
        }
        Ok(())
    }
}

impl Training {
    fn validate(&self) -> Result<(), SpecError> {
        Limit::STEP.check(self.step)?;
        Limit::BATCH.check(self.batch)?;
        Limit::CLIP.check(self.clip)?;
        Limit::TARGET.check(self.target)?;
        if let Controller::Cases(rule) = self.controller {
            Limit::SIMILARITY.check(rule.similarity)?;
            Limit::TOLERANCE.check(rule.tolerance)?;
        }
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
    fn validate(&self) -> Result<(), SpecError> {
        match self {
            Self::Recurrent(network) => network.validate(),
            Self::Resnet(net) => net.validate(),
            Self::SignalCnn(net) => net.validate(),
            Self::Autoencoder(net) => net.validate(),
            Self::TextCnn(net) => net.validate(),
            Self::Softmax(Features::Random(bank) | Features::Learnt(bank)) => {
                bank.autoencoder.validate()?;
                bank.pooling.validate(bank.autoencoder.patch)
            }
            Self::TfIdf | Self::Cnn | Self::Softmax(_) | Self::Knn | Self::KnnOptimised => Ok(()),
        }
    }

    /// About how many numbers a training step keeps for one example, at the worst.
    fn kept_numbers(&self) -> f64 {
        match *self {
            Self::TfIdf | Self::Knn | Self::KnnOptimised => 8.0 * MAX_PIECES as f64,
            Self::SignalCnn(net) => 8.0 * f64::from(net.filters) * BANDS as f64,
            Self::Cnn | Self::Autoencoder(_) | Self::Softmax(_) => 80.0 * (SIDE * SIDE) as f64,
            Self::TextCnn(net) => f64::from(6 * net.vector + net.filters) * MAX_PIECES as f64,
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
