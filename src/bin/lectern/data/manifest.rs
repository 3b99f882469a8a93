//! The list of public files, and the check of their hashes.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::disk;

/// One pinned file.
#[derive(Deserialize)]
pub struct Entry {
    /// `SET/NAME`.
    pub file: String,
    pub bytes: u64,
    sha256: String,
    /// A URL. `URL#PATH` is a member of a `.tar.gz`.
    pub source: String,
}

/// Reads a manifest, or the built-in one. A set's files stand together, and sets are installed in order.
pub fn read(path: Option<&Path>) -> Result<Vec<Entry>> {
    let bytes = path
        .map_or(Ok(include_bytes!("manifest.tsv").to_vec()), |path| disk::read(path, 1_000_000))?;
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(bytes.as_slice());
    let entries: Vec<Entry> =
        reader.into_deserialize().collect::<Result<_, _>>().context("The manifest is not valid")?;
    for Entry { file, .. } in &entries {
        let inside = Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(inside, "The manifest's file “{file}” would lie outside the data folder.");
    }
    Ok(entries)
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Entry {
    pub fn set(&self) -> &str {
        self.file.split('/').next().unwrap_or_default()
    }

    /// The file at `path`, if it is the pinned one.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        self.verify(File::open(path).with_context(|| path.display().to_string())?)
    }

    /// The reader's bytes, if they are the pinned ones.
    pub fn verify(&self, reader: impl Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.take(self.bytes + 1).read_to_end(&mut bytes)?;
        ensure!(
            sha256(&bytes) == self.sha256,
            "{} does not have the SHA-256 that the manifest pins",
            self.file
        );
        Ok(bytes)
    }
}
