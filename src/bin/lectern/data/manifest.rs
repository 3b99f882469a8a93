//! The list of public files.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use lectern::spec::Source;

use crate::disk;

/// Reads a manifest, or the built-in one. A set's files stand together, and sets are installed in order.
pub fn read(path: Option<&Path>) -> Result<Vec<Source>> {
    let bytes = path
        .map_or(Ok(include_bytes!("manifest.tsv").to_vec()), |path| disk::read(path, 1_000_000))?;
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(bytes.as_slice());
    let entries: Vec<Source> =
        reader.into_deserialize().collect::<Result<_, _>>().context("The manifest is not valid")?;
    for Source { file, .. } in &entries {
        let inside = Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        ensure!(inside, "The manifest's file “{file}” would lie outside the data folder.");
    }
    Ok(entries)
}

/// The file at `path`, if it is the pinned one.
pub fn open(entry: &Source, path: &Path) -> Result<Vec<u8>> {
    verify(entry, File::open(path).with_context(|| path.display().to_string())?)
}

/// The reader's bytes, if they are the pinned ones.
pub fn verify(entry: &Source, reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(entry.bytes + 1).read_to_end(&mut bytes)?;
    entry.check(&bytes)?;
    Ok(bytes)
}
