//! Cuts installed sets into the small files that the engine loads.

use std::fs;
use std::path::Path;

use anyhow::Result;
use lectern::data::{album::Album, corpus::Corpus, split::Split, table::Table};
use lectern::spec::{Catalogue, NetworkId, PUBLISHED};
use lectern::weights::Weights;

use crate::disk;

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
            let (training, test) = (read("data_batch_1.bin")?, read("test_batch.bin")?);
            Album::files(&training, &test)
                .try_for_each(|(path, bytes)| disk::write(&cache.join(path), bytes))?;
            catalogue.cifar10 = true;
        }
        "checkpoints" => {
            for (depth, name) in PUBLISHED {
                let path =
                    NetworkId::Published(depth).path().expect("a published network has a file");
                disk::write(&cache.join(path), &Weights::from_checkpoint(read(name)?)?.to_file()?)?;
            }
            catalogue.published = true;
        }
        _ => {}
    }
    Ok(())
}
