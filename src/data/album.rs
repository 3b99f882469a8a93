//! Sets of labelled pictures.

use std::rc::Rc;

use super::part::{Parts, Source};
use super::split::{Files, Split};
use super::{Located, Part, Store, cifar, shapes};
use crate::Result;
use crate::spec::{DataSet, Picture, Shards, Subject};

/// CIFAR-10, the drawn shapes, or a person's own pictures.
pub type Album = Parts<Picture>;

const EXTENSION: &str = "bin";

impl Album {
    /// Opens a named set or, without a name, the best one that the store has.
    pub async fn open(data: Option<DataSet>, store: Rc<dyn Store>) -> Result<Self> {
        let Located { set, files } = store.locate(Subject::Pictures, data).await?;
        let Some((folder, shards)) = files else {
            let shards =
                Shards { classes: shapes::NAMES.map(String::from).into(), ..Shards::cifar() };
            let draw = |part: Part| {
                let series = part.file(EXTENSION);
                (0..Shards::cifar().rows(part))
                    .map(|number| shapes::draw(&series, number))
                    .collect()
            };
            return Ok(Self::new(set, shards, Source::Made(Box::new(draw))));
        };
        let parse = if set == DataSet::Cifar10 { cifar::read } else { cifar::records };
        Ok(Self::new(set, shards, Source::Files { store, folder, extension: EXTENSION, parse }))
    }
}

/// The files from which [`Album::open`] gets these pictures back.
pub fn files(split: Split<Picture>, classes: Vec<String>) -> Files {
    split.files(classes, Shards::cifar().training[0], EXTENSION, cifar::write)
}
