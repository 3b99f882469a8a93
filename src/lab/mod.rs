//! The labs: what each trains, and what it reports.

pub mod activations;
pub mod questions;
pub mod resnet;
pub mod trial;

use std::rc::Rc;

use burn::tensor::Device;

use crate::Result;
use crate::data::{Store, album::Album, corpus::Corpus};
use crate::spec::{DataSet, Event, Experiment, Model, SpecError, Subject};
use crate::train::{Race, Run, Task};

/// What an experiment learns from.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum Data {
    Questions(Rc<Corpus>),
    Pictures(Rc<Album>),
}

impl Data {
    /// Opens a named set or, without a name, the best one for this subject.
    pub async fn open(
        subject: Subject,
        set: Option<DataSet>,
        store: Rc<dyn Store>,
    ) -> Result<Self> {
        Ok(match subject {
            Subject::Questions => Self::Questions(Rc::new(Corpus::open(set, store).await?)),
            Subject::Pictures => Self::Pictures(Rc::new(Album::open(set, store).await?)),
        })
    }
}

/// Checks an experiment and sets up its runs.
pub async fn start(
    experiment: &Experiment,
    data: &Data,
    store: &dyn Store,
    device: &Device,
) -> Result<Race> {
    experiment.validate()?;
    let summary = match data {
        Data::Questions(corpus) => {
            corpus.prefetch();
            corpus.summary()
        }
        Data::Pictures(album) => {
            album.prefetch();
            album.summary()
        }
    };
    let (seed, mut runs) = (experiment.seed, Vec::new());
    for (index, spec) in experiment.runs.iter().enumerate() {
        let batch = spec.training.batch as usize;
        let task: Box<dyn Task> = match (spec.model, data.clone()) {
            (Model::Recurrent(network), Data::Questions(corpus)) => {
                questions::recurrent(network, corpus, batch, seed, store).await?
            }
            (Model::TfIdf, Data::Questions(corpus)) => {
                questions::baseline(corpus, batch, seed).await?
            }
            (Model::Resnet(net), Data::Pictures(album)) => {
                Box::new(resnet::Pictures::new(net, album, batch, seed))
            }
            _ => return Err(SpecError::Mixed.into()),
        };
        runs.push(Run::new(index, spec.clone(), task, seed, device));
    }
    let steps = runs.iter().map(|run| run.steps).collect();
    Ok(Race::new(runs, Event::Started { data: summary, steps }))
}
