//! The page's side of the engine: workers, the choice of device, and answers as signals.

mod devices;
mod latest;
mod worker;

use lectern::spec::{Catalogue, DataSet, Reply, Request};

pub use devices::Devices;
pub use latest::Latest;
pub use worker::{Role, ask, call, start, tell};

/// The public data sets that this site has.
#[derive(Clone, Copy)]
pub struct Data(pub Latest<Catalogue>);

impl Data {
    pub fn new() -> Self {
        Self(Latest::new(
            || Some((Role::Scorer, Request::Catalogue)),
            |reply| if let Reply::Catalogue(catalogue) = reply { Some(catalogue) } else { None },
        ))
    }

    /// The best questions that there are, once that is known.
    pub fn questions(self) -> Option<DataSet> {
        let quora = self.0.get()?.quora.is_some();
        Some(if quora { DataSet::Quora } else { DataSet::Classroom })
    }
}
