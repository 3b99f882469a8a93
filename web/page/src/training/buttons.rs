//! Train, Step and Reset, with progress and whatever went wrong.

use lectern::spec::{Command, Length, Training};
use leptos::prelude::*;

use super::{Log, Status, Trainer, address::pairs, data, take_away};
use crate::widgets::alert;
use crate::widgets::format::{count, duration, percent};

/// A run that would take longer than this many seconds is offered a lighter form, which takes about this long.
const LONG: (f64, f64) = (150.0, 45.0);

pub fn buttons(trainer: Trainer) -> AnyView {
    let running = move || trainer.status.get() == Status::Running;
    let main = move || match () {
        () if running() => "Pause",
        () if trainer.can_resume() => "Resume",
        () if trainer.shelved.read().recorded => "Run live",
        () => "Train",
    };
    let reseed = move |_| {
        trainer.reset();
        trainer.experiment.write().seed = (js_sys::Math::random() * 1e5) as u32;
    };
    view! {
        <div class="buttons" data-part="buttons">
            <button class="main" disabled=trainer.opening on:click=move |_| trainer.toggle()>{main}</button>
            <button disabled=move || running() || trainer.opening.get() on:click=move |_| trainer.press(Command::Step)>"Step"</button>
            <button disabled=move || trainer.status.get() == Status::Idle on:click=move |_| trainer.reset()>"Reset"</button>
            <button disabled=trainer.opening on:click=reseed>"New seed"</button>
            <div class="progress">
                <progress aria-label="Progress" max="1" prop:value=move || trainer.progress.get().share></progress>
                <span data-testid="status" role="status" aria-live=move || if running() { "off" } else { "polite" }>{move || status(trainer)}</span>
            </div>
        </div>
        {alert(trainer.bad_link.into())}
        {problems(trainer)}
        {lighter(trainer)}
        {data::note(trainer)}
        {earlier(trainer)}
    }
    .into_any()
}

fn status(trainer: Trainer) -> String {
    let log = trainer.log.read();
    let Some(log) = log.as_ref() else {
        return "Ready.".into();
    };
    let (Some(device), false) = (log.device, log.runs().is_empty()) else {
        return if trainer.is_live() { "Getting ready…" } else { "Stopped." }.into();
    };
    let (device, step) =
        (device.label(), log.runs().iter().map(|run| run.losses.len()).max().unwrap_or(0));
    let seed =
        if log.seeds.len() > 1 { format!(", seed {}", log.seeds.len()) } else { String::new() };
    let place = format!(
        "step {} of {}{seed} on {device}",
        count(step),
        count(log.planned_steps() as usize)
    );
    let outcomes = || log.seeds.iter().flatten().filter_map(|run| run.outcome.as_ref());
    let preparing =
        log.runs().iter().find_map(|run| run.preparing.filter(|_| run.losses.is_empty()));
    match (trainer.status.get(), trainer.progress.get().seconds_left, preparing) {
        (Status::Running, _, Some(share)) => {
            format!("Working out features on {device}: {}…", percent(share))
        }
        (Status::Running, Some(left), _) => format!("At {place}, about {} left.", duration(left)),
        (Status::Running | Status::Stopping, ..) => format!("At {place}…"),
        (Status::Paused, ..) => format!("Paused at {place}."),
        (Status::Finished, ..) if outcomes().any(|outcome| outcome.diverged.is_none()) => {
            let work = duration(outcomes().map(|outcome| outcome.seconds).sum());
            match trainer.shelved.read().recorded {
                true => format!("Recorded earlier: {work} of work on {device}."),
                false => format!("Finished in {work} of work on {device}."),
            }
        }
        _ => format!("Stopped at {place}."),
    }
}

