//! The settings of a recurrent network.

use serde::{Deserialize, Serialize};

use super::{Limit, SpecError};

/// Word vectors, recurrent layers, the maximum over time, and one output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    /// What one step computes.
    pub cell: Cell,
    /// The candidate's activation, φ.
    pub activation: Activation,
    /// Whether the input products are batch-normalised.
    pub batch_norm: bool,
    /// Whether each layer also reads from the end to the start.
    pub bidirectional: bool,
    /// Stacked recurrent layers.
    pub layers: u32,
    /// Units in a layer's state, for each direction.
    pub width: u32,
    /// Numbers in a word vector.
    pub vector: u32,
    /// Whether word vectors start from a language model's instead of at random.
    pub pretrained: bool,
    /// The share of each layer's inputs that training hides.
    pub dropout: f64,
    /// What is done to the words first.
    pub reading: Reading,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            cell: Cell::LightGru,
            activation: Activation::Swish,
            batch_norm: false,
            bidirectional: false,
            layers: 1,
            width: 64,
            vector: Self::PRETRAINED_SIZE,
            pretrained: false,
            dropout: 0.4,
            reading: Reading::default(),
        }
    }
}

impl Network {
    /// The size of the shipped pretrained word vectors.
    pub const PRETRAINED_SIZE: u32 = 64;

    /// Checks every size.
    pub fn validate(&self) -> Result<(), SpecError> {
        Limit::LAYERS.check(self.layers)?;
        Limit::WIDTH.check(self.width)?;
        Limit::VECTOR.check(self.vector)?;
        Limit::DROPOUT.check(self.dropout)?;
        if self.pretrained && self.vector != Self::PRETRAINED_SIZE {
            return Err(SpecError::PretrainedSize);
        }
        Ok(())
    }
}

/// The paper's two ways of preparing text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// Reads "don't" as "do not".
    pub expand_contractions: bool,
    /// Drops words such as "the", "why" and "not".
    pub remove_stop_words: bool,
}

impl Default for Reading {
    /// Contractions are spelt out in the part of Quora's data that holds the most insincere rows. A
    /// model that kept the rest as they are would learn that "do not" is worse than "don't".
    fn default() -> Self {
        Self { expand_contractions: true, remove_stop_words: false }
    }
}

/// A recurrent cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cell {
    /// Update and reset gates.
    Gru,
    /// Input, forget and output gates around a memory.
    Lstm,
    /// An update gate alone.
    LightGru,
    /// No gates.
    Rnn,
}

impl Cell {
    /// Every cell.
    pub const ALL: [Self; 4] = [Self::Gru, Self::Lstm, Self::LightGru, Self::Rnn];

    /// The symbols and names of the gates, then of the candidate, in the order of their weights.
    pub fn parts(self) -> &'static [(&'static str, &'static str)] {
        const UPDATE: (&str, &str) = ("z", "update gate");
        const CANDIDATE: (&str, &str) = ("n", "candidate");
        match self {
            Self::Gru => &[UPDATE, ("r", "reset gate"), CANDIDATE],
            Self::Lstm => &[
                ("i", "input gate"),
                ("f", "forget gate"),
                ("o", "output gate"),
                ("g", "candidate"),
            ],
            Self::LightGru => &[UPDATE, CANDIDATE],
            Self::Rnn => &[CANDIDATE],
        }
    }

    /// The name that people know.
    pub fn label(self) -> &'static str {
        match self {
            Self::Gru => "GRU",
            Self::Lstm => "LSTM",
            Self::LightGru => "Light GRU",
            Self::Rnn => "Plain RNN",
        }
    }
}

/// An activation function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// max(x, 0)
    Relu,
    /// x σ(x)
    Swish,
    /// tanh x
    Tanh,
    /// σ(x) = 1 / (1 + e⁻ˣ)
    Sigmoid,
    /// max(x, 0.1 x)
    LeakyRelu,
    /// x Φ(x), with Φ the normal distribution function
    Gelu,
}

impl Activation {
    /// Every activation.
    pub const ALL: [Self; 6] =
        [Self::Relu, Self::Swish, Self::Tanh, Self::Sigmoid, Self::LeakyRelu, Self::Gelu];

    /// The name that people know.
    pub fn label(self) -> &'static str {
        match self {
            Self::Relu => "ReLU",
            Self::Swish => "swish",
            Self::Tanh => "tanh",
            Self::Sigmoid => "sigmoid",
            Self::LeakyRelu => "leaky ReLU",
            Self::Gelu => "GELU",
        }
    }
}
