//! Whole features. On WebGPU in a browser, these also prove that nothing blocks on a read.

use std::time::Duration;

use lectern::data::{Part, corpus::Corpus};
use lectern::device::Device;
use lectern::lab::{self, texts::Scorer, trial};
use lectern::spec::{Confusion, Event, Experiment, Outcome, Subject};
use serde_json::json;

use crate::support::{assert_close, store};

async fn events(spec: serde_json::Value, device: &Device) -> Vec<Event> {
    let experiment: Experiment = serde_json::from_value(spec).unwrap();
    let data = lab::Data::open(experiment.subject(), None, store()).await.unwrap();
    let (mut race, mut events) = (
        lab::start(&experiment, 0..experiment.runs.len(), &data, &*store(), device).await.unwrap(),
        Vec::new(),
    );
    while !race.is_over() {
        events.extend(race.advance(Duration::from_millis(200)).await.unwrap());
    }
    events
}

fn outcome(events: &[Event], index: usize) -> &Outcome {
    let ended = events.iter().find_map(|event| match event {
        Event::Ended { run, outcome } if *run == index => Some(outcome),
        _ => None,
    });
    ended.unwrap()
}

fn best_model(events: &[Event], device: &Device) -> Scorer {
    let file = events.iter().rev().find_map(|event| {
        if let Event::Improved { model, .. } = event { Some(model) } else { None }
    });
    Scorer::from_file(file.unwrap(), device).unwrap()
}

pub async fn cases_steer_a_cnn_on_signals(device: &Device) {
    let training = json!({"optimiser": "sgd", "step": 0.1, "clip": 0, "batch": 32, "controller": {"cases": {}}, "target": 0.3, "validations": 1});
    let events = events(
        json!({"runs": [{"name": "cbr", "model": {"signal-cnn": {}}, "training": training}]}),
        device,
    )
    .await;
    let metrics = &outcome(&events, 0).metrics;
    assert!(metrics["reached"] == 1.0 && metrics["accuracy"] > 0.8, "{metrics:?}");
}

pub async fn a_text_cnn_beats_guessing_and_names_its_phrases(device: &Device) {
    let training = json!({"step": 0.03, "length": {"steps": 24}, "validations": 1});
    let runs = json!([
        {"name": "cnn", "model": {"text-cnn": {"vector": 8, "filters": 8}}, "training": training},
        {"name": "knn", "model": "knn"},
        {"name": "optimised", "model": "knn-optimised"},
    ]);
    let events = events(json!({"runs": runs}), device).await;
    for run in 0..3 {
        // Flagging every question scores 0.52.
        assert!(outcome(&events, run).metrics["f1"] > 0.55, "{:?}", outcome(&events, run));
    }
    let scorer = best_model(&events, device);
    for text in ["Why", "Why are lazy people so rude about everything?"] {
        let sighting = scorer.sight(text).await.unwrap().unwrap();
        let score = scorer
            .judge(&[text, "Why is this other question so very much longer than that one?"])
            .await
            .unwrap()[0]
            .score
            .unwrap();
        assert_close(&[sighting.classes[1].1], &[score], 1e-4, text);
        assert!(
            !sighting.phrases.is_empty()
                && sighting.phrases.iter().all(|phrase| phrase.start < sighting.pieces.len())
        );
    }
}

pub async fn a_score_ignores_its_batch_and_its_typography(device: &Device) {
    let scorer = Scorer::load(lectern::spec::SHIPPED, &*store(), device).await.unwrap();
    let score = async |texts: &[&str]| {
        let judgements = scorer.judge(texts).await.unwrap();
        judgements.iter().map(|judgement| judgement.score.unwrap()).collect::<Vec<_>>()
    };
    let clean = "Why don't \"caf\u{e9}\" owners ever admit that they are lazy?";
    let alone = score(&[clean]).await[0];
    let variants = [
        clean,
        "Why don\u{2019}t \u{201c}caf\u{e9}\u{201d} owners ever admit that they are lazy?",
        "Why don\u{2bc}t cafe\u{301} owners ever admit that they are lazy\u{ff1f}",
        "\u{feff} Why\u{a0}don\u{b4}t\tcaf\u{e9}  owners\u{2009}ever\r\nad\u{ad}mit\u{3000}that they\u{200b} are lazy",
        "WHY DON'T CAF\u{c9} OWNERS EVER ADMIT THAT THEY ARE \u{ff2c}AZY?!",
    ];
    let long = "why is this question so very long ".repeat(9);
    let scores = score(&[&["Why?", &long], &variants[..]].concat()).await;
    assert_close(&scores[2..], &[alone; 5], 1e-5, "variants");
}

