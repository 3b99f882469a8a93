//! The CBR lab: a CNN sorts signals, alone or inside the paper's whole system.

mod gather;
mod suspects;
mod task;

pub(super) use task::Signals;

use crate::data::signals::Recording;
use crate::spec::{DataSummary, Experiment, Model, SignalNet};

/// What an experiment on signals uses. Only the whole system sets some of the later signals aside for validation.
pub(super) fn summary(recording: &Recording, experiment: &Experiment) -> DataSummary {
    let mut summary = recording.shards.summary(recording.set);
    let stream = experiment.runs.iter().find_map(|run| match run.model {
        Model::SignalCnn(SignalNet { stream, .. }) => stream,
        _ => None,
    });
    if let Some(stream) = stream {
        summary.validation = summary.test / 2;
        summary.test -= summary.validation;
        summary.training = if recording.is_endless() {
            stream.size as usize
        } else {
            summary.training.min(stream.size as usize)
        };
    }
    summary
}
