//! Where the engine gets its files: the site in a browser, the disk natively.

use futures::future::LocalBoxFuture;

use crate::spec::Catalogue;
use crate::{Error, Result};

/// The file that lists the installed data sets.
pub const CATALOGUE: &str = "data/catalogue.json";

/// Files by path: `models/…` for the shipped weights, `data/…` for what `lectern data` installs.
pub trait Store {
    /// A file's bytes, `None` if there is no such file, or the cause of a failure.
    fn find<'a>(&'a self, path: &'a str) -> LocalBoxFuture<'a, Result<Option<Vec<u8>>, String>>;

    /// Says that these files will be wanted soon, in this order.
    fn prefetch(&self, _paths: Vec<String>) {}
}

impl dyn Store + '_ {
    /// The bytes of a file that should be there.
    pub async fn read(&self, path: &str) -> Result<Vec<u8>> {
        let found = self.find(path).await.map_err(|cause| failure(path, cause))?;
        found.ok_or_else(|| failure(path, "there is no such file"))
    }

    /// The installed data sets.
    pub async fn catalogue(&self) -> Result<Catalogue> {
        match self.find(CATALOGUE).await.map_err(|cause| failure(CATALOGUE, cause))? {
            Some(bytes) => {
                serde_json::from_slice(&bytes).map_err(|cause| failure(CATALOGUE, cause))
            }
            None => Ok(Catalogue::default()),
        }
    }
}

pub(super) fn failure(path: &str, cause: impl ToString) -> Error {
    Error::Load { path: path.into(), cause: cause.to_string() }
}
