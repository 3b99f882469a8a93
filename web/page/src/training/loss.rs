//! The chart that every lab has.

use leptos::prelude::*;

use super::{RunLog, Trainer};
use crate::widgets::{Axis, Chart};

/// Every run's loss by step. `guess` is about the loss of a model that knows nothing.
pub fn loss_chart(trainer: Trainer, guess: f64, note: &'static str) -> AnyView {
    let (x, series) = (trainer.step_axis(), trainer.series(RunLog::loss_curve));
    view! { <Chart title="Loss" note x y=Axis::loss(guess) series /> }.into_any()
}
