//! A set of labelled pictures, whose parts are loaded when they are first needed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::store::{Store, failure};
use super::{Part, cifar, shapes};
use crate::spec::{DataSet, DataSummary, Picture};
use crate::{Error, Result};

/// Pictures in a part: 3 MB.
pub const PART: usize = 1000;
/// CIFAR-10's first batch makes this many training parts, and one for validation.
const TRAINING_PARTS: usize = 9;
/// A run is tested on the first of the test pictures, since all of them would take longer than training.
pub const TEST_PICTURES: usize = 2000;

/// CIFAR-10, or the drawn shapes.
pub struct Album {
    /// Where CIFAR-10 is. The shapes need no store.
    store: Option<Rc<dyn Store>>,
    loaded: RefCell<HashMap<Part, Rc<[Picture]>>>,
}

fn path(part: Part) -> String {
    format!("data/shards/cifar10/{}.bin", part.name())
}

impl Album {
    /// Opens a named set. Without a name: CIFAR-10 where it is installed, else the shapes.
    pub async fn open(data: Option<DataSet>, store: Rc<dyn Store>) -> Result<Self> {
        let real = data != Some(DataSet::Shapes) && store.catalogue().await?.cifar10;
        if data == Some(DataSet::Cifar10) && !real {
            return Err(Error::NotInstalled("cifar10"));
        }
        Ok(Self { store: real.then_some(store), loaded: RefCell::default() })
    }

    /// The files, by path in the store, that hold CIFAR-10's first training batch and its test batch.
    pub fn files<'a>(
        training: &'a [u8],
        test: &'a [u8],
    ) -> impl Iterator<Item = (String, &'a [u8])> {
        let parts = (0..TRAINING_PARTS).map(Part::Training).chain([Part::Validation]);
        let tested = (path(Part::Test), &test[..test.len().min(TEST_PICTURES * cifar::RECORD)]);
        let browsed =
            (0..).map(cifar::test_shard_path).zip(test.chunks(cifar::TEST_SHARD * cifar::RECORD));
        parts.map(path).zip(training.chunks(PART * cifar::RECORD)).chain([tested]).chain(browsed)
    }

    /// Whether its classes are CIFAR-10's.
    pub fn is_real(&self) -> bool {
        self.store.is_some()
    }

    /// The sizes of the training parts.
    pub fn shards(&self) -> Vec<usize> {
        vec![PART; TRAINING_PARTS]
    }

    /// Asks the store for every missing part, in the order in which training wants them.
    pub fn prefetch(&self) {
        let missing =
            Part::in_order(TRAINING_PARTS).filter(|part| !self.loaded.borrow().contains_key(part));
        if let Some(store) = &self.store {
            store.prefetch(missing.map(path).collect());
        }
    }

    /// One part's pictures.
    pub async fn pictures(&self, part: Part) -> Result<Rc<[Picture]>> {
        if let Some(pictures) = self.loaded.borrow().get(&part) {
            return Ok(pictures.clone());
        }
        let (count, path) = (if part == Part::Test { TEST_PICTURES } else { PART }, path(part));
        let pictures: Rc<[Picture]> = match &self.store {
            Some(store) => cifar::read(&path, &store.read(&path).await?)?.into(),
            None => (0..count).map(|number| shapes::draw(&path, number)).collect(),
        };
        if pictures.len() != count {
            return Err(failure(
                &path,
                format!("it has {} of its {count} pictures", pictures.len()),
            ));
        }
        self.loaded.borrow_mut().insert(part, pictures.clone());
        Ok(pictures)
    }

    /// Its name and sizes.
    pub fn summary(&self) -> DataSummary {
        let name = if self.is_real() { "cifar10" } else { "shapes" }.into();
        DataSummary { name, training: PART * TRAINING_PARTS, validation: PART, test: TEST_PICTURES }
    }
}
