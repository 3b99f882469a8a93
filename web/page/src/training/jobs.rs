//! An experiment's jobs in the workers, and their replies.

use futures::future::try_join_all;
use js_sys::Array;
use lectern::spec::device::{DeviceKind, Work};
use lectern::spec::{Event, Experiment, Model, Note, Progress, Reply, Request, RunSpec, Subject};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::record::{Made, replace};
use super::{Log, Milestone, Record, Status, Trainer};
use crate::engine::{Call, Role, call, files};
use crate::host::field;

/// One job's share of the runs, and how far it has come.
#[derive(Clone, Copy, Default)]
struct Lane {
    runs: usize,
    progress: Progress,
    busy: bool,
}

/// What an experiment's device is chosen for.
pub fn work(experiment: &Experiment) -> Work {
    match (experiment.subject(), experiment.runs[0].model) {
        (Subject::Signals, _) => Work::Signals,
        (_, Model::Recurrent(_) | Model::TfIdf) => Work::Recurrent,
        (_, Model::Resnet(_)) => Work::ResNet,
        _ => Work::Cnn,
    }
}

/// How many workers may share an experiment's runs. Each holds its own copy of the data, which a phone
/// has no room for, and which would take a large race past 500 MB.
/// Runs that race to a target are compared by their seconds, so they take turns on one.
fn lanes(experiment: &Experiment, device: DeviceKind) -> usize {
    let navigator = window().navigator();
    let is_phone = window()
        .match_media("(pointer: coarse)")
        .ok()
        .flatten()
        .is_some_and(|query| query.matches());
    let small = is_phone
        || field(&navigator, "deviceMemory").as_f64().is_some_and(|gigabytes| gigabytes < 4.0);
    let timed = experiment.runs.iter().any(|run| run.training.target > 0.0);
    let is_large = |run: &RunSpec| matches!(run.model, Model::Softmax(_) | Model::TextCnn(_));
    let large = experiment.runs.len() > 4 || experiment.runs.iter().any(is_large);
    if small || large || timed || device != DeviceKind::Cpu {
        1
    } else {
        (navigator.hardware_concurrency() as usize).clamp(1, 4)
    }
}

impl Trainer {
    /// Nothing is redrawn until the log is notified. A slice of work has many events, and ends with its progress.
    fn edit<T>(self, edit: impl FnOnce(&mut Record, &mut Log) -> T) -> Option<T> {
        let (mut record, mut log) = (self.record.write_value(), self.log.write_untracked());
        Some(edit(record.as_mut()?, log.as_mut()?))
    }

    /// Runs whatever is left of the record's experiment, from its checkpoints. After the loss of a GPU it
    /// goes on by itself, on whichever device is then to be had.
    pub(super) async fn run(self) -> Result<(), String> {
        loop {
            let Some(experiment) = self.edit(|record, log| {
                *log = record.rewind();
                record.experiment.clone()
            }) else {
                return Ok(());
            };
            self.log.notify();
            let device = self.devices.ready(work(&experiment)).await;
            let losses = self.devices.losses();
            let ran = self.run_seeds(&experiment, device).await;
            self.end_jobs();
            self.log.notify();
            if ran.is_ok() {
                self.edit(|record, _| record.finished = true);
                self.shelve();
            }
            if ran.is_ok() || device == DeviceKind::Cpu || self.devices.losses() == losses {
                return ran;
            }
        }
    }

    async fn run_seeds(self, experiment: &Experiment, device: DeviceKind) -> Result<(), String> {
        let seeds = self.edit(|record, log| {
            (record.device, log.device) = (Some(device), Some(device));
            log.seeds.len().saturating_sub(1)..record.seeds as usize
        });
        let seeds = seeds.unwrap_or_default();
        for seed in seeds.clone() {
            let left = self.edit(|record, log| {
                let ended = |run: usize| {
                    log.seeds.get(seed).is_some_and(|runs| runs[run].outcome.is_some())
                };
                let checkpoint = |run: usize| {
                    record
                        .checkpoints
                        .iter()
                        .find(|made| made.run == run)
                        .map(|made| made.path.clone())
                };
                (0..experiment.runs.len())
                    .filter(|&run| !ended(run))
                    .map(|run| (run, checkpoint(run)))
                    .collect::<Vec<_>>()
            });
            let left = left.unwrap_or_default();
            let count = lanes(experiment, device).min(left.len());
            let seeded = Experiment {
                seed: experiment.seed.wrapping_add(seed as u32),
                ..experiment.clone()
            };
            let lanes = std::cell::RefCell::new(Vec::new());
            self.end_jobs();
            let start = |lane: usize| {
                let runs: Vec<_> = left.iter().skip(lane).step_by(count).cloned().collect();
                lanes.borrow_mut().push(Lane { runs: runs.len(), busy: true, ..Lane::default() });
                let role = if lane == 0 { Role::Heavy(device) } else { Role::fresh(Role::Lane) };
                let job = call(role, &Request::Train { experiment: seeded.clone(), runs });
                self.jobs.write_value().push((role, job.job));
                self.listen(job, lane, &lanes, (seed, seeds.end))
            };
            let jobs: Vec<_> = (0..count).map(start).collect();
            self.steer(self.command.get_value());
            try_join_all(jobs).await?;
        }
        Ok(())
    }

