//! Case-based control of the step size (Varshavskiy and Kozhevnikov, 2020).
//!
//! After each stretch of steps, the controller *retrieves* the cases whose situation is like the
//! present one, and *reuses* their solutions: Δ = (1 / |S|) Σ Sim · Δⱼ, a change of log h. One stretch
//! later it *revises* that solution by how things went, and *retains* it.
//!
//! By itself the formula would never move, since every solution starts at 0. So each turn also makes a
//! small trial change, by the last verdict alone. Without case memory, that is the whole rule.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::spec::{Case, CaseRule, Limit, Reasoning, Similar, Situation, Verdict};

/// The most cases that are reused at once.
const RETRIEVED: usize = 12;
/// An error this many times the best so far is a setback.
const SETBACK: f32 = 1.5;
/// Before the error has halved, a batch this much worse than the untrained network is a sign of lasting
/// harm, such as dead units, even if the stretch's last error looks mild.
const WILD: f32 = 1.3;
/// A network whose units have all died ends above this share of the first error. There, any worse batch is such a sign.
const CHANCE: f32 = 0.95;

impl Verdict {
    /// The trial change that follows it, and the revision of the solution that led to it.
    fn lessons(self) -> (f32, f32) {
        match self {
            Self::Better => (0.18, 0.3),
            Self::Worse => (-0.09, -0.075),
            Self::Setback | Self::RolledBack => (-0.25, -0.45),
        }
    }
}

impl Situation {
    /// A place on the map of cases: the axes are weighted so that distance means unlikeness.
    fn place(self) -> [f32; 3] {
        [1.2 * self.size.max(1e-9).ln(), 0.4 * self.level.max(1e-9).ln(), 0.55 * self.progress]
    }

    /// 1 / (1 + the Euclidean distance).
    fn similarity(self, other: Self) -> f32 {
        let squares = self.place().into_iter().zip(other.place()).map(|(a, b)| (a - b).powi(2));
        1.0 / (1.0 + squares.sum::<f32>().sqrt())
    }
}

/// The controller, and its case base.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reasoner {
    rule: CaseRule,
    /// The step size for the next stretch.
    pub size: f32,
    /// The newest cases, with their numbers. The oldest gives way when it is full.
    base: VecDeque<(u32, Case)>,
    /// The case whose result is not known yet.
    open: Option<Case>,
    /// The error at the start, the best so far, and that of the weights that were accepted last.
    first: f32,
    best: f32,
    last: f32,
    /// How far a batch's loss may stray by the luck of the draw.
    luck: f32,
    /// A quarter of the largest step that has brought a lowest error. Up to it, a wild batch is put down
    /// to luck: batches of texts are sorted by length, and some are hard at any step.
    proven: f32,
}

impl Reasoner {
    /// Starts from a step size and a case base, for a network with this error.
    pub fn new(rule: CaseRule, size: f32, cases: &[Case], error: f32, luck: f32) -> Self {
        let base = (0..).zip(cases.iter().copied()).filter(|_| rule.memory).collect();
        let error = error.max(f32::MIN_POSITIVE);
        Self {
            rule,
            size,
            base,
            open: None,
            first: error,
            best: error,
            last: error,
            luck,
            proven: 0.0,
        }
    }

    /// Starts on fresh weights with this error, and keeps the cases.
    pub fn restart(&mut self, size: f32, error: f32) {
        *self = Self {
            base: std::mem::take(&mut self.base),
            ..Self::new(self.rule, size, &[], error, self.luck)
        };
    }

    /// Takes a turn, given the error after a stretch and the loss of its worst batch.
    pub fn turn(&mut self, error: f32, worst: f32) -> Reasoning {
        if self.size <= self.proven {
            self.luck = self.luck.max(worst - self.first);
        }
        let (before, verdict) = (self.last, self.judge(error, worst));
        let (trial, revision) = verdict.lessons();
        let retained = self.open.take().map(|case| self.retain(case, revision));
        if verdict == Verdict::Better {
            self.proven = self.proven.max(self.size / 4.0);
        }
        let mut progress = -1.0;
        if verdict != Verdict::RolledBack {
            self.last = error.max(f32::MIN_POSITIVE);
            self.best = self.best.min(self.last);
            progress = (before / self.last).ln().clamp(-1.0, 1.0);
        }

        let situation = Situation { size: self.size, level: self.last / self.first, progress };
        let similar = self.retrieve(situation);
        let votes = similar.iter().map(|case| case.similarity * case.solution);
        let reused = votes.fold(0.0, |sum, vote| sum + vote) / similar.len().max(1) as f32;
        self.open = self.rule.memory.then_some(Case { situation, solution: reused });

        // Whatever the cases say, a rollback at least halves the step.
        let most = if verdict == Verdict::RolledBack { 0.5_f32.ln() } else { 1.0 };
        let (change, sizes) = ((reused + trial).clamp(-1.5, most), Limit::STEP.1);
        self.size = (self.size * change.exp()).clamp(*sizes.start() as f32, *sizes.end() as f32);
        Reasoning { before, verdict, retained, situation, similar, reused, trial, change }
    }

    fn judge(&self, error: f32, worst: f32) -> Verdict {
        // Early on, a multiple of the best error would allow a network that has forgotten everything.
        let limit = (self.rule.tolerance as f32 * self.best).min(self.first.midpoint(self.best));
        let untried = self.best > self.first / 2.0 && self.size > self.proven;
        let allowed = if error > CHANCE * self.first { 1.0 } else { WILD };
        let wild = untried && worst > allowed * self.first + self.luck;
        match error <= limit && !wild {
            false => Verdict::RolledBack,
            true if error > SETBACK * self.best => Verdict::Setback,
            // Where noise rules, every second stretch beats the last, and the step would grow without end.
            true if error < self.best => Verdict::Better,
            true => Verdict::Worse,
        }
    }

    fn retain(&mut self, case: Case, revision: f32) -> (u32, Case) {
        let number = self.base.back().map_or(0, |(last, _)| last + 1);
        let revised = Case { solution: (case.solution + revision).clamp(-3.0, 3.0), ..case };
        self.base.push_back((number, revised));
        if self.base.len() as f64 > *Limit::CASES.1.end() {
            self.base.pop_front();
        }
        (number, revised)
    }

    fn retrieve(&self, situation: Situation) -> Vec<Similar> {
        let compare = |&(number, Case { situation: other, solution }): &(u32, Case)| Similar {
            number,
            similarity: situation.similarity(other),
            solution,
        };
        let alike = |case: &Similar| f64::from(case.similarity) >= self.rule.similarity;
        let mut similar: Vec<Similar> = self.base.iter().map(compare).filter(alike).collect();
        similar.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        similar.truncate(RETRIEVED);
        similar
    }
}
