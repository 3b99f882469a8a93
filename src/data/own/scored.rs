//! A table of texts on its way out again, with scores.

use std::borrow::Cow;

use super::Table;
use super::{columns::Picked, numbers::number};
use crate::Result;
use crate::spec::{Columns, Judgement, Preview};

/// The rows of a table that are to be scored.
pub struct ScoredTable<'a> {
    picked: Picked<'a>,
    text: usize,
    rows: Vec<usize>,
}

/// A spreadsheet runs a cell that starts like a formula. An apostrophe keeps it text.
fn inert(cell: &str) -> Cow<'_, str> {
    let formula = cell.starts_with(['=', '+', '-', '@', '\t', '\r', '＝', '＋', '－', '＠']);
    if formula && number(cell).is_none() { format!("'{cell}").into() } else { cell.into() }
}

impl<'a> ScoredTable<'a> {
    /// Guesses the column of texts, unless it is given.
    pub fn new(table: &'a Table, columns: Columns) -> Result<Self> {
        let picked = Picked::new(table, columns, true);
        let (text, rows) = (Picked::needed(picked.columns.text, "text")?, picked.rows().collect());
        Ok(Self { picked, text, rows })
    }

    /// The header, and the first texts.
    pub fn preview(&self) -> Preview {
        let mut preview = Preview::default();
        self.picked.preview(&[self.text], &mut preview);
        preview
    }

    /// Every row's text.
    pub fn texts(&self) -> Vec<&'a str> {
        self.rows.iter().map(|&row| self.picked.table.cell(row, self.text)).collect()
    }

    /// The CSV for the rows from `first` on, which these judgements are of. The very first rows come with
    /// the header, and with the mark by which spreadsheets know UTF-8.
    pub fn write(&self, first: usize, judgements: &[Judgement]) -> Vec<u8> {
        let (table, header) = (self.picked.table, self.picked.header());
        let mut writer =
            csv::Writer::from_writer(if first == 0 { "\u{feff}" } else { "" }.as_bytes().to_vec());
        let mut write = |cells: &mut dyn Iterator<Item = &str>| {
            writer
                .write_record(cells.map(|cell| inert(cell).into_owned()))
                .expect("writing to memory")
        };
        if first == 0 {
            let class = judgements.first().and_then(|judgement| judgement.class.as_deref());
            write(&mut header.iter().map(String::as_str).chain([
                "score",
                class.unwrap_or("insincere"),
                "note",
            ]));
        }
        for (&row, judgement) in self.rows[first..].iter().zip(judgements) {
            let added = match judgement.score {
                Ok(score) => {
                    let note = if judgement.cut.is_some() { "only the start was read" } else { "" };
                    [
                        format!("{score:.4}"),
                        u8::from(judgement.insincere() == Some(true)).to_string(),
                        note.into(),
                    ]
                }
                Err(reason) => [String::new(), String::new(), format!("cannot judge: {reason}")],
            };
            write(
                &mut (0..header.len())
                    .map(|column| table.cell(row, column))
                    .chain(added.iter().map(String::as_str)),
            );
        }
        writer.into_inner().expect("writing to memory")
    }
}