    async fn listen(
        self,
        mut job: Call,
        lane: usize,
        lanes: &std::cell::RefCell<Vec<Lane>>,
        (seed, seeds): (usize, usize),
    ) -> Result<(), String> {
        loop {
            let reply = job.next().await?;
            let (over, mut lanes) = (reply.is_none(), lanes.borrow_mut());
            match reply {
                Some(Reply::Event(event)) => self.receive(seed, event, &job.raw)?,
                Some(Reply::Saved { run, step, .. }) => {
                    let made =
                        Made { run, step, path: files::keep_new(job.raw.get(2).unchecked_into()) };
                    self.edit(|record, _| replace(&mut record.checkpoints, run, Some(made)));
                    self.shelve();
                }
                Some(Reply::Progress(progress)) => {
                    (lanes[lane].progress, lanes[lane].busy) = (progress, true);
                    self.report(&lanes, seed, seeds);
                    self.log.notify();
                }
                _ => lanes[lane].busy = false,
            }
            if !over
                && lanes.iter().all(|lane| !lane.busy)
                && self.status.get_untracked() == Status::Stopping
            {
                self.status.set(Status::Paused);
            }
            if over {
                return Ok(());
            }
        }
    }

    fn receive(self, seed: usize, event: Event, raw: &Array) -> Result<(), String> {
        let mut ended = None;
        match &event {
            &Event::Improved { run, step, .. } => {
                let made = Made { run, step, path: files::keep_new(raw.get(2).unchecked_into()) };
                self.notify.run(Milestone::Model { run, step, path: made.path.clone() });
                self.edit(|record, _| replace(&mut record.models, run, Some(made)));
                return Ok(());
            }
            Event::Started { data, .. }
                if self
                    .log
                    .read_untracked()
                    .iter()
                    .flat_map(|log| &log.data)
                    .any(|old| old != data) =>
            {
                return Err(
                    "This run began on other data than is here now. Press Reset to start anew."
                        .into(),
                );
            }
            Event::Ended { run, outcome } => ended = Some((*run, outcome.diverged.is_none())),
            _ => {}
        }
        self.edit(|record, log| {
            if !matches!(event, Event::Noted { note: Note::Preparing(_), .. }) {
                record.events.push(&Array::of2(&seed.into(), &field(&raw.get(1), "Event")));
            }
            log.record(seed, event);
        });
        if let Some((run, sound)) = ended {
            self.notify.run(Milestone::Ended { run, sound });
            self.edit(|record, _| {
                replace(&mut record.checkpoints, run, None);
                if !sound {
                    replace(&mut record.models, run, None);
                }
            });
            self.shelve();
        }
        Ok(())
    }

    fn report(self, lanes: &[Lane], seed: usize, seeds: usize) {
        let runs = lanes.iter().map(|lane| lane.runs as f64).sum::<f64>();
        let share =
            lanes.iter().map(|lane| lane.progress.share * lane.runs as f64).sum::<f64>() / runs;
        let left = lanes
            .iter()
            .try_fold(0.0_f64, |most, lane| Some(most.max(lane.progress.seconds_left?)));
        let later_seeds = |left: f64| left / (1.0 - share).max(0.05) * (seeds - seed - 1) as f64;
        self.progress.set(Progress {
            share: (seed as f64 + share) / seeds as f64,
            seconds_left: left.map(|left| left + later_seeds(left)),
        });
    }
}
