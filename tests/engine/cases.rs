use lectern::spec::{CaseRule, Controller, Event, Experiment, Length, Model, Note, Optimiser};
use lectern::spec::{SignalNet, Stream, Verdict, preset};
use lectern::train::Reasoner;

use crate::training::{events, outcome};

/// The run `cbr` of the race, on simulated signals.
fn cases(step: f64, steps: u32) -> Experiment {
    let mut experiment = Experiment::of(&preset::cbr_rivals().runs[1..2]);
    (experiment.runs[0].training.step, experiment.runs[0].training.length) =
        (step, Length::Steps(steps));
    experiment
}

#[test]
fn a_change_is_the_papers_mean_of_similar_solutions_plus_the_trial() {
    let (mut reasoner, mut error) = (Reasoner::new(CaseRule::default(), 0.1, &[], 2.0, 0.0), 2.0);
    let mut reused = 0;
    for turn in 0..2000 {
        error *= [0.9, 1.05, 0.97, 1.1][turn % 4];
        let (before, reasoning) = (reasoner.size, reasoner.turn(error, error));
        let sum: f32 = reasoning.similar.iter().map(|case| case.similarity * case.solution).sum();
        assert!((reasoning.reused - sum / reasoning.similar.len().max(1) as f32).abs() < 1e-6);
        assert!(
            reasoning
                .similar
                .iter()
                .all(|case| case.similarity >= 0.5 && case.number + 256 >= turn as u32)
        );
        assert_eq!(reasoner.size, (before * reasoning.change.exp()).clamp(1e-6, 100.0));
        reused += reasoning.similar.len();
    }
    assert!(reused > 2000);
    assert_eq!(serde_json::to_value(&reasoner).unwrap()["base"].as_array().unwrap().len(), 256);

    let mut forgetful =
        Reasoner::new(CaseRule { memory: false, ..CaseRule::default() }, 0.1, &[], 2.0, 0.0);
    assert!(
        (1..20)
            .map(|turn| forgetful.turn(2.0 / turn as f32, 1.0))
            .all(|turn| turn.change == turn.trial)
    );
}

#[test]
fn an_error_that_only_wobbles_never_grows_the_step() {
    let mut reasoner = Reasoner::new(CaseRule::default(), 0.1, &[], 2.0, 0.0);
    reasoner.turn(1.0, 1.0);
    let size = reasoner.size;
    for error in [1.1, 1.02].repeat(20) {
        reasoner.turn(error, error);
    }
    assert!(reasoner.size < size, "{}", reasoner.size);
}

#[test]
fn batches_that_are_hard_at_any_step_do_not_shrink_it_to_nothing() {
    let mut reasoner = Reasoner::new(CaseRule::default(), 0.1, &[], 1.0, 0.0);
    reasoner.turn(0.99, 1.0);
    for turn in 2..40 {
        reasoner.turn(1.0 - turn as f32 / 100.0, 3.0);
        assert!(reasoner.size > 0.01, "turn {turn}: {}", reasoner.size);
    }
}

#[test]
fn rollback_restores_the_weights_and_the_optimisers_state_exactly() {
    use futures::executor::block_on;
    use lectern::weights::Weights;

    for (optimiser, step) in [(Optimiser::Adam, 0.02), (Optimiser::Momentum, 0.1)] {
        let mut experiment = cases(step, 400);
        let training = &mut experiment.runs[0].training;
        (training.optimiser, training.target) = (optimiser, 0.0);
        training.controller = Controller::Cases(CaseRule { tolerance: 1.0, ..CaseRule::default() });
        let (mut race, mut accepted, mut checked) =
            (crate::training::start(&experiment), None::<Weights>, 0);
        while !race.is_over() {
            let verdict =
                block_on(race.step()).unwrap().into_iter().find_map(|event| match event {
                    Event::Measured { measurement, .. } => Some(measurement.reasoning?.verdict),
                    _ => None,
                });
            let Some(file) = block_on(race.runs()[0].save()).unwrap() else { continue };
            let state = Weights::from_file(&file).unwrap();
            if let Some(accepted) =
                accepted.as_ref().filter(|_| verdict == Some(Verdict::RolledBack))
            {
                assert!(state.tensors.keys().any(|name| name.starts_with("memory/v.")));
                assert!(
                    state.tensors.keys().all(|name| state.values(name) == accepted.values(name))
                );
                let updates = |state: &Weights| {
                    state.metadata["run"].parse::<serde_json::Value>().unwrap()["updates"].clone()
                };
                assert_eq!(updates(&state), updates(accepted));
                checked += 1;
            }
            accepted = Some(state);
        }
        assert!(checked > 0, "{optimiser:?} never rolled back");
    }
}

