//! Plain serialisable values: experiments, and the messages between the page and a worker.

pub mod comparison;
pub mod device;
mod event;
mod experiment;
mod limits;
mod message;
mod network;
mod picture;
pub mod preset;
mod question;
mod resnet;

pub use event::*;
pub use experiment::*;
pub use limits::*;
pub use message::*;
pub use network::*;
pub use picture::*;
pub use question::*;
pub use resnet::*;
