//! TF-IDF over words and pairs of neighbouring words.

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

/// The terms that occur in at least two training texts: by hash, their index and their IDF.
pub struct Terms(HashMap<u64, (u32, f32)>);

/// The hashes of a text's terms, sorted, with repeats.
fn hashes(text: &str) -> Vec<u64> {
    let words = words(text, Reading::default()).take(MAX_PIECES);
    let mut terms: Vec<u64> = words.map(|(_, word)| hash(&word)).collect();
    let pairs: Vec<u64> = terms.windows(2).map(|pair| pair[0].rotate_left(21) ^ pair[1]).collect();
    terms.extend(pairs);
    terms.sort_unstable();
    terms
}

impl Terms {
    /// Counts the texts that each term is in. IDF is 1 + log((1 + texts) / (1 + texts with it)).
    pub fn learn<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let (mut all, mut count) = (Vec::new(), 0.0_f32);
        for text in texts {
            let mut terms = hashes(text);
            terms.dedup();
            all.extend(terms);
            count += 1.0;
        }
        all.sort_unstable();
        let repeated = all.chunk_by(u64::eq).filter(|same| same.len() > 1);
        let idf = |same: &[u64]| 1.0 + ((1.0 + count) / (1.0 + same.len() as f32)).ln();
        Self((1..).zip(repeated).map(|(index, same)| (same[0], (index, idf(same)))).collect())
    }

    /// The number of indices. Index 0 is kept for texts with no known term.
    pub fn count(&self) -> usize {
        self.0.len() + 1
    }

    /// Weighs a text's known terms.
    pub fn bag(&self, text: &str) -> Bag {
        let weigh =
            |same: &[u64]| self.0.get(&same[0]).map(|&(term, idf)| (term, same.len() as f32 * idf));
        let (terms, values): (Vec<_>, Vec<_>) =
            hashes(text).chunk_by(u64::eq).filter_map(weigh).unzip();
        if terms.is_empty() {
            return Bag { terms: vec![0], values: vec![0.0] };
        }
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        Bag { terms, values: values.iter().map(|value| value / length).collect() }
    }
}
