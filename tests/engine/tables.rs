use std::collections::HashSet;

use lectern::data::split::Split;
use lectern::data::table::{self, Row, Table};
use lectern::random::stream;
use rand::{RngExt, seq::IndexedRandom};

fn rows(bytes: &[u8]) -> Result<Vec<Row>, String> {
    Table::read("mine.csv", bytes).and_then(|table| table.rows()).map_err(|error| error.to_string())
}

#[test]
fn tables_as_people_save_them_read_like_a_clean_one() {
    let clean = "question_text,target\n\"Tea, or café?\",0\nWhy so dull?,1\n";
    let expected = [("Tea, or café?", false), ("Why so dull?", true)]
        .map(|(text, insincere)| Row { text: text.into(), insincere });
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(rows(&utf16).unwrap(), expected);
    for saved in [
        clean,
        "\u{feff}question_text,target\r\n\"Tea, or café?\",0\r\n\r\n,\r\nWhy so dull?,1",
        "text,class\n\"Tea, or café?\0\",０\nWhy so dull?,TRUE\n",
        "Questions\n\nQuestion Text;Target\nTea, or café?;0,0\nWhy so dull?;1,0\n",
        "\tlabel\ttext\n0\tNo\tTea, or café?\n1\tyes \t Why so dull? \n",
    ] {
        assert_eq!(rows(saved.as_bytes()).unwrap(), expected, "{saved}");
    }
}

#[test]
fn a_list_of_questions_needs_no_quotes() {
    for (name, saved) in [
        ("list.csv", "question\nTea, or coffee?\nWhy?\n"),
        ("list.txt", "Tea, or coffee?\r\n\r\nWhy?"),
    ] {
        let table = Table::read(name, saved.as_bytes()).unwrap();
        assert_eq!(table.texts().collect::<Vec<_>>(), ["Tea, or coffee?", "Why?"]);
    }
}

#[test]
fn an_unclear_table_gets_its_line_and_its_cause() {
    for (saved, cause) in [
        (&b""[..], "no column is named “question_text”"),
        (b"text\nWhy?\n", "no column is named “target”"),
        (b"text,target\nWhy?,0\nHow?,maybe\n", "mine.csv, line 3: the label is “maybe”"),
        (b"text,target\nTea, or coffee?,0\n", "line 2: there are more cells"),
        (b"text,target\nWhy?,0\nCaf\xe9?,0\n", "line 3: this is not UTF-8"),
        (b"text,target\n\"Why?,0\nHow?,1\n", "line 2: a quote opens"),
    ] {
        let error = rows(saved).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn written_rows_read_back_and_noise_never_panics() {
    let mut rng = stream(2, "tables", 0);
    let bits = ["text", "target", ",", ";", "\"", "\n", "\r", "é", "1", "0", " ", "\t"];
    for _ in 0..500 {
        let noise: String =
            (0..rng.random_range(0..30)).map(|_| *bits.choose(&mut rng).unwrap()).collect();
        let _ = rows(noise.as_bytes());
        let written =
            [Row { text: format!("a{}z", noise.replace("text", "x")), insincere: rng.random() }];
        assert_eq!(rows(&table::write(&written)).unwrap(), written);
    }
}

#[test]
fn no_question_falls_on_both_sides_of_a_split() {
    let row = |i: usize| Row {
        text: format!("{} number {}?", ["Why", "WHY"][i / 100], i % 100),
        insincere: i.is_multiple_of(4),
    };
    let split = |count| {
        Split::table(
            &Table::read("", &table::write(&(0..count).map(row).collect::<Vec<_>>())).unwrap(),
        )
    };
    let Split { training, validation, test, .. } = split(200).unwrap();
    assert_eq!([training[0].len(), validation.len(), test.len()], [68, 16, 16]);
    let texts: HashSet<_> = [&training[0], &validation, &test]
        .into_iter()
        .flatten()
        .map(|row| row.text.to_lowercase())
        .collect();
    assert_eq!(texts.len(), 100);
    assert!(split(20).err().unwrap().to_string().contains("15 sincere and 5 insincere"));
}
