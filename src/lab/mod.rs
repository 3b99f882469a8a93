//! The labs: what each trains, and what it reports.

pub mod activations;
pub mod questions;
pub mod resnet;
pub mod trial;

use std::rc::Rc;

use burn::tensor::Device;

use crate::Result;
use crate::data::{Store, corpus::Corpus};
use crate::spec::{Event, Experiment};
use crate::train::{Race, Run};

/// Checks an experiment and sets up its runs.
pub async fn start(
    experiment: &Experiment,
    corpus: Rc<Corpus>,
    store: &dyn Store,
    device: &Device,
) -> Result<Race> {
    experiment.validate()?;
    corpus.prefetch();
    let mut runs = Vec::new();
    for (index, spec) in experiment.runs.iter().enumerate() {
        let task = questions::task(spec, experiment.seed, corpus.clone(), store).await?;
        runs.push(Run::new(index, spec.clone(), task, experiment.seed, device));
    }
    let steps = runs.iter().map(|run| run.steps).collect();
    Ok(Race::new(runs, Event::Started { data: corpus.summary(), steps }))
}
