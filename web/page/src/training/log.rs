//! What an experiment has reported so far, and its curves.

use lectern::spec::device::DeviceKind;
use lectern::spec::{
    DataSummary, Event, Experiment, Inside, Measurement, Metrics, Model, Note, Outcome, Units,
    preset,
};

use super::Record;
use crate::widgets::{Pen, Series};

/// About how many points a loss curve has. Each is the median of its steps, since an unbounded state
/// can blow up on a single batch, and a mean would show nothing but that.
const LOSS_POINTS: usize = 60;

#[derive(Clone, Default)]
pub struct RunLog {
    pub planned_steps: u32,
    pub losses: Vec<f32>,
    /// The share of the work before the first step that is done, while there is such work.
    pub preparing: Option<f32>,
    pub measurements: Vec<(u32, Measurement)>,
    pub notes: Vec<Note>,
    pub validations: Vec<(u32, Metrics)>,
    pub insides: Vec<(u32, Inside)>,
    pub outcome: Option<Outcome>,
}

impl RunLog {
    pub fn loss_curve(&self) -> Vec<(f64, f64)> {
        let window = (self.planned_steps as usize).div_ceil(LOSS_POINTS).max(12);
        // The first steps stand alone, so that the curve starts where the model does. The last point
        // reaches back, so that it is no noisier than the others.
        let (mut points, mut done) = (Vec::new(), 0);
        while done < self.losses.len() {
            let size = window.min(done.max(1));
            done = self.losses.len().min(done + size);
            let mut losses = self.losses[done - size..done].to_vec();
            losses.sort_unstable_by(f32::total_cmp);
            points.push((done as f64, losses[size / 2].into()));
        }
        points
    }

    /// One figure of each validation.
    pub fn validation_curve(&self, name: &str) -> Vec<(f64, f64)> {
        self.validations
            .iter()
            .filter_map(|(step, metrics)| Some(((*step).into(), *metrics.get(name)?)))
            .collect()
    }

    /// The same for a share, in percent.
    pub fn percent_curve(&self, name: &str) -> Vec<(f64, f64)> {
        self.validation_curve(name).into_iter().map(|(step, share)| (step, 100.0 * share)).collect()
    }

    /// Its newest note of one kind.
    pub fn note<T>(&self, pick: impl Fn(&Note) -> Option<T>) -> Option<T> {
        self.notes.iter().rev().find_map(pick)
    }

    /// The first or the newest gradient sizes, numbered from `first`.
    pub fn gradient_curve(&self, at_start: bool, first: u32) -> Vec<(f64, f64)> {
        let inside = if at_start { self.insides.first() } else { self.insides.last() };
        let sizes = inside.into_iter().flat_map(|(_, inside)| &inside.gradients);
        (first..).zip(sizes).map(|(place, &size)| (place.into(), size.into())).collect()
    }

    /// The newest look at a recurrent layer's units.
    pub fn units(&self) -> Option<&Units> {
        self.insides.last()?.1.units.as_ref()
    }

    /// A final figure, if the run has finished.
    pub fn metric(&self, name: &str) -> Option<f64> {
        self.outcome.as_ref()?.metrics.get(name).copied()
    }
}

#[derive(Clone)]
pub struct Log {
    /// The experiment as it was when it started.
    pub experiment: Experiment,
    /// Its link's query.
    pub query: String,
    pub device: Option<DeviceKind>,
    pub data: Option<DataSummary>,
    /// For each seed that has started, each run.
    pub seeds: Vec<Vec<RunLog>>,
}

impl Log {
    pub fn new(record: &Record) -> Self {
        Self {
            experiment: record.experiment.clone(),
            query: record.query.clone(),
            device: record.device,
            data: None,
            seeds: Vec::new(),
        }
    }

