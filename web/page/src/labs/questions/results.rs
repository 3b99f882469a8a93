//! The finished runs' test figures, beside the paper's.

use lectern::spec::Activation::{Relu, Swish, Tanh};
use lectern::spec::Cell::{Gru, LightGru, Lstm};
use lectern::spec::{Activation, Cell, DataSet, Model, Outcome};
use leptos::prelude::*;

use crate::training::Trainer;
use crate::widgets::format::{count, decimal};
use crate::widgets::{Pen, table};

/// Cell, activation and batch norm; then the paper's F1, precision, recall and µs a question.
const PAPER: [((Cell, Activation, bool), [f64; 4]); 6] = [
    ((Gru, Tanh, false), [0.651, 0.719, 0.595, 517.0]),
    ((Lstm, Tanh, false), [0.642, 0.677, 0.610, 660.0]),
    ((LightGru, Relu, true), [0.525, 0.569, 0.487, 620.0]),
    ((Gru, Swish, false), [0.651, 0.723, 0.591, 548.0]),
    ((Lstm, Swish, false), [0.610, 0.638, 0.585, 690.0]),
    ((LightGru, Swish, false), [0.656, 0.715, 0.607, 381.0]),
];

type Finished = (Model, Outcome);

fn paper(model: &Model) -> Option<[f64; 4]> {
    let Model::Recurrent(network) = model else { return None };
    let kind = (network.cell, network.activation, network.batch_norm);
    PAPER.iter().find(|row| row.0 == kind).map(|row| row.1)
}

pub fn view(trainer: Trainer) -> AnyView {
    let finished = Memo::new(move |_| {
        let log = trainer.log.read();
        let log = log.as_ref()?;
        let runs = log.finished();
        (!runs.is_empty()).then_some((runs, log.data.clone()?))
    });
    let results = move || {
        let (runs, data) = finished.get()?;
        let ends = runs
            .iter()
            .flat_map(|(_, outcome)| ["f1_low", "f1_high"].map(|end| outcome.metrics[end]));
        let scale = ends.fold((1.0_f64, 0.0_f64), |(low, high), end| {
            (low.min(end - 0.01), high.max(end + 0.01))
        });
        let heads = ["Model", "Test F1", "95% interval", "Precision", "Recall", "µs a question"];
        let data_gap = if data.set == DataSet::Quora {
            ""
        } else {
            ", which are not Quora's, so the two do not compare"
        };
        Some(view! {
            {table("Results", &heads, runs.iter().map(|run| row(run, scale)).collect_view().into_any())}
            {finding(&runs).map(|finding| view! { <p class="finding">{finding}</p> })}
            <p class="note">
                "The paper's figures are in grey. It learnt from about 1,175,000 questions, and these models from "
                {count(data.training)} {data_gap} ". Checkpoint and threshold were chosen on validation rows. \
                The interval is a bootstrap over the " {count(data.test)} " test rows. Times are for training, on different \
                hardware: compare them down a column. That the paper's times are per question, and that swish is the \
                candidate's activation in its GRU and LSTM, is our reading."
            </p>
        })
    };
    results.into_any()
}

fn row((model, outcome): &Finished, (from, to): (f64, f64)) -> AnyView {
    let metric = |name: &str| outcome.metrics[name];
    let cell = |column: usize, ours: f64, places: usize| {
        let theirs = paper(model)
            .map(|paper| view! { <small>"paper " {decimal(paper[column], places)}</small> });
        view! { <td><b>{decimal(ours, places)}</b> " " {theirs}</td> }
    };
    let [low, f1, high] =
        ["f1_low", "f1", "f1_high"].map(|name| 100.0 * (metric(name) - from) / (to - from));
    view! {
        <tr>
            <th scope="row">{Pen::model(model).sample()} {model.to_string()}</th>
            {cell(0, metric("f1"), 3)}
            <td>
                <svg class="interval" aria-hidden="true" data-pen=Pen::model(model).name()>
                    <line x1=format!("{low}%") x2=format!("{high}%") y1="7" y2="7" />
                    <circle cx=format!("{f1}%") cy="7" r="5" />
                </svg>
                <small>{decimal(metric("f1_low"), 3)} " to " {decimal(metric("f1_high"), 3)}</small>
            </td>
            {cell(1, metric("precision"), 3)}
            {cell(2, metric("recall"), 3)}
            {cell(3, 1e6 * outcome.training_seconds / metric("examples"), 0)}
        </tr>
    }
    .into_any()
}

/// What the intervals allow one to say.
fn finding(runs: &[Finished]) -> Option<String> {
    let (leader, best) = runs
        .iter()
        .max_by(|a, b| a.1.metrics["f1"].total_cmp(&b.1.metrics["f1"]))
        .filter(|_| runs.len() > 1)?;
    let behind =
        runs.iter().filter(|(_, outcome)| outcome.metrics["f1_high"] < best.metrics["f1_low"]);
    let behind: Vec<String> = behind.map(|(model, _)| model.to_string()).collect();
    let ours = match behind.as_slice() {
        [] => "Every interval overlaps the leader's, so this run cannot rank these models.".into(),
        _ => format!("{} leads. Its interval is clear only of: {}.", leader, behind.join("; ")),
    };
    Some(format!(
        "{ours} The paper found the six about equal, but for the Light GRU with batch norm, which it found far worse."
    ))
}
