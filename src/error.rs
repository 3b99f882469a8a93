//! Everything that can go wrong in the engine.

use crate::data::own::{TableError, Unfit};
use crate::data::picture::PictureError;
use crate::spec::SpecError;
use crate::weights::WeightsError;

/// The engine's result type.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, worded for the person who has to act on it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is out of range.
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// A link cannot be read.
    #[error("This link could not be opened. {0}")]
    Link(#[from] crate::link::LinkError),
    /// A table cannot be read.
    #[error("{0}, {1}")]
    Table(String, TableError),
    /// A picture cannot be read.
    #[error("{0} {1}")]
    Picture(String, PictureError),
    /// A model's file does not fit its network.
    #[error(transparent)]
    Weights(#[from] WeightsError),
    /// A public data set is not in the store.
    #[error("The data set “{0}” is not installed. Run `lectern data` to get it.")]
    NotInstalled(&'static str),
    /// An archive cannot be read.
    #[error("{0} {1}")]
    Archive(String, String),
    /// A person's files make no data set.
    #[error(transparent)]
    Unfit(#[from] Unfit),
    /// An experiment is on the person's own data, and there is none.
    #[error("This experiment is on your own data. Add that first, or pick another data set.")]
    NoOwnData,
    /// A model of several classes was asked for a score.
    #[error("This model has {0} classes, and a score is for one of two.")]
    NotBinary(usize),
    /// A recurrent model was asked for its filters.
    #[error("This model is not a text CNN.")]
    NotACnn,
    /// The store could not deliver a file.
    #[error("{path} could not be loaded: {cause}.")]
    Load {
        /// The file's path in the store.
        path: String,
        /// What the store said.
        cause: String,
    },
    /// The device failed, or is not there.
    #[error("The device failed: {0}. Switch to the CPU.")]
    Device(String),
}
