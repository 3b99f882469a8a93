//! The filter that is slid: a well-known one, a learnt one, or one typed by hand.

use leptos::prelude::*;

use super::{Learnt, tile};
use crate::widgets::alert;

/// A filter's side, and its weights: one for each pixel, or three.
pub type Filter = (u32, Vec<f32>);

const KNOWN: [(&str, &str); 4] = [
    ("Upright edges", "-1 0 1\n-2 0 2\n-1 0 1"),
    ("Level edges", "-1 -2 -1\n0 0 0\n1 2 1"),
    ("Spots", "0 -1 0\n-1 4 -1\n0 -1 0"),
    ("Blur", "0.1 0.1 0.1\n0.1 0.2 0.1\n0.1 0.1 0.1"),
];
/// How many learnt filters are offered.
const OFFERED: usize = 30;

fn parse(text: &str) -> Result<Filter, String> {
    let number = |word: &str| {
        word.replace('−', "-")
            .replace(',', ".")
            .parse::<f32>()
            .ok()
            .filter(|weight| weight.is_finite())
    };
    let words = |line: &str| {
        line.split([' ', '\t', ';'])
            .map(|word| word.trim_end_matches(','))
            .filter(|word| !word.is_empty())
            .map(number)
            .collect::<Option<Vec<f32>>>()
    };
    let rows: Vec<Vec<f32>> = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(words)
        .collect::<Option<_>>()
        .ok_or("Type only numbers, with spaces between them.")?;
    let square = !rows.is_empty() && rows.iter().all(|row| row.len() == rows.len());
    square
        .then(|| (rows.len() as u32, rows.concat()))
        .ok_or("A filter needs as many rows as it has numbers in each.".into())
}

/// Gives the controls, and the last filter that made sense.
pub fn picker() -> (AnyView, RwSignal<Filter>) {
    let (typed, problem, Learnt(learnt)) =
        (RwSignal::new(KNOWN[0].1.to_string()), RwSignal::new(None), expect_context());
    let (filter, chosen) =
        (RwSignal::new(parse(KNOWN[0].1).expect("a square")), RwSignal::new(None));
    let write = move |text: String| {
        problem.set(parse(&text).map(|parsed| filter.set(parsed)).err());
        chosen.set(None);
        typed.set(text);
    };
    let known = move |(name, text): (&'static str, &'static str)| {
        view! { <button aria-pressed=move || (chosen.get().is_none() && typed.get() == text).to_string() on:click=move |_| write(text.into())>{name}</button> }
    };
    let offer = move || {
        let Some(filters) = learnt.get() else {
            return view! { <p class="note"><a href="#/convolution">"Train the autoencoder"</a> ", and its filters will be here too."</p> }.into_any();
        };
        let side = filters.side;
        let button = |(unit, shades): (usize, &[u8])| {
            let weights: Vec<f32> = shades
                .iter()
                .map(|&shade| ((f32::from(shade) - 128.0) / 1.27).round() / 100.0)
                .collect();
            let take = move |_| {
                filter.set((side as u32, weights.clone()));
                chosen.set(Some(unit));
                problem.set(None);
            };
            view! { <button aria-pressed=move || (chosen.get() == Some(unit)).to_string() on:click=take>{tile(format!("Learnt filter {}", unit + 1), side, shades)}</button> }
        };
        view! { <div class="gallery">{filters.filters.chunks(3 * side * side).take(OFFERED).enumerate().map(button).collect_view()}</div> }.into_any()
    };
    let controls = view! {
        <div class="chips" role="group" aria-label="Filter">{KNOWN.map(known).collect_view()}</div>
        <label class="field wide"><span>"Or type a filter, a row on each line"</span>
            <textarea class="weights" rows="3" prop:value=typed on:input=move |event| write(event_target_value(&event))></textarea>
        </label>
        {alert(problem.into())}
        {offer}
    };
    (controls.into_any(), filter)
}
