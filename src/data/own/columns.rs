//! Which of a table's columns is which, and whether its first row names them.

use std::collections::HashSet;
use std::ops::Range;

use super::{Table, Unfit, classes, numbers::number};
use crate::spec::{Columns, Preview};

/// Names for the columns, best first. Case, spaces and punctuation do not matter.
const TEXT_NAMES: [&str; 4] = ["questiontext", "question", "text", "questions"];
const LABEL_NAMES: [&str; 5] = ["target", "label", "insincere", "class", "category"];
/// Guesses look at no more rows than this, spread over the table.
const SAMPLE: usize = 2000;

pub fn plain(name: &str) -> String {
    name.to_lowercase().replace([' ', '\u{a0}', '_', '-', '.', '"', '#', ':', '\u{feff}'], "")
}

/// How many of the two columns a row has a name for that Lectern knows.
pub fn known<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> usize {
    let has = |names: &[&str]| {
        cells.clone().any(|cell| cell.len() < 40 && names.contains(&plain(cell).as_str()))
    };
    usize::from(has(&TEXT_NAMES)) + usize::from(has(&LABEL_NAMES))
}

/// A table, with its columns and rows picked.
pub struct Picked<'a> {
    pub table: &'a Table,
    pub columns: Columns,
    pub has_header: bool,
}

impl<'a> Picked<'a> {
    /// Guesses the columns that are not given.
    pub fn new(table: &'a Table, given: Columns, with_text: bool) -> Self {
        let (all, has_header) = (0..table.width(), known(table.cells(0)) > 0);
        let mut picked = Self { table, columns: Columns::default(), has_header: true };
        let named = |names: &[&str]| {
            names.iter().find_map(|name| table.cells(0).position(|cell| plain(cell) == *name))
        };
        let label = given.label.filter(|column| all.contains(column)).or(named(&LABEL_NAMES));

        let letters = |column: usize| {
            picked
                .sample(column)
                .flat_map(str::chars)
                .filter(|c| c.is_alphabetic() || *c == ' ')
                .count()
        };
        let wordiest = || {
            all.clone()
                .filter(|&column| Some(column) != label && letters(column) > 0)
                .max_by_key(|&column| letters(column))
        };
        let text = with_text
            .then(|| {
                given
                    .text
                    .filter(|column| all.contains(column))
                    .or(named(&TEXT_NAMES))
                    .or_else(wordiest)
            })
            .flatten();

        // Labels repeat, and are whole numbers or words. Among the numbers of a signal, they stand at one end.
        let labels =
            |column: usize| picked.sample(column).map(classes::key).collect::<HashSet<_>>();
        let could_be = |&column: &usize| {
            let numbers = || picked.sample(column).map(number);
            let at_an_end = with_text || column < 2 || column + 1 == all.end;
            Some(column) != text
                && numbers().flatten().all(|number| number.fract() == 0.0)
                && (at_an_end || numbers().all(|number| number.is_none()))
        };
        let rank = |column: usize| {
            let count = labels(column).len();
            (
                count < 2,
                !with_text && picked.sample(column).any(|cell| number(cell).is_some()),
                count,
            )
        };
        let label =
            label.or_else(|| all.clone().rev().filter(could_be).min_by_key(|&column| rank(column)));

        // A first row whose label comes again further down is no header.
        let repeats = |column: usize| labels(column).contains(&classes::key(table.cell(0, column)));
        let is_data = !has_header && label.is_some_and(repeats);
        (picked.has_header, picked.columns) = (!is_data, Columns { text, label });
        picked
    }

    fn range(&self) -> Range<usize> {
        usize::from(self.has_header)..self.table.height()
    }

    /// The rows that hold data. Where files were joined, the header comes again.
    pub fn rows(&self) -> impl Iterator<Item = usize> + Clone {
        self.range()
            .filter(|&row| !self.has_header || !self.table.cells(row).eq(self.table.cells(0)))
    }

    /// Some of a column's cells that are not empty.
    pub fn sample(&self, column: usize) -> impl Iterator<Item = &'a str> {
        let (rows, table) =
            (self.range().step_by(self.table.height().div_ceil(SAMPLE)), self.table);
        rows.map(move |row| table.cell(row, column)).filter(|cell| !cell.is_empty())
    }

    /// A column that has to be there.
    pub fn needed(column: Option<usize>, role: &'static str) -> Result<usize, Unfit> {
        column.ok_or(Unfit::NoColumn(role))
    }

    /// The columns' names.
    pub fn header(&self) -> Vec<String> {
        let name = |(index, cell): (usize, &str)| match cell {
            _ if !self.has_header || cell.is_empty() => format!("column {}", index + 1),
            name => name.into(),
        };
        self.table.cells(0).enumerate().map(name).collect()
    }

    /// Shows the header, and the start of the first rows in these columns.
    pub fn preview(&self, shown: &[usize], preview: &mut Preview) {
        let start = |row: usize| {
            shown
                .iter()
                .map(|&column| self.table.cell(row, column).chars().take(120).collect())
                .collect()
        };
        (preview.header, preview.columns) = (self.header(), self.columns);
        preview.rows = self.rows().take(4).map(start).collect();
    }

    /// Where a row is, for a message.
    pub fn place(&self, row: usize) -> String {
        format!("line {}", self.table.line(row))
    }
}
