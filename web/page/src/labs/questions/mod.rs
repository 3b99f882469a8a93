//! `#/questions`: score a question, train a model, and look inside either.

pub mod ask;
mod cell;
mod explain;
mod fairness;
mod models;
mod results;
mod threshold;

use leptos::prelude::*;

use crate::shell::Stage;
use crate::shell::apart::drawer;
use crate::training::{self, Trainer};
use crate::widgets::{Axis, Chart, disclose};
use models::Models;

const PRESETS: [(&str, &str); 2] =
    [("questions", "One model"), ("questions-six", "Race the paper's six")];

/// What the parts of this lab share.
#[derive(Clone, Copy)]
struct Desk {
    text: RwSignal<String>,
    models: Models,
    /// The person's threshold, in place of the model's own.
    threshold: RwSignal<Option<f32>>,
    trainer: Trainer,
}

fn bulk(desk: Desk) -> AnyView {
    crate::own::bulk(move || (desk.models.chosen(), desk.threshold.get()))
}

pub fn lab() -> AnyView {
    let models = Models::new();
    let trainer = Trainer::new("questions", PRESETS[0].0, move |milestone, log| {
        models.follow(milestone, log)
    });
    let desk = Desk {
        text: expect_context::<Stage>().typed,
        models,
        threshold: RwSignal::new(None),
        trainer,
    };
    Effect::watch(move || models.chosen(), move |_, _, _| desk.threshold.set(None), false);
    view! {
        <section>
            <h1>"Is it really a question?"</h1>
            <p class="lead">"A small neural network reads it word by word, here in your browser."</p>
            {ask::view(desk)}
            {drawer!("Why this score?", explain::view, desk: Desk)}
            {drawer!("Where to draw the line", threshold::view, desk: Desk)}
            {drawer!("Is it fair to groups of people?", fairness::view, desk: Desk)}
            {drawer!("Score a whole table", self::bulk, desk: Desk)}
            {disclose("Load a model", move || models.loader())}
        </section>
        <section>
            <h2>"Teach one yourself"</h2>
            <p class="lead">"It starts knowing nothing, reads labelled questions, and corrects itself after every batch."</p>
            {training::presets(trainer, &PRESETS, true)}
            {training::buttons(trainer)}
            <div class="columns">
                {training::loss_chart(trainer, 0.7, "How wrong it is on the questions that it learns from. Lower is better.")}
                <Chart
                    title="Validation F1"
                    note="How well it finds insincere questions among new ones. Higher is better."
                    x=trainer.step_axis()
                    y=Axis::covering("F1", 0.0, 0.7)
                    series=trainer.series(|run| run.validation_curve("f1"))
                />
            </div>
            {ask::echo(desk)}
            {results::view(trainer)}
            {training::drawers(trainer)}
            <p class="note">
                "After Chernobaev, Skorynin and Surkova (2019), who compared recurrent networks on Quora's insincere questions."
            </p>
        </section>
    }
    .into_any()
}
