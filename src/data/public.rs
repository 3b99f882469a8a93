//! The public data sets: from their files as published to the parts that the engine loads.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::corpus::{self, Row};
use super::split::{Files, Split};
use super::store::failure;
use super::{album, cifar, signals, signals::Signal};
use crate::Result;
use crate::spec::{DataSet, Shards, Source};

/// The angles, in degrees, at which the leads were broken. Each is one recording, and one class.
const ANGLES: [u32; 6] = [20, 22, 26, 30, 36, 40];

/// Gives one of a set's files by its name.
pub type Reader<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>>;

/// A SHA-256, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Source {
    /// Refuses bytes that are not the pinned ones.
    pub fn check(&self, bytes: &[u8]) -> Result<()> {
        let pinned = sha256(bytes) == self.sha256;
        pinned.then_some(()).ok_or_else(|| {
            failure(&self.file, "it does not have the SHA-256 that the manifest pins")
        })
    }
}

/// Splits a public set and cuts it into files. A set that is not public has none.
pub fn cut(set: DataSet, read: Reader) -> Result<Option<Files>> {
    Ok(Some(match set {
        DataSet::Quora => quora(read)?,
        DataSet::News => news(read)?,
        DataSet::Reviews => reviews(read)?,
        DataSet::Acoustic => acoustic(read)?,
        DataSet::Cifar10 => cifar10(read)?,
        _ => return Ok(None),
    }))
}

fn table<T: serde::de::DeserializeOwned>(name: &str, header: bool, read: Reader) -> Result<Vec<T>> {
    let bytes = read(name)?;
    let rows =
        csv::ReaderBuilder::new().has_headers(header).from_reader(&bytes[..]).into_deserialize();
    rows.collect::<Result<_, _>>().map_err(|cause| failure(name, cause))
}

fn lines(name: &str, read: Reader) -> Result<Vec<String>> {
    Ok(String::from_utf8_lossy(&read(name)?).lines().map(|line| line.trim().into()).collect())
}

/// Keeps the first row of each `qid`, and goes by the `qid`'s last character: 0 to 2 for test, 3 and 4
/// for validation, the rest for training. The last file holds extra insincere rows, so it gives training rows only.
fn quora(read: Reader) -> Result<Files> {
    #[derive(serde::Deserialize)]
    struct Question {
        qid: String,
        question_text: String,
        target: usize,
    }
    let (mut split, mut seen) = (Split::empty(), HashSet::new());
    for (name, held_out) in
        [("trainsmall.csv", true), ("test_0125.csv", true), ("cleaned_text.csv", false)]
    {
        for Question { qid, question_text, target } in table(name, true, read)? {
            let row = Row { text: question_text.trim().into(), label: target };
            match qid.chars().last() {
                _ if !seen.insert(qid) => {}
                Some('0'..='4') if !held_out => {}
                Some('0'..='2') => split.test.push(row),
                Some('3' | '4') => split.validation.push(row),
                _ if row.text.is_empty() => {}
                _ => split.training.push(row),
            }
        }
    }
    Ok(corpus::files(split, Shards::sincerity()))
}

/// Every fifth row is for the test, and every tenth for validation.
fn news(read: Reader) -> Result<Files> {
    let mut split = Split::empty();
    for (index, (class, title, story)) in
        table::<(usize, String, String)>("test.csv", false, read)?.into_iter().enumerate()
    {
        // The file has a backslash for each line break, and has lost the & of its entities.
        let text = format!("{title} {story}")
            .replace('\\', " ")
            .replace(" #39;", "'")
            .replace("quot;", "");
        match index % 10 {
            0 | 5 => &mut split.test,
            7 => &mut split.validation,
            _ => &mut split.training,
        }
        .push(Row { text, label: class - 1 });
    }
    Ok(corpus::files(split, lines("classes.txt", read)?))
}

/// Of every ten sentences, one is for the test and one for validation.
fn reviews(read: Reader) -> Result<Files> {
    let mut split = Split::empty();
    for (label, name) in ["rt-polarity.neg", "rt-polarity.pos"].into_iter().enumerate() {
        for (index, text) in lines(name, read)?.into_iter().enumerate() {
            match index % 10 {
                0 => &mut split.test,
                5 => &mut split.validation,
                _ => &mut split.training,
            }
            .push(Row { text: text.replace(['-', '/'], " "), label });
        }
    }
    Ok(corpus::files(split, vec!["negative".into(), "positive".into()]))
}

/// Of the events that the authors kept, the first 70% of each recording are for training.
fn acoustic(read: Reader) -> Result<Files> {
    let mut events = Vec::new();
    for (label, angle) in ANGLES.into_iter().enumerate() {
        let name = format!("220426_{angle}deg_4mm_wave.txt");
        let volts: Vec<f32> =
            lines(&name, read)?.iter().skip(1).filter_map(|line| line.parse().ok()).collect();
        let kept = table::<(usize, f64)>(&format!("220426_{angle}deg_4mm_filter.csv"), true, read)?;
        for (index, (event, _)) in kept.iter().enumerate() {
            let wave = volts.chunks_exact(signals::SAMPLES).nth(event - 1);
            let wave = wave.ok_or_else(|| failure(&name, "it is cut short"))?.to_vec();
            let trains = index < kept.len() * 7 / 10;
            events.push((index * 1000 / kept.len(), trains, Signal { wave, label }));
        }
    }
    // The recordings are played side by side, each in its own order.
    events.sort_by_key(|event| event.0);
    let mut split = Split::empty();
    for (_, trains, signal) in events {
        if trains { &mut split.training } else { &mut split.test }.push(signal);
    }
    Ok(signals::files(split, ANGLES.map(|angle| format!("{angle}°")).into()))
}

/// Beside the parts for training, every test image is cut into small shards for browsing.
fn cifar10(read: Reader) -> Result<Files> {
    let [mut training, mut test] = [Vec::new(), Vec::new()];
    for (pictures, name) in [(&mut training, "data_batch_1.bin"), (&mut test, "test_batch.bin")] {
        *pictures = cifar::read(name, &read(name)?)?;
    }
    let (shards, browsed) = (Shards::cifar(), test.chunks(cifar::TEST_SHARD).map(cifar::write));
    let browsed: Vec<_> = (0..).map(cifar::test_shard_name).zip(browsed).collect();
    let validation = training.split_off(training.len().saturating_sub(shards.validation));
    test.truncate(shards.test);
    let mut files = album::files(Split { training, validation, test }, shards.classes);
    files.each.extend(browsed);
    Ok(files)
}
