//! Cuts installed sets into the small files that the engine loads.

use std::fs;
use std::path::Path;

use anyhow::Result;
use lectern::data::{installed, public};
use lectern::spec::{Catalogue, DataSet, NetworkId, PUBLISHED};
use lectern::weights::Weights;

use crate::disk;

/// Writes a set's shards, and enters them in the catalogue.
pub fn cut(name: &str, cache: &Path, catalogue: &mut Catalogue) -> Result<()> {
    let read = |file: &str| {
        let path = cache.join("data").join(name).join(file);
        fs::read(&path).map_err(|cause| lectern::Error::Load {
            path: path.display().to_string(),
            cause: cause.to_string(),
        })
    };
    if name == "checkpoints" {
        for (depth, file) in PUBLISHED {
            let path = cache.join(NetworkId::Published(depth).path());
            disk::write(&path, &Weights::from_checkpoint(read(file)?)?.to_file()?)?;
        }
        catalogue.published = true;
    }
    let Ok(set) = serde_json::from_value::<DataSet>(name.into()) else { return Ok(()) };
    let Some(files) = public::cut(set, &read)? else { return Ok(()) };
    files
        .each
        .iter()
        .try_for_each(|(file, bytes)| disk::write(&cache.join(installed(set)).join(file), bytes))?;
    catalogue.enter(set, files.shards);
    Ok(())
}
