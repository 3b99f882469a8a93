//! Sets of labelled texts.

use std::rc::Rc;

use super::part::{Parts, Source};
use super::split::{Files, Split};
use super::store::failure;
use super::{Located, Part, Store, text::words, vocabulary::Vocabulary};
use crate::Result;
use crate::spec::{DataSet, Reading, Shards, Subject};

const CLASSROOM: &[u8] = include_bytes!("../../static/data/classroom-questions.csv");
const VOCABULARY: &str = "vocabulary.txt";
const EXTENSION: &str = "csv";
/// Training rows to a shard: about 250 KB over the network, compressed.
const SHARD_ROWS: usize = 8192;
/// A vocabulary is learnt from no more training rows than this.
const VOCABULARY_ROWS: usize = 200_000;

/// A labelled text.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Row {
    pub text: String,
    pub label: usize,
}

/// A set of texts.
pub struct Corpus {
    /// Its rows.
    pub parts: Parts<Row>,
    /// Learnt from its training rows.
    pub vocabulary: Rc<Vocabulary>,
}

impl Corpus {
    /// Opens a named set or, without a name, the best one that the store has for this subject.
    pub async fn open(
        subject: Subject,
        data: Option<DataSet>,
        store: Rc<dyn Store>,
    ) -> Result<Self> {
        let Located { set, files } = store.locate(subject, data).await?;
        let Some((folder, shards)) = files else {
            let mut split =
                Split::by_class(read("the classroom questions", CLASSROOM)?, |row| row.label);
            let (vocabulary, shards) =
                (prepare(&mut split), split.shards(Shards::sincerity(), SHARD_ROWS));
            let rows = move |part| match part {
                Part::Training(_) => split.training.clone(),
                Part::Validation => split.validation.clone(),
                Part::Test => split.test.clone(),
            };
            let parts = Parts::new(set, shards, Source::Made(Box::new(rows)));
            return Ok(Self { parts, vocabulary: Rc::new(vocabulary) });
        };
        let vocabulary = store.read(&format!("{folder}/{VOCABULARY}")).await?;
        let vocabulary = Rc::new(Vocabulary::parse(&String::from_utf8_lossy(&vocabulary)));
        let source = Source::Files { store, folder, extension: EXTENSION, parse: read };
        Ok(Self { parts: Parts::new(set, shards, source), vocabulary })
    }

    /// The logits that a model needs: one for each class, or a single one for two classes.
    pub fn outputs(&self) -> usize {
        Some(self.parts.shards.classes.len()).filter(|&classes| classes > 2).unwrap_or(1)
    }
}

/// The files from which [`Corpus::open`] gets these rows back.
pub fn files(mut split: Split<Row>, classes: Vec<String>) -> Files {
    let vocabulary = prepare(&mut split).to_lines().into_bytes();
    let mut files = split.files(classes, SHARD_ROWS, EXTENSION, write);
    files.each.push((VOCABULARY.into(), vocabulary));
    files
}

/// Shuffles the training rows, and learns their vocabulary.
fn prepare(split: &mut Split<Row>) -> Vocabulary {
    split.shuffle();
    // Contractions are counted as they stand, so that the vocabulary serves every way of reading.
    let as_typed = Reading { expand_contractions: false, ..Reading::default() };
    let words =
        split.training.iter().take(VOCABULARY_ROWS).flat_map(|row| words(&row.text, as_typed));
    Vocabulary::learn(words.map(|(_, word)| word))
}

/// Reads what [`write`] wrote.
pub fn read(path: &str, bytes: &[u8]) -> Result<Vec<Row>> {
    let rows = csv::Reader::from_reader(bytes).into_deserialize::<(String, u8)>();
    let rows = rows.map(|row| row.map(|(text, label)| Row { text, label: label.into() }));
    rows.collect::<Result<_, _>>().map_err(|cause| failure(path, cause))
}

/// A table of texts, and their labels as numbers.
pub fn write(rows: &[Row]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(b"question_text,target\n".to_vec());
    rows.iter()
        .for_each(|row| writer.serialize((&row.text, row.label)).expect("writing to memory"));
    writer.into_inner().expect("writing to memory")
}
