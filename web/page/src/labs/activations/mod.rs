//! `#/activations`: the functions, and twins that differ in nothing else.

mod functions;
mod inside;
mod verdict;

use lectern::spec::{Units, comparison::SEEDS};
use leptos::prelude::*;

use crate::shell::apart::drawer;
use crate::training::{self, RunLog, Trainer};
use crate::widgets::{Axis, Chart};

const PRESETS: [(&str, &str); 3] = [
    ("dying-relu", "Large steps"),
    ("relu-vs-swish", "Ordinary steps"),
    ("activation-by-batch-norm", "With and without batch norm"),
];

fn dead_curve(run: &RunLog) -> Vec<(f64, f64)> {
    run.insides
        .iter()
        .filter_map(|(step, inside)| {
            Some(((*step).into(), 100.0 * inside.units.as_ref()?.dead_share()))
        })
        .collect()
}

pub fn lab() -> AnyView {
    let trainer = Trainer::new("activations", PRESETS[0].0, |_, _| {});
    view! {
        <section>
            <h1>"ReLU against swish"</h1>
            <p class="lead">"An activation bends a unit's output. Its slope decides how much the unit can learn."</p>
            {functions::view()}
        </section>
        <section>
            <h2>"Race two twins"</h2>
            <p class="lead">"They start from the same weights, and read the same questions in the same order."</p>
            {training::presets(trainer, &PRESETS, false)}
            {training::buttons(trainer)}
            <div class="columns">
                <Chart
                    title="Dead units"
                    note="With no slope on any word, a unit gets no gradient to learn from."
                    x=trainer.step_axis()
                    y=Axis::covering("% of units", 0.0, 50.0)
                    series=trainer.series(dead_curve)
                />
                {training::loss_chart(trainer, 0.7, "How wrong each twin is on the questions that it learns from.")}
            </div>
            {inside::units(trainer)}
            <p class="note">
                "One square for each unit; a crossed one is dead. For every activation, dead means that its slope stayed below "
                {Units::DEAD_SLOPE} " on all of a fixed sample of text."
            </p>
            {verdict::view(trainer)}
            <p>
                <button disabled=move || trainer.is_live() on:click=move |_| trainer.repeat(SEEDS)>"Repeat with " {SEEDS} " seeds"</button>
                <span class="note">" Lines become the mean over seeds, in a band from least to most."</span>
            </p>
            {drawer!("Activations and gradients", inside::signals, trainer: Trainer)}
            {drawer!("What batch norm does", inside::batch_norm, trainer: Trainer)}
            {training::drawers(trainer)}
            <p class="note">
                "Chernobaev, Skorynin and Surkova (2019) gave the Light GRU swish and took away its batch norm in one move. \
                “With and without batch norm” tries the two changes apart."
            </p>
        </section>
    }
    .into_any()
}
