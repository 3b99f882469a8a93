//! One lab's training: the experiment that is set up, and the job that runs it.

use futures::future::{AbortHandle, abortable};
use lectern::spec::device::Work;
use lectern::spec::{Command, DataSet, Event, Experiment, Job, Progress, Reply, Request, Subject};
use leptos::{prelude::*, task::spawn_local};

use super::{Log, RunLog};
use crate::engine::{Data, Devices, Role, call, tell};
use crate::widgets::{Axis, Series};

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
    /// A run has a new best model.
    Model { run: usize, step: u32, file: Vec<u8> },
    /// A run has ended, well or not.
    Ended { run: usize, sound: bool },
    /// The unfinished runs are gone.
    Reset,
}

#[derive(Clone, Copy)]
pub struct Trainer {
    /// What Train will run.
    pub experiment: RwSignal<Experiment>,
    /// `None` before the first start, and after a reset.
    pub log: RwSignal<Option<Log>>,
    pub status: RwSignal<Status>,
    pub progress: RwSignal<Progress>,
    job: StoredValue<Option<(Role, Job)>>,
    task: StoredValue<Option<AbortHandle>>,
    /// What the next job is told when it starts.
    command: StoredValue<Command>,
    devices: Devices,
    /// The data sets that the site has.
    pub installed: Data,
    notify: Callback<Milestone>,
}

impl Trainer {
    pub fn new(
        experiment: Experiment,
        notify: impl Fn(Milestone, RwSignal<Option<Log>>) + Send + Sync + 'static,
    ) -> Self {
        let log = RwSignal::new(None);
        Self {
            experiment: RwSignal::new(experiment),
            log,
            status: RwSignal::new(Status::Idle),
            progress: RwSignal::default(),
            job: StoredValue::new(None),
            task: StoredValue::new(None),
            command: StoredValue::new(Command::Pause),
            devices: expect_context(),
            installed: expect_context(),
            notify: Callback::new(move |milestone| notify(milestone, log)),
        }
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

    /// Obeys a button. With nothing under way, it starts the experiment first.
    pub fn press(self, command: Command) {
        if !untrack(|| self.is_live()) {
            self.start(1);
        }
        self.status.set(if command == Command::Run { Status::Running } else { Status::Stopping });
        self.command.set_value(command);
        self.steer(command);
    }

    /// Runs the experiment once for each of this many seeds, counting up from its own.
    pub fn repeat(self, seeds: usize) {
        self.start(seeds as u32);
        self.press(Command::Run);
    }

    /// Stops, and clears the curves. The settings and the seed stay.
    pub fn reset(self) {
        self.steer(Command::Stop);
        self.job.set_value(None);
        self.task.get_value().inspect(|task| task.abort());
        self.log.set(None);
        self.status.set(Status::Idle);
        self.progress.set(Progress::default());
        self.notify.run(Milestone::Reset);
    }

    /// A curve of every run, or of none yet.
    pub fn series(
        self,
        curve: impl Fn(&RunLog) -> Vec<(f64, f64)> + Send + Sync + 'static,
    ) -> Signal<Vec<Series>> {
        Signal::derive(move || {
            self.log.read().as_ref().map(|log| log.series(&curve)).unwrap_or_default()
        })
    }

    /// An axis over the whole length of the runs.
    pub fn step_axis(self) -> Signal<Axis> {
        let steps =
            move || self.log.read().as_ref().map(Log::planned_steps).filter(|&steps| steps > 0);
        Signal::derive(move || Axis::fixed("training step", 0.0, steps().unwrap_or(1000).into()))
    }

    fn steer(self, command: Command) {
        if let Some((role, job)) = self.job.get_value() {
            tell(role, &Request::Steer(job, command));
        }
    }

    fn start(self, seeds: u32) {
        self.reset();
        let experiment = self.experiment.get_untracked();
        self.log.set(Some(Log {
            experiment: experiment.clone(),
            device: None,
            data: None,
            seeds: Vec::new(),
        }));
        self.status.set(Status::Stopping);
        let (task, handle) = abortable(async move {
            let ran = self.run(experiment, seeds).await;
            self.job.set_value(None);
            self.status.set(ran.map_or_else(Status::Failed, |()| Status::Finished));
        });
        self.task.set_value(Some(handle));
        spawn_local(async { task.await.unwrap_or(()) });
    }

    async fn run(self, experiment: Experiment, seeds: u32) -> Result<(), String> {
        let work =
            if experiment.subject() == Subject::Questions { Work::Recurrent } else { Work::ResNet };
        let device = self.devices.ready(work).await;
        self.edit_log(|log| log.device = Some(device));
        for repeat in 0..seeds {
            let seeded =
                Experiment { seed: experiment.seed.wrapping_add(repeat), ..experiment.clone() };
            let mut training = call(Role::Heavy(device), &Request::Train(seeded));
            self.job.set_value(Some((Role::Heavy(device), training.job)));
            self.steer(self.command.get_value());
            while let Some(reply) = training.next().await? {
                self.receive(reply, repeat, seeds);
            }
        }
        Ok(())
    }

    fn receive(self, reply: Reply, repeat: u32, seeds: u32) {
        match reply {
            Reply::Event(Event::Improved { run, step, model }) => {
                self.notify.run(Milestone::Model { run, step, file: model })
            }
            Reply::Event(event) => {
                if let Event::Ended { run, outcome } = &event {
                    self.notify
                        .run(Milestone::Ended { run: *run, sound: outcome.diverged.is_none() });
                }
                self.edit_log(|log| log.record(event));
            }
            Reply::Progress(Progress { share, seconds_left }) => {
                let spent: f64 = self.log.with_untracked(|log| {
                    let earlier =
                        log.iter().flat_map(|log| log.seeds.iter().take(repeat as usize)).flatten();
                    earlier.filter_map(|run| Some(run.outcome.as_ref()?.seconds)).sum()
                });
                let a_seed = |left: f64| {
                    if repeat > 0 {
                        spent / f64::from(repeat)
                    } else {
                        left / (1.0 - share).max(0.01)
                    }
                };
                self.progress.set(Progress {
                    share: (f64::from(repeat) + share) / f64::from(seeds),
                    seconds_left: seconds_left
                        .map(|left| left + a_seed(left) * f64::from(seeds - repeat - 1)),
                });
            }
            Reply::Waiting if self.status.get_untracked() == Status::Stopping => {
                self.status.set(Status::Paused)
            }
            _ => {}
        }
    }

    fn edit_log(self, edit: impl FnOnce(&mut Log)) {
        self.log.update(|log| log.as_mut().map_or((), edit));
    }
}
