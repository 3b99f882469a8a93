//! Words to pieces. A rare word is spelt with smaller pieces, as in WordPiece:
//! "cyclists" may become "cyclist" and "##s".

use std::collections::HashMap;

/// The index of the piece that stands for a word that cannot be spelt.
pub const UNKNOWN: u32 = 0;
/// Marks a piece that continues a word.
const JOIN: &str = "##";
/// A longer word is not worth spelling.
const LONGEST_WORD: usize = 40;

/// How many pieces of each kind [`Vocabulary::learn`] keeps at most.
const WORDS: usize = 9000;
const ENDINGS: usize = 800;
const LETTERS: usize = 100;

/// The pieces that a model has vectors for.
#[derive(Debug)]
pub struct Vocabulary {
    pieces: Vec<String>,
    starts: HashMap<String, u32>,
    continuations: HashMap<String, u32>,
}

impl Vocabulary {
    /// Reads one piece a line. The first line stands for unknown words.
    pub fn parse(lines: &str) -> Self {
        let pieces: Vec<String> = lines.split('\n').map(String::from).collect();
        let (mut starts, mut continuations) = (HashMap::new(), HashMap::new());
        for (index, piece) in (0..).zip(&pieces).skip(1) {
            match piece.strip_prefix(JOIN) {
                Some(rest) => continuations.insert(rest.into(), index),
                None => starts.insert(piece.clone(), index),
            };
        }
        Self { pieces, starts, continuations }
    }

    /// Takes the commonest words, the endings that turn those into rarer words, and the letters.
    pub fn learn(words: impl Iterator<Item = String>) -> Self {
        let mut counts = HashMap::<String, usize>::new();
        words.for_each(|word| *counts.entry(word).or_default() += 1);
        let all = || counts.iter().map(|(word, &count)| (word.as_str(), count));

        let letters =
            all().flat_map(|(word, count)| word.split_inclusive(|_| true).map(move |l| (l, count)));
        let letters = commonest(letters, LETTERS);
        let whole = commonest(
            all().filter(|(word, _)| match word.chars().count() {
                1 => !letters.contains(word),
                length => length <= LONGEST_WORD,
            }),
            WORDS,
        );
        let stems = Self::parse(&format!("\n{}", whole.join("\n")));
        let endings = all().filter_map(|(word, count)| {
            let (_, ending) = longest_start(&stems.starts, word)?;
            (word.len() - ending.len() > 2 && ending.chars().count() > 1).then_some((ending, count))
        });
        let endings = commonest(endings, ENDINGS);

        let starts = ["[UNK]"].iter().chain(&letters).chain(&whole).map(|piece| piece.to_string());
        let continuations = letters.iter().chain(&endings).map(|piece| format!("{JOIN}{piece}"));
        Self::parse(&starts.chain(continuations).collect::<Vec<_>>().join("\n"))
    }

    /// Every piece, by index.
    pub fn pieces(&self) -> &[String] {
        &self.pieces
    }

    /// The form that [`Self::parse`] reads.
    pub fn to_lines(&self) -> String {
        self.pieces.join("\n")
    }

    /// Whether the word is a piece by itself.
    pub fn knows(&self, word: &str) -> bool {
        self.starts.contains_key(word)
    }

    /// Appends a word's pieces, taking the longest that fits each time.
    pub fn spell(&self, word: &str, pieces: &mut Vec<u32>) {
        let (before, mut rest, mut table) = (pieces.len(), word, &self.starts);
        while !rest.is_empty() {
            let Some((piece, after)) = longest_start(table, rest) else {
                pieces.truncate(before);
                return pieces.push(UNKNOWN);
            };
            pieces.push(piece);
            (rest, table) = (after, &self.continuations);
        }
    }
}

/// The longest piece that `text` starts with, and what follows it.
fn longest_start<'a>(table: &HashMap<String, u32>, text: &'a str) -> Option<(u32, &'a str)> {
    if text.chars().nth(LONGEST_WORD).is_some() {
        return None;
    }
    (1..=text.len()).rev().find_map(|end| Some((*table.get(text.get(..end)?)?, &text[end..])))
}

/// Up to `limit` strings that occur at least twice, commonest first, ties in alphabetical order.
fn commonest<'a>(counts: impl Iterator<Item = (&'a str, usize)>, limit: usize) -> Vec<&'a str> {
    let mut totals = HashMap::<&str, usize>::new();
    counts.for_each(|(text, count)| *totals.entry(text).or_default() += count);
    let mut ranked: Vec<_> = totals.into_iter().filter(|&(_, count)| count > 1).collect();
    ranked.sort_unstable_by_key(|&(text, count)| (std::cmp::Reverse(count), text));
    ranked.into_iter().take(limit).map(|(text, _)| text).collect()
}
