//! A question word by word: what each word adds, the score so far, and the gates.

use std::time::Duration;

use lectern::spec::{Explanation, Limit, Reply, Request, WordEffect};
use leptos::prelude::*;
use web_sys::{Element, MouseEvent};

use super::{Desk, cell};
use crate::engine::{Latest, Role};
use crate::widgets::format::{decimal, percent};
use crate::widgets::{bar, heat, number, pixels};

/// An explanation costs many scores, so it waits for a pause in the typing.
const PAUSE: Duration = Duration::from_millis(250);

pub fn view(desk: Desk) -> AnyView {
    let (text, unit, focus) =
        (RwSignal::new(desk.text.get()), RwSignal::new(None), RwSignal::new(None));
    let mut settle = debounce(PAUSE, move |typed: String| {
        if text.try_get_untracked().is_some_and(|shown| shown != typed) {
            text.set(typed);
            focus.set(None);
        }
    });
    Effect::new(move || settle(desk.text.get()));
    let latest = Latest::new(
        move || {
            Some((
                Role::Scorer,
                Request::Explain {
                    model: desk.models.chosen(),
                    text: text.get(),
                    unit: unit.get(),
                },
            ))
        },
        |reply| if let Reply::Explained(explanation) = reply { explanation } else { None },
    );
    let explanation = Memo::new(move |_| latest.get());
    // Until a word is picked, the one that pushes hardest is in focus.
    let step = Memo::new(move |_| {
        let explanation = explanation.read();
        let Explanation { steps, words, .. } = explanation.as_ref()?;
        let push = |step: usize| words[steps[step].word].push.abs();
        focus
            .get()
            .filter(|&step| step < steps.len())
            .or((0..steps.len()).max_by(|&a, &b| push(a).total_cmp(&push(b))))
    });
    let explained = Memo::new(move |_| explanation.read().is_some());
    let recurrent =
        Memo::new(move |_| explanation.read().as_ref().is_some_and(|e| e.network.is_some()));
    let body = move || {
        if !explained.get() {
            return view! { <p>"Type a question above, or tap an example."</p> }.into_any();
        }
        if !recurrent.get() {
            return explanation.read().as_ref().map(words_alone).into_any();
        }
        let units = Limit(
            "unit",
            1.0..=explanation
                .with_untracked(|e| {
                    e.as_ref().and_then(|e| e.network).map_or(1, |network| network.width)
                })
                .into(),
        );
        let shown = move || Some(explanation.read().as_ref()?.unit as f64 + 1.0);
        view! {
            <p class="note">
                "A word's push is its share of the score: how far the log-odds rise as it is read. In the heat maps each column is \
                one unit of the first layer: a gate goes from pale (shut, 0) to dark (open, 1), and the candidate from blue \
                (negative) to orange (positive). Tap a word or a spot to see its numbers."
            </p>
            {move || explanation.read().as_ref().and_then(|explanation| table(explanation, step, focus, unit))}
            {number("Unit", units, shown, move |number| unit.set(Some(number as usize - 1)))}
            {move || cell::view(explanation.read().as_ref()?, step.get()?)}
        }
        .into_any()
    };
    (latest.failure(), body).into_any()
}

/// A text CNN has no gates to show.
fn words_alone(explanation: &Explanation) -> AnyView {
    let row = |word: &WordEffect| {
        let head = view! { <span translate="no">{word.word.clone()}</span> };
        crate::widgets::row(
            head,
            vec![decimal(word.push, 2), percent(word.so_far), percent(word.without)],
        )
    };
    crate::widgets::table(
        "Words",
        &["word", "push", "score so far", "score without it"],
        explanation.words.iter().map(row).collect_view().into_any(),
    )
}

fn table(
    explanation: &Explanation,
    step: Memo<Option<usize>>,
    focus: RwSignal<Option<usize>>,
    unit: RwSignal<Option<usize>>,
) -> Option<AnyView> {
    let (Explanation { words, steps, .. }, network) = (explanation, explanation.network?);
    let (width, parts, count) = (network.width as usize, network.cell.parts(), steps.len());
    let strongest = words.iter().map(|word| word.push.abs()).fold(0.5, f32::max);
    let row = |index: usize| {
        // A word's figures stand beside its last piece.
        let ends = steps.get(index + 1).is_none_or(|next| next.word != steps[index].word);
        let figures = ends.then_some(&words[steps[index].word]).map(|word| {
            let reach = format!("{:.1}%", 50.0 * word.push.abs() / strongest);
            view! {
                <span class="push" title=format!("Without “{}” the score is {}", word.word, percent(word.without))>
                    <span class="swing"><i class:up={word.push > 0.0} style:width=reach></i></span>
                    {decimal(word.push, 2)}
                </span>
                <span class="so-far">{bar(word.so_far, None, false)} {percent(word.so_far)}</span>
            }
        });
        view! {
            <button class="word" aria-pressed=move || (step.get() == Some(index)).to_string() on:click=move |_| focus.set(Some(index))>
                <span translate="no">{steps[index].piece.replace("##", "…")}</span>
                {figures}
            </button>
        }
    };
    let pick = move |event: MouseEvent| {
        let bounds = event_target::<Element>(&event).get_bounding_client_rect();
        let across = (f64::from(event.client_x()) - bounds.left()) / bounds.width();
        let down = (f64::from(event.client_y()) - bounds.top()) / bounds.height();
        unit.set(Some(((across * width as f64) as usize).min(width - 1)));
        focus.set(Some(((down * count as f64) as usize).min(count - 1)));
    };
    let map = |(part, (_, name)): (usize, &(&str, &str))| {
        let shades = steps.iter().flat_map(|step| &step.shades[part * width..][..width]);
        let colours = shades.map(|&shade| heat(shade, part + 1 == parts.len())).collect();
        let across = format!("{:.2}%", 100.0 * (explanation.unit as f64 + 0.5) / width as f64);
        let down = move || {
            format!("{:.2}%", 100.0 * (step.get().unwrap_or(0) as f64 + 0.5) / count as f64)
        };
        view! {
            <div class="heat">
                <b>{name.to_string()}</b>
                <div on:click=pick>{pixels(format!("The {name}, by word and unit"), width, colours)}<i style:left=across style:top=down></i></div>
            </div>
        }
    };
    let reading = view! {
        <div class="reading" style=("--rows", count.to_string())>
            <div class="words">
                <div class="word"><b>"word"</b><b>"push"</b><b>"score so far"</b></div>
                {(0..count).map(row).collect_view()}
            </div>
            <div class="heats">{parts.iter().enumerate().map(map).collect_view()}</div>
        </div>
    };
    Some(reading.into_any())
}
