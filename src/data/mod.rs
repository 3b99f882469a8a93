//! Bytes in, data out. A public set and a person's own files are cut into the same parts, and loaded alike.

pub mod album;
pub mod cifar;
pub mod corpus;
pub mod encoder;
pub mod language;
pub mod own;
mod part;
pub mod picture;
pub mod public;
mod shapes;
pub mod signals;
pub mod simulator;
pub mod split;
mod store;
pub mod terms;
pub mod text;
pub mod vocabulary;

pub use part::{Part, Parts};
pub use store::{CATALOGUE, INDEX, Located, Store, installed};
