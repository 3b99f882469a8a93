//! Training as every lab shows it: its state, buttons, curves and settings.

mod buttons;
mod log;
mod loss;
mod settings;
mod trainer;

pub use buttons::buttons;
pub use log::{Log, RunLog};
pub use loss::loss_chart;
pub use settings::{presets, settings};
pub use trainer::{Milestone, Status, Trainer};
