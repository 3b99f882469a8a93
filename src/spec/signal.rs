//! Signals: the network that sorts them, and the paper's system around it.

use serde::{Deserialize, Serialize};

use super::{Limit, SpecError};

/// The bands of the spectrum that a network sees.
pub const BANDS: usize = 128;

/// A small CNN on a signal's spectrum.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SignalNet {
    /// Filters in each of its two convolutions.
    pub filters: u32,
    /// With this, cases build its training set from a stream, and it then takes that stream over.
    pub stream: Option<Stream>,
}

impl Default for SignalNet {
    fn default() -> Self {
        Self { filters: 8, stream: None }
    }
}

/// The settings of the paper's whole system.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Stream {
    /// Labelled signals of each class to start from.
    pub labelled: u32,
    /// The size of training set to build.
    pub size: u32,
    /// The share of its labels that are then spoilt on purpose.
    pub noise: f64,
    /// The validation accuracy at which the CNN takes over.
    pub accuracy: f64,
    /// How many simulated signals it then sorts.
    pub signals: u32,
}

impl Default for Stream {
    fn default() -> Self {
        Self { labelled: 10, size: 1000, noise: 0.1, accuracy: 0.9, signals: 35_000 }
    }
}

impl Stream {
    /// Training repeats while its quality falls short, up to this many rounds in all.
    pub const ROUNDS: u32 = 3;
    /// An example is critical once it has been skipped this often.
    pub const CRITICAL_SKIPS: u32 = 2;
}

impl SignalNet {
    /// Checks every size.
    pub fn validate(&self) -> Result<(), SpecError> {
        Limit::SIGNAL_FILTERS.check(self.filters)?;
        let Some(stream) = self.stream else { return Ok(()) };
        Limit::LABELLED.check(stream.labelled)?;
        Limit::SET_SIZE.check(stream.size)?;
        Limit::NOISE.check(stream.noise)?;
        Limit::ACCURACY.check(stream.accuracy)?;
        Limit::SIGNALS.check(stream.signals)
    }
}

/// One signal, to look at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Specimen {
    /// The name of its class.
    pub class: String,
    /// Its samples. Of a long signal, evenly spaced ones.
    pub wave: Vec<f32>,
    /// The log of its spectrum, in [`BANDS`] bands.
    pub spectrum: Vec<f32>,
}

/// The training set, as far as it has been built.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gauges {
    /// Signals that have come in.
    pub seen: usize,
    /// Those that were kept, by the label that they got.
    pub counts: Vec<usize>,
    /// The size that is wanted.
    pub wanted: usize,
    /// The share of kept signals that are no near copy of an earlier one.
    pub variety: f32,
    /// The smallest class over the largest.
    pub balance: f32,
    /// Kept signals whose label is wrong, by the classifier's fault or by the noise.
    pub mislabelled: usize,
}

/// The examples that cause rollbacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suspects {
    /// Skips so far, over all examples.
    pub skips: u32,
    /// Examples that are critical.
    pub critical: usize,
    /// Those of them that really are mislabelled.
    pub caught: usize,
}

/// The check at the end of a round of training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// Critical examples whose label the CNN agrees with. They return to the set.
    pub cleared: usize,
    /// On the validation signals.
    pub accuracy: f32,
    /// Whether that is the required accuracy.
    pub passed: bool,
    /// The examples that are still critical.
    pub suspects: Suspects,
}

/// One classifier at work on the stream.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    /// Signals that it has sorted.
    pub signals: usize,
    /// Those that it got right.
    pub right: usize,
    /// Multiplications for each.
    pub work: usize,
    /// The time that it took for all, without making their spectra.
    pub seconds: f64,
}
