//! Step 3: softmax on pooled features, against pixels, random filters and a CNN.

use lectern::spec::{Features, Limit, Model, SIDE};
use leptos::prelude::*;

use super::{CREDIT, best, margin, results};
use crate::training::settings::{Parts, group};
use crate::training::{self, Editor, Log, Status, Trainer};
use crate::widgets::{format::count, paragraph};

const PRESETS: [(&str, &str); 2] =
    [("pooled-features", "Filters against pixels"), ("own-pictures", "A new head on ResNet-164")];

fn features(model: &Model) -> String {
    match model {
        Model::Softmax(Features::Learnt(bank) | Features::Random(bank)) => {
            count((bank.autoencoder.units * bank.pooling.grid.pow(2)) as usize)
        }
        Model::Softmax(Features::Pixels) => count(3 * SIDE * SIDE),
        _ => String::new(),
    }
}

fn finding(log: &Log) -> Option<AnyView> {
    let (_, learnt) = best(log, |model| matches!(model, Model::Softmax(Features::Learnt(_))))?;
    let against = |among| {
        best(log, among).map(|(_, other)| crate::widgets::format::decimal(learnt - other, 1))
    };
    let (pixels, random) = (
        against(|model| *model == Model::Softmax(Features::Pixels))?,
        against(|model| matches!(model, Model::Softmax(Features::Random(_))))?,
    );
    let text = format!(
        "Learnt filters gain {pixels} points over raw pixels, and {random} over random filters. Chance alone moves an accuracy by up to {} points here. The paper describes this pipeline for pictures, but measures only its text CNN.",
        margin(log, learnt)
    );
    Some(paragraph("finding", text))
}

pub fn view() -> AnyView {
    let trainer = Trainer::new("convolution/classify", PRESETS[0].0, |_, _| {});
    let editor = Editor(trainer);
    let settings = vec![
        editor.list("Pooling", &[(false, "Maximum"), (true, "Mean")], |run| {
            Some(&mut run.pooling()?.mean)
        }),
        editor.whole("Stride", Limit::STRIDE, |run| Some(&mut run.pooling()?.stride)),
        editor.whole("Grid", Limit::GRID, |run| Some(&mut run.pooling()?.grid)),
        editor.whole("Patch size", Limit::PATCH, |run| Some(&mut run.autoencoder()?.patch)),
        editor.whole("Hidden units", Limit::UNITS, |run| Some(&mut run.autoencoder()?.units)),
    ];
    let finished = move || trainer.status.get() == Status::Finished;
    view! {
        <section>
            <h1>"Are the filters any good?"</h1>
            <p class="lead">"The same simple classifier learns from pooled features and from raw pixels. A small CNN learns its own filters from the labels."</p>
            {training::presets(trainer, &PRESETS, false)}
            {training::buttons(trainer)}
            <div class="columns">
                {training::accuracy_chart(trainer)}
                {training::loss_chart(trainer, 2.4, "How wrong it is on the pictures that it learns from. Lower is better.")}
            </div>
            {move || results(trainer.log.read().as_ref()?, ("Features", features))}
            {move || trainer.log.read().as_ref().filter(|_| finished()).and_then(finding)}
            {group(trainer, "The filters", settings)}
            <p class="note">"The autoencoder of the first step is trained anew for this one, so its time counts. The random filters are its starting weights, after the same whitening."</p>
            {training::drawers(trainer)}
            {paragraph("note", CREDIT)}
        </section>
    }
    .into_any()
}
