//! What a run makes of its validations, and of its test.

use super::{Checkpoint, Chore, Run};
use crate::Result;
use crate::spec::{Divergence, Event, Note};
use crate::train::{Rows, metrics::named};
use crate::weights::Params;

impl Run {
    pub(super) async fn validated(
        &mut self,
        validation: Vec<f32>,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        let (run, step, last) = (self.index, self.step(), self.round_is_over());
        let (merit, metrics) = self.task.validate(&validation);
        events.push(Event::Validated { run, step, metrics });
        if let Some(review) = last.then(|| self.task.review(&self.sample, &validation)).flatten() {
            self.ledger.rounds_done += 1;
            let again = !review.passed && self.ledger.rounds_done < self.task.rounds();
            events.push(Event::Noted { run, step, note: Note::Reviewed(review) });
            if again {
                self.begin_round();
                return Ok(());
            }
        }
        if last {
            self.learner.retire();
            self.anchor = None;
        }

        // Where a target ends the run, it is the last weights that count.
        let aims = self.spec.training.target > 0.0;
        if aims || self.best.as_ref().is_none_or(|best| merit >= best.merit) {
            let weights = self.learner.params.read().await?;
            if weights.check_finite().is_err() {
                self.end(Err(Divergence::Overflow), events);
                return Ok(());
            }
            if let Some(model) = self.task.export(&weights, &validation) {
                events.push(Event::Improved { run, step, model: model.to_file()? });
            }
            self.best = Some(Checkpoint { merit, step, weights, validation });
        }
        if let Some(best) = self.best.as_mut().filter(|_| last) {
            let params =
                Params::new(std::mem::take(&mut best.weights), self.learner.params.device());
            self.due.push_back(Chore::Operate(params.clone()));
            self.predict(Rows::Test, params);
        }
        Ok(())
    }

    pub(super) fn tested(&mut self, outputs: &[f32], events: &mut Vec<Event>) {
        let (best, ledger) =
            (self.best.take().expect("validation comes before the test"), &self.ledger);
        let mut metrics = self.task.test(&best.validation, outputs);
        metrics
            .extend(named([("best_step", best.step.into()), ("examples", ledger.examples as f64)]));
        if self.measures() {
            metrics.extend(named([
                ("training_loss", ledger.error.into()),
                ("forward_passes", (ledger.examples + ledger.measured) as f64),
                ("rollbacks", ledger.rollbacks.into()),
                ("step_size", self.step_size(ledger.step)),
                ("search_seconds", ledger.search_seconds),
            ]));
        }
        if self.measures() && self.spec.training.target > 0.0 {
            metrics.insert("reached".into(), self.has_reached_target().into());
        }
        self.end(Ok(metrics), events);
    }
}
