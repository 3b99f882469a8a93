//! The examples that rollbacks are blamed on.
//!
//! The paper trains on one example at a time, and skips the one that made the error rise. A stretch
//! here draws hundreds, so the blame goes to those of them that the network had most wrong.

use super::gather::Example;
use crate::spec::{STRETCH, Stream, Suspects};

/// A rollback is blamed on no more than this share of the examples that its steps drew.
const BLAMED: f32 = 0.1;

/// Each example's record.
#[derive(Default)]
pub struct Records {
    skips: Vec<u32>,
    /// The step from which it may be drawn again.
    back_at: Vec<u32>,
    all_skips: u32,
}

impl Records {
    pub fn new(examples: usize) -> Self {
        Self { skips: vec![0; examples], back_at: vec![0; examples], all_skips: 0 }
    }

    /// A critical example is left out of training, and of its error, until it is cleared.
    pub fn is_critical(&self, example: usize) -> bool {
        self.skips[example] >= Stream::CRITICAL_SKIPS
    }

    pub fn is_skipped(&self, example: usize, step: u32) -> bool {
        self.is_critical(example) || step < self.back_at[example]
    }

    /// Blames a rollback that ended at this step. `losses` is by example, and `chance` is the loss of a guess.
    pub fn blame(&mut self, mut drawn: Vec<usize>, losses: &[f32], chance: f32, step: u32) {
        drawn.sort_unstable_by(|&a, &b| losses[b].total_cmp(&losses[a]).then(a.cmp(&b)));
        drawn.dedup();
        drawn.truncate((drawn.len() as f32 * BLAMED).ceil() as usize);
        for example in drawn.into_iter().filter(|&example| losses[example] > chance) {
            self.skips[example] += 1;
            self.back_at[example] = step + STRETCH;
            self.all_skips += 1;
        }
    }

    /// Clears the critical examples that pass a check, and gives their number.
    pub fn clear(&mut self, passes: impl Fn(usize) -> bool) -> usize {
        let cleared: Vec<usize> = (0..self.skips.len())
            .filter(|&example| self.is_critical(example) && passes(example))
            .collect();
        cleared.iter().for_each(|&example| self.skips[example] = 0);
        cleared.len()
    }

    pub fn suspects(&self, examples: &[Example]) -> Suspects {
        let critical = || {
            (0..examples.len())
                .filter(|&example| self.is_critical(example))
                .map(|example| &examples[example])
        };
        let caught = critical().filter(|example| example.label != example.truth).count();
        Suspects { skips: self.all_skips, critical: critical().count(), caught }
    }
}
