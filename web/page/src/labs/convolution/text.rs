//! Step 4: a text CNN against nearest neighbours.

use std::collections::HashMap;

use lectern::spec::{Model, ModelId};
use leptos::prelude::*;

use super::{CREDIT, best, headline, margin, results};
use crate::labs::text_model;
use crate::training::{self, Log, Milestone, Status, Trainer};
use crate::widgets::{disclose, paragraph};

const PRESETS: [(&str, &str); 2] = [("text-cnn", "News"), ("text-cnn-reviews", "Film reviews")];

fn paper(model: &Model) -> String {
    match model {
        Model::Knn => "87.3%",
        Model::KnnOptimised => "88.9%",
        Model::TextCnn(net) if !net.pretrained => "92.6%",
        _ => "",
    }
    .into()
}

fn finding(log: &Log) -> Option<AnyView> {
    let (knn, neighbours) = best(log, |model| matches!(model, Model::Knn | Model::KnnOptimised))?;
    let cnns = [
        best(log, |model| matches!(model, Model::TextCnn(net) if !net.pretrained)),
        best(log, |model| matches!(model, Model::TextCnn(net) if net.pretrained)),
    ];
    let verdict = |(cnn, accuracy): (String, f64)| match accuracy - neighbours {
        gap if gap > 0.0 => format!("“{cnn}” beats “{knn}” by {gap:.1} points."),
        gap => format!("KNN wins over “{cnn}”, by {:.1} points.", -gap),
    };
    let verdicts: Vec<String> = cnns.into_iter().flatten().map(verdict).collect();
    let caveat = format!(
        "Chance alone moves an accuracy by up to {} points here. In the paper the CNN led by 3.7, on other and more data.",
        margin(log, neighbours)
    );
    Some(paragraph("finding", format!("{} {caveat}", verdicts.join(" "))))
}

pub fn view() -> AnyView {
    // The model that reads headlines, and its name.
    let (reader, drafts) =
        (RwSignal::new(None::<(ModelId, String)>), StoredValue::new(HashMap::new()));
    let follow = move |milestone, log: RwSignal<Option<Log>>| match milestone {
        Milestone::Model { run, path, .. } => drop(drafts.write_value().insert(run, path)),
        Milestone::Ended { run, sound: true } => {
            let log = log.read_untracked();
            let name = log
                .as_ref()
                .filter(|log| matches!(log.experiment.runs[run].model, Model::TextCnn(_)))
                .map(|log| log.label(run));
            drafts
                .write_value()
                .remove(&run)
                .zip(name)
                .into_iter()
                .for_each(|model| reader.set(Some(model)));
        }
        _ => {}
    };
    let trainer = Trainer::new("convolution/text", PRESETS[0].0, follow);
    let finished = move || trainer.status.get() == Status::Finished;
    let load = move || {
        text_model(move |name, id, _| {
            reader.set(Some((id, name)));
            Ok(())
        })
    };
    view! {
        <section>
            <h1>"The same idea, on text"</h1>
            <p class="lead">"A text is a matrix of word vectors. Filters three to five words tall slide down it, and each keeps its strongest answer."</p>
            {training::presets(trainer, &PRESETS, false)}
            {training::buttons(trainer)}
            <div class="columns">
                {training::accuracy_chart(trainer)}
                {training::loss_chart(trainer, 1.4, "How wrong it is on the texts that it learns from. KNN learns nothing, and has no loss.")}
            </div>
            {move || results(trainer.log.read().as_ref()?, ("The paper, on Wikinews", paper))}
            {move || trainer.log.read().as_ref().filter(|_| finished()).and_then(finding)}
            <p class="note">"Plain KNN lets the five nearest texts by TF-IDF vote. The paper does not describe its optimised one. Our reading: the number of neighbours is tuned on validation rows, votes are weighted by similarity, and an inverted index finds them."</p>
        </section>
        <section>
            {headline::view(reader)}
            {disclose("Load a model", load)}
            {training::drawers(trainer)}
            {paragraph("note", CREDIT)}
        </section>
    }
    .into_any()
}
