//! Error and step size on one axis of steps, with the rollbacks marked.

use lectern::spec::{Measurement, Verdict};
use leptos::prelude::*;

use crate::training::{RunLog, Trainer};
use crate::widgets::{Axis, Chart, Pen, Series};

/// A step of a run, whose case is open.
pub type Focus = RwSignal<Option<u32>>;

fn is_rollback(measurement: &Measurement) -> bool {
    measurement.reasoning.as_ref().is_some_and(|turn| turn.verdict == Verdict::RolledBack)
}

fn curve(
    run: &RunLog,
    value: fn(&Measurement) -> f32,
    wanted: impl Fn(u32, &Measurement) -> bool,
) -> Vec<(f64, f64)> {
    let points = run.measurements.iter().filter(|(step, measurement)| wanted(*step, measurement));
    points.map(|(step, measurement)| ((*step).into(), value(measurement).into())).collect()
}

/// `steered` is the run whose cases a click opens.
pub fn view(trainer: Trainer, steered: Memo<Option<usize>>, focus: Focus) -> AnyView {
    let marked = move |value: fn(&Measurement) -> f32| {
        let lines = trainer.series(move |run| curve(run, value, |_, _| true));
        Signal::derive(move || {
            let (mut all, log) = (lines.get(), trainer.log.read());
            let runs = log.as_ref().map(|log| log.runs()).unwrap_or_default();
            let rollbacks: Vec<_> = runs
                .iter()
                .flat_map(|run| curve(run, value, |_, measurement| is_rollback(measurement)))
                .collect();
            all.extend(
                (!rollbacks.is_empty())
                    .then(|| Series::new("rolled back", Pen::INK, rollbacks).dots()),
            );
            let open = steered
                .get()
                .and_then(|run| runs.get(run))
                .map(|run| curve(run, value, |step, _| Some(step) == focus.get()));
            all.extend(open.map(|point| Series::new("", Pen::MARK, point)));
            all
        })
    };
    let pick = move |at: f64| {
        let log = trainer.log.read();
        let run = steered.get().and_then(|run| log.as_ref()?.runs().get(run));
        let cases = run
            .iter()
            .flat_map(|run| &run.measurements)
            .filter(|(_, measurement)| measurement.reasoning.is_some());
        focus
            .set(cases.map(|(step, _)| *step).min_by_key(|&step| step.abs_diff(at.round() as u32)));
    };
    let x = trainer.step_axis();
    view! {
        <div class="columns">
            <Chart title="Error" note="The loss on the training set. Click a point to open its case." x y=Axis::covering("loss", 0.01, 2.0).logarithmic().capped(1.0) series=marked(|measurement| measurement.error) on_drag=pick />
            <Chart title="Step size" note="The same steps. Undone ones count too." x y=Axis::covering("h", 0.01, 1.0).logarithmic() series=marked(|measurement| measurement.size.max(1e-6)) on_drag=pick />
        </div>
    }
    .into_any()
}
