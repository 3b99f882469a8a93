//! Figures on the public data. Each test is skipped where `lectern data` has not installed its set.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::lectern;

fn cache_with(file: &str) -> Option<PathBuf> {
    let cache =
        std::env::var_os("LECTERN_CACHE").map_or(dirs::cache_dir()?.join("lectern"), PathBuf::from);
    let found = cache.join("data").join(file).exists().then_some(cache);
    if found.is_none() {
        eprintln!("skipped: {file} is not installed");
    }
    found
}

const QUORA_TEST: &str = "shards/quora/test.csv";

#[test]
fn training_from_random_weights_reaches_its_f1_on_the_stated_split() {
    let Some(cache) = cache_with(QUORA_TEST) else { return };
    let lines = lectern(&cache, &["train", "--json", "questions"]).json();
    assert_eq!(
        lines[0]["started"]["data"],
        json!({"name": "quora", "training": 55_128, "validation": 5108, "test": 7759})
    );
    let run = &lines.last().unwrap()["runs"][0];
    assert!(run["metrics"]["f1"].as_f64().unwrap() >= 0.58, "{run}");
}

#[test]
fn large_steps_kill_relu_units() {
    let Some(cache) = cache_with(QUORA_TEST) else { return };
    let lines = lectern(&cache, &["train", "--json", "dying-relu"]).json();
    let dead = |line: &Value| {
        line["inspected"]["inside"]["slopes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|slope| slope.as_f64() < Some(0.01))
            .count()
    };
    let relu: Vec<usize> =
        lines.iter().filter(|line| line["inspected"]["run"] == 0).map(dead).collect();
    assert!(relu[0] == 0 && relu[relu.len() - 1] >= 16, "{relu:?}");
}

#[test]
fn the_shipped_scorer_gets_its_f1_and_refuses_few_real_questions() {
    let Some(cache) = cache_with(QUORA_TEST) else { return };
    let path = cache.join("data").join(QUORA_TEST);
    let rows = lectern::data::table::Table::read("", &std::fs::read(&path).unwrap())
        .unwrap()
        .rows()
        .unwrap();
    let lines = lectern(&cache, &["score", "--json", "--file", path.to_str().unwrap()]).json();
    let flags = lines.iter().map(|line| f32::from(line["insincere"] == true));
    let counts = lectern::spec::Confusion::at(0.5, flags.zip(rows.iter().map(|row| row.insincere)));
    assert_eq!(counts.caught + counts.missed, 498);
    assert!(counts.f1() >= 0.635, "{counts:?}");
    let refused = lines.iter().filter(|line| line["score"].is_null()).count();
    assert!(refused * 200 < lines.len(), "{refused} refused");
}

#[test]
fn resnet164_gets_as_many_of_the_first_thousand_right_as_pytorch() {
    let Some(cache) = cache_with("cifar10/test_batch.bin") else { return };
    let ran = lectern(&cache, &["classify", "--limit", "1000", "data/cifar10/test_batch.bin"]);
    assert!(ran.err.starts_with("928 of 1000 right"), "{}", ran.err);
}
