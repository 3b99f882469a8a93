//! The pieces in which a data set is loaded.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::store::{Store, failure};
use crate::Result;
use crate::spec::{DataSet, DataSummary, Shards};

/// A piece of a data set that is loaded as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// One shard of the training rows.
    Training(usize),
    /// Rows that choose checkpoints and thresholds.
    Validation,
    /// Rows that are only reported on.
    Test,
}

impl Part {
    /// The name of its file.
    pub fn file(self, extension: &str) -> String {
        match self {
            Self::Training(shard) => format!("training-{shard}.{extension}"),
            Self::Validation => format!("validation.{extension}"),
            Self::Test => format!("test.{extension}"),
        }
    }

    /// All parts, in the order in which training wants them.
    pub fn in_order(shards: usize) -> impl Iterator<Item = Self> {
        let later = (1..shards).map(Self::Training);
        [Self::Training(0), Self::Validation].into_iter().chain(later).chain([Self::Test])
    }
}

impl Shards {
    /// The rows in a part.
    pub fn rows(&self, part: Part) -> usize {
        match part {
            Part::Training(shard) => self.training[shard],
            Part::Validation => self.validation,
            Part::Test => self.test,
        }
    }
}

/// Turns a part's file, by its path and bytes, into rows.
pub(super) type Parse<T> = fn(&str, &[u8]) -> Result<Vec<T>>;

/// A set whose parts are loaded when they are first needed, so that training can start on the first
/// shard while the rest arrive. The run is the same however slowly they come.
pub struct Parts<T> {
    /// Which set it is.
    pub set: DataSet,
    /// Its sizes and classes.
    pub shards: Shards,
    source: Source<T>,
    loaded: RefCell<HashMap<Part, Rc<[T]>>>,
}

pub(super) enum Source<T> {
    /// A file for each part, in a store's folder.
    Files { store: Rc<dyn Store>, folder: String, extension: &'static str, parse: Parse<T> },
    /// Made on the spot.
    Made(Box<dyn Fn(Part) -> Vec<T>>),
}

impl<T> Parts<T> {
    /// Beyond this many training shards, each is read again in every epoch instead of being kept.
    const KEPT_SHARDS: usize = 16;

    pub(super) fn new(set: DataSet, shards: Shards, source: Source<T>) -> Self {
        Self { set, shards, source, loaded: RefCell::default() }
    }

    /// Asks the store for every missing part, in the order in which training wants them.
    pub fn prefetch(&self) {
        if let Source::Files { store, folder, extension, .. } = &self.source {
            let parts = Part::in_order(self.shards.training.len());
            let missing = parts.filter(|part| !self.loaded.borrow().contains_key(part));
            store.prefetch(
                missing.map(|part| format!("{folder}/{}", part.file(extension))).collect(),
            );
        }
    }

    /// One part's rows.
    pub async fn rows(&self, part: Part) -> Result<Rc<[T]>> {
        if let Some(rows) = self.loaded.borrow().get(&part) {
            return Ok(rows.clone());
        }
        let rows: Rc<[T]> = match &self.source {
            Source::Made(make) => make(part).into(),
            Source::Files { store, folder, extension, parse } => {
                let (path, expected) =
                    (format!("{folder}/{}", part.file(extension)), self.shards.rows(part));
                let rows = parse(&path, &store.read(&path).await?)?;
                if rows.len() != expected {
                    return Err(failure(
                        &path,
                        format!("it has {} of its {expected} rows", rows.len()),
                    ));
                }
                rows.into()
            }
        };
        let mut loaded = self.loaded.borrow_mut();
        loaded.retain(
            |kept, _| !matches!(kept, Part::Training(shard) if *shard >= Self::KEPT_SHARDS),
        );
        loaded.insert(part, rows.clone());
        Ok(rows)
    }

    /// Its name and sizes.
    pub fn summary(&self) -> DataSummary {
        self.shards.summary(self.set)
    }
}