    /// Enters an event of the seed with this many before it.
    pub fn record(&mut self, seed: usize, event: Event) {
        if let Event::Started { data, steps } = event {
            self.data = Some(data);
            if seed == self.seeds.len() {
                self.seeds.push(vec![RunLog::default(); self.experiment.runs.len()]);
            }
            // Each worker knows the steps of its own runs.
            for (run, steps) in self.seeds.get_mut(seed).into_iter().flatten().zip(steps) {
                run.planned_steps = run.planned_steps.max(steps);
            }
            return;
        }
        let Some((run, step)) = event
            .place()
            .and_then(|(run, step)| Some((self.seeds.get_mut(seed)?.get_mut(run)?, step)))
        else {
            return;
        };
        match event {
            Event::Trained { losses, .. } => run.losses.extend(losses),
            Event::Measured { measurement, .. } => run.measurements.push((step, measurement)),
            Event::Noted { note: Note::Preparing(share), .. } => run.preparing = Some(share),
            Event::Noted { note, .. } => run.notes.push(note),
            Event::Validated { metrics, .. } => run.validations.push((step, metrics)),
            Event::Inspected { inside, .. } => run.insides.push((step, inside)),
            Event::Ended { outcome, .. } => run.outcome = Some(outcome),
            Event::Started { .. } | Event::Improved { .. } => {}
        }
    }

    /// Whether its runs differ in how their step is set, and not in their models.
    fn races_controllers(&self) -> bool {
        let runs = &self.experiment.runs;
        matches!(runs[0].model, Model::SignalCnn(_))
            || runs.len() > 1 && runs.iter().all(|run| run.model == runs[0].model)
    }

    pub fn label(&self, run: usize) -> String {
        let spec = &self.experiment.runs[run];
        if self.races_controllers() {
            preset::rival(&spec.training).1.into()
        } else {
            spec.model.to_string()
        }
    }

    pub fn pen(&self, run: usize) -> Pen {
        let spec = &self.experiment.runs[run];
        if self.races_controllers() { Pen::rival(&spec.training) } else { Pen::model(&spec.model) }
    }

    /// The share of the planned steps that the newest seed has taken.
    pub fn share(&self) -> f64 {
        let all = |steps: fn(&RunLog) -> usize| self.runs().iter().map(steps).sum::<usize>() as f64;
        all(|run| run.losses.len()) / all(|run| run.planned_steps as usize).max(1.0)
    }

    /// The runs of the newest seed.
    pub fn runs(&self) -> &[RunLog] {
        self.seeds.last().map_or(&[], Vec::as_slice)
    }

    /// The models of the newest seed that have ended well, and their outcomes.
    pub fn finished(&self) -> Vec<(Model, Outcome)> {
        let ended = self
            .experiment
            .runs
            .iter()
            .zip(self.runs())
            .filter_map(|(spec, run)| Some((spec.model, run.outcome.clone()?)));
        ended.filter(|(_, outcome)| outcome.diverged.is_none()).collect()
    }

    /// The length of the longest run.
    pub fn planned_steps(&self) -> u32 {
        self.runs().iter().map(|run| run.planned_steps).max().unwrap_or(0)
    }

    /// One series for each run. With several seeds it is their mean, in a band from least to most.
    pub fn series(&self, curve: impl Fn(&RunLog) -> Vec<(f64, f64)>) -> Vec<Series> {
        let series = |run: usize| {
            let curves: Vec<_> = self.seeds.iter().map(|runs| curve(&runs[run])).collect();
            let longest =
                curves.iter().rev().max_by_key(|curve| curve.len()).cloned().unwrap_or_default();
            let mut series = Series::new(self.label(run), self.pen(run), longest);
            for (index, point) in series.points.iter_mut().enumerate().filter(|_| curves.len() > 1)
            {
                let values: Vec<f64> =
                    curves.iter().filter_map(|curve| Some(curve.get(index)?.1)).collect();
                point.1 = values.iter().sum::<f64>() / values.len() as f64;
                series.band.push(
                    values
                        .iter()
                        .fold((point.1, point.1), |(low, high), &v| (low.min(v), high.max(v))),
                );
            }
            series
        };
        (0..self.experiment.runs.len())
            .map(series)
            .filter(|series| !series.points.is_empty())
            .collect()
    }
}
