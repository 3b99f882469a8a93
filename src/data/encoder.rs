//! A text as a recurrent network reads it.

use std::ops::Range;
use std::rc::Rc;

use super::text::words;
use super::vocabulary::{UNKNOWN, Vocabulary};
use crate::spec::{MAX_PIECES, Reading};

/// Everything that decides how a model turns text into pieces.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Encoder {
    pub vocabulary: Rc<Vocabulary>,
    pub reading: Reading,
}

/// An encoded text.
pub struct Encoded {
    /// From 1 to [`MAX_PIECES`] indices. A text without words is the one unknown piece.
    pub pieces: Vec<u32>,
    /// Each word, and where its pieces are.
    pub words: Vec<(String, Range<usize>)>,
    /// For an overlong text, the first byte of the first word that was not read whole.
    pub cut: Option<usize>,
}

impl Encoder {
    /// Encodes the start of a text. The rest is never looked at.
    pub fn encode(&self, text: &str) -> Encoded {
        let mut encoded = Encoded { pieces: Vec::new(), words: Vec::new(), cut: None };
        for (start, word) in words(text, self.reading) {
            let first = encoded.pieces.len();
            self.vocabulary.spell(&word, &mut encoded.pieces);
            if first < MAX_PIECES {
                encoded.words.push((word, first..encoded.pieces.len().min(MAX_PIECES)));
            }
            if encoded.pieces.len() > MAX_PIECES {
                encoded.pieces.truncate(MAX_PIECES);
                encoded.cut = Some(start);
                break;
            }
        }
        if encoded.pieces.is_empty() {
            encoded.pieces.push(UNKNOWN);
        }
        encoded
    }
}
