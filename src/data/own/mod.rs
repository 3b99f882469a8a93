//! A person's own files, made into a data set like any other.

mod archive;
mod classes;
mod columns;
mod numbers;
mod pictures;
mod scored;
mod signals;
mod table;
mod texts;

use std::hash::{DefaultHasher, Hash, Hasher};

pub use pictures::tiles;
pub use scored::ScoredTable;
pub use table::{Table, TableError};

use super::split::Files;
use crate::spec::{Columns, MAX_ARCHIVE_BYTES, MAX_TABLE_BYTES, Preview, Skip, Skipped, Subject};
use crate::{Error, Result};
use pictures::Pile;

/// Why files that could be read make no data set.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Unfit {
    #[error("There is nothing to learn from: no row or picture is left.")]
    Empty,
    #[error(
        "There is only one class, “{0}”, and so nothing to tell apart. Add another, or pick another label column."
    )]
    OneClass(String),
    #[error("There are over {0} different labels. Pick another label column, or merge classes.")]
    ManyClasses(usize),
    #[error(
        "At {first} the label is “{class}”. A class needs {needed} different examples, and this one has {count}. Fix the label, add examples, or pick another label column."
    )]
    Rare { class: String, first: String, count: usize, needed: usize },
    #[error("No column could be the {0}. Name it in a first row, or pick it.")]
    NoColumn(&'static str),
    #[error("A signal has {0} numbers here, but needs {min} to {max}, one in each column.", min = signals::LENGTHS.start(), max = signals::LENGTHS.end())]
    SignalLength(usize),
    #[error(
        "The comma in “{0}” could be decimal, or could part thousands. Save the numbers without separators of thousands, or as xlsx."
    )]
    Comma(String),
    #[error("There are over {0} {1}. Use a part of them.")]
    TooMany(usize, &'static str),
    #[error("One table is read at a time, and there are several.")]
    SeveralTables,
}

/// The files that have been handed in so far.
pub struct Inbox {
    subject: Subject,
    name: String,
    table: Option<Table>,
    pile: Pile,
}

impl Inbox {
    /// With no files yet.
    pub fn new(subject: Subject) -> Self {
        Self { subject, name: String::new(), table: None, pile: Pile::default() }
    }

    /// The largest file that it takes.
    pub fn limit(&self) -> usize {
        if self.subject == Subject::Pictures { MAX_ARCHIVE_BYTES } else { MAX_TABLE_BYTES }
    }

    /// Reads a file. A picture's name is its path from the chosen folder down, parted by slashes.
    pub fn add(&mut self, name: &str, bytes: Vec<u8>) -> Result<()> {
        if self.subject == Subject::Pictures {
            self.name = name.split('/').next().unwrap_or_default().into();
            return self.pile.add(name, &bytes);
        }
        if self.table.is_some() {
            return Err(Unfit::SeveralTables.into());
        }
        (self.name, self.table) = (name.into(), Some(Table::read(name, bytes)?));
        Ok(())
    }

    /// The table, if one was added.
    pub fn table(&self) -> Option<&Table> {
        self.table.as_ref()
    }

    /// What the files hold and, unless the preview has a refusal, the data set that they make.
    pub fn cut(&self, columns: Columns) -> (Preview, Option<Files>) {
        let mut preview = Preview::default();
        let files = match (&self.table, self.subject) {
            (None, _) => self.pile.cut(&mut preview),
            (Some(table), Subject::Signals) => signals::cut(table, columns, &mut preview),
            (Some(table), subject) => {
                texts::cut(table, columns, subject == Subject::Questions, &mut preview)
            }
        };
        match files {
            Ok(mut files) => {
                files.shards.file = Some(self.name.clone());
                (preview, Some(files))
            }
            Err(cause) => {
                preview.refusal = Some(format!("{}: {}", self.name, Error::from(cause)));
                (preview, None)
            }
        }
    }
}

/// Counts a row or a file as left out.
fn skip(skipped: &mut Vec<Skipped>, why: Skip, place: impl FnOnce() -> String) {
    match skipped.iter_mut().find(|entry| entry.why == why) {
        Some(entry) => entry.count += 1,
        None => skipped.push(Skipped { why, count: 1, first: place() }),
    }
}

/// Tells duplicates from the rest, without keeping them.
fn fingerprint<T: Hash>(parts: impl IntoIterator<Item = T>) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.into_iter().for_each(|part| part.hash(&mut hasher));
    hasher.finish()
}
