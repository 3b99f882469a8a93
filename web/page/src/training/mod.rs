//! Training as every lab shows it: its state, buttons, curves and settings.

mod address;
mod buttons;
pub mod data;
mod editor;
mod jobs;
mod keeping;
mod log;
mod loss;
mod record;
pub mod settings;
mod take_away;
mod trainer;

use leptos::prelude::*;

use crate::{own, shell::apart::drawer};

pub use address::query;
pub use buttons::buttons;
pub use editor::{Editor, Field};
pub use jobs::work;
pub use log::{Log, RunLog};
pub use loss::{accuracy_chart, loss_chart};
pub use record::Record;
pub use settings::presets;
pub use trainer::{Milestone, Status, Trainer};

/// What ends every experiment's section: its settings, the person's own data, and its files.
pub fn drawers(trainer: Trainer) -> AnyView {
    (
        drawer!("Settings", settings::settings, trainer: Trainer),
        drawer!("Use your own data", own::own_data, trainer: Trainer),
        drawer!("Take it away", take_away::take_away, trainer: Trainer),
    )
        .into_any()
}
