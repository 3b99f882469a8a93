//! The one training loop. A [`Race`] holds runs; a run takes a [`Task`] through bounded slices of
//! work, and answers with events. Whoever calls it decides when to go on, so pausing, stepping and
//! cancelling need nothing from the loop.

mod cases;
mod epochs;
mod grid;
mod learner;
pub mod metrics;
mod race;
mod run;
mod task;

pub use cases::Reasoner;
pub use epochs::{Epochs, Place};
pub use learner::Learner;
pub use race::Race;
pub use run::Run;
pub use task::{Rows, Task, Waiting};
