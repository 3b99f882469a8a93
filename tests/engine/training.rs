use std::time::Duration;

use futures::executor::block_on;

use lectern::device::Device;
use lectern::spec::{Autoencoder, Bank, Features, Pooling};
use lectern::spec::{
    Confusion, Event, Experiment, Length, Model, Outcome, SmallNet, Training, preset,
};
use lectern::train::{Race, metrics::Answers};

use crate::support::store;

pub fn start(experiment: &Experiment) -> Race {
    let data =
        block_on(lectern::lab::Data::open(experiment.subject(), experiment.data, store())).unwrap();
    block_on(lectern::lab::start(
        experiment,
        0..experiment.runs.len(),
        &data,
        &*store(),
        &Device::flex(),
    ))
    .unwrap()
}

pub fn events(experiment: &Experiment) -> Vec<Event> {
    finish(start(experiment))
}

fn finish(mut race: Race) -> Vec<Event> {
    std::iter::from_fn(|| (!race.is_over()).then(|| in_long_slices(&mut race))).flatten().collect()
}

pub fn outcome(events: &[Event], index: usize) -> &Outcome {
    let ended = events.iter().find_map(|event| match event {
        Event::Ended { run, outcome } if *run == index => Some(outcome),
        _ => None,
    });
    ended.unwrap()
}

fn short(name: &str) -> Experiment {
    let mut experiment = preset::named(name).unwrap();
    for run in &mut experiment.runs {
        (run.training.length, run.training.validations) = (Length::Steps(15), 2);
    }
    experiment
}

/// One run's losses and final figures.
fn history(
    experiment: &Experiment,
    index: usize,
    advance: impl Fn(&mut Race) -> Vec<Event>,
) -> Vec<f64> {
    let (mut race, mut history) = (start(experiment), Vec::new());
    while !race.is_over() {
        for event in advance(&mut race) {
            match event {
                Event::Trained { run, losses, .. } if run == index => {
                    history.extend(losses.into_iter().map(f64::from))
                }
                Event::Ended { run, outcome } if run == index => {
                    history.extend(outcome.metrics.into_values())
                }
                _ => {}
            }
        }
    }
    assert_eq!(race.progress().share, 1.0);
    history
}

fn in_long_slices(race: &mut Race) -> Vec<Event> {
    block_on(race.advance(Duration::from_secs(1))).unwrap()
}

#[test]
fn a_run_depends_on_its_seed_and_not_on_slices_or_rivals() {
    let race = short("questions-six");
    let alone = Experiment { runs: vec![race.runs[5].clone()], ..race.clone() };
    let expected = history(&alone, 0, in_long_slices);
    assert!(expected.len() > 15);
    assert_eq!(history(&race, 5, in_long_slices), expected);
    assert_eq!(history(&alone, 0, |race| block_on(race.step()).unwrap()), expected);
    assert_ne!(history(&Experiment { seed: 2, ..alone }, 0, in_long_slices), expected);
}

#[test]
fn a_run_goes_on_from_a_checkpoint_exactly_as_it_would_have() {
    for (name, run) in [
        ("activation-by-batch-norm", 2),
        ("plain-vs-residual", 1),
        ("cbr-race", 1),
        ("cbr-race", 3),
        ("questions-cnn", 0),
    ] {
        let mut experiment = Experiment::of(&preset::named(name).unwrap().runs[run..=run]);
        let training = &mut experiment.runs[0].training;
        (training.length, training.validations, training.inspections) = (Length::Steps(40), 3, 0);
        let mut race = start(&experiment);
        while race.runs()[0].step() < 20 {
            block_on(race.step()).unwrap();
        }
        let (file, mut resumed) =
            (block_on(race.runs()[0].save()).unwrap().unwrap(), start(&experiment));
        assert!(resumed.runs()[0].resume(&file[..file.len() / 2]).is_err());
        resumed.runs()[0].resume(&file).unwrap();
        let [straight, resumed] = [race, resumed].map(|race| {
            let mut metrics = outcome(&finish(race), 0).metrics.clone();
            metrics.remove("search_seconds");
            metrics
        });
        assert_eq!(straight, resumed, "{name}");
    }
}

