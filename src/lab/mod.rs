//! The labs: what each trains, and what it reports.

pub mod activations;
pub mod convolution;
mod pictures;
pub mod resnet;
pub mod signals;
pub mod texts;
pub mod trial;

use std::rc::Rc;

use burn::tensor::Device;

use crate::Result;
use crate::data::{Store, album::Album, corpus::Corpus, signals::Recording};
use crate::spec::{DataSet, Event, Experiment, Model, SpecError, Subject};
use crate::train::{Race, Run, Task};

/// What an experiment learns from.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum Data {
    Texts(Rc<Corpus>),
    Pictures(Rc<Album>),
    Signals(Rc<Recording>),
}

impl Data {
    /// Opens a named set or, without a name, the best one for this subject.
    pub async fn open(
        subject: Subject,
        set: Option<DataSet>,
        store: Rc<dyn Store>,
    ) -> Result<Self> {
        Ok(match subject {
            Subject::Questions | Subject::Texts => {
                Self::Texts(Corpus::open(subject, set, store).await?.into())
            }
            Subject::Pictures => Self::Pictures(Album::open(set, store).await?.into()),
            Subject::Signals => Self::Signals(Recording::open(set, store).await?.into()),
        })
    }
}

/// Checks an experiment and sets up some of its runs. Runs share nothing, so several workers can each take a few.
pub async fn start(
    experiment: &Experiment,
    runs: impl IntoIterator<Item = usize>,
    data: &Data,
    store: &dyn Store,
    device: &Device,
) -> Result<Race> {
    experiment.validate()?;
    let summary = match data {
        Data::Texts(corpus) => corpus.parts.summary(),
        Data::Pictures(album) => album.summary(),
        Data::Signals(recording) => signals::summary(recording, experiment),
    };
    let (seed, mut started, mut steps) =
        (experiment.seed, Vec::new(), vec![0; experiment.runs.len()]);
    for index in runs {
        let spec = &experiment.runs[index];
        let batch = spec.training.batch as usize;
        let task: Box<dyn Task> = match (spec.model, data.clone()) {
            (Model::SignalCnn(net), Data::Signals(recording)) => {
                Box::new(signals::Signals::new(net, recording, batch, seed))
            }
            (Model::Autoencoder(net), Data::Pictures(album)) => {
                Box::new(convolution::Patches::new(net, &album, batch, seed).await?)
            }
            (model, Data::Pictures(album)) => {
                Box::new(pictures::Pictures::new(model, album, batch, seed, store, device).await?)
            }
            (model, Data::Texts(corpus)) => texts::task(model, corpus, batch, seed, store).await?,
            _ => return Err(SpecError::Mixed.into()),
        };
        let run = Run::new(experiment, index, task, device);
        steps[index] = run.steps();
        started.push(run);
    }
    Ok(Race::new(started, Event::Started { data: summary, steps }))
}

/// Values as shades around 128, on a scale that the largest fills.
fn shades(values: &[f32]) -> impl Iterator<Item = u8> {
    let most = values.iter().fold(1e-6_f32, |most, value| most.max(value.abs()));
    values.iter().map(move |value| (128.0 + 127.0 * value / most).round() as u8)
}

/// Each column's mean and 1 / deviation, over rows of this width. A column that never varies is silenced.
struct Standard(Vec<(f32, f32)>);

impl Standard {
    fn of(rows: &[f32], width: usize) -> Self {
        let column = |column: usize| {
            let values = || rows.iter().skip(column).step_by(width);
            let count = values().len() as f32;
            let mean = values().sum::<f32>() / count;
            let deviation =
                (values().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt();
            (mean, if deviation > 1e-5 { 1.0 / deviation } else { 0.0 })
        };
        Self((0..width).map(column).collect())
    }

    fn apply(&self, rows: &mut [f32]) {
        for row in rows.chunks_mut(self.0.len()) {
            row.iter_mut()
                .zip(&self.0)
                .for_each(|(value, (mean, scale))| *value = (*value - mean) * scale);
        }
    }
}
