//! What an experiment has reported so far, and its curves.

use lectern::spec::device::DeviceKind;
use lectern::spec::{DataSummary, Event, Experiment, Inside, Metrics, Model, Outcome, Units};

use crate::widgets::{Pen, Series};

/// About how many points a loss curve has. Each is the median of its steps, since an unbounded state
/// can blow up on a single batch, and a mean would show nothing but that.
const LOSS_POINTS: usize = 60;

#[derive(Clone, Default)]
pub struct RunLog {
    pub planned_steps: u32,
    pub losses: Vec<f32>,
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
        self.validations.iter().map(|(step, metrics)| ((*step).into(), metrics[name])).collect()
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
    pub device: Option<DeviceKind>,
    pub data: Option<DataSummary>,
    /// For each seed that has started, each run.
    pub seeds: Vec<Vec<RunLog>>,
}

impl Log {
    pub fn record(&mut self, event: Event) {
        if let Event::Started { data, steps } = event {
            self.data = Some(data);
            let run = |planned_steps| RunLog { planned_steps, ..RunLog::default() };
            return self.seeds.push(steps.into_iter().map(run).collect());
        }
        let Some(runs) = self.seeds.last_mut() else { return };
        match event {
            Event::Trained { run, losses, .. } => runs[run].losses.extend(losses),
            Event::Validated { run, step, metrics } => runs[run].validations.push((step, metrics)),
            Event::Inspected { run, step, inside } => runs[run].insides.push((step, inside)),
            Event::Ended { run, outcome } => runs[run].outcome = Some(outcome),
            Event::Started { .. } | Event::Improved { .. } => {}
        }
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
        let series = |(run, model): (usize, Model)| {
            let curves: Vec<_> = self.seeds.iter().map(|runs| curve(&runs[run])).collect();
            let longest =
                curves.iter().rev().max_by_key(|curve| curve.len()).cloned().unwrap_or_default();
            let mut series = Series::new(model.to_string(), Pen::model(&model), longest);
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
        self.experiment.runs.iter().map(|run| run.model).enumerate().map(series).collect()
    }
}
