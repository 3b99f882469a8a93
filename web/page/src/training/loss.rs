//! The charts that most labs have.

use leptos::prelude::*;

use super::{RunLog, Trainer};
use crate::widgets::{Axis, Chart};

/// Every run's loss by step. `guess` is about the loss of a model that knows nothing.
pub fn loss_chart(trainer: Trainer, guess: f64, note: &'static str) -> AnyView {
    let (x, series) = (trainer.step_axis(), trainer.series(RunLog::loss_curve));
    view! { <Chart title="Loss" note x y=Axis::loss(guess) series /> }.into_any()
}

/// Every run's validation accuracy by step.
pub fn accuracy_chart(trainer: Trainer) -> AnyView {
    let (x, series) = (trainer.step_axis(), trainer.series(|run| run.percent_curve("accuracy")));
    let note = "Right answers on examples that it does not learn from.";
    view! { <Chart title="Validation accuracy" note x y=Axis::fixed("% right", 0.0, 100.0) series /> }.into_any()
}
