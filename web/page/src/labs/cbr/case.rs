//! One case, opened: retrieve, reuse, revise, retain. And the map of the case base.

use std::time::Duration;

use lectern::spec::{Case, Limit, Reasoning, Situation, Verdict};
use leptos::math::{math, mfrac, mi, mn, mo, mrow, msub, munder};
use leptos::prelude::*;

use super::curves::Focus;
use crate::training::Trainer;
use crate::widgets::format::{count, decimal, percent, short};
use crate::widgets::{Axis, Chart, Pen, Series, formula, paragraph, row, table};

const PHASES: [&str; 4] = ["Retrieve", "Reuse", "Revise", "Retain"];
const BEAT: Duration = Duration::from_millis(1800);
/// How many earlier turns are listed as the chain.
const CHAIN: usize = 4;

/// A turn of the controller, with its step and the error then.
type Turn = (u32, f32, Reasoning);

fn describe(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Better => "the error is the lowest so far",
        Verdict::Worse => "the error is a little above the best so far",
        Verdict::Setback => "the error is well above the best so far",
        Verdict::RolledBack => "the error passed the tolerance, and the weights were rolled back",
    }
}

fn signed(value: f32) -> String {
    format!("{}{}", if value >= 0.005 { "+" } else { "" }, decimal(value, 2))
}

/// The cases that a run began with and those that these turns retained, with their numbers.
fn base(first: &[Case], turns: &[Turn]) -> Vec<(u32, Case)> {
    let mut all: Vec<_> = (0..)
        .zip(first.iter().copied())
        .chain(turns.iter().filter_map(|turn| turn.2.retained))
        .collect();
    all.split_off(all.len().saturating_sub(*Limit::CASES.1.end() as usize))
}

pub fn view(trainer: Trainer, steered: Memo<Option<usize>>, focus: Focus) -> AnyView {
    let turns = Memo::new(move |_| {
        let log = trainer.log.read();
        let run = steered.get().and_then(|run| log.as_ref()?.runs().get(run));
        let turn = |(step, measurement): &(u32, lectern::spec::Measurement)| {
            Some((*step, measurement.error, measurement.reasoning.clone()?))
        };
        run.iter().flat_map(|run| &run.measurements).filter_map(turn).collect::<Vec<Turn>>()
    });
    let first = Memo::new(move |_| {
        trainer.log.read().as_ref().map(|log| log.experiment.cases.clone()).unwrap_or_default()
    });
    // Until a case is picked, the newest is open.
    let open = Memo::new(move |_| {
        turns
            .read()
            .iter()
            .position(|turn| Some(turn.0) == focus.get())
            .or(turns.read().len().checked_sub(1))
    });
    let go =
        move |index: usize| turns.read().get(index).map(|turn| focus.set(Some(turn.0))).is_some();

    // In slow motion, the phase that is being shown.
    let (phase, timer) = (RwSignal::new(None::<usize>), StoredValue::new(None::<IntervalHandle>));
    let halt = move || {
        timer.write_value().take().inspect(IntervalHandle::clear);
        phase.set(None);
    };
    let beat = move || match phase.get() {
        Some(now) if now + 1 < PHASES.len() => phase.set(Some(now + 1)),
        _ if open.get().is_some_and(|open| go(open + 1)) => phase.set(Some(0)),
        _ => halt(),
    };
    let play = move |_| {
        if phase.get().is_some() {
            return halt();
        }
        go(open.get().filter(|open| open + 1 < turns.read().len()).unwrap_or(0));
        phase.set(Some(0));
        timer.set_value(set_interval_with_handle(beat, BEAT).ok());
    };

    let map = Signal::derive(move || {
        let (turns, Some(open)) = (turns.read(), open.get()) else { return Vec::new() };
        let (turn, known) = (&turns[open].2, open + 1 + usize::from(phase.get() == Some(3)));
        let (cases, place) =
            (base(&first.read(), &turns[..known.min(turns.len())]), |at: Situation| {
                (at.size.into(), at.level.into())
            });
        let dots = |label: &str, pen, wanted: &dyn Fn(u32, Case) -> bool| {
            Series::new(
                label,
                pen,
                cases
                    .iter()
                    .filter(|(number, case)| wanted(*number, *case))
                    .map(|(_, case)| place(case.situation))
                    .collect(),
            )
            .dots()
        };
        vec![
            dots("retrieved", Pen::GOLD, &|number, _| {
                turn.similar.iter().any(|case| case.number == number)
            })
            .haloed(),
            dots("says: a larger step", Pen::BLUE, &|_, case| case.solution > 0.0),
            dots("says: a smaller step", Pen::RED, &|_, case| case.solution <= 0.0),
            Series::new("now", Pen::INK, vec![place(turn.situation)]),
        ]
    });
    let keep = move |_| {
        let cases = base(&first.read(), &turns.read()).into_iter().map(|(_, case)| case).collect();
        trainer.experiment.write().cases = cases;
    };
    let kept = Memo::new(move |_| trainer.experiment.read().cases.len());
    let none = move || open.get().is_none();
    view! {
        <h2>"Inside a case"</h2>
        <div class="buttons">
            <button disabled=move || open.get().is_none_or(|open| open == 0) on:click=move |_| { go(open.get().unwrap_or(1) - 1); }>"Earlier case"</button>
            <button disabled=move || open.get().is_none_or(|open| open + 1 == turns.read().len()) on:click=move |_| { go(open.get().unwrap_or(0) + 1); }>"Later case"</button>
            <button disabled=none aria-pressed=move || phase.get().is_some().to_string() on:click=play>"Slow motion"</button>
        </div>
        <div class="columns uneven">
            <div data-testid="case">{move || open.get().map_or(paragraph("note", "Press Train, then click a point of the curves."), |open| card(&turns.read(), open, phase))}</div>
            <div>
                <Chart title="The case base" note="As it was then. Cases that lie close together are similar." x=Axis::covering("step size h", 0.05, 1.0).logarithmic() y=Axis::covering("share of the first error", 0.01, 1.0).logarithmic() series=map />
                <p class="buttons">
                    <button disabled=move || none() || trainer.is_live() on:click=keep>"Keep these cases for the next run"</button>
                    {move || (kept.get() > 0).then(|| view! { <button disabled=move || trainer.is_live() on:click=move |_| trainer.experiment.write().cases.clear()>"Start empty"</button> })}
                </p>
                <p class="note" data-testid="kept-cases">{move || match kept.get() {
                    0 => "The next run starts from an empty case base.".into(),
                    cases => format!("The next run starts from {cases} kept cases. That is an extra: the paper's race starts from none."),
                }}</p>
            </div>
        </div>
    }
    .into_any()
}

