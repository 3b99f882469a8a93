//! A typed headline: its class, its word matrix, and the phrases that fired.

use std::time::Duration;

use lectern::spec::{ModelId, Phrase, Reply, Request, Sighting};
use leptos::prelude::*;

use crate::engine::{Latest, Role, pick};
use crate::widgets::format::{decimal, percent};
use crate::widgets::{bar, heat, paragraph, pixels};

const EXAMPLE: &str = "Oil prices climb as investors await the central bank's decision";

fn words(pieces: &[String]) -> String {
    pieces.join(" ").replace(" ##", "").replace("##", "…")
}

pub fn view(reader: RwSignal<Option<(ModelId, String)>>) -> AnyView {
    let text = RwSignal::new(EXAMPLE.to_string());
    let latest = Latest::new(
        move || Some((Role::Scorer, Request::Read { model: reader.get()?.0, text: text.get() })),
        pick!(Reply::Read(sighting) => sighting),
    );
    let sighting = Memo::new(move |_| latest.get());
    let reading = move || match (reader.get(), sighting.get()) {
        (None, _) => paragraph("note", "Train a CNN above, and it will read this."),
        (_, None) => paragraph("note", if latest.is_busy() { "" } else { "Type some words." }),
        (Some((_, name)), Some(sighting)) => {
            (paragraph("note", format!("Read by: {name}")), read(sighting)).into_any()
        }
    };
    view! {
        <h2>"Watch it read"</h2>
        <label class="field wide"><span>"Your headline"</span><input bind:value=text /></label>
        {latest.failure()}
        {reading}
    }
    .into_any()
}

fn read(Sighting { classes, pieces, matrix, phrases }: Sighting) -> AnyView {
    let (count, top) = (pieces.len(), classes.iter().map(|class| class.1).fold(0.0, f32::max));
    let class = |(name, chance): (String, f32)| view! { <li><span>{name}</span>{bar(chance, None, chance == top)}<b>{percent(chance)}</b></li> };
    // The phrase whose filter is shown, and where its window is.
    let (shown, phrases) = (
        RwSignal::new((0, phrases.first().map_or(0, |phrase| phrase.start))),
        StoredValue::new(phrases),
    );
    let phrase = move || phrases.read_value().get(shown.get().0).cloned();
    let (timer, sliding) = (StoredValue::new(None::<IntervalHandle>), RwSignal::new(false));
    on_cleanup(move || timer.get_value().iter().for_each(IntervalHandle::clear));
    let play = move |_| {
        let old = timer.write_value().take().inspect(IntervalHandle::clear);
        sliding.set(old.is_none());
        let step = move || {
            phrase().into_iter().for_each(|phrase| {
                shown.update(|shown| shown.1 = (shown.1 + 1) % phrase.answers.len())
            })
        };
        if old.is_none() {
            timer.set_value(set_interval_with_handle(step, Duration::from_millis(700)).ok());
        }
    };
    let offer = |(index, Phrase { start, height, push, .. }): (usize, Phrase)| {
        let text = words(&pieces[start..count.min(start + height)]);
        view! { <button translate="no" aria-pressed=move || (shown.get().0 == index).to_string() on:click=move |_| shown.set((index, start))>{text} " " <b>"+" {decimal(push, 2)}</b></button> }
    };
    let answer = move |row: usize| {
        move || {
            let answers = phrase()?.answers;
            Some(bar(
                answers.get(row)? / answers.iter().fold(1e-6_f32, |most, &answer| most.max(answer)),
                None,
                shown.get().1 == row,
            ))
        }
    };
    let share = move |rows: usize| format!("{:.2}%", 100.0 * rows as f64 / count as f64);
    let colours = matrix.iter().map(|&shade| heat(shade, true)).collect();
    view! {
        <div class="columns uneven">
            <div class="matrix-of-words">
                <div translate="no">{pieces.iter().map(|piece| view! { <span>{piece.replace("##", "…")}</span> }).collect_view()}</div>
                <div class="framed">
                    {pixels("The word matrix".into(), matrix.len() / count, colours)}
                    {move || phrase().map(|phrase| view! { <i style:top=share(shown.get().1) style:height=share(phrase.height.min(count))></i> })}
                </div>
                <div>{(0..count).map(|row| view! { <span>{answer(row)}</span> }).collect_view()}</div>
            </div>
            <div>
                <ul class="bars" data-testid="headline-classes">{classes.into_iter().map(class).collect_view()}</ul>
                <h3>"The phrases that fired"</h3>
                <div class="chips" data-testid="phrases">{phrases.get_value().into_iter().enumerate().map(offer).collect_view()}</div>
                <button aria-pressed=move || sliding.get().to_string() on:click=play>"Let it slide"</button>
                <p class="note">"Each row is a word's vector. The frame is one filter's window, and each bar is its answer with the window starting there. A phrase's number is what it adds to the likeliest class's logit."</p>
            </div>
        </div>
    }
    .into_any()
}
