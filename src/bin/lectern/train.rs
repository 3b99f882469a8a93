//! `lectern train`

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use burn::tensor::Device;
use lectern::data::Store;
use lectern::lab::Data;
use lectern::spec::{Event, Experiment, Note, Outcome, preset};
use serde::Serialize;

use crate::disk;
use crate::output::{Output, bar};
use crate::own::{self, ColumnNames};

const SLICE: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
#[command(after_help = presets())]
pub struct Arguments {
    /// A preset's name, or a JSON file that holds a spec
    #[arg(value_name = "PRESET|SPEC")]
    experiment: String,
    /// In place of the spec's seed
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Train on your own data: a table of texts or signals, or pictures in a folder for each class. May be repeated
    #[arg(long, value_name = "FILE")]
    data: Vec<PathBuf>,
    #[command(flatten)]
    columns: ColumnNames,
    /// Save each run's best model in this folder, as NAME.safetensors (the TF-IDF models have none)
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the spec, to edit and run later, instead of training
    #[arg(long)]
    print_spec: bool,
}

#[derive(Serialize)]
struct Summary {
    runs: Vec<Outcome>,
}

fn presets() -> String {
    let lines = preset::ALL.map(|(name, about, _)| format!("  {name:26}{about}"));
    format!("Presets:\n{}", lines.join("\n"))
}

fn experiment(source: &str) -> Result<Experiment> {
    if let Some(experiment) = preset::named(source) {
        return Ok(experiment);
    }
    if !Path::new(source).exists() {
        let names = preset::ALL.map(|preset| preset.0).join(", ");
        bail!("“{source}” is neither a file nor a preset. The presets are {names}.");
    }
    let bytes = disk::read(source.as_ref(), 1_000_000)?;
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .with_context(|| format!("{source} is not a spec"))
}

/// Where each run's model goes. Settled before training, so that no work is lost to a bad path.
fn model_paths(folder: &Path, experiment: &Experiment) -> Result<Vec<PathBuf>> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("{} cannot be made", folder.display()))?;
    let path = |name: &str| {
        ensure!(
            !name.contains(std::path::is_separator),
            "The run “{name}” cannot name a file. Rename it."
        );
        let path = folder.join(format!("{name}.safetensors"));
        ensure!(
            !path.exists(),
            "{} is there already. Move it, or choose another folder.",
            path.display()
        );
        Ok(path)
    };
    experiment.runs.iter().map(|run| path(&run.name)).collect()
}

pub async fn run(arguments: Arguments, device: &Device, output: Output) -> Result<()> {
    let mut experiment = experiment(&arguments.experiment)?;
    experiment.seed = arguments.seed.unwrap_or(experiment.seed);
    experiment.validate()?;
    if arguments.print_spec {
        return Ok(Output { json: true }.line(&experiment, "")?);
    }
    let paths = arguments.out.map(|folder| model_paths(&folder, &experiment)).transpose()?;
    let store: Rc<dyn Store> =
        Rc::new(own::read(&arguments.data, &arguments.columns, &mut experiment)?);
    let data = Data::open(experiment.subject(), experiment.data, store.clone()).await?;
    let mut race =
        lectern::lab::start(&experiment, 0..experiment.runs.len(), &data, &*store, device).await?;

    let bar = bar("Training", 1000, "{percent}%");
    let mut outcomes = vec![None; experiment.runs.len()];
    while !race.is_over() {
        for event in race.advance(SLICE).await? {
            if let Event::Started { data, .. } = &event
                && experiment.data.is_none()
                && data.set.is_built_in()
            {
                bar.suspend(|| eprintln!("The public data is not installed (see `lectern data`), so this uses the built-in set “{}”.", data.name));
            }
            match event {
                Event::Improved { run, model, .. } => {
                    paths.iter().try_for_each(|paths| disk::write(&paths[run], &model))?
                }
                Event::Ended { run, outcome } => outcomes[run] = Some(outcome),
                Event::Noted { note: Note::Preparing(_), .. } => {}
                event if output.json => bar.suspend(|| output.line(&event, ""))?,
                Event::Started { ref data, .. } => {
                    let sizes = format!(
                        "{} training, {} validation and {} test rows",
                        data.training, data.validation, data.test
                    );
                    bar.suspend(|| output.line(&event, format_args!("{}: {sizes}", data.name)))?;
                }
                Event::Validated { metrics, .. } => {
                    metrics.first_key_value().into_iter().for_each(|(name, value)| {
                        bar.set_message(format!("(validation {name} {value:.3})"))
                    });
                }
                _ => {}
            }
        }
        bar.set_position((race.progress().share * 1000.0) as u64);
    }
    drop(bar);

    let runs: Vec<Outcome> = outcomes.into_iter().flatten().collect();
    let diverged = runs.iter().find_map(|run| Some((run.name.clone(), run.diverged?)));
    if output.json {
        output.line(&Summary { runs }, "")?;
    } else {
        runs.iter().try_for_each(|run| output.line(run, describe(run)))?;
    }
    match diverged {
        Some((name, cause)) => {
            bail!("{name} diverged: {cause}. Lower its step, or clip its gradient.")
        }
        None => Ok(()),
    }
}

fn describe(Outcome { name, steps, seconds, metrics, diverged, .. }: &Outcome) -> String {
    if diverged.is_some() {
        return format!("{name:20} diverged after {steps} steps");
    }
    let shown = [
        ("f1", "test F1"),
        ("precision", "precision"),
        ("recall", "recall"),
        ("accuracy", "test accuracy"),
        ("training_error", "training error"),
        ("mean_activation", "mean activation"),
        ("critical_precision", "precision of the critical examples"),
    ];
    let figure = |(key, label): (&str, &str)| {
        let interval = metrics.get(&format!("{key}_low")).zip(metrics.get(&format!("{key}_high")));
        let interval =
            interval.map(|(low, high)| format!(" ({low:.3} to {high:.3})")).unwrap_or_default();
        Some(format!("{label} {:.3}{interval}", metrics.get(key)?))
    };
    let ending = match metrics.get("reached") {
        Some(0.0) => ", the cap: it did not reach its target",
        Some(_) => ", to its target",
        None => "",
    };
    let figures: Vec<String> = shown.into_iter().filter_map(figure).collect();
    format!("{name:20} {}; {steps} steps in {seconds:.1} s{ending}", figures.join(", "))
}
