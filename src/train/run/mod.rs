//! One run: train, validate now and then, and test the best checkpoint at the end.

mod control;
mod judge;
mod saved;

use std::collections::VecDeque;
use std::time::Duration;

use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::{Learner, Reasoner, Rows, Task, grid::Grid};
use crate::Result;
use crate::device::read;
use crate::spec::{
    Case, Controller, Divergence, Event, Experiment, Metrics, Note, Outcome, RunSpec,
};
use crate::weights::{Params, Weights};

/// One batch can blow up by itself. A loss that stays this many times above the first one, for this
/// many steps in a row, will not come back.
const HOPELESS: (f32, u32) = (1000.0, 10);

/// A model in training.
pub struct Run {
    /// Its place in the experiment.
    pub index: usize,
    spec: RunSpec,
    task: Box<dyn Task>,
    learner: Learner,
    /// The most steps in one round of training.
    length: u32,
    ledger: Ledger,
    /// What has to happen before the next step.
    due: VecDeque<Chore>,
    best: Option<Checkpoint>,
    /// The starting state, for a run that may start over.
    origin: Option<Learner>,
    /// The state that a rollback returns to.
    anchor: Option<Learner>,
    /// The sample's outputs for the weights that were accepted last.
    sample: Vec<f32>,
    /// The cases that the controller will start from.
    cases: Vec<Case>,
    /// While this is there, steps are only on trial, and nothing is told of them.
    grid: Option<Grid>,
    /// Keeps slices of training, and of prediction, to the time asked for.
    paces: [Pace; 2],
    /// The share of the work before the first step that is done, if there is any.
    prepared: Option<f32>,
    over: bool,
}

/// What a run counts and remembers, apart from tensors.
#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    /// Steps taken, undone ones included.
    step: u32,
    /// The steps at which this round began, and at which the last chores were looked for.
    round_start: u32,
    looked: u32,
    rounds_done: u32,
    /// The step size, where no controller changes it.
    size: f64,
    reasoner: Option<Reasoner>,
    first_loss: Option<f32>,
    /// Steps in a row with a hopeless loss.
    hopeless: u32,
    /// The greatest loss of a batch since the last measurement.
    worst_loss: f32,
    /// The last error on the sample that stood.
    error: f32,
    rollbacks: u32,
    /// Examples trained on, and examples of the sample measured.
    examples: usize,
    measured: usize,
    seconds: f64,
    training_seconds: f64,
    search_seconds: f64,
}

enum Chore {
    Prepare,
    Inspect,
    /// Its outputs so far, from this many batches.
    Predict {
        rows: Rows,
        params: Params,
        outputs: Vec<f32>,
        batches: usize,
    },
    Operate(Params),
}

struct Checkpoint {
    merit: f64,
    step: u32,
    weights: Weights,
    validation: Vec<f32>,
}

