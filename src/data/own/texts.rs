//! A table of texts and labels.

use std::collections::HashSet;

use super::{Table, Unfit, classes::Classes, columns::Picked, fingerprint, skip};
use crate::data::corpus::{self, Row};
use crate::data::split::{Files, Split};
use crate::data::text::words;

use crate::spec::{Columns, MAX_PIECES, Preview, Reading, Skip};

/// The fewest rows of a class that can be split three ways.
const NEEDED: usize = 10;

pub fn cut(
    table: &Table,
    given: Columns,
    sincerity: bool,
    preview: &mut Preview,
) -> Result<Files, Unfit> {
    let picked = Picked::new(table, given, true);
    let Columns { text, label } = picked.columns;
    picked.preview(&[text, label].into_iter().flatten().collect::<Vec<_>>(), preview);
    let (text, label) = (Picked::needed(text, "text")?, Picked::needed(label, "label")?);

    let (mut classes, mut seen, mut rows) = (Classes::default(), HashSet::new(), Vec::new());
    for row in picked.rows() {
        let (text, label, place) =
            (table.cell(row, text), table.cell(row, label), || picked.place(row));
        // Of texts that a model would read the same, only the first is kept, so that none falls on both sides.
        let mut read =
            words(text, Reading::default()).take(MAX_PIECES).map(|(_, word)| word).peekable();
        match read.peek().is_some().then(|| fingerprint(read)) {
            None => skip(&mut preview.skipped, Skip::NoText, place),
            Some(_) if label.is_empty() => skip(&mut preview.skipped, Skip::NoLabel, place),
            Some(read) if !seen.insert(read) => skip(&mut preview.skipped, Skip::Duplicate, place),
            Some(_) => rows.push(Row { text: text.into(), label: classes.enter(label, place)? }),
        }
    }
    let (names, places) = classes.settle(NEEDED, sincerity, preview)?;
    rows.iter_mut().for_each(|row| row.label = places[row.label]);
    Ok(corpus::files(Split::by_class(rows, |row| row.label), names))
}
