//! Runs that take turns on one device, level with each other.

use std::time::Duration;

use web_time::Instant;

use super::Run;
use crate::Result;
use crate::spec::{Event, Progress};

/// Every run of an experiment. Dropping it cancels them.
pub struct Race {
    runs: Vec<Run>,
    /// Happened, but not yet handed out.
    events: Vec<Event>,
}

impl Race {
    /// `started` will be the first event.
    pub fn new(runs: Vec<Run>, started: Event) -> Self {
        Self { runs, events: vec![started] }
    }

    /// Its runs.
    pub fn runs(&mut self) -> &mut [Run] {
        &mut self.runs
    }

    /// Whether every run has ended.
    pub fn is_over(&self) -> bool {
        self.runs.iter().all(Run::is_over)
    }

    /// Gives about `slice` of time to the run that is furthest behind.
    pub async fn advance(&mut self, slice: Duration) -> Result<Vec<Event>> {
        let live = self.runs.iter_mut().filter(|run| !run.is_over());
        if let Some(run) = live.min_by(|a, b| a.done().total_cmp(&b.done())) {
            // Short chores share a slice, so that a small network is not held up by messages.
            let clock = Instant::now();
            loop {
                run.advance(slice, &mut self.events).await?;
                if run.is_over() || clock.elapsed() >= slice / 2 {
                    break;
                }
            }
        }
        Ok(std::mem::take(&mut self.events))
    }

    /// Takes exactly one step in each run, with whatever is measured before or after it.
    pub async fn step(&mut self) -> Result<Vec<Event>> {
        for run in &mut self.runs {
            let before = run.step();
            while !run.is_over() && (run.step() == before || run.is_measuring()) {
                run.advance(Duration::ZERO, &mut self.events).await?;
            }
        }
        Ok(std::mem::take(&mut self.events))
    }

    /// How far the runs have come, and how long the rest will take at their pace so far.
    pub fn progress(&self) -> Progress {
        let left = |run: &Run| {
            let known = run.done() > 0.0 && (run.step() > 3 || run.done() > 0.01);
            known.then(|| run.seconds() * (1.0 - run.done()) / run.done())
        };
        Progress {
            share: self.runs.iter().map(Run::done).sum::<f64>() / self.runs.len() as f64,
            seconds_left: self.runs.iter().map(left).sum(),
        }
    }
}
