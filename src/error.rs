//! Everything that can go wrong in the engine.

use crate::data::{picture::PictureError, table::TableError};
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
    /// A data set is too small to be split three ways.
    #[error(
        "Training needs at least {needed} different questions of each label, but there are \
         {sincere} sincere and {insincere} insincere ones. Add rows."
    )]
    TooFewRows {
        /// The least that will do.
        needed: usize,
        /// Rows labelled 0.
        sincere: usize,
        /// Rows labelled 1.
        insincere: usize,
    },
    /// The store could not deliver a file.
    #[error("{path} could not be loaded: {cause}.")]
    Load {
        /// The file's path in the store.
        path: String,
        /// What the store said.
        cause: String,
    },
    /// A worker was started anew, and no longer has a model that it was given.
    #[error("That model was lost when the engine stopped. Train or load it again.")]
    Lost,
    /// The device failed, or is not there.
    #[error("The device failed: {0}. Switch to the CPU.")]
    Device(String),
}
