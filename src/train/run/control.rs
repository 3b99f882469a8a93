//! A run's step size, its measurements of the training sample, and what follows from them.

use std::f64::consts::PI;

use super::{Chore, Ledger, Run};
use crate::spec::{Controller, Event, Measurement, Note, STRETCH, Verdict};
use crate::train::{Reasoner, Rows};

/// Stands for an error that is not finite.
const WORST: f32 = 1e6;

impl Run {
    /// The size of a step, counted from 0.
    pub(super) fn step_size(&self, step: u32) -> f64 {
        let Ledger { size, round_start, ref reasoner, .. } = self.ledger;
        match (&self.grid, reasoner, self.spec.training.controller) {
            (Some(grid), ..) => grid.size(),
            (_, Some(reasoner), _) => reasoner.size.into(),
            (.., Controller::Cosine) => {
                size * (1.0 + (PI * f64::from(step - round_start) / f64::from(self.length)).cos())
                    / 2.0
            }
            _ => size,
        }
    }

    /// Whether it measures its sample after each stretch.
    pub(super) fn measures(&self) -> bool {
        let steered =
            matches!(self.spec.training.controller, Controller::Grid | Controller::Cases(_));
        self.length > 0 && (steered || self.spec.training.target > 0.0 || self.task.rounds() > 1)
    }

    /// Steps taken in this round.
    pub(super) fn steps_this_round(&self) -> u32 {
        self.ledger.step - self.ledger.round_start
    }

    pub(super) fn has_reached_target(&self) -> bool {
        let target = self.spec.training.target;
        self.measures() && target > 0.0 && f64::from(self.ledger.error) <= target
    }

    pub(super) fn round_is_over(&self) -> bool {
        self.steps_this_round() == self.length || self.has_reached_target()
    }

    /// Starts from the starting weights.
    pub(super) fn begin_round(&mut self) {
        (self.ledger.round_start, self.ledger.looked) = (self.ledger.step, 0);
        if let Some(origin) = &self.origin {
            self.learner = origin.clone();
        }
        if self.spec.training.inspections > 0 && self.grid.is_none() {
            self.due.push_back(Chore::Inspect);
        }
        self.stepped();
    }

    /// Queues what has to happen after a step.
    pub(super) fn stepped(&mut self) {
        if !self.measures() {
            self.look_for_chores();
        } else if self.steps_this_round().is_multiple_of(STRETCH)
            || self.steps_this_round() == self.length
        {
            self.predict(Rows::Sample, self.learner.params.clone());
        }
    }

    /// Inspections and validations are spread evenly over a round, and end with its last step.
    fn look_for_chores(&mut self) {
        let (now, last) = (self.steps_this_round(), self.round_is_over());
        let looked = std::mem::replace(&mut self.ledger.looked, now);
        let length = u64::from(self.length.max(1));
        let is_due = |count: u32| {
            let passed = |step: u32| u64::from(step) * u64::from(count) / length;
            count > 0 && (last || passed(now) > passed(looked))
        };
        if is_due(self.spec.training.inspections) {
            self.due.push_back(Chore::Inspect);
        }
        if is_due(self.spec.training.validations) {
            self.predict(Rows::Validation, self.learner.params.clone());
        }
    }

    /// Acts on the sample's outputs.
    pub(super) fn measured(&mut self, outputs: Vec<f32>, events: &mut Vec<Event>) {
        let losses = self.task.losses(&outputs);
        let error = (losses.iter().sum::<f32>() / losses.len().max(1) as f32).min(WORST);
        self.ledger.measured += losses.len();
        let (run, step, steps) =
            (self.index, self.ledger.step, self.steps_this_round() - self.ledger.looked);
        let worst = std::mem::take(&mut self.ledger.worst_loss);
        if self.grid.is_some() {
            return self.tried(error, events);
        }

        let (mut reasoning, start) = (None, self.spec.training.step as f32);
        let size = if steps == 0 { self.ledger.size } else { self.step_size(step - 1) } as f32;
        if let Controller::Cases(rule) = self.spec.training.controller {
            match &mut self.ledger.reasoner {
                None => {
                    let variance = losses.iter().map(|loss| (loss - error).powi(2)).sum::<f32>()
                        / losses.len() as f32;
                    let luck =
                        (3.0 * (variance / self.spec.training.batch as f32).sqrt()).min(WORST);
                    self.ledger.reasoner =
                        Some(Reasoner::new(rule, start, &self.cases, error, luck));
                }
                Some(reasoner) if steps == 0 => reasoner.restart(start, error),
                Some(reasoner) => reasoning = Some(reasoner.turn(error, worst)),
            }
        }
        let undone = reasoning.as_ref().is_some_and(|turn| turn.verdict == Verdict::RolledBack);
        events.push(Event::Measured {
            run,
            step,
            measurement: Measurement { error, size, reasoning },
        });
        if undone {
            self.learner = self.anchor.clone().expect("the first measurement set it");
            self.ledger.rollbacks += 1;
            let note = self.task.blame(step - steps..step, &self.sample);
            events.extend(note.map(|note| Event::Noted { run, step, note }));
        } else {
            (self.ledger.error, self.sample) = (error, outputs);
            self.anchor = self.ledger.reasoner.is_some().then(|| self.learner.clone());
        }
        self.look_for_chores();
    }

    /// Ends a step's trial once its result is plain, and starts the next or the real run.
    fn tried(&mut self, error: f32, events: &mut Vec<Event>) {
        (self.ledger.error, self.ledger.looked) = (error, self.ledger.step);
        let (steps, reached, over) =
            (self.ledger.step, self.has_reached_target(), self.round_is_over());
        let Some(grid) =
            self.grid.as_mut().filter(|grid| over || steps >= grid.record() || error == WORST)
        else {
            return;
        };
        let note = Note::Tried { size: grid.size() as f32, steps, error };
        events.push(Event::Noted { run: self.index, step: 0, note });
        let best = grid.enter(reached.then_some(steps), error);
        let search_seconds = self.ledger.search_seconds + self.ledger.seconds;
        self.ledger =
            Ledger { size: best.unwrap_or_default(), search_seconds, ..Ledger::default() };
        self.grid.take_if(|_| best.is_some());
        self.begin_round();
    }
}
