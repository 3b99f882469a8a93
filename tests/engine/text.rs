use futures::executor::block_on;
use lectern::data::own::{ScoredTable, Table};
use lectern::data::{text::words, vocabulary::Vocabulary};
use lectern::device::Device;
use lectern::lab::texts::Scorer;
use lectern::random::stream;
use lectern::spec::{CannotJudge, Judgement, Reading};
use rand::{RngExt, seq::IndexedRandom};

use crate::support::store;

fn judge(texts: &[impl AsRef<str>]) -> Vec<Judgement> {
    block_on(async {
        Scorer::load(lectern::spec::SHIPPED, &*store(), &Device::flex())
            .await
            .unwrap()
            .judge(texts)
            .await
            .unwrap()
    })
}

fn texts(csv: &[u8]) -> Vec<String> {
    let table = Table::read("fixture", csv.into()).unwrap();
    ScoredTable::new(&table, Default::default())
        .unwrap()
        .texts()
        .into_iter()
        .map(String::from)
        .collect()
}

#[test]
fn the_reading_switches_expand_and_remove() {
    let read = |expand_contractions, remove_stop_words| {
        let all = words(
            "Why don’t they? I can't — it's well-known!",
            Reading { expand_contractions, remove_stop_words },
        );
        all.map(|(_, word)| word).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(read(false, false), "why dont they i cant its wellknown");
    assert_eq!(read(true, false), "why do not they i can not its wellknown");
    assert_eq!(read(true, true), "wellknown");
}

#[test]
fn rare_words_are_spelt_with_the_longest_pieces() {
    let vocabulary = Vocabulary::parse("[UNK]\ncycle\ncyclist\nc\n##s\n##ist");
    let spell = |word| {
        let mut pieces = Vec::new();
        vocabulary.spell(word, &mut pieces);
        pieces
    };
    assert_eq!(
        [spell("cyclists"), spell("cists"), spell("cyclex")],
        [vec![2, 4], vec![3, 5, 4], vec![0]]
    );
}

#[test]
fn text_that_cannot_be_judged_gets_a_reason() {
    for (text, reason) in [
        ("", CannotJudge::Empty),
        (" \n?!… 🙂", CannotJudge::Empty),
        ("Почему небо голубое?", CannotJudge::NotEnglish),
        ("为什么天空是蓝色的", CannotJudge::NotEnglish),
        ("¿Por qué el cielo es azul durante el día?", CannotJudge::NotEnglish),
        ("Warum ist der Himmel am Tag blau?", CannotJudge::NotEnglish),
        ("asdfgh qwrtzp xkcdvb", CannotJudge::UnknownWords),
        ("12345 678", CannotJudge::UnknownWords),
    ] {
        assert_eq!(judge(&[text])[0].score, Err(reason), "{text}");
    }
}

#[test]
fn foreign_questions_are_refused_and_english_ones_are_not() {
    let scored = |texts: &[String]| -> Vec<String> {
        texts
            .iter()
            .zip(judge(texts))
            .filter(|(_, judgement)| judgement.score.is_ok())
            .map(|(text, _)| text.clone())
            .collect()
    };
    let foreign: Vec<String> =
        include_str!("../fixtures/foreign-questions.txt").lines().map(String::from).collect();
    assert_eq!(scored(&foreign), [""; 0]);
    let mut english = texts(include_bytes!("../../static/data/classroom-questions.csv"));
    english.extend(
        ["Why?", "Hello", "What is photosynthesis?", "Who was Tchaikovsky?", "Is 91 prime?"]
            .map(String::from),
    );
    assert_eq!(scored(&english), english);
}

#[test]
fn overlong_text_is_cut_where_it_says() {
    let text = "why is it so ".repeat(50_000);
    let whole = &judge(&[&text])[0];
    assert_eq!(whole.cut, Some("why is it so ".len() * 32));
    assert_eq!(judge(&[&text[..whole.cut.unwrap()]])[0], Judgement { cut: None, ..whole.clone() });
}

#[test]
fn any_text_gets_a_score_in_range_or_a_reason() {
    let mut rng = stream(1, "texts", 0);
    let bits = [
        "why ", "is ", "é", "\u{301}", "ﷺ", "İ", " ", "\0", "##", "ß", "x", "🙂", "don't ",
        "\u{202e}", "½",
    ];
    let mut text = |_| {
        (0..rng.random_range(0..400)).map(|_| *bits.choose(&mut rng).unwrap()).collect::<String>()
    };
    let texts: Vec<String> = (0..300).map(&mut text).collect();
    for (text, judgement) in texts.iter().zip(judge(&texts)) {
        assert!(judgement.score.into_iter().all(|score| (0.0..=1.0).contains(&score)), "{text}");
        assert!(judgement.cut.is_none_or(|cut| text.is_char_boundary(cut)), "{text}");
    }
}

#[test]
fn the_shipped_scorer_is_small_and_passes_harmless_questions_that_name_groups() {
    assert!(block_on(store().read("models/scorer.safetensors")).unwrap().len() <= 3_000_000);
    let harmless = texts(include_bytes!("../../recipes/scorer/harmless-held-out.csv"));
    let flagged =
        judge(&harmless).iter().filter(|judgement| judgement.insincere() != Some(false)).count();
    assert!(
        harmless.len() >= 200 && flagged * 10 < harmless.len(),
        "{flagged} of {}",
        harmless.len()
    );
}

#[test]
fn scripts_without_spaces_are_read_character_by_character() {
    let read: Vec<String> =
        words("你好，world! Ещё", Reading::default()).map(|(_, word)| word).collect();
    assert_eq!(read, ["你", "好", "world", "еще"]);
}
