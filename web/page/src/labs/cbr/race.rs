//! One CNN, from the same weights and batches, under different rules for its step.

use lectern::spec::{Controller, Limit, Optimiser, RunSpec, Training, preset};
use leptos::prelude::*;

use super::{CREDIT, case, curves, specimens};
use crate::shell::apart::drawer;
use crate::training::settings::{Parts, group};
use crate::training::{self, Editor, Log, Trainer};
use crate::widgets::format::{count, decimal, percent, short};
use crate::widgets::{paragraph, row, slider, switch, table};

const PRESETS: [(&str, &str); 2] = [("cbr-race", "On signals"), ("cbr-pictures", "On pictures")];

/// Cosine and Adam start from steps of their own.
fn starting_step(run: &mut RunSpec) -> Option<&mut f64> {
    let Training { optimiser, controller, step, .. } = &mut run.training;
    (*optimiser == Optimiser::Sgd && *controller != Controller::Cosine).then_some(step)
}

/// The run whose cases are shown.
pub(super) fn steered(trainer: Trainer) -> Memo<Option<usize>> {
    Memo::new(move |_| {
        let mut runs = trainer.log.read().as_ref()?.experiment.runs.clone();
        (0..runs.len())
            .filter_map(|run| Some((!runs[run].rule()?.memory, run)))
            .min()
            .map(|(_, run)| run)
    })
}

/// The controller's three settings.
pub(super) fn knobs(editor: Editor) -> Vec<AnyView> {
    let step = move || editor.get(starting_step).unwrap_or(0.1).log10();
    let round = |log: f64| format!("{:.0e}", 10_f64.powf(log)).parse().unwrap_or(0.1);
    let show = |log: f64| short(10_f64.powf(log));
    vec![
        slider("Starting step", (-3.0..=0.5, 0.25), show, step, move |log| {
            editor.set(starting_step, round(log))
        }),
        editor.slider(
            "Similarity threshold",
            (Limit::SIMILARITY.1, 0.05),
            |least| decimal(least, 2),
            |run| Some(&mut run.rule()?.similarity),
        ),
        editor.slider(
            "Rollback tolerance",
            (1.0..=10.0, 0.01),
            |times| format!("× {}", decimal(times, 2)),
            |run| Some(&mut run.rule()?.tolerance),
        ),
    ]
}

fn rivals(editor: Editor) -> Vec<AnyView> {
    let (experiment, all) = (editor.0.experiment, preset::cbr_rivals().runs);
    let order =
        |run: &RunSpec| preset::cbr_rivals().runs.iter().position(|other| other.name == run.name);
    let rival = |rival: RunSpec| {
        let (name, label) = preset::rival(&rival.training);
        let set = move |on: bool| {
            let (step, mut new) = (editor.get(starting_step), rival.clone());
            let rule = editor
                .get(|run| Some(&mut run.rule()?.tolerance))
                .zip(editor.get(|run| Some(&mut run.rule()?.similarity)));
            let mut experiment = experiment.write();
            let RunSpec { model, training: Training { batch, length, target, clip, .. }, .. } =
                experiment.runs[0];
            (new.model, new.training) =
                (model, Training { batch, length, target, clip, ..new.training });
            starting_step(&mut new).zip(step).into_iter().for_each(|(own, shared)| *own = shared);
            new.rule()
                .zip(rule)
                .into_iter()
                .for_each(|(own, shared)| (own.tolerance, own.similarity) = shared);
            if on || experiment.runs.len() > 1 {
                experiment.runs.retain(|run| run.name != name);
            }
            experiment.runs.extend(on.then_some(new));
            experiment.runs.sort_by_key(order);
        };
        switch(label, move || experiment.read().runs.iter().any(|run| run.name == name), set)
    };
    all[2..].iter().cloned().map(rival).collect()
}

