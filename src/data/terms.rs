//! TF-IDF over words and, if wanted, pairs of neighbouring words.

use std::collections::HashMap;

use super::text::words;
use crate::random::hash;
use crate::spec::{MAX_PIECES, Reading};

/// A text's terms and their weights, which have length 1 as a vector.
pub struct Bag {
    /// Indices into the terms. There is at least one.
    pub terms: Vec<u32>,
    /// One for each term.
    pub values: Vec<f32>,
}

impl Bag {
    /// Each term and its weight.
    pub fn entries(&self) -> impl Iterator<Item = (usize, f32)> {
        self.terms.iter().zip(&self.values).map(|(&term, &value)| (term as usize, value))
    }
}

/// The terms that occur in at least two training texts.
pub struct Terms {
    /// By hash, their index and their IDF.
    known: HashMap<u64, (u32, f32)>,
    with_pairs: bool,
}

/// The hashes of a text's terms, sorted, with repeats.
fn hashes(text: &str, with_pairs: bool) -> Vec<u64> {
    let words = words(text, Reading::default()).take(MAX_PIECES);
    let mut terms: Vec<u64> = words.map(|(_, word)| hash(&word)).collect();
    let pairs: Vec<u64> = terms.windows(2).map(|pair| pair[0].rotate_left(21) ^ pair[1]).collect();
    terms.extend(pairs.into_iter().filter(|_| with_pairs));
    terms.sort_unstable();
    terms
}

impl Terms {
    /// Counts the texts that each term is in. IDF is 1 + log((1 + texts) / (1 + texts with it)).
    pub fn learn<'a>(texts: impl Iterator<Item = &'a str>, with_pairs: bool) -> Self {
        let (mut all, mut count) = (Vec::new(), 0.0_f32);
        for text in texts {
            let mut terms = hashes(text, with_pairs);
            terms.dedup();
            all.extend(terms);
            count += 1.0;
        }
        all.sort_unstable();
        let repeated = all.chunk_by(u64::eq).filter(|same| same.len() > 1);
        let idf = |same: &[u64]| 1.0 + ((1.0 + count) / (1.0 + same.len() as f32)).ln();
        let known =
            (1..).zip(repeated).map(|(index, same)| (same[0], (index, idf(same)))).collect();
        Self { known, with_pairs }
    }

    /// The number of indices. Index 0 is kept for texts with no known term.
    pub fn count(&self) -> usize {
        self.known.len() + 1
    }

    /// Weighs a text's known terms.
    pub fn bag(&self, text: &str) -> Bag {
        let weigh = |same: &[u64]| {
            self.known.get(&same[0]).map(|&(term, idf)| (term, same.len() as f32 * idf))
        };
        let (terms, values): (Vec<_>, Vec<_>) =
            hashes(text, self.with_pairs).chunk_by(u64::eq).filter_map(weigh).unzip();
        if terms.is_empty() {
            return Bag { terms: vec![0], values: vec![0.0] };
        }
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        Bag { terms, values: values.iter().map(|value| value / length).collect() }
    }
}