#[test]
fn cases_converge_from_a_tiny_step_and_from_a_huge_one() {
    for step in [0.001, 3.0, 100.0] {
        assert_eq!(outcome(&events(&cases(step, 2000)), 0).metrics["reached"], 1.0, "from {step}");
    }
}

#[test]
fn a_target_out_of_reach_ends_at_the_cap() {
    let mut experiment = cases(100.0, 35);
    experiment.runs[0].training.target = 1e-9;
    let events = events(&experiment);
    let outcome = outcome(&events, 0);
    assert_eq!((outcome.steps, outcome.metrics["reached"], outcome.diverged), (35, 0.0, None));
    assert!(outcome.metrics["rollbacks"] >= 3.0);
}

#[test]
fn the_grid_runs_the_step_that_was_first_at_the_target() {
    let events = events(&Experiment::of(&preset::cbr_rivals().runs[3..4]));
    let tried = events.iter().filter_map(|event| match event {
        Event::Noted { note: Note::Tried { size, steps, error }, .. } => {
            Some((*steps, *error, *size))
        }
        _ => None,
    });
    assert_eq!(tried.clone().count(), 6);
    let (steps, _, size) =
        tried.filter(|trial| trial.1 <= 0.01).min_by(|a, b| a.partial_cmp(b).unwrap()).unwrap();
    assert_eq!(
        (outcome(&events, 0).steps, outcome(&events, 0).metrics["step_size"] as f32),
        (steps, size)
    );
}

#[test]
fn critical_examples_are_mostly_the_mislabelled_ones_and_the_cnn_takes_over() {
    let mut experiment = preset::named("cbr-system").unwrap();
    let stream = Stream { size: 400, noise: 0.15, signals: 1000, ..Stream::default() };
    experiment.runs[0].model =
        Model::SignalCnn(SignalNet { stream: Some(stream), ..SignalNet::default() });
    let events = events(&experiment);
    let metrics = &outcome(&events, 0).metrics;
    assert!(
        metrics["critical_precision"] > 4.0 * metrics["mislabelled"]
            && metrics["critical_recall"] > 0.5,
        "{metrics:?}"
    );
    assert!(metrics["took_over"] == 1.0 && metrics["stream_accuracy"] > 0.9, "{metrics:?}");
}

#[test]
fn every_lab_can_be_steered_by_cases() {
    for name in ["questions", "plain-vs-residual", "autoencoder"] {
        let mut experiment = Experiment::of(&preset::named(name).unwrap().runs[..1]);
        let training = &mut experiment.runs[0].training;
        (training.controller, training.length) =
            (Controller::Cases(CaseRule::default()), Length::Steps(40));
        (training.validations, training.inspections) = (1, 0);
        let errors: Vec<f32> = events(&experiment)
            .into_iter()
            .filter_map(|event| match event {
                Event::Measured { measurement, .. } => Some(measurement.error),
                _ => None,
            })
            .collect();
        assert!(
            errors.len() == 5 && errors[1..].iter().any(|&error| error < errors[0]),
            "{name}: {errors:?}"
        );
    }
}
