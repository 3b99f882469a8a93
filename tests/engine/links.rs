use lectern::link::{read, write};
use lectern::random::stream;
use lectern::spec::{Case, CaseRule, Controller, Length, Model, Situation, TextNet, preset};
use rand::{RngExt, seq::IndexedRandom};

fn pairs(query: &str) -> Vec<(String, String)> {
    query
        .split('&')
        .filter_map(|pair| pair.split_once('='))
        .map(|(key, value)| (key.into(), value.into()))
        .collect()
}

#[test]
fn any_edit_of_any_preset_survives_its_link() {
    let mut rng = stream(3, "links", 0);
    for (name, _, make) in preset::ALL.into_iter().cycle().take(400) {
        let mut experiment = make();
        assert_eq!(write(name, &experiment).unwrap(), []);
        experiment.seed = rng.random();
        for _ in 0..rng.random_range(0..5) {
            let (run, count) = (rng.random_range(..experiment.runs.len()), experiment.runs.len());
            match rng.random_range(0..7) {
                0 => experiment.runs.iter_mut().for_each(|run| run.training.batch = 7),
                1 => experiment.runs[run].training.step = rng.random_range(1e-4..1.0),
                2 => {
                    experiment.runs[run].training.controller =
                        Controller::Cases(CaseRule { tolerance: 2.0, ..CaseRule::default() })
                }
                3 => experiment.runs[run].training.length = Length::Epochs(0.5),
                4 => experiment.runs[run].name = format!("{}", rng.random::<u32>()),
                5 if count > 1 => drop(experiment.runs.remove(run)),
                _ if name.starts_with("questions") => {
                    experiment.runs[run].model = Model::TextCnn(TextNet::default())
                }
                _ => experiment.cases.push(Case {
                    situation: Situation { size: rng.random(), level: 0.3, progress: -1.0 },
                    solution: rng.random(),
                }),
            }
        }
        assert_eq!(read(name, &write(name, &experiment).unwrap()).unwrap(), experiment);
    }
}

#[test]
fn a_broken_link_is_refused_with_its_cause_and_noise_never_panics() {
    for (query, cause) in [
        ("model.recurrent.width=99999999", "“width” is 99999999"),
        ("training.step=NaN", "not valid"),
        ("training.step=1e999", "not valid"),
        ("<b>=1", "no setting “<b>”"),
        ("7.training.step=1", "no setting"),
        ("only=3", "no setting “only”"),
        ("seed=-1", "not valid"),
        (&format!("data={}", "[".repeat(200_000)), "too long"),
    ] {
        let error = read("questions", &pairs(query)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let mut rng = stream(4, "links", 0);
    let bits = [
        "&", "=", ".", "0", "1", "only", "training", "step", "model", "cases", "[", "]", "{}", ",",
        "null", "é", "~", "/",
    ];
    for _ in 0..2000 {
        let noise: String =
            (0..rng.random_range(0..12)).map(|_| *bits.choose(&mut rng).unwrap()).collect();
        assert!(
            read("cbr-race", &pairs(&noise)).iter().all(|experiment| experiment.validate().is_ok())
        );
    }
}

/// A link names a preset, so changing one would change what people's links open.
#[test]
fn the_presets_are_those_that_links_were_made_for() {
    let released: serde_json::Map<_, _> =
        serde_json::from_str(include_str!("../fixtures/presets.json")).unwrap();
    for (name, spec) in released {
        assert_eq!(preset::named(&name), Some(serde_json::from_value(spec).unwrap()), "{name}");
    }
}