pub async fn a_race_trains_inspects_and_exports(device: &Device) {
    let training = json!({"batch": 32, "step": 0.03, "length": {"steps": 40}, "validations": 2, "inspections": 1});
    let network = json!({"cell": "gru", "width": 8, "vector": 8, "batch_norm": true, "reading": {"expand_contractions": false}});
    let runs = json!([
        {"name": "net", "model": {"recurrent": network}, "training": training},
        {"name": "baseline", "model": "tf-idf", "training": training},
    ]);
    let events = events(json!({"seed": 3, "runs": runs}), device).await;
    for run in 0..2 {
        // Flagging every question scores 0.52.
        assert!(outcome(&events, run).metrics["f1"] > 0.6, "{:?}", outcome(&events, run));
    }
    let inspections = events.iter().filter(
        |event| matches!(event, Event::Inspected { inside, .. } if inside.units.as_ref().unwrap().slopes.len() == 8),
    );
    assert_eq!(inspections.count(), 2);

    // The file alone reproduces the reported test figure, and is calibrated on the validation rows.
    let (scorer, corpus) = (
        best_model(&events, device),
        Corpus::open(Subject::Questions, None, store()).await.unwrap(),
    );
    let test = scorer.survey(&corpus, Part::Test, async || ()).await.unwrap();
    assert_eq!(Confusion::at(test.threshold, test.answers).f1(), outcome(&events, 0).metrics["f1"]);
    let validation = scorer.survey(&corpus, Part::Validation, async || ()).await.unwrap().answers;
    let excess: f32 = validation.iter().map(|&(score, label)| score - f32::from(label)).sum();
    assert!(excess.abs() < 0.05, "{excess}");
}

pub async fn a_diverging_run_stops_without_reporting_nan(device: &Device) {
    let training =
        json!({"optimiser": "sgd", "step": 100, "clip": 0, "batch": 16, "validations": 1});
    let network = json!({"cell": "rnn", "activation": "relu", "width": 8, "vector": 8});
    let events = events(
        json!({"runs": [{"name": "wild", "model": {"recurrent": network}, "training": training}]}),
        device,
    )
    .await;
    assert!(outcome(&events, 0).diverged.is_some());
    assert!(outcome(&events, 0).steps < 100);
    for event in events {
        match event {
            Event::Trained { losses, .. } => assert!(losses.iter().all(|loss| loss.is_finite())),
            Event::Improved { .. } | Event::Validated { .. } => panic!("{event:?}"),
            _ => {}
        }
    }
}

pub async fn an_explanation_adds_up(device: &Device) {
    let scorer = Scorer::load(lectern::spec::SHIPPED, &*store(), device).await.unwrap();
    let texts = ["Why are skateboarders so stupid?", "Why are skateboarders", "Why are so stupid"];
    let scores: Vec<f32> = scorer
        .judge(&texts)
        .await
        .unwrap()
        .iter()
        .map(|judgement| judgement.score.unwrap())
        .collect();
    let explanation = scorer.explain(texts[0], Some(3)).await.unwrap().unwrap();
    let words = &explanation.words;
    assert_close(
        &[words[4].so_far, words[2].so_far, words[2].without],
        &scores,
        1e-5,
        "word effects",
    );
    assert!(words[4].push > 1.0, "{words:?}");
    assert!(explanation.steps.len() > words.len(), "a rare word has several pieces");

    let (sigmoid, mut state) = (|x: f32| 1.0 / (1.0 + (-x).exp()), 0.0);
    for step in &explanation.steps {
        let [update, candidate] = [0, 1].map(|part| step.inputs[part] + step.feedback[part]);
        let (z, n) = (sigmoid(update), candidate * sigmoid(candidate));
        state = z * state + (1.0 - z) * n;
        assert_close(
            &[step.values[0], step.values[1], step.state],
            &[z, n, state],
            1e-4,
            "the cell's equations",
        );
    }
    assert_eq!(scorer.explain("???", None).await.unwrap(), None);
}

pub async fn the_device_passes_its_check(device: &Device) {
    trial::check(device).await.unwrap();
}
