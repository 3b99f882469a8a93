//! `lectern classify`

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result};
use burn::tensor::Device;
use futures::executor::block_on;
use lectern::data::{cifar, picture};
use lectern::lab::resnet::Classifier;
use lectern::spec::{
    CLASSES, Classification, MAX_CHECKPOINT_BYTES, MAX_PICTURE_BYTES, Picture, Scaling, Setup,
};
use lectern::weights::Weights;
use serde::Serialize;

use crate::disk::{self, Cache};
use crate::output::{Output, bar};

/// Pictures that are classified between two updates of the output.
const ROUND: usize = 128;

#[derive(clap::Args)]
pub struct Arguments {
    /// Pictures (JPEG, PNG, WebP, GIF, BMP), or CIFAR-10's .bin files
    #[arg(required = true)]
    file: Vec<PathBuf>,
    /// A CIFAR-10 ResNet (.safetensors, .pth, .pt, .th, .pth.tar, .pth.zip), in place of the shipped ResNet-164
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// How to standardise pixels (cifar, imagenet or unit), in place of the network's usual way
    #[arg(long, value_parser = |name: &str| serde_json::from_value::<Scaling>(name.into()))]
    scaling: Option<Scaling>,
    /// Stop after this many pictures
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

#[derive(Serialize)]
struct Line<'a> {
    label: &'a str,
    logits: &'a [f32],
}

pub async fn run(arguments: Arguments, device: &Device, output: Output) -> Result<()> {
    let setup = Setup { scaling: arguments.scaling, ..Setup::default() };
    let classifier = match &arguments.weights {
        Some(path) => {
            let weights = Weights::from_checkpoint(disk::read(path, MAX_CHECKPOINT_BYTES)?)
                .map_err(Into::into);
            let classifier = weights
                .and_then(|weights| Classifier::new(weights, device))
                .context(path.display().to_string())?;
            eprintln!("{}", classifier.facts);
            classifier
        }
        None => Classifier::load(&setup.network, &Cache::locate(), device).await?,
    };
    let (mut names, mut pictures) = (Vec::new(), Vec::new());
    for path in &arguments.file {
        let room = arguments.limit.unwrap_or(usize::MAX) - pictures.len();
        if room > 0 {
            let (new_names, new): (Vec<_>, Vec<_>) = open(path)?.into_iter().take(room).unzip();
            names.extend(new_names);
            pictures.extend(new);
        }
    }

    let bar = bar("Classifying", pictures.len() as u64, "{pos}/{len}");
    let mut right = 0;
    for (names, pictures) in names.chunks(ROUND).zip(pictures.chunks(ROUND)) {
        for ((name, picture), answer) in
            names.iter().zip(pictures).zip(classify(&classifier, &setup, pictures)?)
        {
            right += usize::from(picture.label == Some(answer.class()));
            let (label, chance) =
                (CLASSES[answer.class()], 100.0 * answer.probabilities()[answer.class()]);
            let line = Line { label, logits: &answer.logits };
            bar.suspend(|| output.line(&line, format_args!("{label:10} {chance:5.1}%  {name}")))?;
        }
        bar.inc(pictures.len() as u64);
    }
    drop(bar);
    let labelled = pictures.iter().filter(|picture| picture.label.is_some()).count();
    if labelled > 0 {
        eprintln!("{right} of {labelled} right ({:.2}%)", 100.0 * right as f64 / labelled as f64);
    }
    Ok(())
}

/// A file's pictures, each with a name for people.
fn open(path: &Path) -> Result<Vec<(String, Picture)>> {
    let (name, bytes) = (path.display().to_string(), disk::read(path, MAX_PICTURE_BYTES)?);
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bin")) {
        return Ok((0..)
            .map(|index| format!("{name} #{index}"))
            .zip(cifar::read(&name, &bytes)?)
            .collect());
    }
    let picture = picture::read(&name, &bytes)?;
    Ok(vec![(name, picture)])
}

/// Gives each core a share of the pictures.
fn classify(
    classifier: &Classifier,
    setup: &Setup,
    pictures: &[Picture],
) -> Result<Vec<Classification>> {
    let (cores, batch) =
        (thread::available_parallelism().map_or(1, usize::from), classifier.best_batch());
    let share = pictures.len().div_ceil(cores).next_multiple_of(batch);
    let work = |share: &[Picture]| {
        share
            .chunks(batch)
            .map(|batch| block_on(classifier.classify(batch, setup)))
            .collect::<Vec<_>>()
    };
    let batches: lectern::Result<Vec<_>> = thread::scope(|scope| {
        let threads: Vec<_> =
            pictures.chunks(share).map(|share| scope.spawn(|| work(share))).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().expect("classifying does not panic"))
            .collect()
    });
    Ok(batches?.concat())
}