/// How many pieces of work fit into a slice. A GPU takes work far faster than it does it, so this is
/// learnt from slices that were waited for. That also bounds the work that a GPU is ever handed.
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
    /// Puts the starting weights of one of an experiment's runs on the device.
    pub fn new(
        experiment: &Experiment,
        index: usize,
        mut task: Box<dyn Task>,
        device: &Device,
    ) -> Self {
        let (spec, seed, layout) = (experiment.runs[index].clone(), experiment.seed, task.layout());
        let training = spec.training;
        let learner = Learner::new(&layout, task.start(seed), training, seed, device);
        let learns = layout.learnt().next().is_some();
        let grid =
            (learns && training.controller == Controller::Grid).then(|| Grid::new(training.step));
        let mut run = Self {
            index,
            length: if learns { training.length.steps(task.steps_per_epoch()) } else { 0 },
            ledger: Ledger { size: training.step, ..Ledger::default() },
            due: [Chore::Prepare].into(),
            best: None,
            origin: (grid.is_some() || task.rounds() > 1).then(|| learner.clone()),
            anchor: None,
            sample: Vec::new(),
            cases: experiment.cases.clone(),
            grid,
            paces: Default::default(),
            prepared: None,
            over: false,
            spec,
            task,
            learner,
        };
        run.begin_round();
        run
    }

    /// The most steps that it will take.
    pub fn steps(&self) -> u32 {
        self.length * self.task.rounds()
    }

    /// Steps taken, apart from those on trial.
    pub fn step(&self) -> u32 {
        if self.grid.is_some() { 0 } else { self.ledger.step }
    }

    /// How far it has come, from 0 to 1. Work before the first step counts as much as the steps.
    pub fn done(&self) -> f64 {
        let trained = f64::from(self.step()) / f64::from(self.steps() + 1);
        match self.prepared {
            _ if self.over => 1.0,
            Some(prepared) => f64::from(prepared).midpoint(trained),
            None => trained,
        }
    }

    /// Its weights as they stand.
    pub fn params(&self) -> &Params {
        &self.learner.params
    }

    /// Its own working time so far.
    pub fn seconds(&self) -> f64 {
        self.ledger.seconds
    }

    /// Whether it has finished or diverged.
    pub fn is_over(&self) -> bool {
        self.over
    }

    /// Whether something is to be done before the next step.
    pub fn is_measuring(&self) -> bool {
        !self.due.is_empty()
    }

    /// Works for about `slice`, and for at least one step or batch. Results do not depend on `slice`.
    pub async fn advance(&mut self, slice: Duration, events: &mut Vec<Event>) -> Result<()> {
        let Some(chore) = self.due.pop_front() else { return self.train(slice, events).await };
        let batches = match &chore {
            Chore::Predict { rows, .. } => self.task.load_rows(*rows).await?,
            Chore::Inspect => self.task.load_rows(Rows::Sample).await?,
            Chore::Prepare | Chore::Operate(_) => 0,
        };
        let clock = Instant::now();
        let (run, step) = (self.index, self.step());
        let mut predicted = None;
        match chore {
            Chore::Prepare => {
                if let Some(note) = self.task.prepare(self.learner.params.device()).await? {
                    if let Note::Preparing(share) = note {
                        self.prepared = Some(share);
                    }
                    events.push(Event::Noted { run, step, note });
                    self.due.push_front(chore);
                }
            }
            Chore::Operate(params) => {
                if let Some(note) = self.task.operate(&params).await? {
                    events.push(Event::Noted { run, step, note });
                    self.due.push_front(Chore::Operate(params));
                }
            }
            Chore::Inspect => {
                let inside = self.task.inspect(&self.learner.params).await?;
                events.extend(inside.map(|inside| Event::Inspected { run, step, inside }));
            }
            Chore::Predict { rows, params, mut outputs, batches: done } => {
                let end = batches.min(done + self.paces[1].next(slice));
                let new = (done..end).map(|batch| self.task.predict(&params, rows, batch));
                outputs.extend(read(Tensor::cat(new.collect(), 0)).await?);
                self.paces[1] = Pace { pieces: end - done, seconds: clock.elapsed().as_secs_f64() };
                if end < batches {
                    self.due.push_front(Chore::Predict { rows, params, outputs, batches: end });
                } else {
                    predicted = Some((rows, outputs));
                }
            }
        }
        self.ledger.seconds += clock.elapsed().as_secs_f64();
        match predicted {
            Some((Rows::Sample, outputs)) => self.measured(outputs, events),
            Some((_, outputs)) if !outputs.iter().all(|output| output.is_finite()) => {
                self.end(Err(Divergence::Overflow), events)
            }
            Some((Rows::Validation, outputs)) => self.validated(outputs, events).await?,
            Some((Rows::Test, outputs)) => self.tested(&outputs, events),
            None => {}
        }
        Ok(())
    }

    async fn train(&mut self, slice: Duration, events: &mut Vec<Event>) -> Result<()> {
        let (before, mut losses, mut seconds) = (self.ledger.step, Vec::new(), 0.0);
        while losses.len() < self.paces[0].next(slice) && self.due.is_empty() {
            self.ledger.examples += self.task.load_step(self.ledger.step).await?;
            let (clock, size) = (Instant::now(), self.step_size(self.ledger.step));
            losses.push(self.learner.learn(size, |params, pass| self.task.loss(params, pass)));
            seconds += clock.elapsed().as_secs_f64();
            self.ledger.step += 1;
            self.stepped();
        }
        let clock = Instant::now();
        let mut losses = read(Tensor::cat(losses, 0)).await?;
        seconds += clock.elapsed().as_secs_f64();
        self.paces[0] = Pace { pieces: losses.len(), seconds };
        let ledger = &mut self.ledger;
        ledger.seconds += seconds;
        ledger.training_seconds += seconds;

        // A run that can roll back, or try another step, survives any loss.
        let limit = HOPELESS.0 * *ledger.first_loss.get_or_insert(losses[0]);
        let forgiving = ledger.reasoner.is_some() || self.grid.is_some();
        if forgiving {
            losses.iter_mut().for_each(|loss| *loss = loss.min(limit));
        }
        let goes_on = |loss: &&f32| {
            ledger.hopeless = if **loss > limit { ledger.hopeless + 1 } else { 0 };
            ledger.worst_loss = ledger.worst_loss.max(**loss);
            loss.is_finite() && ledger.hopeless < HOPELESS.1
        };
        let sound = losses.iter().take_while(goes_on).count();
        let failed = losses.split_off(sound).first().copied();
        ledger.step = before + sound as u32;
        if self.grid.is_none() {
            events.push(Event::Trained { run: self.index, step: self.step(), losses });
        }
        match failed {
            Some(loss) if loss.is_finite() => self.end(Err(Divergence::Explosion), events),
            Some(_) => self.end(Err(Divergence::Overflow), events),
            None => {}
        }
        Ok(())
    }

    fn predict(&mut self, rows: Rows, params: Params) {
        self.due.push_back(Chore::Predict { rows, params, outputs: Vec::new(), batches: 0 });
    }

    fn end(&mut self, result: Result<Metrics, Divergence>, events: &mut Vec<Event>) {
        self.over = true;
        self.due.clear();
        self.learner.retire();
        (self.anchor, self.origin) = (None, None);
        let outcome = Outcome {
            name: self.spec.name.clone(),
            steps: self.step(),
            seconds: self.ledger.seconds,
            training_seconds: self.ledger.training_seconds,
            diverged: result.as_ref().err().copied(),
            metrics: result.unwrap_or_default(),
        };
        events.push(Event::Ended { run: self.index, outcome });
    }
}
