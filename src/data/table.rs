//! Tables of questions, as spreadsheets and scripts save them.

use csv::{ReaderBuilder, StringRecord};
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

/// The largest table that is read.
pub const MAX_BYTES: usize = 250_000_000;

/// Names for the two columns, best first. Case, spaces and punctuation do not matter.
const TEXT_NAMES: [&str; 4] = ["questiontext", "question", "text", "questions"];
const LABEL_NAMES: [&str; 4] = ["target", "label", "insincere", "class"];
/// How far down the header may be, under a title or notes.
const HEADER_ROWS: usize = 20;
/// A separator that no text has, for tables of one column.
const NO_SEPARATOR: u8 = 0x1f;

/// A labelled question.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Row {
    pub text: String,
    pub insincere: bool,
}

/// What is wrong with a table. Each message follows the file's name and a comma.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum TableError {
    #[error("as a whole: it is over {} MB. Use a part of it.", MAX_BYTES / 1_000_000)]
    TooLarge,
    #[error("line {0}: this is not UTF-8 text. Save the file as “CSV UTF-8”.")]
    Encoding(usize),
    #[error("header: no column is named “{0}”. Name it in a first row.")]
    NoColumn(&'static str),
    #[error(
        "line {0}: there are more cells than the header has. Put quotes around text that holds the separator."
    )]
    TooManyCells(u64),
    #[error("line {0}: a quote opens and never closes. Close it, or double it to keep it as text.")]
    OpenQuote(u64),
    #[error(
        "line {0}: the label is “{1}”, but labels are 0 (sincere) or 1 (insincere). Fix the row."
    )]
    Label(u64, String),
    #[error("while reading: {0}")]
    Csv(#[from] csv::Error),
}

/// A table with a column of questions.
pub struct Table {
    name: String,
    header: StringRecord,
    text: usize,
    records: Vec<StringRecord>,
}

impl Table {
    /// Reads CSV or TSV with a header. A `.txt` file without one has a question on each line.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::parse(name, bytes).map_err(|error| Error::Table(name.into(), error))
    }

    fn parse(name: &str, bytes: &[u8]) -> Result<Self, TableError> {
        if bytes.len() > MAX_BYTES {
            return Err(TableError::TooLarge);
        }
        let (content, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        // A NUL in the first line means a binary file, or UTF-16 without its mark.
        let binary = content.lines().next().and_then(|line| line.find('\0'));
        if let Some(at) = binary.or(content.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed))
        {
            return Err(TableError::Encoding(content[..at].matches('\n').count() + 1));
        }
        let reader = |separator| {
            let mut builder = ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(separator);
            builder.from_reader(content.as_bytes()).into_records()
        };
        let headers = [NO_SEPARATOR, b',', b';', b'\t', b'|'].into_iter().flat_map(|separator| {
            let top = reader(separator).take(HEADER_ROWS).flatten().enumerate();
            top.filter_map(move |(row, header)| {
                Some((column(&header, &TEXT_NAMES)?, separator, row, header))
            })
        });
        // A title such as "Questions" looks like a header too, so the widest candidate wins.
        let best =
            headers.min_by_key(|(.., row, header)| (std::cmp::Reverse(filled(header)), *row));
        let Some((text, separator, row, header)) = best else {
            if !name.to_lowercase().ends_with(".txt") {
                return Err(TableError::NoColumn("question_text"));
            }
            let lines = content.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
            let records = lines.map(|line| StringRecord::from(vec![line])).collect();
            return Ok(Self { name: name.into(), header: StringRecord::new(), text: 0, records });
        };

        let mut records = Vec::new();
        for record in reader(separator).skip(row + 1) {
            let record = record?;
            if record.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
                return Err(TableError::TooManyCells(line(&record)));
            }
            if filled(&record) > 0 && record != header {
                records.push(record);
            }
        }
        // An open quote swallows the rest of the file, so it shows in the last record.
        if let Some(last) = records.last() {
            let rest = content[last.position().map_or(0, |at| at.byte() as usize)..].trim();
            if rest.contains('\n')
                && last.as_slice().contains('\n')
                && rest.matches('"').count() % 2 == 1
            {
                return Err(TableError::OpenQuote(line(last)));
            }
        }
        Ok(Self { name: name.into(), header, text, records })
    }

    /// The questions.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        self.cells(self.text)
    }

    /// The cells of another column.
    pub fn named(&self, name: &'static str) -> Result<impl Iterator<Item = &str>> {
        Ok(self.cells(self.find(&[name])?))
    }

    /// The questions with their labels.
    pub fn rows(&self) -> Result<Vec<Row>> {
        let labels = self.cells(self.find(&LABEL_NAMES)?);
        let row = |((text, label), record): ((&str, &str), _)| match parse_label(label) {
            Some(insincere) => Ok(Row { text: text.into(), insincere }),
            None => {
                Err(self.error(TableError::Label(line(record), label.chars().take(40).collect())))
            }
        };
        self.texts().zip(labels).zip(&self.records).map(row).collect()
    }

    fn cells(&self, column: usize) -> impl ExactSizeIterator<Item = &str> {
        self.records
            .iter()
            .map(move |record| record.get(column).unwrap_or("").trim_end_matches('\0').trim())
    }

    fn find(&self, names: &[&'static str]) -> Result<usize> {
        column(&self.header, names).ok_or_else(|| self.error(TableError::NoColumn(names[0])))
    }

    fn error(&self, error: TableError) -> Error {
        Error::Table(self.name.clone(), error)
    }
}

/// Writes rows in the form that [`Table::read`] takes.
pub fn write(rows: &[Row]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let records = rows.iter().map(|row| [row.text.as_str(), if row.insincere { "1" } else { "0" }]);
    for record in [["question_text", "target"]].into_iter().chain(records) {
        writer.write_record(record).expect("writing to memory");
    }
    writer.into_inner().expect("writing to memory")
}

fn column(header: &StringRecord, names: &[&str]) -> Option<usize> {
    let plain =
        |cell: &str| cell.to_lowercase().replace([' ', '\u{a0}', '_', '-', '.', '"', '#'], "");
    names.iter().find_map(|name| header.iter().position(|cell| plain(cell) == *name))
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.trim().is_empty()).count()
}

fn line(record: &StringRecord) -> u64 {
    record.position().map_or(0, csv::Position::line)
}

fn parse_label(cell: &str) -> Option<bool> {
    match cell.to_lowercase().nfkc().collect::<String>().as_str() {
        "true" | "yes" | "insincere" => Some(true),
        "false" | "no" | "sincere" => Some(false),
        number => match number.replace(',', ".").parse::<f64>() {
            Ok(0.0) => Some(false),
            Ok(1.0) => Some(true),
            _ => None,
        },
    }
}
