//! One run: train, validate now and then, and test the best checkpoint at the end.

use std::collections::VecDeque;
use std::time::Duration;

use burn::tensor::{Device, Tensor};
use web_time::Instant;

use super::{HeldOut, Learner, Task};
use crate::Result;
use crate::device::read;
use crate::spec::{Divergence, Event, Metrics, Outcome, RunSpec};
use crate::weights::{Params, Weights};

/// One batch can blow up by itself. A loss that stays this many times above the first one, for this
/// many steps in a row, will not come back.
const HOPELESS: (f32, u32) = (1000.0, 10);

/// A model in training.
pub struct Run {
    index: usize,
    spec: RunSpec,
    task: Box<dyn Task>,
    learner: Learner,
    /// The number of steps that it will take.
    pub steps: u32,
    /// What has to happen before the next step.
    due: VecDeque<Chore>,
    best: Option<Checkpoint>,
    first_loss: Option<f32>,
    /// Steps in a row with a hopeless loss.
    hopeless: u32,
    /// Keeps slices of training, and of prediction, to the time asked for.
    paces: [Pace; 2],
    examples: usize,
    seconds: f64,
    training_seconds: f64,
    over: bool,
}

enum Chore {
    Inspect,
    /// Its outputs so far, from this many batches.
    Predict {
        rows: HeldOut,
        params: Params,
        outputs: Vec<f32>,
        batches: usize,
    },
}

struct Checkpoint {
    merit: f64,
    step: u32,
    weights: Weights,
    validation: Vec<f32>,
}

/// How many pieces of work fit into a slice. A GPU takes work far faster than it does it, so this is
/// learnt from slices that were waited for.
#[derive(Clone, Copy, Default)]
struct Pace {
    pieces: usize,
    seconds: f64,
}

impl Pace {
    fn next(self, slice: Duration) -> usize {
        let fit = slice.as_secs_f64() * self.pieces as f64 / self.seconds.max(1e-4);
        (fit as usize).min(2 * self.pieces).clamp(1, 64)
    }
}

impl Run {
    /// Puts the starting weights on the device. `index` tags this run's events.
    pub fn new(
        index: usize,
        spec: RunSpec,
        mut task: Box<dyn Task>,
        seed: u32,
        device: &Device,
    ) -> Self {
        let learner = Learner::new(&task.layout(), task.start(seed), spec.training, seed, device);
        Self {
            steps: spec.training.length.steps(task.steps_per_epoch()),
            due: (spec.training.inspections > 0).then_some(Chore::Inspect).into_iter().collect(),
            index,
            spec,
            task,
            learner,
            best: None,
            first_loss: None,
            hopeless: 0,
            paces: Default::default(),
            examples: 0,
            seconds: 0.0,
            training_seconds: 0.0,
            over: false,
        }
    }

    /// Steps taken.
    pub fn step(&self) -> u32 {
        self.learner.step
    }

    /// Its own working time so far.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Whether it has finished or diverged.
    pub fn is_over(&self) -> bool {
        self.over
    }

    /// Whether something is to be measured before the next step.
    pub fn is_measuring(&self) -> bool {
        !self.due.is_empty()
    }

    /// Works for about `slice`, and for at least one step or batch. Results do not depend on `slice`.
    pub async fn advance(&mut self, slice: Duration, events: &mut Vec<Event>) -> Result<()> {
        match self.due.pop_front() {
            None => self.train(slice, events).await,
            Some(Chore::Inspect) => self.inspect(events).await,
            Some(Chore::Predict { rows, params, mut outputs, batches }) => {
                let all = self.task.load_held_out(rows).await?;
                let (clock, end) = (Instant::now(), all.min(batches + self.paces[1].next(slice)));
                let new = (batches..end).map(|batch| self.task.predict(&params, rows, batch));
                outputs.extend(read(Tensor::cat(new.collect(), 0)).await?);
                self.paces[1] =
                    Pace { pieces: end - batches, seconds: clock.elapsed().as_secs_f64() };
                self.seconds += self.paces[1].seconds;

                if !outputs.iter().all(|output| output.is_finite()) {
                    self.end(Err(Divergence::Overflow), events);
                } else if end < all {
                    self.due.push_front(Chore::Predict { rows, params, outputs, batches: end });
                } else if rows == HeldOut::Validation {
                    self.validated(outputs, events).await?;
                } else {
                    self.tested(&outputs, events);
                }
                Ok(())
            }
        }
    }

