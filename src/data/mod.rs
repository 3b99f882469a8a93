//! Bytes in, data out. A shipped set and a person's own file go through the same readers.

pub mod album;
pub mod cifar;
pub mod corpus;
pub mod encoder;
pub mod language;
mod part;
pub mod picture;
mod shapes;
pub mod split;
mod store;
pub mod table;
pub mod terms;
pub mod text;
pub mod vocabulary;

pub use part::Part;
pub use store::{CATALOGUE, Store};
