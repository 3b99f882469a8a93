//! Case-based control of the step size: its settings, its cases, and how it explains itself.

use serde::{Deserialize, Serialize};

/// The error is measured, and a case is made, after this many steps.
pub const STRETCH: u32 = 10;

/// The settings of the case-based controller.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CaseRule {
    /// Whether cases are kept. Without them, only the trial change moves the step.
    pub memory: bool,
    /// The least similarity, from 0 to 1, at which a case is reused.
    pub similarity: f64,
    /// The weights roll back when the error passes this many times the best so far.
    pub tolerance: f64,
}

impl Default for CaseRule {
    fn default() -> Self {
        Self { memory: true, similarity: 0.5, tolerance: 4.0 }
    }
}

/// Where training stands, in numbers that mean the same on any data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Situation {
    /// The step size h.
    pub size: f32,
    /// The error, as a share of the error at the start.
    pub level: f32,
    /// log(error before / error after) over the last stretch, from −1 to 1.
    pub progress: f32,
}

/// What a case base keeps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// When it applies.
    pub situation: Situation,
    /// What to add to log h then, as revised by its result.
    pub solution: f32,
}

/// How a stretch went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The error is the lowest so far.
    Better,
    /// It is a little above the best so far.
    Worse,
    /// It is well above the best so far, but within the tolerance.
    Setback,
    /// It passed the tolerance, and the stretch was undone.
    RolledBack,
}

/// A case that was retrieved.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Similar {
    /// Cases are numbered from 0 as they are retained, those that the run began with first.
    pub number: u32,
    /// From 0 to 1.
    pub similarity: f32,
    /// Its solution.
    pub solution: f32,
}

/// One turn of the controller. Changes are of log h.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reasoning {
    /// The error before the stretch.
    pub before: f32,
    /// How the stretch went. This is the result of the turn before.
    pub verdict: Verdict,
    /// The case of the turn before, revised by that result, and its number.
    pub retained: Option<(u32, Case)>,
    /// Where training stands now.
    pub situation: Situation,
    /// The most similar cases.
    pub similar: Vec<Similar>,
    /// The mean of their solutions, each times its similarity.
    pub reused: f32,
    /// What the verdict alone suggests.
    pub trial: f32,
    /// The sum of those two, within its bounds.
    pub change: f32,
}

/// The error on the training sample after a stretch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// The mean loss.
    pub error: f32,
    /// The step size of the stretch's last step.
    pub size: f32,
    /// What the case-based controller made of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Reasoning>,
}
