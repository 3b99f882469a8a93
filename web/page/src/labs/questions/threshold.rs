//! The threshold, and what it does to precision and recall on the validation rows.

use lectern::spec::{Confusion, DataSet, Reply, Request, Survey};
use leptos::prelude::*;

use super::Desk;
use crate::engine::{Latest, Role, pick};
use crate::widgets::format::{count, decimal, percent};
use crate::widgets::{Axis, Chart, Pen, Series, slider};

/// How many mistakes of each kind are shown on request.
const MISTAKES: usize = 4;

fn confusion(survey: &Survey, threshold: f32) -> Confusion {
    Confusion::at(threshold, survey.answers.iter().copied())
}

/// (recall, precision) at thresholds from strict to lax, about one for each hundredth of recall.
fn curve(survey: &Survey) -> Vec<(f64, f64)> {
    let mut scores: Vec<f32> =
        survey.answers.iter().filter(|answer| answer.1).map(|answer| answer.0).collect();
    scores.sort_unstable_by(|a, b| b.total_cmp(a));
    let thresholds = scores.chunks(scores.len().div_ceil(100).max(1)).filter_map(<[f32]>::last);
    thresholds
        .map(|&threshold| confusion(survey, threshold))
        .map(|counts| (counts.recall(), counts.precision()))
        .collect()
}

pub fn view(desk: Desk) -> AnyView {
    let data = Memo::new(move |_| desk.trainer.data());
    let latest = Latest::new(
        move || {
            Some((Role::Scorer, Request::Survey { model: desk.models.chosen(), data: data.get()? }))
        },
        pick!(Reply::Surveyed(survey) => survey),
    );
    let survey = Memo::new(move |_| latest.get());
    let threshold = Memo::new(move |_| {
        desk.threshold
            .get()
            .or(survey.read().as_ref().map(|survey| survey.threshold))
            .unwrap_or(0.5)
    });
    let counts =
        Memo::new(move |_| survey.read().as_ref().map(|survey| confusion(survey, threshold.get())));
    let curve = Memo::new(move |_| survey.read().as_ref().map(curve).unwrap_or_default());
    let series = move || {
        let here = counts
            .get()
            .filter(|counts| counts.caught > 0)
            .map(|counts| (counts.recall(), counts.precision()));
        vec![
            Series::new("every threshold", Pen::INK, curve.get()),
            Series::new("", Pen::MARK, here.into_iter().collect()),
        ]
    };
    let source = move || match data.get() {
        Some(DataSet::Classroom) => "built-in classroom questions",
        Some(DataSet::Own) => "data that you brought",
        _ => "real questions",
    };
    view! {
        <p class="note">
            "A low threshold catches more insincere questions (recall), but more of its alarms are false (precision). \
            The model's own threshold gave the best F1, which balances the two, on its validation rows. \
            The figures here are for the validation rows of the " {source} "."
        </p>
        {latest.failure()}
        <div class="columns" aria-busy=move || latest.is_busy().to_string()>
            <Chart
                title="Precision and recall"
                note="The dot is your threshold."
                x=Axis::fixed("recall", 0.0, 1.0)
                y=Axis::fixed("precision", 0.0, 1.0)
                series=Signal::derive(series)
            />
            <div>
                {slider("Threshold", (0.01..=0.99, 0.01), percent, move || threshold.get().into(), move |to| desk.threshold.set(Some(to as f32)))}
                <button disabled=move || desk.threshold.get().is_none() on:click=move |_| desk.threshold.set(None)>"Use the model's own"</button>
                {move || counts.get().map_or(view! { <p>"Scoring the validation rows…"</p> }.into_any(), matrix)}
            </div>
        </div>
        {mistakes(data, survey, threshold)}
    }
    .into_any()
}

fn matrix(counts: Confusion) -> AnyView {
    let cell = |number: u32, name: &'static str| view! { <td><b>{count(number as usize)}</b> " " {name}</td> };
    view! {
        <table data-testid="confusion">
            <tr><td></td><th scope="col">"Flagged"</th><th scope="col">"Not flagged"</th></tr>
            <tr><th scope="row">"Insincere"</th>{cell(counts.caught, "caught")}{cell(counts.missed, "missed")}</tr>
            <tr><th scope="row">"Sincere"</th>{cell(counts.false_alarms, "false alarms")}{cell(counts.passed, "passed")}</tr>
        </table>
        <p>"Precision " <b>{percent(counts.precision())}</b> ", recall " <b>{percent(counts.recall())}</b> ", F1 " <b>{decimal(counts.f1(), 3)}</b> "."</p>
    }
    .into_any()
}

/// The only place where rows of the data reach the screen, and only after a click.
fn mistakes(
    data: Memo<Option<DataSet>>,
    survey: Memo<Option<Survey>>,
    threshold: Memo<f32>,
) -> AnyView {
    let wanted = RwSignal::new(false);
    // Consent to one set is not consent to another.
    Effect::watch(move || data.get(), move |_, _, _| wanted.set(false), false);
    let list = move |title: &'static str, insincere: bool| {
        let request = move || {
            let survey = survey.read();
            let wrong = |(_, (score, label)): &(usize, &(f32, bool))| {
                *label == insincere && (*score >= threshold.get()) != insincere
            };
            let rows = survey
                .as_ref()?
                .answers
                .iter()
                .enumerate()
                .filter(wrong)
                .map(|(row, _)| row)
                .take(MISTAKES)
                .collect();
            Some((Role::Scorer, Request::Reveal { data: untrack(|| data.get())?, rows }))
        };
        let texts = Latest::new(request, pick!(Reply::Texts(texts) => texts));
        let item = |text: String| view! { <li translate="no">{text}</li> };
        view! { <div><h3>{title}</h3><ul>{move || texts.get().unwrap_or_default().into_iter().map(item).collect_view()}</ul></div> }
    };
    let label = move || match (wanted.get(), data.get()) {
        (true, _) => "Hide the mistakes",
        (_, Some(DataSet::Classroom | DataSet::Own)) => "Show some mistakes",
        _ => "Show some mistakes (real questions, which may be hateful or sexual)",
    };
    view! {
        <button on:click=move |_| wanted.set(!wanted.get())>{label}</button>
        {move || wanted.get().then(|| view! { <div class="columns" data-testid="mistakes">{list("False alarms", false)}{list("Missed", true)}</div> })}
    }
    .into_any()
}
