//! One place's training: the experiment that is set up, and what its buttons do.

use futures::future::{AbortHandle, abortable};
use lectern::spec::{Command, DataSet, Experiment, Job, Progress, Request, preset};
use leptos::{prelude::*, task::spawn_local};

use super::keeping::Shelved;
use super::{Log, Record, RunLog};
use crate::engine::{Data, Devices, Role, files, stop, tell};
use crate::host;
use crate::shell::Stage;
use crate::widgets::{Axis, Series};

/// How many earlier experiments stay on the charts.
const EARLIER: usize = 3;

#[derive(Clone, PartialEq)]
pub enum Status {
    Idle,
    Running,
    /// Told to pause or to take one step, and not there yet.
    Stopping,
    Paused,
    Finished,
    Failed(String),
}

/// What a lab may want to act on.
pub enum Milestone {
    /// A run has a new best model, in the file at this path. The one before it is gone.
    Model { run: usize, step: u32, path: String },
    /// A run has ended, well or not.
    Ended { run: usize, sound: bool },
    /// The unfinished runs are gone.
    Reset,
}

#[derive(Clone, Copy)]
pub struct Trainer {
    /// What follows `#/` in its address.
    pub place: &'static str,
    /// The preset that it opens on, and the one that its experiment was made from.
    pub(super) first: &'static str,
    pub preset: RwSignal<&'static str>,
    /// What Train will run.
    pub experiment: RwSignal<Experiment>,
    /// That experiment, as the query of a link.
    pub query: RwSignal<String>,
    /// `None` before the first start, and after a reset.
    pub log: RwSignal<Option<Log>>,
    /// Finished experiments from before, the newest last.
    pub earlier: RwSignal<Vec<Log>>,
    pub status: RwSignal<Status>,
    pub progress: RwSignal<Progress>,
    /// Whether a link is being read, and what was wrong with the last.
    pub(super) opening: RwSignal<bool>,
    pub(super) bad_link: RwSignal<Option<String>>,
    pub(super) record: StoredValue<Option<Record>, LocalStorage>,
    pub(super) shelved: RwSignal<Shelved>,
    pub(super) jobs: StoredValue<Vec<(Role, Job)>>,
    task: StoredValue<Option<AbortHandle>>,
    /// What the next job is told when it starts.
    pub(super) command: StoredValue<Command>,
    pub(super) devices: Devices,
    pub installed: Data,
    pub(super) notify: Callback<Milestone>,
}

impl Trainer {
    pub fn new(
        place: &'static str,
        first: &'static str,
        notify: impl Fn(Milestone, RwSignal<Option<Log>>) + Send + Sync + 'static,
    ) -> Self {
        let log = RwSignal::new(None);
        let trainer = Self {
            place,
            first,
            preset: RwSignal::new(first),
            experiment: RwSignal::new(preset::named(first).expect("a listed preset")),
            query: RwSignal::default(),
            log,
            earlier: RwSignal::default(),
            status: RwSignal::new(Status::Idle),
            progress: RwSignal::default(),
            opening: RwSignal::new(false),
            bad_link: RwSignal::new(None),
            record: StoredValue::new_local(None),
            shelved: RwSignal::default(),
            jobs: StoredValue::default(),
            task: StoredValue::new(None),
            command: StoredValue::new(Command::Pause),
            devices: expect_context(),
            installed: expect_context(),
            notify: Callback::new(move |milestone| notify(milestone, log)),
        };
        let stage = expect_context::<Stage>();
        stage.trainers.write().push(trainer);
        trainer.follow_address(stage);
        Effect::new(move || host::stay_awake(place, trainer.status.get() == Status::Running));
        trainer
    }

    /// The data set that Train will use, once that is known.
    pub fn data(self) -> Option<DataSet> {
        let experiment = self.experiment.read();
        experiment.data.or(self.installed.best(experiment.subject()))
    }

    /// Whether an experiment is under way, paused or not.
    pub fn is_live(self) -> bool {
        matches!(self.status.get(), Status::Running | Status::Stopping | Status::Paused)
    }

    /// Whether Train would go on with the experiment that is showing.
    pub fn can_resume(self) -> bool {
        let unchanged = || {
            self.log
                .read()
                .as_ref()
                .is_some_and(|log| log.data.is_some() && log.experiment == *self.experiment.read())
        };
        self.is_live() || matches!(self.status.get(), Status::Failed(_)) && unchanged()
    }