/// Each run that diverged, in a sentence.
fn divergences(log: &Log) -> Vec<String> {
    let runs = log.seeds.iter().flat_map(|runs| runs.iter().enumerate());
    let sentence = |(index, run): (usize, &super::RunLog)| {
        let outcome = run.outcome.as_ref()?;
        Some(format!(
            "{} diverged after {} steps: {}.",
            log.label(index),
            outcome.steps,
            outcome.diverged?
        ))
    };
    runs.filter_map(sentence).collect()
}

fn problems(trainer: Trainer) -> AnyView {
    let diverged =
        Memo::new(move |_| trainer.log.read().as_ref().map(divergences).unwrap_or_default());
    let remedy = move |_| {
        for Training { step, clip, .. } in
            trainer.experiment.write().runs.iter_mut().map(|run| &mut run.training)
        {
            *step = (*step / 10.0).clamp(1e-6, 0.01);
            *clip = Training::default().clip;
        }
        trainer.repeat(1);
    };
    let failure = Signal::derive(move || {
        if let Status::Failed(cause) = trainer.status.get() { Some(cause) } else { None }
    });
    let divergence = move || {
        (!diverged.read().is_empty()).then(|| {
            view! {
                <p class="alert" role="alert">
                    {diverged.get().into_iter().map(|sentence| sentence + " ").collect_view()}
                    "Each step overshot, and made the next one worse. "
                    <button on:click=remedy>"Retry with a smaller, clipped step"</button>
                </p>
            }
        })
    };
    let refused = Memo::new(move |_| trainer.shelved.read().refused);
    let unkept = move || {
        refused.get().then(|| {
            view! {
                <p class="alert" role="alert">
                    "This browser's storage is full or blocked, so this run will not outlast the tab. "
                    <button on:click=move |_| take_away::save_run(trainer)>"Download the run"</button>
                </p>
            }
        })
    };
    (alert(failure), divergence, unkept).into_any()
}

/// On a slow device, the offer of a shorter run.
fn lighter(trainer: Trainer) -> AnyView {
    let whole = move || {
        let progress = trainer.progress.get();
        Some(progress.seconds_left? / (1.0 - progress.share))
            .filter(|&whole| progress.share < 0.5 && whole > LONG.0)
    };
    let offered = Memo::new(move |_| trainer.is_live() && whole().is_some());
    let shorten = move |_| {
        let (Some(whole), Some(log)) = (whole(), trainer.log.get()) else { return };
        for (run, logged) in trainer.experiment.write().runs.iter_mut().zip(log.runs()) {
            run.training.length = Length::Steps(
                (f64::from(logged.planned_steps) * LONG.1 / whole).ceil().max(1.0) as u32,
            );
            run.training.validations = run.training.validations.min(3);
        }
        trainer.repeat(1);
    };
    let offer = move || view! { <p class="note">"This is a long run for this device. " <button on:click=shorten>"Run a lighter one"</button></p> };
    (move || offered.get().then(offer)).into_any()
}

/// What sets each earlier experiment apart from this one.
fn earlier(trainer: Trainer) -> AnyView {
    let line = move |log: &Log| {
        let (then, now) = (pairs(&log.query), pairs(&trainer.query.read()));
        let changed = then
            .iter()
            .filter(|pair| !now.contains(pair))
            .map(|(key, value)| format!("{key} = {}", value.chars().take(40).collect::<String>()));
        let unset = now
            .iter()
            .filter(|(key, _)| then.iter().all(|pair| pair.0 != *key))
            .map(|(key, _)| format!("{key} as in the preset"));
        let differences: Vec<String> = changed.chain(unset).collect();
        view! { <li>{if differences.is_empty() { "the same settings".into() } else { differences.join("; ") }}</li> }
    };
    let list = move || {
        let lines: Vec<_> = trainer.earlier.read().iter().map(line).collect();
        (!lines.is_empty()).then(|| {
            view! {
                <div class="note earlier" data-testid="earlier">
                    "Faint lines are earlier runs, with:" <ul>{lines}</ul>
                    <button on:click=move |_| trainer.earlier.write().clear()>"Clear them"</button>
                </div>
            }
        })
    };
    list.into_any()
}
