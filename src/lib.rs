//! Lectern's engine: neural networks that anyone can train and look inside.
//!
//! [`spec`] is the vocabulary that the page, the workers and the command share, and needs only
//! serde. Everything else sits behind the feature `engine`, and knows nothing of browsers.

pub mod spec;

#[cfg(feature = "engine")]
pub mod data;
#[cfg(feature = "engine")]
pub mod device;
#[cfg(feature = "engine")]
mod error;
#[cfg(feature = "engine")]
pub mod kernel;
#[cfg(feature = "engine")]
pub mod lab;
#[cfg(feature = "engine")]
pub mod link;
#[cfg(feature = "engine")]
pub mod model;
#[cfg(feature = "engine")]
pub mod random;
#[cfg(feature = "engine")]
pub mod train;
#[cfg(feature = "engine")]
pub mod weights;

#[cfg(feature = "engine")]
pub use error::{Error, Result};