#[test]
fn an_autoencoder_turns_sparse_only_when_asked_and_its_features_teach_a_classifier() {
    let mut experiment = preset::named("autoencoder").unwrap();
    let small = Autoencoder { patch: 4, units: 16, ..Autoencoder::default() };
    let mut mean_activation = |beta| {
        (experiment.runs[0].model, experiment.runs[0].training.inspections) =
            (Model::Autoencoder(Autoencoder { beta, ..small }), 1);
        outcome(&events(&experiment), 0).metrics["mean_activation"]
    };
    assert!((mean_activation(small.beta) - small.rho).abs() < 0.02 && mean_activation(0.0) > 0.2);

    let bank = Bank { autoencoder: small, pooling: Pooling { stride: 2, ..Pooling::default() } };
    let training = Training { length: Length::Epochs(2.0), validations: 1, ..Training::default() };
    let events = events(&Experiment::of(
        [Features::Learnt(bank), Features::Pixels]
            .map(|features| preset::run(Model::Softmax(features), training)),
    ));
    assert!(
        outcome(&events, 0).metrics["accuracy"] > outcome(&events, 1).metrics["accuracy"] + 0.12
    );
}

#[test]
fn step_takes_one_step_in_every_run() {
    let mut race = start(&short("relu-vs-swish"));
    for expected in 1..=3 {
        let trained = |event| {
            if let Event::Trained { run, step, .. } = event { Some((run, step)) } else { None }
        };
        let steps: Vec<_> =
            block_on(race.step()).unwrap().into_iter().filter_map(trained).collect();
        assert_eq!(steps, [(0, expected), (1, expected)]);
    }
}

#[test]
fn pretrained_vectors_are_ahead_after_a_few_steps() {
    let validation_f1 = |name| *history(&short(name), 0, in_long_slices).last().unwrap();
    assert!(validation_f1("questions-pretrained") > validation_f1("questions"));
}

#[test]
fn each_of_the_papers_aids_changes_a_small_nets_run() {
    let run = |net: SmallNet| {
        let training =
            Training { batch: 8, length: Length::Steps(3), validations: 1, ..Training::default() };
        let experiment = Experiment::of([preset::run(Model::Resnet(net), training)]);
        history(&experiment, 0, in_long_slices)
    };
    let base = SmallNet { width: 4, stride: 4, ..SmallNet::default() };
    let expected = run(base);
    assert_eq!(run(base), expected);
    for net in [
        SmallNet { augment: true, ..base },
        SmallNet { dropout: 0.3, ..base },
        SmallNet { batch_norm: false, ..base },
        SmallNet { residual: false, ..base },
    ] {
        assert_ne!(run(net)[0], expected[0], "{net:?}");
    }
}

#[test]
fn the_threshold_has_the_best_f1_and_never_splits_a_tie() {
    let answers = Answers(vec![
        (3.0, true),
        (2.0, false),
        (1.0, true),
        (1.0, true),
        (0.0, false),
        (0.0, false),
        (0.0, false),
    ]);
    assert_eq!(answers.best_threshold(), 0.5);
    let counts = answers.confusion(0.5);
    assert_eq!(counts, Confusion { caught: 3, false_alarms: 1, missed: 0, passed: 3 });
    assert_eq!([counts.precision(), counts.recall(), counts.f1()], [0.75, 1.0, 6.0 / 7.0]);
    assert!((answers.average_precision() - (1.0 + 0.75 + 0.75) / 3.0).abs() < 1e-9);
    assert_eq!(answers.confusion(9.0).precision(), 0.0);
}

#[test]
fn the_bootstrap_interval_has_the_width_that_theory_gives() {
    // With 300 caught, 200 false alarms and 200 missed, F1 is 0.6 with a standard error of 0.0183.
    let kinds =
        [(300, (1.0, true)), (200, (1.0, false)), (200, (-1.0, true)), (7000, (-1.0, false))];
    let [low, high] =
        Answers(kinds.into_iter().flat_map(|(count, row)| vec![row; count]).collect())
            .f1_interval(0.0);
    assert!((low - 0.564).abs() < 0.008 && (high - 0.636).abs() < 0.008, "{low} to {high}");
}
