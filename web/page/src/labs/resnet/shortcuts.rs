//! Training small networks, with and without shortcuts.

use std::collections::HashMap;

use lectern::spec::{DataSet, Model};
use leptos::prelude::*;

use super::networks::Networks;
use crate::training::{self, Log, Milestone, Trainer};
use crate::widgets::format::{count, duration, percent};
use crate::widgets::{Axis, Chart, Pen, switch, table};

const PRESETS: [(&str, &str); 3] = [
    ("resnet-small", "One small ResNet"),
    ("plain-vs-residual", "Race plain against residual"),
    ("own-pictures", "A new head on ResNet-164"),
];

pub fn view(networks: Networks) -> AnyView {
    // A run's best checkpoint joins the list of networks only once the run has ended well.
    let drafts = StoredValue::new(HashMap::new());
    let follow = move |milestone, log: RwSignal<Option<Log>>| match milestone {
        Milestone::Model { run, path, .. } => drop(drafts.write_value().insert(run, path)),
        Milestone::Ended { run, sound } => {
            let name = log.with_untracked(|log| {
                let log = log.as_ref().filter(|log| {
                    log.data.as_ref().is_some_and(|data| data.set == DataSet::Cifar10)
                })?;
                let model = log.experiment.runs[run].model;
                matches!(model, Model::Resnet(_)).then(|| format!("Yours: {model}"))
            });
            let file = drafts.write_value().remove(&run).filter(|_| sound);
            name.zip(file).into_iter().for_each(|(name, file)| networks.add(name, file, false));
        }
        Milestone::Reset => drafts.write_value().clear(),
    };
    let trainer = Trainer::new("resnet", PRESETS[0].0, follow);
    let newest = RwSignal::new(false);
    view! {
        <h2>"Why shortcuts matter"</h2>
        <p class="lead">"A deeper network could copy a shallow one. Without shortcuts, it struggles to learn even that."</p>
        {training::presets(trainer, &PRESETS, true)}
        {training::buttons(trainer)}
        <div class="columns">
            {training::loss_chart(trainer, 2.4, "How wrong it is on the pictures that it learns from. Lower is better.")}
            <div>
                <Chart
                    title="Gradient by layer"
                    note="How hard the loss pulls at each convolution, before the first step."
                    x=Axis::covering("layer, from the picture on", 1.0, 7.0)
                    y=Axis::covering("gradient size", 0.1, 10.0).logarithmic()
                    series=trainer.series(move |run| run.gradient_curve(!newest.get(), 1))
                />
                {switch("Show the newest gradients instead", move || newest.get(), move |on| newest.set(on))}
            </div>
            <Chart
                title="Training error"
                note="Wrong answers on 500 of the pictures that it learns from."
                x=trainer.step_axis()
                y=Axis::fixed("% wrong", 0.0, 100.0)
                series=trainer.series(|run| run.percent_curve("training_error"))
            />
            {training::accuracy_chart(trainer)}
        </div>
        {results(trainer)}
        {training::drawers(trainer)}
    }
    .into_any()
}

fn results(trainer: Trainer) -> impl IntoView {
    let finished =
        Memo::new(move |_| trainer.log.read().as_ref().map(Log::finished).unwrap_or_default());
    move || {
        let (runs, data) =
            (finished.get(), trainer.log.with_untracked(|log| log.as_ref()?.data.clone()));
        let data = data.filter(|_| !runs.is_empty())?;
        let rows = runs.iter().map(|(model, outcome)| {
            let [error, accuracy] = ["training_error", "accuracy"].map(|name| percent(outcome.metrics[name]));
            view! { <tr><th scope="row">{Pen::model(model).sample()} {model.to_string()}</th><td>{error}</td><td><b>{accuracy}</b></td><td>{duration(outcome.seconds)}</td></tr> }
        });
        let error = |blocks: u32, residual: bool| {
            let same = |model: &Model| matches!(model, Model::Resnet(net) if (net.blocks, net.residual) == (blocks, residual));
            runs.iter()
                .find(|(model, _)| same(model))
                .map(|(_, outcome)| 100.0 * outcome.metrics["training_error"])
        };
        let gaps = runs.iter().filter_map(|(model, _)| {
            let Model::Resnet(net) = model else { return None };
            let gap =
                error(net.blocks, false)? - error(net.blocks, true).filter(|_| net.residual)?;
            let effect = match gap.round() {
                -1.0..=1.0 => "hardly change the training error".into(),
                points @ ..0.0 => format!("raise the training error by {} points", -points),
                points => format!("lower the training error by {points} points"),
            };
            Some(format!("At {} layers, shortcuts {effect}. ", net.depth()))
        });
        let gaps: String = gaps.collect();
        let usable = if data.set == DataSet::Cifar10 {
            " Each ResNet is now in the list of networks above."
        } else {
            ""
        };
        let heads = ["Network", "Training error", "Test accuracy", "Time"];
        Some(view! {
            {table("Results", &heads, rows.collect_view().into_any())}
            {(!gaps.is_empty()).then(|| view! { <p class="finding">{gaps} "This is one seed: a gap of a few points can be luck."</p> })}
            <p class="note">"The figures are for the checkpoint that validated best, and the first " {count(data.test)} " test pictures." {usable}</p>
        })
    }
}
