//! One signal of each class, as waveform and as spectrum.

use lectern::spec::{BANDS, DataSet, Reply, Request, Specimen, Subject};
use leptos::prelude::*;

use crate::engine::{Latest, Role, pick};
use crate::training::Trainer;
use crate::widgets::{Axis, Chart, Pen, Series, choose};

/// Recorded and simulated signals have ten samples a microsecond, and their bands are this many kilohertz wide.
const BAND: f64 = 10_000.0 / 1024.0;

pub fn view(trainer: Trainer) -> AnyView {
    let (number, class) = (RwSignal::new(0), RwSignal::new(0));
    let data = Memo::new(move |_| match trainer.experiment.read().subject() {
        Subject::Signals => trainer.data(),
        _ => trainer.installed.best(Subject::Signals),
    });
    let latest = Latest::new(
        move || {
            Some((Role::Scorer, Request::Specimens { data: data.get()?, number: number.get() }))
        },
        pick!(Reply::Specimens(specimens) => specimens),
    );
    let names = Memo::new(move |_| {
        latest
            .get()
            .unwrap_or_default()
            .into_iter()
            .map(|specimen| specimen.class)
            .enumerate()
            .collect::<Vec<_>>()
    });
    let own = move || data.get() == Some(DataSet::Own);
    let series = move |pick: fn(&Specimen) -> &Vec<f32>, unit: f64| {
        Signal::derive(move || {
            let (all, unit) = (latest.get().unwrap_or_default(), if own() { 1.0 } else { unit });
            let line = |specimen: &Specimen| {
                let points = pick(specimen)
                    .iter()
                    .enumerate()
                    .map(|(at, &value)| (at as f64 * unit, value.into()));
                Series::new(specimen.class.clone(), Pen::MARK, points.collect())
            };
            all.get(class.get()).or(all.first()).map(line).into_iter().collect()
        })
    };
    let time = Signal::derive(move || {
        Axis::covering(if own() { "sample" } else { "microseconds" }, 0.0, 7.0)
    });
    let bands = Signal::derive(move || {
        if own() {
            Axis::covering("band", 0.0, BANDS as f64)
        } else {
            Axis::covering("kilohertz", 0.0, 1200.0)
        }
    });
    view! {
        <div class="fields">
            {move || choose("Class", names.get(), move || class.get(), move |to| class.set(to))}
            <p><button on:click=move |_| *number.write() += 1>"Another signal"</button></p>
            <p class="note">{move || data.get().map(DataSet::label)}</p>
        </div>
        {latest.failure()}
        <div class="columns fine">
            <Chart title="Waveform" note="What the sensor gave." x=time y=Axis::covering("amplitude", -0.01, 0.01) series=series(|specimen| &specimen.wave, 0.1) />
            <Chart title="Spectrum" note="What the network gets, before each band is standardised." x=bands y=Axis::covering("log of the size", -1.0, 1.0) series=series(|specimen| &specimen.spectrum, BAND) />
        </div>
    }
    .into_any()
}
