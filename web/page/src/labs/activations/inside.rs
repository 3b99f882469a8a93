//! The newest look inside each twin.

use lectern::spec::{Histogram, Model, Units};
use leptos::prelude::*;

use crate::training::{RunLog, Trainer};
use crate::widgets::format::decimal;
use crate::widgets::{Axis, Chart, Pen};

/// Each run's model and newest inspection.
fn newest(trainer: Trainer) -> Memo<Vec<(Model, Units)>> {
    Memo::new(move |_| {
        let log = trainer.log.read();
        let runs = log.iter().flat_map(|log| log.experiment.runs.iter().zip(log.runs()));
        runs.filter_map(|(spec, run)| Some((spec.model, run.units()?.clone()))).collect()
    })
}

/// A histogram as a line through the tops of its bins.
fn outline(pick: fn(&Units) -> &Histogram) -> impl Fn(&RunLog) -> Vec<(f64, f64)> {
    move |run| {
        let Some(Histogram { low, high, shares, .. }) = run.units().map(pick) else {
            return Vec::new();
        };
        let centre = |bin: usize| low + (high - low) * bin as f32 / (shares.len() - 1) as f32;
        shares
            .iter()
            .enumerate()
            .map(|(bin, share)| (centre(bin).into(), (100.0 * share).into()))
            .collect()
    }
}

/// A square for each unit, alive or dead.
pub fn units(trainer: Trainer) -> AnyView {
    let newest = newest(trainer);
    let twin = |(model, units): &(Model, Units)| {
        let square = |&slope: &f32| view! { <i class:dead={slope < Units::DEAD_SLOPE}></i> };
        let dead = (units.dead_share() * units.slopes.len() as f64).round();
        view! {
            <div>
                <p>{model.to_string()} ": " <b>{dead}</b> " of " {units.slopes.len()} " dead"</p>
                <div class="units" aria-hidden="true" data-pen=Pen::model(model).name()>{units.slopes.iter().map(square).collect_view()}</div>
            </div>
        }
    };
    view! { <div class="columns" data-testid="units">{move || newest.read().iter().map(twin).collect_view()}</div> }.into_any()
}

pub fn signals(trainer: Trainer) -> AnyView {
    view! {
        <div class="columns">
            <Chart
                title="Activations"
                note="What the candidates put out. Values beyond the axis count at its end."
                x=Axis::fixed("output", -1.0, 3.0)
                y=Axis::covering("% of values", 0.0, 20.0)
                series=trainer.series(outline(|units| &units.activations))
            />
            <Chart
                title="Gradient by time step"
                note="How much the state still feels an earlier word."
                x=Axis::covering("words back", 0.0, 20.0)
                y=Axis::covering("gradient size", 1e-3, 1.0).logarithmic()
                series=trainer.series(|run| run.gradient_curve(false, 0))
            />
        </div>
    }
    .into_any()
}

pub fn batch_norm(trainer: Trainer) -> AnyView {
    let newest = newest(trainer);
    let spread = |values: &Histogram| {
        format!("{} ± {}", decimal(values.mean, 2), decimal(values.deviation, 2))
    };
    let row = move |(model, units): &(Model, Units)| {
        view! { <tr><th scope="row">{model.to_string()}</th><td>{spread(&units.products)}</td><td>{spread(&units.inputs)}</td></tr> }
    };
    let (x, y) = (Axis::fixed("value", -4.0, 4.0), Axis::covering("% of values", 0.0, 20.0));
    view! {
        <p class="note">
            "Batch norm shifts and scales each unit's input to mean 0 and deviation 1, then lets the unit learn its own scale and \
            shift. Without it, only a bias is added. Choose “With and without batch norm” to see both."
        </p>
        <div class="columns">
            <Chart title="Before" note="The candidates' input products, U x." x y series=trainer.series(outline(|units| &units.products)) />
            <Chart title="After" note="What the cell gets." x y series=trainer.series(outline(|units| &units.inputs)) />
        </div>
        <table>
            <thead><tr><th scope="col">"Mean ± deviation"</th><th scope="col">"Before"</th><th scope="col">"After"</th></tr></thead>
            <tbody>{move || newest.read().iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
