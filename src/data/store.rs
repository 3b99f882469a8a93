//! Where the engine gets its files: the site in a browser, the disk natively.

use futures::future::LocalBoxFuture;

use crate::spec::{Catalogue, DataSet, Shards, Subject};
use crate::{Error, Result};

/// The file that lists the installed data sets.
pub const CATALOGUE: &str = "data/catalogue.json";
/// In the folder of a set that the person brought, the file that holds its [`Shards`].
pub const INDEX: &str = "index.json";

/// Files by path: `models/…` for the shipped weights, `data/…` for what `lectern data` installs, and
/// `kept/…` for what the person has brought or made.
pub trait Store {
    /// A file's bytes, `None` if there is no such file, or the cause of a failure.
    fn find<'a>(&'a self, path: &'a str) -> LocalBoxFuture<'a, Result<Option<Vec<u8>>, String>>;

    /// Says that these files will be wanted soon, in this order.
    fn prefetch(&self, _paths: Vec<String>) {}
}

/// A data set in a store.
pub struct Located {
    /// Which set it is.
    pub set: DataSet,
    /// Its folder and its sizes. A built-in set has neither.
    pub files: Option<(String, Shards)>,
}

/// The folder of an installed set.
pub fn installed(set: DataSet) -> String {
    format!("data/shards/{}", set.id())
}

impl dyn Store + '_ {
    /// The bytes of a file that should be there.
    pub async fn read(&self, path: &str) -> Result<Vec<u8>> {
        let found = self.find(path).await.map_err(|cause| failure(path, cause))?;
        found.ok_or_else(|| failure(path, "there is no such file"))
    }

    async fn json<T: serde::de::DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        let found = self.find(path).await.map_err(|cause| failure(path, cause))?;
        found
            .map(|bytes| serde_json::from_slice(&bytes).map_err(|cause| failure(path, cause)))
            .transpose()
    }

    /// The installed data sets.
    pub async fn catalogue(&self) -> Result<Catalogue> {
        Ok(self.json(CATALOGUE).await?.unwrap_or_default())
    }

    /// Finds a named set. Without a name: the subject's usual public set where that is here, else its built-in one.
    pub async fn locate(&self, subject: Subject, named: Option<DataSet>) -> Result<Located> {
        let set = named.unwrap_or(subject.sets()[0]);
        if set.is_built_in() {
            return Ok(Located { set, files: None });
        }
        let kept = set.kept(subject);
        let files = match self.json(&format!("{kept}/{INDEX}")).await? {
            Some(shards) => Some((kept, shards)),
            None => self.catalogue().await?.shards(set).map(|shards| (installed(set), shards)),
        };
        match (files, named) {
            (None, None) => Ok(Located { set: subject.built_in(), files: None }),
            (None, Some(DataSet::Own | DataSet::Photo)) => Err(Error::NoOwnData),
            (None, Some(set)) => Err(Error::NotInstalled(set.id())),
            (files, _) => Ok(Located { set, files }),
        }
    }
}

pub(super) fn failure(path: &str, cause: impl ToString) -> Error {
    Error::Load { path: path.into(), cause: cause.to_string() }
}
