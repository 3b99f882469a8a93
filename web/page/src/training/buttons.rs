//! Train, Step and Reset, with progress and whatever went wrong.

use lectern::spec::{Command, DataSet, Training};
use leptos::prelude::*;

use super::{Log, Status, Trainer};

use crate::widgets::format::{count, duration};

pub fn buttons(trainer: Trainer) -> AnyView {
    let running = move || trainer.status.get() == Status::Running;
    let main = move || match trainer.status.get() {
        Status::Running => "Pause",
        Status::Stopping | Status::Paused => "Resume",
        _ => "Train",
    };
    view! {
        <div class="buttons">
            <button class="main" on:click=move |_| trainer.press(if running() { Command::Pause } else { Command::Run })>{main}</button>
            <button disabled=running on:click=move |_| trainer.press(Command::Step)>"Step"</button>
            <button disabled=move || trainer.status.get() == Status::Idle on:click=move |_| trainer.reset()>"Reset"</button>
            <div class="progress">
                <progress aria-label="Progress" max="1" prop:value=move || trainer.progress.get().share></progress>
                <span data-testid="status">{move || status(trainer)}</span>
            </div>
        </div>
        {problems(trainer)}
        <p class="note" data-testid="data">{data_note(trainer)}</p>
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
    match (trainer.status.get(), trainer.progress.get().seconds_left) {
        (Status::Running, Some(left)) => format!("At {place}, about {} left.", duration(left)),
        (Status::Running | Status::Stopping, _) => format!("At {place}…"),
        (Status::Paused, _) => format!("Paused at {place}."),
        (Status::Finished, _) if outcomes().any(|outcome| outcome.diverged.is_none()) => {
            format!(
                "Finished in {} on {device}.",
                duration(outcomes().map(|outcome| outcome.seconds).sum())
            )
        }
        _ => format!("Stopped at {place}."),
    }
}

/// Each run that diverged, in a sentence.
fn divergences(log: &Log) -> Vec<String> {
    let runs = log.seeds.iter().flat_map(|runs| runs.iter().zip(&log.experiment.runs));
    runs.filter_map(|(run, spec)| {
        let outcome = run.outcome.as_ref()?;
        Some(format!(
            "{} diverged after {} steps: {}.",
            spec.model, outcome.steps, outcome.diverged?
        ))
    })
    .collect()
}

fn problems(trainer: Trainer) -> AnyView {
    let diverged =
        Memo::new(move |_| trainer.log.read().as_ref().map(divergences).unwrap_or_default());
    let remedy = move |_| {
        trainer.experiment.update(|experiment| {
            for Training { step, clip, .. } in
                experiment.runs.iter_mut().map(|run| &mut run.training)
            {
                *step = (*step / 10.0).clamp(1e-6, 0.01);
                *clip = Training::default().clip;
            }
        });
        trainer.repeat(1);
    };
    let failure = move || match trainer.status.get() {
        Status::Failed(cause) => Some(view! { <p class="alert" role="alert">{cause}</p> }),
        _ => None,
    };
    let divergence = move || {
        (!diverged.read().is_empty()).then(|| {
            view! {
                <p class="alert" role="alert">
                    {diverged.get().join(" ")}
                    " Each step overshot, and made the next one worse. "
                    <button on:click=remedy>"Retry with a smaller, clipped step"</button>
                </p>
            }
        })
    };
    (failure, divergence).into_any()
}

fn data_note(trainer: Trainer) -> impl Fn() -> Option<String> {
    let used = Memo::new(move |_| trainer.log.read().as_ref().and_then(|log| log.data.clone()));
    move || {
        let subject = trainer.experiment.read().subject();
        let [public, built_in] = subject.sets();
        let set = match used.get() {
            Some(used) if matches!(used.name.as_str(), "quora" | "cifar10") => public,
            Some(_) => built_in,
            None => trainer.data()?,
        };
        let source = match set {
            DataSet::Quora => "real questions, labelled by Quora",
            DataSet::Classroom => {
                "the built-in classroom questions (mild, model-written and model-labelled)"
            }
            DataSet::Cifar10 => "CIFAR-10's photos",
            DataSet::Shapes => "the built-in drawn shapes, of ten kinds",
        };
        let sizes = used.get().map(|used| {
            let [training, validation, test] =
                [used.training, used.validation, used.test].map(count);
            format!(": {training} to learn from, {validation} to validate and {test} to test")
        });
        let missing = (trainer.installed.best(subject) == Some(built_in))
            .then(|| format!(" {} is not installed on this site.", public.label()));
        Some(format!(
            "The data is {source}{}.{}",
            sizes.unwrap_or_default(),
            missing.unwrap_or_default()
        ))
    }
}
