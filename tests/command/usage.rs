use std::fs;

use serde_json::json;
use tempfile::tempdir;

use crate::lectern;

#[test]
fn score_gives_a_line_for_each_text_or_row() {
    let folder = tempdir().unwrap();
    let texts = ["Why is the sky blue?", "Why are cat owners so stupid and arrogant?", "Почему?"];
    let lines = lectern(folder.path(), &[&["score", "--json"], &texts[..]].concat()).json();
    assert_eq!(
        lines.iter().map(|line| line["insincere"].clone()).collect::<Vec<_>>(),
        [json!(false), json!(true), json!(null)]
    );
    assert!(lines[0]["score"].as_f64().unwrap() < 0.05 && lines[2]["score"].is_null());
    assert!(lines[2]["reason"].as_str().unwrap().contains("English"));

    fs::write(
        folder.path().join("q.csv"),
        format!("id,question_text\n1,{}\n2,{}\n3,{}\n", texts[0], texts[1], texts[2]),
    )
    .unwrap();
    assert_eq!(lectern(folder.path(), &["score", "--json", "--file", "q.csv"]).json(), lines);
    lectern(folder.path(), &["score", "--file", "none.csv"])
        .assert_fails("none.csv cannot be read");
}

#[test]
fn score_shows_the_cut_and_keeps_text_from_steering_the_terminal() {
    let folder = tempdir().unwrap();
    let ran = lectern(folder.path(), &["score", "Why \u{1b}[2J so?", &"why is it so ".repeat(40)]);
    assert!(ran.out.contains("cut here") && !ran.out.contains('\u{1b}'), "{}", ran.out);
}

#[test]
fn classify_treats_a_photo_and_a_cifar_record_alike() {
    let folder = tempdir().unwrap();
    let shade = |colour: u32, x: u32, y: u32| (colour * 70 + x * y / 9) as u8;
    image::RgbImage::from_fn(32, 32, |x, y| image::Rgb([0, 1, 2].map(|c| shade(c, x, y))))
        .save(folder.path().join("a.png"))
        .unwrap();
    let record: Vec<u8> =
        [3].into_iter().chain((0..3072).map(|i| shade(i / 1024, i % 32, i / 32 % 32))).collect();
    fs::write(folder.path().join("b.bin"), record.repeat(5)).unwrap();
    let lines =
        lectern(folder.path(), &["classify", "--json", "--limit", "3", "a.png", "b.bin"]).json();
    assert_eq!(lines, vec![lines[0].clone(); 3]);
    assert_eq!(lines[0]["logits"].as_array().unwrap().len(), 10);

    fs::write(folder.path().join("notes.png"), "Dear class,").unwrap();
    lectern(folder.path(), &["classify", "notes.png"]).assert_fails("notes.png is not a picture");
    lectern(folder.path(), &["classify", "--weights", "notes.png", "a.png"])
        .assert_fails("notes.png: This is not a checkpoint");
}

#[test]
fn train_without_data_learns_the_classroom_questions_and_saves_a_model_that_scores() {
    let folder = tempdir().unwrap();
    let ran = lectern(folder.path(), &["train", "--json", "--out", "mine", "questions"]);
    let lines = ran.json();
    assert!(ran.err.contains("classroom"));
    assert_eq!(lines[0]["started"]["data"]["name"], "classroom");
    let run = &lines.last().unwrap()["runs"][0];
    assert_eq!((&run["name"], &run["steps"]), (&json!("light-gru-swish"), &json!(200)));
    assert!(run["metrics"]["f1"].as_f64().unwrap() > 0.75, "{run}");

    let score = [
        "score",
        "--json",
        "--weights",
        "mine/light-gru-swish.safetensors",
        "How do I bake bread?",
    ];
    assert_eq!(lectern(folder.path(), &score).json()[0]["insincere"], false);
    lectern(folder.path(), &["train", "--out", "mine", "questions"])
        .assert_fails("is there already");
}

#[test]
fn train_takes_a_printed_spec_and_a_table_and_explains_what_it_refuses() {
    let folder = tempdir().unwrap();
    let mut spec = lectern(folder.path(), &["train", "--print-spec", "--seed", "9", "questions"])
        .json()
        .remove(0);
    assert_eq!(spec["seed"], 9);
    spec["runs"][0]["training"]["length"] = json!({"steps": 30});
    fs::write(folder.path().join("spec.json"), format!("\u{feff}{spec}")).unwrap();
    let rows: String = (0..100)
        .map(|i| format!("Is thing {i} {}?,{}\n", ["good", "silly"][i % 2], i % 2))
        .collect();
    fs::write(folder.path().join("mine.csv"), format!("text,label\n{rows}")).unwrap();
    let lines =
        lectern(folder.path(), &["train", "--json", "--data", "mine.csv", "spec.json"]).json();
    assert_eq!(lines.last().unwrap()["runs"][0]["metrics"]["f1"], 1.0);

    lectern(folder.path(), &["train", "question"]).assert_fails("The presets are questions,");
    lectern(folder.path(), &["train", "mine.csv"]).assert_fails("mine.csv is not a spec");
    spec["data"] = json!("quora");
    fs::write(folder.path().join("spec.json"), spec.to_string()).unwrap();
    lectern(folder.path(), &["train", "spec.json"]).assert_fails("Run `lectern data`");
}

#[test]
fn pictures_are_found_under_a_hidden_folder_but_not_in_one_of_their_own() {
    let folder = tempdir().unwrap();
    for (shade, class) in (0..18).zip(["cat", "dog", ".thumbnails"].iter().cycle()) {
        let class = folder.path().join(".local/.pets").join(class);
        fs::create_dir_all(&class).unwrap();
        let picture = image::RgbImage::from_pixel(8, 8, image::Rgb([shade, 0, 0]));
        picture.save(class.join(format!("{shade}.png"))).unwrap();
    }
    let spec =
        json!({"runs": [{"name": "a", "model": "cnn", "training": {"length": {"steps": 1}}}]});
    fs::write(folder.path().join("spec.json"), spec.to_string()).unwrap();
    let ran = lectern(folder.path(), &["train", "--data", ".local/.pets", "spec.json"]);
    assert!(ran.ok && ran.err.contains("Classes: cat (6), dog (6)\n"), "{}", ran.err);
}

#[test]
#[cfg(target_os = "linux")]
fn an_archive_that_unpacks_to_gigabytes_is_refused_within_a_memory_cap() {
    use std::io::Write;

    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&vec![b'0'; 10_000_000]).unwrap();
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("huge.csv.gz"), packer.finish().unwrap().repeat(800)).unwrap();
    for (preset, limit) in
        [("questions", "250 MB"), ("cbr-race", "250 MB"), ("own-pictures", "500 MB")]
    {
        let capped = "ulimit -v 1200000 && exec \"$0\" train --data huge.csv.gz $1";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", capped, env!("CARGO_BIN_EXE_lectern"), preset]).current_dir(&folder);
        let error = String::from_utf8(shell.output().unwrap().stderr).unwrap();
        assert!(error.contains(&format!("unpacks to over {limit}")), "{error}");
    }
}
