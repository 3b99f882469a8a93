//! The text box and its score.

use lectern::spec::{Judgement, MAX_PIECES, Reply, Request, SHIPPED};
use leptos::prelude::*;

use super::Desk;
use crate::engine::{Latest, Role, pick};
use crate::widgets::{bar, format::percent};

const EXAMPLES: [&str; 4] = [
    "Why is the sky blue?",
    "How do I get better at chess?",
    "Why are cat owners so stupid and arrogant?",
    "Why won't lazy students just admit that they hate learning?",
];

/// The chosen model's judgements of some texts, with the person's threshold if they have set one.
pub(super) fn judgements(
    desk: Desk,
    texts: impl Fn() -> Vec<String> + 'static,
) -> (Latest<Vec<Judgement>>, impl Fn(usize) -> Option<Judgement> + Copy + Send + Sync) {
    let latest = Latest::new(
        move || {
            Some((Role::Scorer, Request::Score { model: desk.models.chosen(), texts: texts() }))
        },
        pick!(Reply::Judged(judgements) => judgements),
    );
    let nth = move |index: usize| {
        let judgement: Judgement = latest.get()?.get(index)?.clone();
        Some(Judgement {
            threshold: desk.threshold.get().unwrap_or(judgement.threshold),
            ..judgement
        })
    };
    (latest, nth)
}

fn verdict(judgement: &Judgement) -> String {
    match (&judgement.class, judgement.insincere() == Some(true)) {
        (None, true) => "flagged as insincere".into(),
        (None, false) => "taken as sincere".into(),
        (Some(class), true) => format!("flagged as “{class}”"),
        (Some(class), false) => format!("not flagged as “{class}”"),
    }
}

/// A judgement in large type.
pub fn score(judgement: Option<Judgement>, busy: bool) -> AnyView {
    let (number, words) = match &judgement {
        None => (None, if busy { "Loading the model…" } else { "" }.into()),
        Some(Judgement { score: Err(reason), .. }) => (None, format!("Cannot judge: {reason}.")),
        Some(judgement @ Judgement { score: Ok(score), .. }) => {
            (Some(percent(*score)), verdict(judgement))
        }
    };
    view! { {number.map(|number| view! { <b>{number}</b> " " })} <span class="verdict">{words}</span> }.into_any()
}

pub(super) fn view(desk: Desk) -> AnyView {
    let (latest, nth) = judgements(desk, move || vec![desk.text.get()]);
    let judgement = Memo::new(move |_| nth(0));
    let score = move || score(judgement.get(), judgement.read().is_none() && latest.is_busy());
    let meter = move || {
        let judgement = judgement.get()?;
        let flagged = judgement.insincere() == Some(true);
        Some(view! {
            {bar(judgement.score.unwrap_or(0.0), Some(judgement.threshold), flagged)}
            <p class="note">{format!("The estimated chance that it is {}. Questions are flagged from {}.", judgement.class.as_deref().unwrap_or("insincere"), percent(judgement.threshold))}</p>
        })
    };
    let cut = move || {
        let (text, cut) = (desk.text.read(), judgement.get()?.cut?);
        let (read, unread) = text.split_at_checked(cut)?;
        let end = read.char_indices().rev().nth(50).map_or(0, |(at, _)| at);
        let unread: String = unread.chars().take(50).collect();
        Some(view! {
            <p class="alert" data-testid="cut">
                "Too long: the model reads " {MAX_PIECES} " word pieces, and the rest is cut. …"
                <span translate="no">{read[end..].to_string()} <s>{unread} "…"</s></span>
            </p>
        })
    };
    let example = move |text: &'static str| view! { <button translate="no" on:click=move |_| desk.text.set(text.into())>{text}</button> };
    view! {
        <div class="columns uneven">
            <div>
                <label for="question">"Your question"</label>
                <textarea id="question" rows="2" placeholder="Type a question in English" bind:value=desk.text></textarea>
                <output for="question" aria-busy=move || latest.is_busy().to_string()>{score}</output>
                {meter}
                {cut}
                {latest.failure()}
                {desk.models.picker()}
            </div>
            <aside>
                <p>
                    "An " <b>"insincere"</b> " question makes a statement, or rests on a false premise, instead of seeking an answer. \
                    The model reads English only. It is a teaching model, not a moderation tool."
                </p>
                <div class="chips examples" role="group" aria-label="Examples">{EXAMPLES.map(example).collect_view()}</div>
            </aside>
        </div>
    }
    .into_any()
}

/// The typed question's score again, beside the training, where the box is out of sight.
pub(super) fn echo(desk: Desk) -> AnyView {
    let own = Memo::new(move |_| desk.models.chosen() != SHIPPED);
    let echo = move || {
        let (_, nth) = judgements(desk, move || vec![desk.text.get()]);
        let line = move || match nth(0) {
            Some(ref judgement @ Judgement { score: Ok(score), .. }) => {
                let text: String = desk.text.read().chars().take(120).collect();
                format!("It gives “{text}” {}: {}.", percent(score), verdict(judgement))
            }
            _ => "Try it on a question.".into(),
        };
        view! { <p class="finding">"The box at the top now uses your model. " {line}</p> }
    };
    (move || own.get().then(|| untrack(echo))).into_any()
}