    async fn train(&mut self, slice: Duration, events: &mut Vec<Event>) -> Result<()> {
        let (before, mut losses, mut seconds) = (self.step(), Vec::new(), 0.0);
        while losses.len() < self.paces[0].next(slice) && self.due.is_empty() {
            self.examples += self.task.load_step(self.step()).await?;
            let clock = Instant::now();
            losses
                .push(self.learner.learn(self.steps, |params, pass| self.task.loss(params, pass)));
            seconds += clock.elapsed().as_secs_f64();

            if self.is_one_of(self.spec.training.inspections) {
                self.due.push_back(Chore::Inspect);
            }
            if self.is_one_of(self.spec.training.validations) {
                self.predict(HeldOut::Validation, self.learner.params.clone());
            }
        }
        let clock = Instant::now();
        let mut losses = read(Tensor::cat(losses, 0)).await?;
        seconds += clock.elapsed().as_secs_f64();
        self.paces[0] = Pace { pieces: losses.len(), seconds };
        self.seconds += seconds;
        self.training_seconds += seconds;

        let limit = HOPELESS.0 * *self.first_loss.get_or_insert(losses[0]);
        let goes_on = |loss: &&f32| {
            self.hopeless = if **loss > limit { self.hopeless + 1 } else { 0 };
            loss.is_finite() && self.hopeless < HOPELESS.1
        };
        let sound = losses.iter().take_while(goes_on).count();
        let failed = losses.split_off(sound).first().copied();
        self.learner.step = before + sound as u32;
        events.push(Event::Trained { run: self.index, step: self.step(), losses });
        match failed {
            Some(loss) if loss.is_finite() => self.end(Err(Divergence::Explosion), events),
            Some(_) => self.end(Err(Divergence::Overflow), events),
            None => {}
        }
        Ok(())
    }

    /// Whether this step is one of `count` that are spread evenly over the run and end with its last.
    fn is_one_of(&self, count: u32) -> bool {
        let passed = |step: u32| u64::from(step) * u64::from(count) / u64::from(self.steps);
        passed(self.step()) > passed(self.step() - 1)
    }

    fn predict(&mut self, rows: HeldOut, params: Params) {
        self.due.push_back(Chore::Predict { rows, params, outputs: Vec::new(), batches: 0 });
    }

    async fn inspect(&mut self, events: &mut Vec<Event>) -> Result<()> {
        self.task.load_held_out(HeldOut::Validation).await?;
        let clock = Instant::now();
        let inside = self.task.inspect(&self.learner.params).await?;
        self.seconds += clock.elapsed().as_secs_f64();
        events.extend(inside.map(|inside| Event::Inspected {
            run: self.index,
            step: self.step(),
            inside,
        }));
        Ok(())
    }

    async fn validated(&mut self, validation: Vec<f32>, events: &mut Vec<Event>) -> Result<()> {
        let (run, step) = (self.index, self.step());
        if step == self.steps {
            self.learner.retire();
        }
        let (merit, metrics) = self.task.validate(&validation);
        events.push(Event::Validated { run, step, metrics });
        if self.best.as_ref().is_none_or(|best| merit >= best.merit) {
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
        if let Some(best) = self.best.as_mut().filter(|_| step == self.steps) {
            let params =
                Params::new(std::mem::take(&mut best.weights), self.learner.params.device());
            self.predict(HeldOut::Test, params);
        }
        Ok(())
    }

    fn tested(&mut self, outputs: &[f32], events: &mut Vec<Event>) {
        let best = self.best.take().expect("validation comes before the test");
        let mut metrics = self.task.test(&best.validation, outputs);
        metrics.insert("best_step".into(), best.step.into());
        metrics.insert("examples".into(), self.examples as f64);
        self.end(Ok(metrics), events);
    }

    fn end(&mut self, result: Result<Metrics, Divergence>, events: &mut Vec<Event>) {
        self.over = true;
        self.due.clear();
        let outcome = Outcome {
            name: self.spec.name.clone(),
            steps: self.step(),
            seconds: self.seconds,
            training_seconds: self.training_seconds,
            diverged: result.as_ref().err().copied(),
            metrics: result.unwrap_or_default(),
        };
        events.push(Event::Ended { run: self.index, outcome });
    }
}
