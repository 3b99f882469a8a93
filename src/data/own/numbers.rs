//! Numbers as spreadsheets write them.

use unicode_normalization::UnicodeNormalization;

/// The decimal mark of a table.
#[derive(Clone, Copy, PartialEq)]
pub struct Mark(char);

impl Mark {
    /// The mark that some cell can only have as its decimal one. Without such a cell it is the point,
    /// unless a cell such as `1,234` could be either, which is the error.
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Result<Self, &'a str> {
        let mut doubtful = None;
        for cell in cells.filter(|cell| number(cell).is_some()) {
            let Some(at) = cell.rfind(['.', ',']) else { continue };
            let (whole, mark, rest) = (
                cell[..at].trim_start_matches(['-', '−', '+', '(']),
                cell.as_bytes()[at].into(),
                &cell[at + 1..],
            );
            let could_group = (1..=3).contains(&whole.len())
                && !whole.starts_with('0')
                && rest.trim_end_matches([')', '-']).len() == 3;
            match (whole.contains(mark), could_group) {
                (true, _) => return Ok(Self(if mark == '.' { ',' } else { '.' })),
                (_, false) => return Ok(Self(mark)),
                _ => doubtful = doubtful.or((mark == ',').then_some(cell)),
            }
        }
        doubtful.map_or(Ok(Self('.')), Err)
    }

    /// A cell's number. The other mark, a space or an apostrophe may part its thousands, and brackets or
    /// a minus at its end make it negative.
    pub fn read(self, cell: &str) -> Option<f64> {
        let plain = cell.parse().ok().filter(|_| self.0 == '.' || !cell.contains('.'));
        plain.or_else(|| self.read_dressed(cell)).filter(|number: &f64| number.is_finite())
    }

    fn read_dressed(self, cell: &str) -> Option<f64> {
        let cell: String = cell.nfkc().map(|c| if c == '−' { '-' } else { c }).collect();
        let negated = cell
            .strip_suffix('-')
            .or(cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')));
        let digits = negated.unwrap_or(&cell);
        let (whole, fraction) = digits.split_once(self.0).unwrap_or((digits, ""));
        let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'']).collect();
        groups[1..].iter().all(|group| group.len() == 3).then_some(())?;
        let point = if fraction.is_empty() { "" } else { "." };
        let number: f64 = format!("{}{point}{fraction}", groups.concat()).parse().ok()?;
        Some(if negated.is_some() { -number } else { number })
    }
}

/// A cell's number by itself, where a comma is decimal if it can be.
pub fn number(cell: &str) -> Option<f64> {
    // Most cells that are asked about are words.
    cell.chars().take(3).any(char::is_numeric).then_some(())?;
    let marks = if cell.contains(',') { [',', '.'] } else { ['.', ','] };
    marks.into_iter().find_map(|mark| Mark(mark).read(cell))
}
