//! Tables as spreadsheets and scripts save them: CSV, TSV, JSON Lines or xlsx, packed or not.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Data, Reader, SheetType, Xlsx};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord};
use serde_json::{Map, Value};

use super::archive::{self, ArchiveError};
use super::columns;
use crate::spec::MAX_TABLE_BYTES;
use crate::{Error, Result};

/// How far down the header may be, under a title or notes.
const TOP: usize = 20;
/// A separator that no text has, for tables of one column.
const NO_SEPARATOR: u8 = 0x1f;
const SEPARATORS: [u8; 4] = *b",;\t|";
const MAX_COLUMNS: usize = 20_000;
const MAX_CELLS: usize = 30_000_000;

/// What is wrong with a table. Each message follows the file's name and a comma.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum TableError {
    #[error("as a whole: it is over {} MB, {MAX_COLUMNS} columns or {} million cells. Use a part of it.", MAX_TABLE_BYTES / 1_000_000, MAX_CELLS / 1_000_000)]
    TooLarge,
    #[error("as a whole: it is empty.")]
    Empty,
    #[error("as a whole: it {0}")]
    Archive(#[from] ArchiveError),
    #[error("as a whole: the archive holds {0} files, and not one table. Unpack it, and pick one.")]
    Several(usize),
    #[error("as a whole: this workbook cannot be read ({0}).")]
    Workbook(#[from] calamine::XlsxError),
    #[error(
        "line {0}: this is not text in any one encoding. Save the file as “CSV UTF-8” or xlsx."
    )]
    Encoding(usize),
    #[error(
        "line {0}: there are more cells than the header has. Put quotes around text that holds the separator."
    )]
    TooManyCells(u32),
    #[error("line {0}: a quote opens and never closes. Close it, or double it to keep it as text.")]
    OpenQuote(u32),
    #[error("line {0}: this is not one JSON object ({1}).")]
    Json(u32, serde_json::Error),
    #[error("while reading: {0}")]
    Csv(#[from] csv::Error),
}

/// Rows of cells. Blank rows, and any title above the table, are gone.
#[derive(Default)]
pub struct Table {
    /// Every cell, one after another, and where each ends.
    text: String,
    ends: Vec<u32>,
    /// Each row's line in the file, and its first cell.
    rows: Vec<(u32, u32)>,
}

impl Table {
    /// Reads a table. A `.txt` file without a header has a text on each line.
    pub fn read(name: &str, bytes: Vec<u8>) -> Result<Self> {
        Self::parse(name, bytes, true).map_err(|error| Error::Table(name.into(), error))
    }

    fn parse(name: &str, bytes: Vec<u8>, outermost: bool) -> Result<Self, TableError> {
        if bytes.len() > MAX_TABLE_BYTES {
            return Err(TableError::TooLarge);
        }
        let mut table = Self::default();
        if archive::is_packed(&bytes) {
            let (mut files, mut workbook) = (Vec::new(), false);
            archive::unpack(name, &bytes, MAX_TABLE_BYTES, |path, content| {
                workbook |= path == "xl/workbook.xml";
                files.push((path.to_string(), content));
                true
            })?;
            if !workbook {
                let [(name, content)] =
                    <[_; 1]>::try_from(files).map_err(|files| TableError::Several(files.len()))?;
                return if outermost {
                    Self::parse(&name, content, false)
                } else {
                    Err(TableError::Several(1))
                };
            }
            table = Self::from_workbook(&bytes)?;
        } else {
            let text = decode(&bytes)?;
            let opened = text.trim_start().strip_prefix('{');
            let is_object = opened.is_some_and(|rest| rest.trim_start().starts_with('"'));
            if is_object || name.to_lowercase().ends_with(".jsonl") {
                table.read_json_lines(&text)?;
            } else {
                table.read_delimited(&text, name.to_lowercase().ends_with(".txt"))?;
            }
        }
        table.drop_title()?;
        Ok(table)
    }

    /// Its rows, the header included if it has one.
    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// The cells of its first row, which no other row has more of.
    pub fn width(&self) -> usize {
        self.cells(0).len()
    }

    /// A row's line in the file.
    pub fn line(&self, row: usize) -> u32 {
        self.rows[row].0
    }

