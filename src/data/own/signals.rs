//! A table with one signal a row.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::columns::{Picked, plain};
use super::numbers::{Mark, number};
use super::{Table, Unfit, classes::Classes, fingerprint, skip};
use crate::data::signals::{self, Signal};
use crate::data::split::{Files, Split};
use crate::spec::{Columns, Preview, Skip};

/// The samples that a signal may have.
pub const LENGTHS: RangeInclusive<usize> = 8..=16_384;
const NEEDED: usize = 10;
/// Beyond this, a spectrum's squares overflow.
const LOUDEST: f64 = 1e12;

/// Whether a column holds samples, and not names or row numbers.
fn holds_samples(picked: &Picked, column: usize) -> bool {
    let (numbers, others): (Vec<_>, Vec<_>) =
        picked.sample(column).map(number).partition(Option::is_some);
    let whole = numbers.iter().flatten().all(|number| number.fract() == 0.0);
    let counts_rows = column < 2 && whole && numbers.is_sorted_by(|a, b| a < b);
    let name = plain(picked.table.cell(0, column));
    let named_so = picked.has_header && matches!(name.as_str(), "" | "id" | "index" | "unnamed0");
    numbers.len() > others.len() && !counts_rows && !named_so
}

pub fn cut(table: &Table, given: Columns, preview: &mut Preview) -> Result<Files, Unfit> {
    let picked = Picked::new(table, given, false);
    let label = picked.columns.label;
    let samples: Vec<usize> = (0..table.width())
        .filter(|&column| Some(column) != label && holds_samples(&picked, column))
        .collect();
    picked.preview(&samples.iter().copied().take(4).chain(label).collect::<Vec<_>>(), preview);
    let label = Picked::needed(label, "label")?;
    if picked.rows().next().is_none() {
        return Err(Unfit::Empty);
    }
    if !LENGTHS.contains(&samples.len()) {
        return Err(Unfit::SignalLength(samples.len()));
    }

    let cells =
        picked.rows().flat_map(|row| samples.iter().map(move |&column| table.cell(row, column)));
    let mark = Mark::of(cells).map_err(|cell| Unfit::Comma(cell.into()))?;

    let (mut classes, mut seen, mut signals) = (Classes::default(), HashSet::new(), Vec::new());
    for row in picked.rows() {
        let sample = |&column: &usize| {
            mark.read(table.cell(row, column)).filter(|x| x.abs() < LOUDEST).map(|x| x as f32)
        };
        let (label, place) = (table.cell(row, label), || picked.place(row));
        match samples.iter().map(sample).collect::<Option<Vec<f32>>>() {
            None => skip(&mut preview.skipped, Skip::NotANumber, place),
            Some(_) if label.is_empty() => skip(&mut preview.skipped, Skip::NoLabel, place),
            Some(wave) if !seen.insert(fingerprint(wave.iter().map(|x| (x + 0.0).to_bits()))) => {
                skip(&mut preview.skipped, Skip::Duplicate, place)
            }
            Some(wave) => signals.push(Signal { wave, label: classes.enter(label, place)? }),
        }
    }
    let (names, places) = classes.settle(NEEDED, false, preview)?;
    signals.iter_mut().for_each(|signal| signal.label = places[signal.label]);
    let mut split = Split::by_class_within(signals, |signal| signal.label, [1000; 2]);
    split.shuffle();
    Ok(signals::files(split, names))
}
