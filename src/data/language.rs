//! Whether a model has any business scoring a text. It would give a number for anything.

use whatlang::{Lang, Script};

use super::text::{is_stop_word, words};
use super::vocabulary::Vocabulary;
use crate::spec::{CannotJudge, MAX_PIECES, Reading};

/// Refuses a text that is empty, foreign, or made of words that the model has never met.
///
/// A language detector alone is often wrong about a short question, so it is only asked
/// when the words leave doubt.
pub fn check(text: &str, vocabulary: &Vocabulary) -> Result<(), CannotJudge> {
    let mut words: Vec<String> =
        words(text, Reading::default()).take(MAX_PIECES).map(|(_, word)| word).collect();
    if words.is_empty() {
        return Err(CannotJudge::Empty);
    }
    words.retain(|word| word.chars().any(char::is_alphabetic));
    let share = |count: usize| count as f32 / words.len().max(1) as f32;
    // Every language has words of one or two letters that English has too.
    let telling = |word: &&String| word.chars().count() > 2 || is_stop_word(word);
    let known = share(words.iter().filter(telling).filter(|word| vocabulary.knows(word)).count());
    let grammar = words.iter().filter(|word| word.len() > 1 && is_stop_word(word)).count();
    let opener = words.first().filter(|word| is_stop_word(word)).map_or(0, String::len);
    // A model that was trained on another language can only go by the words that it knows.
    if !vocabulary.knows("the") {
        return words
            .iter()
            .any(|word| vocabulary.knows(word))
            .then_some(())
            .ok_or(CannotJudge::UnknownWords);
    }
    // The more English grammar a text has, the more rare names it may hold.
    let enough = match (grammar, opener) {
        (3.., _) | (2, 3..) => 0.3,
        (2, _) | (_, 2..) => 0.45,
        _ => 0.75,
    };
    if known >= enough {
        return Ok(());
    }
    match whatlang::detect(&words.join(" ")) {
        Some(guess) if guess.script() != Script::Latin => Err(CannotJudge::NotEnglish),
        Some(guess) if guess.lang() == Lang::Eng && known >= 0.3 => Ok(()),
        Some(guess) if guess.lang() != Lang::Eng && (words.len() > 3 || guess.is_reliable()) => {
            Err(CannotJudge::NotEnglish)
        }
        _ => Err(CannotJudge::UnknownWords),
    }
}