    /// Obeys a button. With nothing to go on with, it starts the experiment first.
    pub fn press(self, command: Command) {
        if self.opening.get_untracked() {
            return;
        }
        if !untrack(|| self.can_resume()) {
            self.begin(1);
        }
        self.status.set(if command == Command::Run { Status::Running } else { Status::Stopping });
        self.command.set_value(command);
        self.steer(command);
        if self.task.read_value().is_none() {
            let (task, handle) = abortable(async move {
                let ran = self.run().await;
                self.task.set_value(None);
                self.status.set(ran.map_or_else(Status::Failed, |()| Status::Finished));
            });
            self.task.set_value(Some(handle));
            spawn_local(async { task.await.unwrap_or(()) });
        }
    }

    /// Runs, or pauses if it is running.
    pub fn toggle(self) {
        self.press(if self.status.get_untracked() == Status::Running {
            Command::Pause
        } else {
            Command::Run
        });
    }

    /// Runs the experiment once for each of this many seeds, counting up from its own.
    pub fn repeat(self, seeds: usize) {
        self.begin(seeds as u32);
        self.press(Command::Run);
    }

    fn begin(self, seeds: u32) {
        self.reset();
        let record = Record::new(
            self.place,
            self.query.get_untracked(),
            self.experiment.get_untracked(),
            seeds,
        );
        self.log.set(Some(Log::new(&record)));
        self.record.set_value(Some(record));
        self.status.set(Status::Stopping);
    }

    /// Stops, and gives up what is unfinished. The settings and the seed stay.
    pub fn reset(self) {
        let finished = self.record.read_value().as_ref().is_none_or(|record| record.finished);
        if !finished {
            self.unshelve();
        }
        self.clear();
    }

    /// Stops and clears the curves, but leaves storage alone.
    pub(super) fn clear(self) {
        self.task.write_value().take().inspect(|task| task.abort());
        self.end_jobs();
        let (log, record) = (self.log.write().take(), self.record.write_value().take());
        if let Some((log, record)) = log.zip(record) {
            let draft = |run: usize| log.runs().get(run).is_none_or(|run| run.outcome.is_none());
            let drafts = record.models.iter().filter(|made| draft(made.run));
            drafts.chain(&record.checkpoints).for_each(|made| files::forget(&made.path));
            if record.finished {
                self.earlier.update(|earlier| {
                    earlier.retain(|other| other.experiment != log.experiment);
                    earlier.push(log);
                    earlier.drain(..earlier.len().saturating_sub(EARLIER));
                });
            }
        }
        self.shelved.set(Shelved::default());
        self.status.set(Status::Idle);
        self.progress.set(Progress::default());
        self.notify.run(Milestone::Reset);
    }

    /// Puts a preset in place of the experiment, and keeps its seed.
    pub fn load(self, name: &'static str) {
        let (old, mut new) =
            (self.experiment.get_untracked(), preset::named(name).expect("a listed preset"));
        new.seed = old.seed;
        new.data = new.data.or(old.data.filter(|set| {
            matches!(set, DataSet::Own | DataSet::Photo) && old.subject() == new.subject()
        }));
        self.reset();
        self.earlier.write().clear();
        self.preset.set(name);
        self.experiment.set(new);
    }

    /// A curve of every run, over those of earlier experiments.
    pub fn series(
        self,
        curve: impl Fn(&RunLog) -> Vec<(f64, f64)> + Send + Sync + 'static,
    ) -> Signal<Vec<Series>> {
        Signal::derive(move || {
            let earlier = self.earlier.read();
            let faded = earlier.iter().flat_map(|log| log.series(&curve)).map(Series::faded);
            faded.chain(self.log.read().iter().flat_map(|log| log.series(&curve))).collect()
        })
    }

    /// An axis over the whole length of the runs, or as far as they have come if a target may end them early.
    pub fn step_axis(self) -> Signal<Axis> {
        Signal::derive(move || {
            let aims = self.experiment.read().runs.iter().any(|run| run.training.target > 0.0);
            let steps = self.log.read().as_ref().map(Log::planned_steps).filter(|&steps| steps > 0);
            Axis::covering(
                "training step",
                0.0,
                if aims { 100 } else { steps.unwrap_or(1000) }.into(),
            )
        })
    }

    pub(super) fn steer(self, command: Command) {
        self.jobs
            .get_value()
            .into_iter()
            .for_each(|(role, job)| tell(role, &Request::Steer(job, command)));
    }

    pub(super) fn end_jobs(self) {
        self.steer(Command::Stop);
        let lanes = self
            .jobs
            .write_value()
            .split_off(0)
            .into_iter()
            .filter(|(role, _)| matches!(role, Role::Lane(_)));
        lanes.for_each(|(role, _)| stop(role));
    }
}
