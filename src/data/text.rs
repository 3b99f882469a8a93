//! Text to words.
//!
//! Part of Quora's data has lost its capitals and punctuation, and that part holds more insincere
//! questions. All text is brought to that form, so that no model can learn from the difference.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::spec::Reading;

/// The words of a text, each with the byte at which it starts. They are in lower case, without
/// accents, punctuation or symbols.
pub fn words(text: &str, reading: Reading) -> impl Iterator<Item = (usize, String)> {
    let expand = move |(start, word): (usize, String)| {
        let expansion = reading.expand_contractions.then(|| expansion(&word)).flatten();
        let [first, second] =
            expansion.map_or([word, String::new()], |pair| pair.map(String::from));
        [(start, first), (start, second)]
    };
    text.split_whitespace()
        .flat_map(unspace)
        .map(|raw| (raw.as_ptr().addr() - text.as_ptr().addr(), normalise(raw)))
        .flat_map(expand)
        .filter(move |(_, word)| {
            !(word.is_empty() || reading.remove_stop_words && is_stop_word(word))
        })
}

/// Chinese, Japanese, Thai and their neighbours put no spaces between words. There each character counts as one.
fn unspace(run: &str) -> impl Iterator<Item = &str> {
    let unspaced = |c: char| matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}' | '\u{20000}'..);
    let parts = (!run.is_ascii() && run.contains(unspaced)).then(|| run.split_word_bounds());
    parts.is_none().then_some(run).into_iter().chain(parts.into_iter().flatten())
}

fn normalise(raw: &str) -> String {
    if raw.is_ascii() {
        return raw
            .chars()
            .filter(char::is_ascii_alphanumeric)
            .map(|c| c.to_ascii_lowercase())
            .collect();
    }
    // Unicode counts the modifier apostrophes as letters, but people type them as quotes.
    let kept = |c: &char| c.is_alphanumeric() && !('\u{2b9}'..='\u{2bf}').contains(c);
    raw.nfkd().flat_map(char::to_lowercase).filter(kept).collect()
}

/// Contractions, as they look without their apostrophe. Those that then spell another word
/// ("we'll", "it's") are left alone.
fn expansion(word: &str) -> Option<[&'static str; 2]> {
    const NEGATED: &[&str] = &[
        "are", "could", "did", "do", "does", "had", "has", "have", "is", "must", "need", "should",
        "was", "were", "would",
    ];
    const ENDINGS: &[(&str, &str, &[&str])] = &[
        ("nt", "not", NEGATED),
        ("s", "is", &["he", "how", "she", "that", "there", "what", "where", "who"]),
        ("re", "are", &["they", "what", "you"]),
        ("ve", "have", &["could", "i", "should", "they", "we", "would", "you"]),
        ("ll", "will", &["it", "they", "you"]),
        ("d", "would", &["they", "you"]),
        ("m", "am", &["i"]),
    ];
    match word {
        "cant" | "cannot" => Some(["can", "not"]),
        "wont" => Some(["will", "not"]),
        _ => ENDINGS.iter().find_map(|&(ending, meaning, stems)| {
            let stem = word.strip_suffix(ending)?;
            Some([*stems.iter().find(|&&known| known == stem)?, meaning])
        }),
    }
}

/// English's articles, pronouns, auxiliaries, prepositions, conjunctions and question words.
#[rustfmt::skip]
pub fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "an" | "the" | "this" | "that" | "these" | "those" | "some" | "any" | "all" | "each"
        | "i" | "me" | "my" | "we" | "us" | "our" | "you" | "your" | "he" | "him" | "his" | "she"
        | "her" | "it" | "its" | "they" | "them" | "their" | "there" | "here"
        | "am" | "is" | "are" | "was" | "were" | "be" | "been" | "being" | "do" | "does" | "did"
        | "have" | "has" | "had" | "can" | "could" | "will" | "would" | "shall" | "should"
        | "of" | "in" | "on" | "at" | "to" | "for" | "from" | "by" | "with" | "about" | "into"
        | "between" | "after" | "before" | "over" | "under" | "up" | "down" | "out"
        | "and" | "or" | "but" | "if" | "as" | "than" | "then" | "because" | "while" | "so"
        | "what" | "which" | "who" | "whom" | "when" | "where" | "why" | "how"
        | "not" | "no" | "very" | "too" | "just" | "only" | "more" | "most" | "such" | "other"
    )
}
