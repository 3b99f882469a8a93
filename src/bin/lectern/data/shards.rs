//! Cuts installed sets into the small files that the engine loads.

use std::fs;
use std::path::Path;

use anyhow::Result;
use lectern::data::{cifar, corpus::Corpus, split::Split, table::Table};
use lectern::spec::Catalogue;

use crate::disk;

/// Test images to a shard: 150 KB.
const IMAGES: usize = 50;

/// Writes a set's shards, and enters them in the catalogue.
pub fn cut(set: &str, cache: &Path, catalogue: &mut Catalogue) -> Result<()> {
    let read = |name: &str| fs::read(cache.join("data").join(set).join(name));
    match set {
        "quora" => {
            let table = |name: &str| anyhow::Ok(Table::read(name, &read(name)?)?);
            let natural = [table("trainsmall.csv")?, table("test_0125.csv")?];
            let split = Split::quora(&natural, &table("cleaned_text.csv")?)?;
            let shards = split.shards();
            Corpus::files(split)
                .try_for_each(|(path, bytes)| disk::write(&cache.join(path), &bytes))?;
            catalogue.quora = Some(shards);
        }
        "cifar10" => {
            let mut sizes = Vec::new();
            for (shard, bytes) in read("test_batch.bin")?.chunks(IMAGES * cifar::RECORD).enumerate()
            {
                disk::write(&cache.join(cifar::test_shard_path(shard)), bytes)?;
                sizes.push(bytes.len() / cifar::RECORD);
            }
            catalogue.cifar10 = Some(sizes);
        }
        _ => {}
    }
    Ok(())
}
