//! `#/cbr`: cases steer the training step, and the paper's whole system around that.

mod case;
mod curves;
mod race;
mod specimens;
mod system;

pub use race::view as race;
pub use system::view as system;

const CREDIT: &str = "After Varshavskiy and Kozhevnikov (2020). Our copy of their paper has lost its formula, which we rebuilt from the sentence that explains it. The numbers that describe a situation, the trial change, the revision and the braking are our reading.";
