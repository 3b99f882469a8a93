//! The page's side of the engine: workers, files, the choice of device, and answers as signals.

/// A function that takes the value out of one kind of reply.
macro_rules! pick {
    ($kind:pat => $value:expr) => {
        |reply: lectern::spec::Reply| if let $kind = reply { Some($value) } else { None }
    };
}
pub(crate) use pick;

pub mod data;
mod devices;
pub mod files;
mod latest;
mod worker;

pub use data::Data;
pub use devices::Devices;
pub use latest::Latest;
pub use worker::{Call, Role, ask, call, on_stall, start, stop, tell};