/// Δ = (1 / |S|) Σ Sim · Δⱼ
fn rule() -> AnyView {
    let delta = || msub().child((mi().child("Δ"), mi().child("j")));
    let size = mrow().child((mo().child("|"), mi().child("S"), mo().child("|")));
    let sum = munder().child((
        mo().child("∑"),
        mrow().child((mi().child("j"), mo().child("∈"), mi().child("S"))),
    ));
    let right =
        (mfrac().child((mn().child("1"), size)), sum, mi().child("Sim"), mo().child("·"), delta());
    view! { <p class="formula">{math().child((mi().child("Δ"), mo().child("="), right))}</p> }
        .into_any()
}

fn card(turns: &[Turn], open: usize, phase: RwSignal<Option<usize>>) -> AnyView {
    let (step, error, Reasoning { before, verdict, situation, similar, reused, trial, change, .. }) =
        &turns[open];
    let [error, before, size] = [*error, *before, situation.size].map(|value| short(value.into()));
    let factor = |value: f32| {
        if value < 0.0 { format!("( {} )", decimal(value, 2)) } else { decimal(value, 2) }
    };
    let terms: Vec<String> = similar
        .iter()
        .map(|case| format!("{} × {}", decimal(case.similarity, 2), factor(case.solution)))
        .collect();
    let cases = similar.iter().map(|case| {
        row(
            format!("{}", case.number + 1),
            vec![decimal(case.similarity, 2), signed(case.solution)],
        )
    });
    let retrieve = match similar.len() {
        0 => paragraph("", "No stored case is similar enough, so the cases suggest no change."),
        _ => table(
            "Similar",
            &["Case", "Similarity", "Its change of log h"],
            cases.collect_view().into_any(),
        ),
    };
    let sums = (!terms.is_empty()).then(|| {
        formula(&format!(
            "Δ = ( {} ) / {} = {}",
            terms.join(" + "),
            terms.len(),
            decimal(*reused, 2)
        ))
    });
    let solution = format!(
        "The cases give {}, and the trial adds {}. Within its bounds, log h changes by {}, so h goes from {size} to {}.",
        signed(*reused),
        signed(*trial),
        signed(*change),
        short((situation.size * change.exp()).into())
    );
    let next = turns
        .get(open + 1)
        .filter(|next| next.2.before == turns[open].1 || *verdict == Verdict::RolledBack);
    let (revise, retain) = match next.map(|next| (next, next.2.retained)) {
        Some(((_, error, next), Some((number, case)))) => (
            format!(
                "Ten steps later {}: it is {}. So the cases' {} is corrected to {}.",
                describe(next.verdict),
                short((*error).into()),
                signed(*reused),
                signed(case.solution)
            ),
            format!("It is stored as case {}.", number + 1),
        ),
        Some(((_, _, next), None)) => (
            format!("Ten steps later {}.", describe(next.verdict)),
            "This run has no case memory.".into(),
        ),
        None => {
            ("Its result is not known.".into(), "It is stored once its result is known.".into())
        }
    };
    let link = |(step, error, turn): &Turn| view! { <li>{format!("step {}: error {}, h {}", count(*step as usize), short((*error).into()), short(turn.situation.size.into()))}</li> };
    let parts = [
        retrieve,
        (rule(), sums, paragraph("", solution)).into_any(),
        paragraph("", revise),
        paragraph("", retain),
    ];
    let part = |(index, (name, content)): (usize, (&'static str, AnyView))| {
        view! { <li aria-current=move || (phase.get() == Some(index)).then_some("step")><b>{name}</b>{content}</li> }
    };
    view! {
        <h3>{format!("After step {}", count(*step as usize))}</h3>
        <p>{format!("Situation: with h = {size}, the error went from {before} to {error}, so {}. It stands at {} of the first error.", describe(*verdict), percent(situation.level))}</p>
        <ol class="chain note" aria-label="The chain that led here">{turns[open.saturating_sub(CHAIN)..=open].iter().map(link).collect_view()}</ol>
        <ol class="phases">{PHASES.into_iter().zip(parts).enumerate().map(part).collect_view()}</ol>
    }
    .into_any()
}
