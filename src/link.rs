//! An experiment as the query of a link: the name of a preset, and what differs from it.
//!
//! `preset=cbr-rivals&only=0,1&seed=7&training.step=0.03&1.training.controller.cases.tolerance=2`
//!
//! `only` picks some of the preset's runs. A key is a path into a run's JSON, for every run or, after a
//! number, for one of them. `seed`, `data` and `cases` are the experiment's own. A value is JSON or a bare word.

use serde_json::{Map, Value};

use crate::spec::{Experiment, RunSpec, SpecError, preset};

/// Longer than any link that Lectern makes.
const MAX_BYTES: usize = 100_000;

/// Why a link opens no experiment.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum LinkError {
    #[error("It is too long.")]
    TooLong,
    #[error("There is no preset “{0}”.")]
    Preset(String),
    #[error("There is no setting “{0}”.")]
    Setting(String),
    #[error("A setting is not valid ({0}).")]
    Value(#[from] serde_json::Error),
    #[error(transparent)]
    Spec(#[from] SpecError),
}

fn json(experiment: &Experiment) -> Value {
    let mut spec = serde_json::to_value(experiment).expect("plain data");
    // By way of text, a case's f32s keep their short form.
    if let Some(cases) = spec.get_mut("cases") {
        *cases = serde_json::to_string(&experiment.cases)
            .and_then(|text| text.parse())
            .expect("plain data");
    }
    spec
}

fn value(text: &str) -> Value {
    match (text.parse(), text.parse::<f64>()) {
        // serde_json may read the last digit of a long fraction wrongly.
        (Ok(Value::Number(number)), Ok(exact)) if number.is_f64() => exact.into(),
        (parsed, _) => parsed.unwrap_or(text.into()),
    }
}

/// The paths at which `new` differs from `old`, and its values there.
fn differences<'a>(path: &str, old: &Value, new: &'a Value, found: &mut Vec<(String, &'a Value)>) {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
            new.iter().for_each(|(key, value)| {
                differences(&format!("{path}.{key}"), &old[key], value, found)
            })
        }
        _ => found.push((path.trim_start_matches('.').into(), new)),
    }
}

/// The pairs that say how an experiment differs from a preset. They are not escaped.
pub fn write(name: &str, experiment: &Experiment) -> Result<Vec<(String, String)>, LinkError> {
    let base = preset::named(name).ok_or_else(|| LinkError::Preset(name.into()))?;
    let origin = |(index, run): (usize, &RunSpec)| {
        base.runs
            .iter()
            .position(|old| old.name == run.name)
            .unwrap_or(index.min(base.runs.len() - 1))
    };
    let only: Vec<usize> = experiment.runs.iter().enumerate().map(origin).collect();
    let mut pairs = Vec::new();
    if !only.iter().copied().eq(0..base.runs.len()) {
        pairs
            .push(("only".into(), only.iter().map(usize::to_string).collect::<Vec<_>>().join(",")));
    }
    let (old, new, mut found) = (json(&base), json(experiment), Vec::new());
    ["seed", "data", "cases"]
        .iter()
        .for_each(|key| differences(key, &old[key], &new[key], &mut found));
    let by_run: Vec<Vec<_>> = (0..only.len())
        .map(|run| {
            let mut found = Vec::new();
            differences("", &old["runs"][only[run]], &new["runs"][run], &mut found);
            found
        })
        .collect();
    for (run, changes) in by_run.iter().enumerate() {
        for change @ (path, value) in changes {
            match by_run.iter().all(|others| others.contains(change)) {
                true => found.extend((run == 0).then(|| change.clone())),
                false => found.push((format!("{run}.{path}"), value)),
            }
        }
    }
    let bare = |value: &Value| {
        value
            .as_str()
            .filter(|word| word.parse::<Value>().is_err())
            .map_or_else(|| value.to_string(), String::from)
    };
    pairs.extend(found.into_iter().map(|(path, value)| (path, bare(value))));
    Ok(pairs)
}

/// The experiment that a preset and such pairs make, once it has passed every check.
pub fn read(name: &str, pairs: &[(String, String)]) -> Result<Experiment, LinkError> {
    if pairs.iter().map(|(key, value)| key.len() + value.len() + 2).sum::<usize>() > MAX_BYTES {
        return Err(LinkError::TooLong);
    }
    let brief = |text: &str| text.chars().take(60).collect::<String>();
    let mut base = preset::named(name).ok_or_else(|| LinkError::Preset(brief(name)))?;
    if let Some((key, list)) = pairs.iter().find(|(key, _)| key == "only") {
        let run = |number: &str| base.runs.get(number.parse::<usize>().ok()?).cloned();
        base.runs = list
            .split(',')
            .take(100)
            .map(run)
            .collect::<Option<_>>()
            .ok_or_else(|| LinkError::Setting(key.clone()))?;
    }
    let mut spec = json(&base);
    for (key, text) in pairs.iter().filter(|(key, _)| key != "only") {
        let (value, path) = (value(text), key.replace('.', "/"));
        let pointers = match key.as_str() {
            "seed" | "data" | "cases" => {
                spec.as_object_mut().map(|spec: &mut Map<_, _>| spec.insert(key.clone(), value));
                continue;
            }
            _ if key.starts_with(|c: char| c.is_ascii_digit()) => vec![format!("/runs/{path}")],
            _ => (0..base.runs.len()).map(|run| format!("/runs/{run}/{path}")).collect(),
        };
        for pointer in pointers {
            *spec.pointer_mut(&pointer).ok_or_else(|| LinkError::Setting(brief(key)))? =
                value.clone();
        }
    }
    let experiment: Experiment = serde_json::from_value(spec)?;
    experiment.validate()?;
    Ok(experiment)
}
