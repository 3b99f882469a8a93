//! Plain serialisable values: experiments, and the messages between the page and a worker.

mod cases;
pub mod comparison;
mod convolution;
mod data;
pub mod device;
mod event;
mod experiment;
mod limits;
mod message;
mod network;
mod own;
mod picture;
pub mod preset;
mod question;
mod resnet;
mod signal;
mod training;
mod workload;

pub use cases::*;
pub use convolution::*;
pub use data::*;
pub use event::*;
pub use experiment::*;
pub use limits::*;
pub use message::*;
pub use network::*;
pub use own::*;
pub use picture::*;
pub use question::*;
pub use resnet::*;
pub use signal::*;
pub use training::*;
pub use workload::*;