pub fn view() -> AnyView {
    let trainer = Trainer::new("cbr", PRESETS[0].0, |_, _| {});
    let (editor, steered, focus) = (Editor(trainer), steered(trainer), RwSignal::new(None));
    view! {
        <section>
            <h1>"Let experience set the step"</h1>
            <p class="lead">"Every ten steps, the controller looks up what helped in similar situations, and changes the step size."</p>
            {training::presets(trainer, &PRESETS, false)}
            {training::buttons(trainer)}
            {curves::view(trainer, steered, focus)}
            {move || trainer.log.read().as_ref().and_then(results)}
            <div class="knobs">{group(trainer, "The controller", [training::data::picker(trainer)].into_iter().chain(knobs(editor)).collect())}</div>
            {group(trainer, "Fair rivals", rivals(editor))}
        </section>
        <section>
            {case::view(trainer, steered, focus)}
            {drawer!("Look at the signals", specimens::view, trainer: Trainer)}
            {training::drawers(trainer)}
            {paragraph("note", CREDIT)}
        </section>
    }
    .into_any()
}

fn results(log: &Log) -> Option<AnyView> {
    let ended = || {
        log.runs()
            .iter()
            .enumerate()
            .filter_map(|(index, run)| Some((index, run, run.outcome.as_ref()?)))
    };
    ended().next()?;
    let rows = ended().map(|(index, run, outcome)| {
        let metric =
            |name: &str, show: fn(f64) -> String| run.metric(name).map(show).unwrap_or_default();
        let steps = count(outcome.steps as usize);
        let cells = vec![
            if run.metric("reached") == Some(1.0) {
                steps
            } else {
                format!("not there after {steps}")
            },
            metric("rollbacks", |rollbacks| count(rollbacks as usize)),
            metric("forward_passes", |passes| count(passes as usize)),
            decimal(outcome.seconds, 2),
            run.measurements.last().map(|(_, last)| short(last.size.into())).unwrap_or_default(),
            metric("accuracy", |share| format!("{:.1}%", 100.0 * share)),
        ];
        row((log.pen(index).sample(), log.label(index)), cells)
    });
    let heads = [
        "Rule",
        "Iterations",
        "Rollbacks",
        "Forward passes",
        "Seconds",
        "Last step size",
        "Held-out accuracy",
    ];
    let steps = |name: &str| {
        let (_, run, outcome) = ended()
            .find(|(index, ..)| preset::rival(&log.experiment.runs[*index].training).0 == name)?;
        (run.metric("reached") == Some(1.0)).then_some(f64::from(outcome.steps))
    };
    let against = |name: &str| {
        Some(steps(name)? / steps("cbr")?)
            .filter(|ratio| ratio.is_finite())
            .map(|ratio| decimal(ratio, 2))
    };
    let findings = [
        against("fixed").map(|ratio| format!("The fixed step took {ratio} times the iterations of the cases. The paper found 2.23, on its own signals.")),
        against("no-memory").map(|ratio| format!("The same rule without case memory took {ratio} times as many.")),
        against("best-fixed").map(|ratio| format!("The best fixed step, found by trying six first, took {ratio} times as many.")),
        ended().find(|(_, run, _)| run.metric("reached") == Some(0.0)).map(|(index, _, outcome)| {
            let target = short(log.experiment.runs[index].training.target);
            format!("{} stopped at the cap of {} steps, short of the target loss of {target}.", log.label(index), count(outcome.steps as usize))
        }),
    ];
    let findings: Vec<String> = findings.into_iter().flatten().collect();
    let spread = log.data.as_ref().map(|data| percent(1.0 / data.test as f64));
    let view = view! {
        {table("Results", &heads, rows.collect_view().into_any())}
        {(!findings.is_empty()).then(|| paragraph("finding", findings.join(" ")))}
        {spread.map(|one| paragraph("note", format!("This is one seed, and one held-out example is {one}. Forward passes count examples, those of the measurements too. Both rules with rollbacks also brake within a stretch: a gradient that is longer than usual is cut to the usual length.")))}
    };
    Some(view.into_any())
}
