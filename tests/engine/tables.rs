use std::collections::HashSet;
use std::io::{Cursor, Write};

use lectern::data::corpus::{self, Row};
use lectern::data::own::{Inbox, ScoredTable, Table};
use lectern::random::stream;
use lectern::spec::{Columns, Judgement, Preview, Skip, Subject};
use rand::{RngExt, seq::IndexedRandom};

pub type Cut = (Preview, Vec<(String, Vec<u8>)>);

/// The data set that some files make, or why they make none.
pub fn cut(subject: Subject, files: &[(&str, &[u8])]) -> Result<Cut, String> {
    let mut inbox = Inbox::new(subject);
    for (name, bytes) in files {
        inbox.add(name, bytes.to_vec()).map_err(|error| error.to_string())?;
    }
    match inbox.cut(Columns::default()) {
        (preview, Some(files)) => Ok((preview, files.each)),
        (preview, None) => Err(preview.refusal.unwrap()),
    }
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn texts(name: &str, bytes: &[u8]) -> Result<Cut, String> {
    cut(Subject::Questions, &[(name, bytes)])
}

fn text(row: usize) -> String {
    format!("Чай{} или кофе номер {row}?", ["", ",", ", вода,"][row % 3])
}

/// Thirty lines under a header.
fn table(header: &str, line: impl Fn(usize, String, usize) -> String) -> String {
    (0..30).fold(header.into(), |table, row| table + &line(row, text(row), row % 2))
}

/// The table is on its second sheet, behind a cover.
fn workbook() -> Vec<u8> {
    let cell =
        |at: String, text: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{text}</t></is></c>"#);
    let rows = table(
        &format!(r#"<row r="2">{}{}</row>"#, cell("B2".into(), "text"), cell("C2".into(), "label")),
        |row, text, label| {
            format!(
                r#"<row r="{0}">{1}<c r="C{0}"><v>{label}</v></c></row>"#,
                row + 3,
                cell(format!("B{}", row + 3), &text)
            )
        },
    );
    let relations = |kind: &str, targets: &[&str]| {
        let each = (1..).zip(targets).map(|(id, target)| format!(
            r#"<Relationship Id="r{id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
        ));
        format!("<Relationships>{}</Relationships>", each.collect::<String>())
    };
    let sheet = |rows: String| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let cover = format!(r#"<row r="1">{}</row>"#, cell("A1".into(), "Questions"));
    zip(&[
        ("_rels/.rels", relations("officeDocument", &["xl/workbook.xml"]).as_bytes()),
        ("xl/workbook.xml", br#"<workbook xmlns:r="r"><sheets><sheet name="A" sheetId="1" r:id="r1"/><sheet name="B" sheetId="2" r:id="r2"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", relations("worksheet", &["worksheets/sheet1.xml", "worksheets/sheet2.xml"]).as_bytes()),
        ("xl/worksheets/sheet1.xml", sheet(cover).as_bytes()),
        ("xl/worksheets/sheet2.xml", sheet(rows).as_bytes()),
    ])
}

#[test]
fn tables_as_people_save_them_make_the_same_set_as_a_clean_one() {
    let clean = table("question_text,target\n", |_, text, label| format!("\"{text}\",{label}\n"));
    let expected = texts("a.csv", clean.as_bytes()).unwrap();
    assert_eq!(expected.0.classes, [("sincere".into(), 15), ("insincere".into(), 15)]);
    let yes = |row: usize, label: usize| {
        [["No", "no ", "0.0", "FALSE", "０"], ["Yes", "yes ", "1.0", "TRUE", "１"]][label][row % 5]
    };
    let saved: [(&str, Vec<u8>); 15] = [
        ("a.csv", format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a.csv", format!("\u{feff}{}\r\n,\r\n", clean.replace('\n', "\r\n\r\n")).into()),
        ("a.csv", encoding_rs::WINDOWS_1251.encode(&clean).0.into()),
        (
            "a.csv",
            table("Questions\n\nQuestion Text;Target\n", |_, text, label| {
                format!("{text};{label},0\n")
            })
            .into(),
        ),
        (
            "a.tsv",
            table("\tlabel\ttext\n", |row, text, label| {
                format!("{row}\t{}\t {text} \n", yes(row, label))
            })
            .into(),
        ),
        (
            "a.csv",
            table("Опрос\n№;Вопрос;Метка\n", |row, text, label| {
                format!("{row};{text};{label}\n")
            })
            .into(),
        ),
        ("a.csv", table("", |_, text, label| format!("{label},\"{text}\"\n")).into()),
        ("a.txt", table("", |_, text, label| format!("{text}\t{label}\n")).into()),
        (
            "a.jsonl",
            table("", |row, text, label| {
                format!("{}\n", serde_json::json!({"id": row, "body": text, "spam": label == 1}))
            })
            .into(),
        ),
        (
            "a.json",
            table("", |row, text, label| {
                let tags = format!("{:?}", vec!["a"; row % 4]);
                format!("{{ \"label\": {label}, \"tags\": {tags}, \"text\": \"{text}\" }}\n")
            })
            .into(),
        ),
        ("a.csv", format!("{clean}question_text,target\n").into()),
        ("a.zip", zip(&[("__MACOSX/._a.csv", b"litter"), ("a.csv", clean.as_bytes())])),
        ("a.xlsx", workbook()),
        ("a.csv", format!("Details,Values\n{clean}").into()),
        ("a.csv", clean.replace("?\",", "?\n\",").into()),
    ];
    for (index, (name, bytes)) in saved.iter().enumerate() {
        assert!(
            texts(name, bytes).unwrap_or_else(|cause| panic!("{index}: {cause}")).1 == expected.1,
            "variant {index}"
        );
    }
}

#[test]
fn a_key_that_first_comes_far_down_is_a_column_too() {
    let saved = table("", |_, text, _| format!("{{\"text\": \"{text}\"}}\n"));
    let table = Table::read("a.jsonl", (saved + r#"{"text": "Why?", "by": "me"}"#).into()).unwrap();
    assert_eq!([0, 30, 31].map(|row| table.cell(row, 0)), ["by", "", "me"]);
}

#[test]
fn a_list_of_questions_needs_no_quotes() {
    for (name, saved) in [
        ("list.csv", "question\nTea, or coffee?\nWhy?\n"),
        ("list.txt", "Tea, or coffee?\r\n\r\nWhy?"),
    ] {
        let table = Table::read(name, saved.into()).unwrap();
        assert_eq!(
            ScoredTable::new(&table, Columns::default()).unwrap().texts(),
            ["Tea, or coffee?", "Why?"]
        );
    }
}

#[test]
fn an_unfit_table_gets_its_line_and_its_cause() {
    let with =
        |end: &str| table("text,target\n", |row, _, label| format!("Why {row}?,{label}\n")) + end;
    let bomb = zip(&[("a.csv", &vec![0; 251_000_000])]);
    for (saved, cause) in [
        (&b""[..], "it is empty"),
        (b"text\nWhy?\n", "No column could be the label"),
        (b"id,target\n1,0\n2,1\n", "No column could be the text"),
        (b"text,target\nWhy?,1\nHow?,yes\n", "only one class"),
        (with("How?,maybe\n").as_bytes(), "At line 32 the label is “maybe”"),
        (with("Tea, or coffee?,0\n").as_bytes(), "line 32: there are more cells"),
        (
            with("\nTea, or coffee?,0\n").replace('\n', "\r\n").as_bytes(),
            "line 33: there are more cells",
        ),
        (with("\"Why?,0\nHow?,1\n").as_bytes(), "line 32: a quote opens"),
        (b"t\0e\0x\0t\0", "line 1: this is not text"),
        (b"{\"text\": \"Why?\"}\n[", "line 2: this is not one JSON object"),
        (&bomb, "unpacks to over 250 MB"),
        (&bomb[..1000], "cannot be unpacked"),
    ] {
        let error = texts("mine.csv", saved).unwrap_err();
        assert!(error.starts_with("mine.csv") && error.contains(cause), "{error}");
    }
}

#[test]
fn written_rows_read_back_and_noise_never_panics() {
    let mut rng = stream(2, "tables", 0);
    let bits = [
        "text",
        "target",
        ",",
        ";",
        "\"",
        "\n",
        "\r",
        "é",
        "1",
        "0",
        " ",
        "\t",
        "{\"a\":",
        "}",
        "[",
        "PK\x03\x04",
        "\0",
    ];
    for _ in 0..1500 {
        let noise: String =
            (0..rng.random_range(0..30)).map(|_| *bits.choose(&mut rng).unwrap()).collect();
        for (subject, name) in
            [(Subject::Texts, "a.csv"), (Subject::Signals, "a.txt"), (Subject::Pictures, "a/b.bin")]
        {
            assert!(cut(subject, &[(name, noise.as_bytes())]).is_err());
        }
        let written = [Row { text: noise, label: rng.random_range(..100_usize) }];
        assert_eq!(corpus::read("", &corpus::write(&written)).unwrap(), written);
    }
}

#[test]
fn no_text_falls_on_both_sides_of_a_split_and_skipped_rows_are_counted() {
    let line = |row: usize| {
        format!(
            "{} number {}?,{}\n",
            ["Why", "WHY"][row / 100],
            row % 100,
            ["b", "a", "c"][row % 100 % 3]
        )
    };
    let saved = format!("text,label\n{}???,a\nHow?,\n", (0..200).map(line).collect::<String>());
    let (preview, files) = texts("a.csv", saved.as_bytes()).unwrap();
    let skipped: Vec<_> =
        preview.skipped.iter().map(|skip| (skip.why, skip.count, skip.first.as_str())).collect();
    assert_eq!(
        skipped,
        [
            (Skip::Duplicate, 100, "line 102"),
            (Skip::NoText, 1, "line 202"),
            (Skip::NoLabel, 1, "line 203")
        ]
    );
    let parts: Vec<Vec<Row>> =
        files[..3].iter().map(|(_, bytes)| corpus::read("", bytes).unwrap()).collect();
    assert_eq!(parts.iter().map(Vec::len).collect::<Vec<_>>(), [68, 16, 16]);
    assert_eq!(
        parts.iter().flatten().map(|row| row.text.to_lowercase()).collect::<HashSet<_>>().len(),
        100
    );
}

#[test]
fn signals_as_people_save_them_make_the_same_set() {
    let saved = |header: &str, line: fn(usize, Vec<String>, &str) -> String| {
        let wave = |row: usize| {
            (0..12).map(|at| format!("{:.3}", ((row * 12 + at) as f32).sin())).collect()
        };
        let saved = (0..30).fold(header.to_string(), |all, row| {
            all + &line(row, wave(row), ["crack", "leak"][row % 2]) + "\n"
        });
        cut(Subject::Signals, &[("a.csv", saved.as_bytes())]).unwrap().1
    };
    let expected = saved("", |_, wave, label| format!("{},{label}", wave.join(",")));
    assert!(
        saved(",0,1,2,3,4,5,6,7,8,9,10,11,kind\n", |row, wave, label| format!(
            "{row},{},{label}",
            wave.join(",")
        )) == expected
    );
    assert!(
        saved("Bench 4\n", |_, wave, label| format!(
            "{label};{}",
            wave.join(";").replace('.', ",")
        )) == expected
    );
    assert!(
        saved("", |_, wave, label| format!(
            r#"{{"label": "{label}", "wave": [{}]}}"#,
            wave.join(",")
        )) == expected
    );
}

#[test]
fn a_scored_table_keeps_its_cells_and_none_is_a_formula() {
    let table = Table::read("a.csv", b"=id,text\n-5,=1+1\n@a,\"Why, then?\"\n".into()).unwrap();
    let judgement = Judgement { score: Ok(0.75), threshold: 0.5, cut: None, class: None };
    let written = ScoredTable::new(&table, Columns::default())
        .unwrap()
        .write(0, &[judgement.clone(), judgement]);
    assert_eq!(
        String::from_utf8(written).unwrap(),
        "\u{feff}'=id,text,score,insincere,note\n-5,'=1+1,0.7500,1,\n'@a,\"Why, then?\",0.7500,1,\n"
    );
}

#[test]
fn a_signals_numbers_are_read_in_any_dress_unless_a_comma_is_in_doubt() {
    let saved = |spellings: [&str; 2]| {
        let line = |row: usize| {
            format!(
                "{};{}{row}\n",
                ["crack", "leak"][row % 2],
                format!("{};{};", spellings[0], spellings[1]).repeat(4)
            )
        };
        cut(Subject::Signals, &[("a.csv", (0..30).map(line).collect::<String>().as_bytes())])
            .map(|cut| cut.1)
    };
    let expected = saved(["1234", "-2345.5"]).unwrap();
    for spellings in [
        ["1,234", "-2,345.5"],
        ["1.234", "(2.345,5)"],
        ["1\u{a0}234", "2 345,5-"],
        ["１２３４", "−2.3455e3"],
    ] {
        assert!(saved(spellings).unwrap() == expected, "{spellings:?}");
    }
    assert!(saved(["1,234", "567"]).unwrap_err().contains("“1,234” could be decimal"));
}
