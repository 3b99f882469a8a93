//! What a model says about questions.

use serde::{Deserialize, Serialize};

use super::Network;

/// A model reads this many word pieces of a question, and no more.
pub const MAX_PIECES: usize = 128;

/// A model's answer to one text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// How likely the question is to be insincere, from 0 to 1, or why there is no saying.
    pub score: Result<f32, CannotJudge>,
    /// The score from which this model calls a question insincere.
    pub threshold: f32,
    /// For an overlong text, the byte at which reading stopped.
    pub cut: Option<usize>,
    /// For a model of a person's own two classes, the name of the one that the score is for.
    pub class: Option<String>,
}

impl Judgement {
    /// Whether the score reaches the model's threshold.
    pub fn insincere(&self) -> Option<bool> {
        self.score.ok().map(|score| score >= self.threshold)
    }
}

/// Why a text gets no score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum CannotJudge {
    /// Nothing but spaces, punctuation and symbols.
    #[error("there are no words to read")]
    Empty,
    /// Another language.
    #[error("this does not look like English, the only language that the model reads")]
    NotEnglish,
    /// Too few words are in the model's vocabulary.
    #[error("the model knows too few of these words")]
    UnknownWords,
    /// The network's state blew up on this text.
    #[error("the model's numbers overflowed on this text")]
    Overflow,
}

/// How a model came to its score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    /// The network that is explained, if it is a recurrent one. Only that has `steps`.
    pub network: Option<Network>,
    /// The words that it read.
    pub words: Vec<WordEffect>,
    /// The first layer's steps from left to right, one for each word piece.
    pub steps: Vec<CellStep>,
    /// The unit whose numbers `steps` give.
    pub unit: usize,
}

/// What one word does to the score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WordEffect {
    /// The word, as normalised.
    pub word: String,
    /// The score of the question up to and including this word.
    pub so_far: f32,
    /// The score of the question with this word left out.
    pub without: f32,
    /// Its share of the score: the log-odds that reading it adds. Leaving words out would not do
    /// as a measure, since of two insults neither would be missed.
    pub push: f32,
}

/// One step of a cell. Lists follow the order of [`Cell::parts`](super::Cell::parts).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CellStep {
    /// The word piece that was read.
    pub piece: String,
    /// The index of its word.
    pub word: usize,
    /// Every unit of every part, as a shade: 0 to 1 for a gate, and −1 to 1 (after tanh) for the
    /// candidate, spread over 0 to 255.
    #[serde(with = "serde_bytes")]
    pub shades: Vec<u8>,
    /// The chosen unit's U x, with its bias or batch norm.
    pub inputs: Vec<f32>,
    /// Its W h.
    pub feedback: Vec<f32>,
    /// Its gates and candidate.
    pub values: Vec<f32>,
    /// Its state after this step.
    pub state: f32,
    /// Its memory after this step. Only an LSTM has one.
    pub memory: f32,
}

/// Counts of right and wrong answers at one threshold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Confusion {
    /// Insincere and flagged.
    pub caught: u32,
    /// Sincere but flagged.
    pub false_alarms: u32,
    /// Insincere but passed.
    pub missed: u32,
    /// Sincere and passed.
    pub passed: u32,
}

impl Confusion {
    /// Counts `(score, insincere)` pairs; a score at or above `threshold` is a flag.
    pub fn at(threshold: f32, answers: impl IntoIterator<Item = (f32, bool)>) -> Self {
        let mut counts = Self::default();
        for (score, insincere) in answers {
            *match (score >= threshold, insincere) {
                (true, true) => &mut counts.caught,
                (true, false) => &mut counts.false_alarms,
                (false, true) => &mut counts.missed,
                (false, false) => &mut counts.passed,
            } += 1;
        }
        counts
    }

    /// The share of flagged questions that are insincere; 0 if none is flagged.
    pub fn precision(&self) -> f64 {
        share(self.caught, self.false_alarms)
    }

    /// The share of insincere questions that are flagged.
    pub fn recall(&self) -> f64 {
        share(self.caught, self.missed)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        share(2 * self.caught, self.false_alarms + self.missed)
    }
}

fn share(part: u32, rest: u32) -> f64 {
    f64::from(part) / f64::from((part + rest).max(1))
}

/// A model's scores on the validation rows, for trying thresholds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// The model's own threshold.
    pub threshold: f32,
    /// Each row's score, and whether it is labelled insincere.
    pub answers: Vec<(f32, bool)>,
}
