//! Every picture's features, worked out once, for a classifier to learn from.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use burn::tensor::{Device, Tensor};

use super::{Patches, pool};
use crate::Result;
use crate::data::{Part, Store, album::Album};
use crate::device::{floats, read};
use crate::lab::Standard;
use crate::lab::resnet::{Classifier, input};
use crate::model::{Pass, Sweep, activation::sigmoid};
use crate::spec::{
    Bank, Experiment, Features, Model, NetworkId, Picture, Scaling, Training, fits_in_memory,
    preset,
};
use crate::train::Run;

/// Pictures in one piece of work.
const BATCH: usize = 8;

enum Source {
    /// The autoencoder's run, which has yet to be trained if it is `learning`.
    Filters {
        bank: Bank,
        run: Box<Run>,
        learning: bool,
    },
    ResNet(Box<Classifier>),
}

/// Makes and keeps the features of an album.
pub struct Extractor {
    source: Source,
    album: Rc<Album>,
    /// Features of a picture.
    pub width: usize,
    /// Row after row, standardised by the first training shard once a part is whole.
    features: HashMap<Part, Vec<f32>>,
    standard: Option<Standard>,
}

impl Extractor {
    pub async fn new(
        features: Features,
        album: Rc<Album>,
        seed: u32,
        store: &dyn Store,
        device: &Device,
    ) -> Result<Self> {
        let (source, width) = match features {
            Features::Random(bank) | Features::Learnt(bank) => {
                let training =
                    Training { inspections: 0, validations: 1, ..preset::autoencoder_training() };
                let task =
                    Patches::new(bank.autoencoder, &album, training.batch as usize, seed).await?;
                let experiment = Experiment {
                    seed,
                    ..Experiment::of([preset::run(Model::Autoencoder(bank.autoencoder), training)])
                };
                let run = Box::new(Run::new(&experiment, 0, Box::new(task), device));
                let width = bank.autoencoder.units * bank.pooling.grid.pow(2);
                (
                    Source::Filters {
                        bank,
                        run,
                        learning: matches!(features, Features::Learnt(_)),
                    },
                    width as usize,
                )
            }
            _ => {
                let classifier = Classifier::load(&NetworkId::default(), store, device).await?;
                let width = classifier.facts.stages.last().map_or(0, |stage| stage.1);
                (Source::ResNet(classifier.into()), width)
            }
        };
        let extractor = Self { source, album, width, features: HashMap::new(), standard: None };
        fits_in_memory(extractor.pictures() as f64 * width as f64)?;
        Ok(extractor)
    }

    fn parts(&self) -> impl Iterator<Item = Part> + use<> {
        Part::in_order(self.album.shards.training.len())
    }

    fn pictures(&self) -> usize {
        self.parts().map(|part| self.album.shards.rows(part)).sum()
    }

    /// Works a little, and gives the share that is done. Gives nothing if there was nothing left to do.
    pub async fn prepare(&mut self, device: &Device) -> Result<Option<f32>> {
        let mut learnt = 0.0;
        if let Source::Filters { run, learning: true, .. } = &mut self.source {
            if !run.is_over() {
                run.advance(Duration::from_millis(30), &mut Vec::new()).await?;
                return Ok(Some(0.5 * run.done() as f32));
            }
            learnt = 0.5;
        }
        let done = |part: Part| self.features.get(&part).map_or(0, Vec::len) / self.width;
        let Some(part) = self.parts().find(|&part| done(part) < self.album.shards.rows(part))
        else {
            return Ok(None);
        };
        let (pictures, all_done) =
            (self.album.rows(part).await?, self.parts().map(done).sum::<usize>());
        let batch = &pictures[done(part)..pictures.len().min(done(part) + BATCH)];
        let new = read(self.extract(batch, device)).await?;

        let whole = pictures.len() * self.width;
        let rows = self.features.entry(part).or_insert_with(|| Vec::with_capacity(whole));
        rows.extend(new);
        if rows.len() == whole {
            self.standard.get_or_insert_with(|| Standard::of(rows, self.width)).apply(rows);
        }
        Ok(Some(learnt + (1.0 - learnt) * all_done as f32 / self.pictures() as f32))
    }

    fn extract(&self, pictures: &[Picture], device: &Device) -> Tensor<2> {
        let (bank, run) = match &self.source {
            Source::ResNet(classifier) => return classifier.pooled(pictures),
            Source::Filters { bank, run, .. } => (bank, run),
        };
        let (filters, bias) = bank.autoencoder.filters(run.params());
        let sweep = Sweep { stride: bank.pooling.stride as usize, padding: 0 };
        let sums = Pass::default().convolve(
            input(pictures, Scaling::Unit, device),
            filters,
            Some(bias),
            sweep,
        );
        // σ keeps the order of its inputs, so it can wait until after a maximum.
        let pooled = if bank.pooling.mean {
            pool(sigmoid(sums), bank.pooling)
        } else {
            sigmoid(pool(sums, bank.pooling))
        };
        pooled.flatten(1, 3)
    }

    /// Those of some pictures of a part, once all is prepared.
    pub fn features(&self, part: Part, numbers: &[usize], device: &Device) -> Tensor<2> {
        let rows: Vec<&[f32]> = numbers
            .iter()
            .map(|number| &self.features[&part][number * self.width..][..self.width])
            .collect();
        floats(rows.concat(), [numbers.len(), self.width], device)
    }
}
