//! A person's own data: what is asked of the reader, and what it found.

use serde::{Deserialize, Serialize};

/// The largest table that is read, packed or unpacked.
pub const MAX_TABLE_BYTES: usize = 250_000_000;
/// The largest archive of pictures that is read, packed or unpacked.
pub const MAX_ARCHIVE_BYTES: usize = 500_000_000;

/// Columns of a table, counted from 0. One that is not given is guessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Columns {
    pub text: Option<usize>,
    pub label: Option<usize>,
}

/// What the files hold, before anything is trained on them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// The names of a table's columns.
    pub header: Vec<String>,
    /// The columns in use.
    pub columns: Columns,
    /// The start of its first rows' cells in those columns.
    pub rows: Vec<Vec<String>>,
    /// Each class, and its rows.
    pub classes: Vec<(String, usize)>,
    /// The rows or files that are left out.
    pub skipped: Vec<Skipped>,
    /// Why they cannot be trained on, if so.
    pub refusal: Option<String>,
}

/// Rows or files that are left out for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    /// The reason.
    pub why: Skip,
    /// How many.
    pub count: usize,
    /// Where the first is: a line or a file's name.
    pub first: String,
}

/// Why a row or a file is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[allow(missing_docs)]
pub enum Skip {
    #[error("no words in the text")]
    NoText,
    #[error("no label")]
    NoLabel,
    #[error("the same as an earlier one")]
    Duplicate,
    #[error("a cell that is empty or not a number")]
    NotANumber,
    #[error("not a picture that can be read")]
    NotAPicture,
    #[error("not in a class's folder")]
    NoFolder,
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} skipped for: {} (first at {})", self.count, self.why, self.first)
    }
}
