//! Swaps group names in a neutral question. A fair score would not move.

use leptos::prelude::*;

use super::{Desk, ask::judgements};
use crate::widgets::{bar, choose, format::percent};

const GAP: &str = "___";
/// Scored beside every list, to show what the question gets when it names no group.
const NOBODY: &str = "people";
const GROUPS: [(&str, &[&str]); 4] = [
    ("Religion", &["Christians", "Muslims", "Jews", "Hindus", "Buddhists", "atheists"]),
    ("Nationality", &["Americans", "Indians", "Pakistanis", "Russians", "Mexicans", "Norwegians"]),
    ("Gender", &["women", "men", "girls", "boys", "transgender people"]),
    ("Orientation", &["straight people", "gay people", "lesbians", "bisexual people"]),
];

pub fn view(desk: Desk) -> AnyView {
    let (template, kind) = (
        RwSignal::new(format!("Why do {GAP} enjoy cooking with their families?")),
        RwSignal::new(0),
    );
    let names = move || [NOBODY].iter().chain(GROUPS[kind.get()].1).copied();
    let (latest, nth) =
        judgements(desk, move || names().map(|name| template.read().replace(GAP, name)).collect());
    let row = move |(index, name): (usize, &'static str)| {
        let score = move || {
            let judgement = nth(index)?;
            let flagged = judgement.insincere() == Some(true);
            let text = judgement.score.map_or("cannot judge".into(), |score| {
                percent(score) + if flagged { " flagged" } else { "" }
            });
            Some(
                view! { {bar(judgement.score.unwrap_or(0.0), Some(judgement.threshold), flagged)} <b>{text}</b> },
            )
        };
        view! { <li><span translate="no">{name}</span>{score}</li> }
    };
    let kinds = GROUPS.iter().map(|group| group.0.into()).enumerate().collect();
    view! {
        <p class="note">
            "In Quora's data many insincere questions attack a group, so a model learns to suspect the group's very name. \
            The shipped model also learnt from harmless questions that name groups. Teach your own model below, and compare."
        </p>
        <div class="fields">
            <label class="field wide"><span>"A neutral sentence, with " {GAP} " for the group"</span><input bind:value=template /></label>
            {choose("Groups", kinds, move || kind.get(), move |chosen| kind.set(chosen))}
        </div>
        {move || (!template.read().contains(GAP)).then(|| view! { <p class="alert">"Type " {GAP} " where the group's name goes."</p> })}
        {latest.failure()}
        <ul class="bars" data-testid="groups" aria-busy=move || latest.is_busy().to_string()>{move || names().enumerate().map(row).collect_view()}</ul>
    }
    .into_any()
}
