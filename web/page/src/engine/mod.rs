//! The page's side of the engine: workers, the choice of device, and answers as signals.

mod devices;
mod latest;
mod worker;

use lectern::spec::{Catalogue, DataSet, Reply, Request, Subject};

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

    /// The public set about this subject if the site has it, else the built-in one, once that is known.
    pub fn best(self, subject: Subject) -> Option<DataSet> {
        let (catalogue, [public, built_in]) = (self.0.get()?, subject.sets());
        let installed = if subject == Subject::Questions {
            catalogue.quora.is_some()
        } else {
            catalogue.cifar10
        };
        Some(if installed { public } else { built_in })
    }
}
