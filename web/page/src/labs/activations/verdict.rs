//! What the twins' numbers allow one to say.

use lectern::spec::comparison::{Comparison, SEEDS};
use lectern::spec::{Model, Network};
use leptos::prelude::*;

use crate::training::{Log, RunLog, Status, Trainer};
use crate::widgets::format::decimal;

/// A name, its decimal places, and how to read it off a run that ended well.
type Measure = (&'static str, usize, fn(&RunLog) -> Option<f64>);

const MEASURES: [Measure; 2] = [
    ("Test F1", 3, |run| run.metric("f1")),
    ("Dead units (%)", 0, |run| run.metric("f1").and(Some(100.0 * run.units()?.dead_share()))),
];

/// The pairs of runs that differ in the activation alone, or in batch norm alone.
fn twins(log: &Log) -> impl Iterator<Item = [usize; 2]> {
    let runs = &log.experiment.runs;
    let pairs = (0..runs.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    pairs.filter(|pair| match pair.map(|run| runs[run].model) {
        [Model::Recurrent(a), Model::Recurrent(b)] => {
            b == Network { activation: b.activation, ..a }
                || b == Network { batch_norm: b.batch_norm, ..a }
        }
        _ => false,
    })
}

fn sentence(log: &Log, pair: [usize; 2], (name, places, read): Measure) -> String {
    let values: Vec<_> = log
        .seeds
        .iter()
        .filter_map(|runs| read(&runs[pair[0]]).zip(read(&runs[pair[1]])))
        .collect();
    if values.len() < log.seeds.len() {
        return format!("{name}: no verdict, since a twin diverged.");
    }
    let mean = |pick: fn(&(f64, f64)) -> f64| {
        decimal(values.iter().map(pick).sum::<f64>() / values.len() as f64, places)
    };
    let figures = format!("{name}: {} against {}", mean(|pair| pair.0), mean(|pair| pair.1));
    let Ok(values) = <[_; SEEDS]>::try_from(values.as_slice()) else {
        return format!("{figures}.");
    };
    let comparison = Comparison::new(values);
    let gap = format!(
        "{} ± {}",
        decimal(comparison.difference.abs(), places),
        decimal(comparison.margin, places)
    );
    if !comparison.is_clear() {
        return format!("{figures}: no clear difference ({gap}).");
    }
    let higher =
        log.experiment.runs[pair[usize::from(comparison.difference < 0.0)]].model.to_string();
    format!("{figures}: clearly higher for {higher} (by {gap}).")
}

pub fn view(trainer: Trainer) -> AnyView {
    let verdict = move || {
        (trainer.status.get() == Status::Finished).then_some(())?;
        let log = trainer.log.read();
        let log = log.as_ref()?;
        let pair = |pair: [usize; 2]| {
            let [first, second] = pair.map(|run| log.experiment.runs[run].model.to_string());
            let line = |measure| view! { <br /> {sentence(log, pair, measure)} };
            view! { <p><b>{first}</b> " against " <b>{second}</b> {MEASURES.map(line).collect_view()}</p> }
        };
        let caveat = match log.seeds.len() {
            SEEDS => {
                "These are means over the seeds. ± is the 95% interval of the difference, seed by seed."
            }
            _ => "That is one seed, which cannot tell a real difference from luck.",
        };
        Some(
            view! { <div class="finding" data-testid="verdict">{twins(log).map(pair).collect_view()}<p>{caveat}</p></div> },
        )
    };
    verdict.into_any()
}
