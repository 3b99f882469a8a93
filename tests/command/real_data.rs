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
        json!({"set": "quora", "name": "quora", "training": 55_128, "validation": 5108, "test": 7759, "classes": ["sincere", "insincere"]})
    );
    let run = &lines.last().unwrap()["runs"][0];
    assert!(run["metrics"]["f1"].as_f64().unwrap() >= 0.58, "{run}");
}

#[test]
fn large_steps_kill_relu_units() {
    let Some(cache) = cache_with(QUORA_TEST) else { return };
    let lines = lectern(&cache, &["train", "--json", "dying-relu"]).json();
    let dead = |line: &Value| {
        line["inspected"]["inside"]["units"]["slopes"]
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
    let rows = lectern::data::corpus::read("", &std::fs::read(&path).unwrap()).unwrap();
    let lines = lectern(&cache, &["score", "--json", "--file", path.to_str().unwrap()]).json();
    let flags = lines.iter().map(|line| f32::from(line["insincere"] == true));
    let counts =
        lectern::spec::Confusion::at(0.5, flags.zip(rows.iter().map(|row| row.label == 1)));
    assert_eq!(counts.caught + counts.missed, 498);
    assert!(counts.f1() >= 0.635, "{counts:?}");
    let refused = lines.iter().filter(|line| line["score"].is_null()).count();
    assert!(refused * 200 < lines.len(), "{refused} refused");
}

#[test]
fn resnet164_gets_as_many_of_the_first_thousand_right_as_pytorch() {
    let Some(cache) = cache_with("cifar10/test_batch.bin") else { return };
    let ran = lectern(&cache, &["classify", "--limit", "1000", "data/cifar10/test_batch.bin"]);
    assert!(ran.err.starts_with("963 of 1000 right"), "{}", ran.err);
}

/// Needs the public checkpoints and PyTorch's results for them, which only a local copy has.
#[test]
fn public_checkpoints_give_pytorchs_logits() {
    let Some(cache) = cache_with("cifar10/test_batch.bin") else { return };
    let Some(copy) = std::env::var_os("LECTERN_DATA")
        .map(PathBuf::from)
        .filter(|copy| copy.join("expected").exists())
    else {
        return eprintln!("skipped: LECTERN_DATA has no folder “expected”");
    };
    let devices: &[_] = if cfg!(feature = "webgpu") { &["cpu", "webgpu"] } else { &["cpu"] };
    for file in
        std::fs::read_dir(copy.join("checkpoints")).unwrap().map(|file| file.unwrap().path())
    {
        let name = file.file_name().unwrap().to_str().unwrap().split('.').next().unwrap();
        let known: Value = serde_json::from_slice(
            &std::fs::read(copy.join(format!("expected/{name}.json"))).unwrap(),
        )
        .unwrap();
        for device in devices {
            let options =
                ["--device", device, "--limit", "100", "--weights", file.to_str().unwrap()];
            let ran = lectern(
                &cache,
                &[&["classify", "--json", "data/cifar10/test_batch.bin"], &options[..]].concat(),
            );
            assert!(
                ran.err.contains(&format!("\n{} of 100 right", known["correct_of_first"]["100"])),
                "{name}: {}",
                ran.err
            );
            for (line, known) in
                ran.json().iter().zip(known["logits_of_first_8"].as_array().unwrap())
            {
                let error = |class: usize| {
                    (line["logits"][class].as_f64().unwrap() - known[class].as_f64().unwrap()).abs()
                };
                assert!((0..10).all(|class| error(class) < 1e-3), "{name} on {device}: {line}");
            }
        }
    }
}

#[test]
fn a_deep_plain_net_trains_far_worse_than_its_residual_twin_which_then_classifies() {
    let Some(cache) = cache_with("shards/cifar10/test.bin") else { return };
    let folder = tempfile::tempdir().unwrap();
    let lines = lectern(
        &cache,
        &["train", "--json", "--out", folder.path().to_str().unwrap(), "plain-vs-residual"],
    )
    .json();
    let runs = &lines.last().unwrap()["runs"];
    let metric = |run: usize, name: &str| runs[run]["metrics"][name].as_f64().unwrap();
    assert!(metric(2, "training_error") >= metric(3, "training_error") + 0.1, "{runs}");

    let model = folder.path().join(format!("{}.safetensors", runs[3]["name"].as_str().unwrap()));
    let ran = lectern(
        &cache,
        &["classify", "--weights", model.to_str().unwrap(), "data/shards/cifar10/test.bin"],
    );
    assert!(
        ran.err.contains(&format!("\n{:.0} of 2000 right", 2000.0 * metric(3, "accuracy"))),
        "{}",
        ran.err
    );
}