    /// A row's cells.
    pub fn cells(&self, row: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        let end = self.rows.get(row + 1).map_or(self.ends.len(), |next| next.1 as usize);
        (self.rows[row].1 as usize..end).map(|cell| self.at(cell))
    }

    /// One cell. Past the end of a short row, cells are empty.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        if column < self.cells(row).len() {
            self.at(self.rows[row].1 as usize + column)
        } else {
            ""
        }
    }

    fn at(&self, cell: usize) -> &str {
        let start = cell.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[cell] as usize]
    }

    fn filled(&self, row: usize) -> usize {
        self.cells(row).filter(|cell| !cell.is_empty()).count()
    }

    fn names_both(&self, row: usize) -> bool {
        columns::known(self.cells(row)) == 2
    }

    fn push<'a>(
        &mut self,
        line: u32,
        cells: impl Iterator<Item = &'a str>,
    ) -> Result<(), TableError> {
        let (first, start) = (self.ends.len(), self.text.len());
        for cell in cells {
            self.text.push_str(
                cell.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}'),
            );
            self.ends.push(self.text.len() as u32);
            if self.ends.len() > MAX_CELLS.min(first + MAX_COLUMNS)
                || self.text.len() > 2 * MAX_TABLE_BYTES
            {
                return Err(TableError::TooLarge);
            }
        }
        if self.text.len() == start {
            self.ends.truncate(first);
        } else {
            self.rows.push((line, first as u32));
        }
        Ok(())
    }

    fn read_delimited(&mut self, text: &str, is_list: bool) -> Result<(), TableError> {
        let records = |separator| {
            let mut builder = ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(separator);
            builder.from_reader(text.as_bytes())
        };
        // A header with a name that Lectern knows settles the separator. The widest wins, since a title may look like one.
        let named = [NO_SEPARATOR].into_iter().chain(SEPARATORS).filter_map(|separator| {
            let top = records(separator).into_records().take(TOP).flatten();
            let headers = top.filter(|row| columns::known(row.iter()) > 0);
            Some((
                headers
                    .map(|row| row.iter().filter(|cell| !cell.trim().is_empty()).count())
                    .max()?,
                separator,
            ))
        });
        let separator = match named.min_by_key(|&(width, _)| Reverse(width)) {
            Some((_, separator)) => separator,
            None if is_list && !text.contains('\t') => {
                self.push(0, ["text"].into_iter())?;
                let lines = text.lines().flat_map(|line| line.split('\r'));
                return (1..)
                    .zip(lines)
                    .try_for_each(|(number, line)| self.push(number, [line].into_iter()));
            }
            None => sniff(text),
        };

        self.text.reserve(text.len());
        let (mut reader, mut record, mut last) = (records(separator), StringRecord::new(), 0);
        while reader.read_record(&mut record)? {
            let position = record.position().expect("a reader's records have positions");
            last = position.byte() as usize;
            // The position is where the row before ended: ahead of blank lines, and of the LF in a CRLF.
            let breaks = text.as_bytes()[last..].iter().take_while(|byte| b"\r\n".contains(byte));
            let line = position.line() as usize + breaks.filter(|&&byte| byte == b'\n').count();
            self.push(line as u32, record.iter())?;
        }
        // An open quote swallows the rest of the file, so it shows in the last row.
        let rest = text[last..].trim();
        match self.height().checked_sub(1) {
            Some(row)
                if rest.matches('"').count() % 2 == 1
                    && self.cells(row).any(|cell| cell.contains('\n')) =>
            {
                Err(TableError::OpenQuote(self.line(row)))
            }
            _ => Ok(()),
        }
    }

    /// The objects' keys are the header. A key whose values are lists has as many columns as the longest.
    fn read_json_lines(&mut self, text: &str) -> Result<(), TableError> {
        let lines = text.lines().flat_map(|line| line.split('\r'));
        let lines = (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty());
        let objects = lines.map(|(number, line)| {
            let object = serde_json::from_str::<Map<String, Value>>(line);
            object.map(|object| (number, object)).map_err(|cause| TableError::Json(number, cause))
        });
        let mut keys = BTreeMap::new();
        for object in objects.clone() {
            for (key, value) in object?.1 {
                let count = keys.entry(key).or_insert(1);
                *count = value.as_array().map_or(1, Vec::len).max(*count);
            }
        }
        self.push(
            0,
            keys.iter().flat_map(|(key, count)| std::iter::repeat_n(key.as_str(), *count)),
        )?;
        for object in objects {
            let (number, object) = object?;
            let mut cells: Vec<Cow<str>> = Vec::new();
            for (key, count) in &keys {
                let value = object.get(key).unwrap_or(&Value::Null);
                let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                cells.extend((0..*count).map(|index| match values.get(index) {
                    None | Some(Value::Null) => "".into(),
                    Some(Value::String(text)) => text.into(),
                    Some(other) => other.to_string().into(),
                }));
            }
            self.push(number, cells.iter().map(AsRef::as_ref))?;
        }
        Ok(())
    }

    /// The first sheet that names both columns, or else the longest.
    fn from_workbook(bytes: &[u8]) -> Result<Self, TableError> {
        let (mut workbook, mut longest) = (Xlsx::new(Cursor::new(bytes))?, Self::default());
        let sheets = workbook.sheets_metadata().to_vec();
        for sheet in sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
            let (mut cells, mut table) =
                (workbook.worksheet_cells_reader(&sheet.name)?, Self::default());
            let (mut row, mut line) = (Vec::<String>::new(), 1);
            while let Some(cell) = cells.next_cell()? {
                let (down, across) = cell.get_position();
                if down + 1 != line {
                    table.push(
                        std::mem::replace(&mut line, down + 1),
                        row.iter().map(String::as_str),
                    )?;
                    row.clear();
                }
                row.resize((across as usize).min(MAX_COLUMNS), String::new());
                row.push(Data::from(cell.get_value().clone()).to_string());
            }
            table.push(line, row.iter().map(String::as_str))?;
            if (0..table.height().min(TOP)).any(|row| table.names_both(row)) {
                return Ok(table);
            }
            if table.height() > longest.height() {
                longest = table;
            }
        }
        Ok(longest)
    }

    /// Starts the table at its header, or else at the first row that is about as full as the rest.
    fn drop_title(&mut self) -> Result<(), TableError> {
        let top = || 0..self.height().min(TOP);
        let named = top()
            .filter(|&row| columns::known(self.cells(row)) > 0)
            .min_by_key(|&row| Reverse((self.filled(row), self.names_both(row))));
        let fullest = top().map(|row| self.filled(row)).max().ok_or(TableError::Empty)?;
        let full = top()
            .find(|&row| self.filled(row) == fullest || self.filled(row) >= (fullest - 1).max(2));
        // A cell of the data may happen to read "text", so a lone name counts only above the data.
        let start = named.filter(|&row| {
            Some(row) <= full
                || self.names_both(row)
                || self.filled(row) == fullest
                    && row < 5
                    && full.is_some_and(|full| self.filled(full) < fullest)
        });
        self.rows.drain(..start.or(full).unwrap_or(0));
        let too_long =
            |&row: &usize| self.cells(row).skip(self.width()).any(|cell| !cell.is_empty());
        (1..self.height())
            .find(too_long)
            .map_or(Ok(()), |row| Err(TableError::TooManyCells(self.line(row))))
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TableError> {
    let encoding = str::from_utf8(bytes).map_or_else(
        |_| {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Deny)
        },
        |_| encoding_rs::UTF_8,
    );
    let (text, _, malformed) = encoding.decode(bytes);
    // A NUL in the first line means a binary file, or UTF-16 without its mark.
    let binary = text.lines().next().and_then(|line| line.find('\0'));
    match binary.or_else(|| malformed.then(|| text.find(char::REPLACEMENT_CHARACTER))?) {
        Some(at) => Err(TableError::Encoding(text[..at].matches('\n').count() + 1)),
        None => Ok(text),
    }
}

/// The separator of a table whose header says nothing.
fn sniff(text: &str) -> u8 {
    let sample = text.split_inclusive('\n').take(200).scan(0, |length, line| {
        *length += line.len();
        Some(*length)
    });
    let end = sample
        .enumerate()
        .take_while(|&(line, length)| line < 3 || length < 200_000)
        .last()
        .map_or(0, |last| last.1);
    let found = csv_nose::Sniffer::new().sniff_bytes(&text.as_bytes()[..end]);
    found
        .ok()
        .map(|found| found.dialect.delimiter)
        .filter(|separator| SEPARATORS.contains(separator))
        .unwrap_or(b',')
}
