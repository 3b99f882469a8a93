//! Labelled questions, dealt into training, validation and test rows.

use std::collections::HashSet;

use rand::seq::SliceRandom;

use super::table::{Row, Table};
use super::text::words;
use super::vocabulary::Vocabulary;
use crate::random::stream;
use crate::spec::{QuestionShards, Reading};
use crate::{Error, Result};

/// Training rows to a shard: about 250 KB over the network, compressed.
const SHARD_ROWS: usize = 8192;
/// The fewest rows of each label that can be split three ways.
const MIN_ROWS: usize = 10;

/// A question set, whole.
pub struct Split {
    /// Shuffled, then cut into shards.
    pub training: Vec<Vec<Row>>,
    /// Chooses checkpoints and thresholds.
    pub validation: Vec<Row>,
    /// Is only reported on.
    pub test: Vec<Row>,
    /// Learnt from the training rows alone.
    pub vocabulary: Vocabulary,
}

impl Split {
    /// The fixed split of Quora's sample files. It keeps the first row of each `qid`, and goes by the
    /// `qid`'s last character: 0 to 2 for test, 3 and 4 for validation, the rest for training.
    ///
    /// The `enriched` file holds extra insincere rows, so it gives training rows only.
    pub fn quora(natural: &[Table], enriched: &Table) -> Result<Self> {
        let (mut training, mut validation, mut test) = (Vec::new(), Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        for (table, held_out) in
            natural.iter().map(|table| (table, true)).chain([(enriched, false)])
        {
            for (qid, row) in
                table.named("qid")?.zip(table.rows()?).filter(|(qid, _)| seen.insert(*qid))
            {
                match qid.chars().last() {
                    Some('0'..='4') if !held_out => {}
                    Some('0'..='2') => test.push(row),
                    Some('3' | '4') => validation.push(row),
                    _ if row.text.is_empty() => {}
                    _ => training.push(row),
                }
            }
        }
        Ok(Self::new(training, validation, test))
    }

    /// Splits any table 70 : 15 : 15 within each label. Of questions that read the same, only the
    /// first is kept, so that none falls on both sides.
    pub fn table(table: &Table) -> Result<Self> {
        let mut seen = HashSet::from([String::new()]);
        let read =
            |row: &Row| words(&row.text, Reading::default()).map(|(_, word)| word + " ").collect();
        let rows = table.rows()?.into_iter().filter(|row| seen.insert(read(row)));
        let (insincere, sincere): (Vec<_>, Vec<_>) = rows.partition(|row| row.insincere);
        if insincere.len().min(sincere.len()) < MIN_ROWS {
            return Err(Error::TooFewRows {
                needed: MIN_ROWS,
                sincere: sincere.len(),
                insincere: insincere.len(),
            });
        }
        let (mut training, mut validation, mut test) = (Vec::new(), Vec::new(), Vec::new());
        for mut rows in [sincere, insincere] {
            rows.shuffle(&mut stream(0, "split", 0));
            let held = (rows.len() * 15).div_ceil(100);
            validation.extend(rows.drain(..held));
            test.extend(rows.drain(..held));
            training.extend(rows);
        }
        Ok(Self::new(training, validation, test))
    }

    fn new(mut rows: Vec<Row>, validation: Vec<Row>, test: Vec<Row>) -> Self {
        // Contractions are counted as they stand, so that the vocabulary serves every way of reading.
        let as_typed = Reading { expand_contractions: false, ..Reading::default() };
        let words = rows.iter().flat_map(|row| words(&row.text, as_typed));
        let vocabulary = Vocabulary::learn(words.map(|(_, word)| word));
        rows.shuffle(&mut stream(0, "shards", 0));
        let (shards, mut rows) = (rows.len().div_ceil(SHARD_ROWS), rows.into_iter());
        let training = (0..shards).map(|_| rows.by_ref().take(SHARD_ROWS).collect()).collect();
        Self { training, validation, test, vocabulary }
    }

    /// The sizes of its parts.
    pub fn shards(&self) -> QuestionShards {
        QuestionShards {
            training: self.training.iter().map(Vec::len).collect(),
            validation: self.validation.len(),
            test: self.test.len(),
        }
    }
}
