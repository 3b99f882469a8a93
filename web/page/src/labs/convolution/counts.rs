//! Weights and features of a dense and of a convolutional layer.

use lectern::spec::Limit;
use leptos::prelude::*;

use crate::widgets::{format::count, number, paragraph, row, table};

/// The paper's picture, patch and hidden units.
const PAPER: [usize; 3] = [100, 10, 50];

pub fn view() -> AnyView {
    let sizes = RwSignal::new(PAPER);
    let field = move |label, index: usize, most: f64| {
        number(
            label,
            Limit(label, 1.0..=most),
            move || Some(sizes.get()[index] as f64),
            move |to| sizes.write()[index] = to as usize,
        )
    };
    let counts = move || {
        let [picture, patch, units] = sizes.get();
        if patch > picture {
            return paragraph("alert", "That patch is larger than the picture.");
        }
        let layer = |name: &'static str, side: usize| {
            row(
                name,
                vec![count(2 * units * side * side), count(units * (picture - side + 1).pow(2))],
            )
        };
        table(
            "Counts",
            &["Layer", "Weights, in encoder and decoder", "Features before pooling"],
            (layer("Dense", picture), layer("Convolutional", patch)).into_any(),
        )
    };
    view! {
        <div class="fields">{field("Picture's side", 0, 1000.0)} {field("Patch's side", 1, 1000.0)} {field("Features k", 2, 1000.0)}</div>
        <p class="chips">
            <button on:click=move |_| sizes.set(PAPER)>"The paper's 100 × 100"</button>
            <button on:click=move |_| sizes.set([8, 8, 50])>"The paper's 8 × 8"</button>
        </p>
        {counts}
        <p class="note">"For grey pictures. The paper's figures, with k = 50: 6,400 weights for 8 × 8, 1,000,000 for 100 × 100, 10,000 for patches of 10 × 10, and 414,050 features."</p>
    }
    .into_any()
}
