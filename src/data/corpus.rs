//! A question set whose parts are loaded when they are first needed, so that training can start on
//! the first shard while the rest arrive. The run is the same however slowly they come.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::store::{Store, failure};
use super::table::{self, Row, Table};
use super::vocabulary::Vocabulary;
use super::{Part, split::Split};
use crate::spec::{DataSet, DataSummary, QuestionShards};
use crate::{Error, Result};

const CLASSROOM: &[u8] = include_bytes!("../../static/data/classroom-questions.csv");
const VOCABULARY: &str = "data/shards/quora/vocabulary.txt";

fn path(part: Part) -> String {
    format!("data/shards/quora/{}.csv", part.name())
}

/// A question set.
pub struct Corpus {
    name: String,
    /// The sizes of its parts.
    pub shards: QuestionShards,
    /// Learnt from its training rows.
    pub vocabulary: Rc<Vocabulary>,
    loaded: RefCell<HashMap<Part, Rc<[Row]>>>,
    store: Rc<dyn Store>,
}

impl Corpus {
    /// Opens a named set. Without a name: Quora where it is installed, else the classroom set.
    pub async fn open(data: Option<DataSet>, store: Rc<dyn Store>) -> Result<Self> {
        let quora = match data {
            Some(DataSet::Classroom) => None,
            Some(DataSet::Quora) => {
                Some(store.catalogue().await?.quora.ok_or(Error::NotInstalled("quora"))?)
            }
            _ => store.catalogue().await?.quora,
        };
        let Some(shards) = quora else {
            return Self::from_file("classroom", CLASSROOM, store);
        };
        let vocabulary =
            Vocabulary::parse(&String::from_utf8_lossy(&store.read(VOCABULARY).await?));
        Ok(Self {
            name: "quora".into(),
            shards,
            vocabulary: Rc::new(vocabulary),
            loaded: RefCell::default(),
            store,
        })
    }

    /// Reads and splits a table of labelled questions.
    pub fn from_file(name: &str, bytes: &[u8], store: Rc<dyn Store>) -> Result<Self> {
        let split = Split::table(&Table::read(name, bytes)?)?;
        let shards = split.shards();
        let (vocabulary, parts) = into_parts(split);
        let loaded = RefCell::new(parts.map(|(part, rows)| (part, rows.into())).collect());
        Ok(Self { name: name.into(), shards, vocabulary: Rc::new(vocabulary), loaded, store })
    }

    /// The files, by path in the store, from which [`Self::open`] gets Quora's split back.
    pub fn files(split: Split) -> impl Iterator<Item = (String, Vec<u8>)> {
        let (vocabulary, parts) = into_parts(split);
        let tables = parts.map(|(part, rows)| (path(part), table::write(&rows)));
        tables.chain([(VOCABULARY.into(), vocabulary.to_lines().into_bytes())])
    }

    /// Asks the store for every missing part, in the order in which training wants them.
    pub fn prefetch(&self) {
        let parts = Part::in_order(self.shards.training.len());
        let missing = parts.filter(|part| !self.loaded.borrow().contains_key(part));
        self.store.prefetch(missing.map(path).collect());
    }

    /// One part's rows.
    pub async fn rows(&self, part: Part) -> Result<Rc<[Row]>> {
        if let Some(rows) = self.loaded.borrow().get(&part) {
            return Ok(rows.clone());
        }
        let path = path(part);
        let rows: Rc<[Row]> = Table::read(&path, &self.store.read(&path).await?)?.rows()?.into();
        let expected = match part {
            Part::Training(shard) => self.shards.training[shard],
            Part::Validation => self.shards.validation,
            Part::Test => self.shards.test,
        };
        if rows.len() != expected {
            return Err(failure(&path, format!("it has {} of its {expected} rows", rows.len())));
        }
        self.loaded.borrow_mut().insert(part, rows.clone());
        Ok(rows)
    }

    /// Its name and sizes.
    pub fn summary(&self) -> DataSummary {
        let QuestionShards { ref training, validation, test } = self.shards;
        DataSummary { name: self.name.clone(), training: training.iter().sum(), validation, test }
    }
}

fn into_parts(split: Split) -> (Vocabulary, impl Iterator<Item = (Part, Vec<Row>)>) {
    let training = (0..).map(Part::Training).zip(split.training);
    (
        split.vocabulary,
        training.chain([(Part::Validation, split.validation), (Part::Test, split.test)]),
    )
}
