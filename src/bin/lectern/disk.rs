//! The command's files: weights that are built in, and data in the user's cache folder.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures::future::LocalBoxFuture;
use lectern::data::Store;

/// The folder that holds `data/`.
pub struct Cache(pub PathBuf);

impl Cache {
    /// `LECTERN_CACHE`, or else `lectern` in the system's cache folder.
    pub fn locate() -> Self {
        let chosen = std::env::var_os("LECTERN_CACHE").filter(|path| !path.is_empty());
        Self(
            chosen.map_or_else(
                || dirs::cache_dir().unwrap_or_default().join("lectern"),
                PathBuf::from,
            ),
        )
    }
}

impl Store for Cache {
    fn find<'a>(&'a self, path: &'a str) -> LocalBoxFuture<'a, Result<Option<Vec<u8>>, String>> {
        let built_in = |bytes: &[u8]| Ok(bytes.to_vec());
        let found = match path {
            "models/scorer.safetensors" => {
                built_in(include_bytes!("../../../static/models/scorer.safetensors"))
            }
            "models/resnet164.safetensors" => {
                built_in(include_bytes!("../../../static/models/resnet164.safetensors"))
            }
            "models/word-vectors.safetensors" => {
                built_in(include_bytes!("../../../static/models/word-vectors.safetensors"))
            }
            _ => fs::read(self.0.join(path)),
        };
        Box::pin(std::future::ready(match found {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            found => found.map(Some).map_err(|error| error.to_string()),
        }))
    }
}

/// Reads a file that a person named, unless it is longer than `limit`.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        let too_long = format!("it is over the limit of {} MB", limit / 1_000_000);
        ensure!(file.metadata()?.len() <= limit as u64, too_long);
        file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= limit, too_long);
        Ok(bytes)
    };
    read().with_context(|| format!("{} cannot be read", path.display()))
}

/// Writes a file whole or not at all, and makes its folder.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        anyhow::Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| format!("{} cannot be written", path.display()))
}
