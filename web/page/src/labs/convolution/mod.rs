//! `#/convolution`: learn filters without labels, slide and pool them, classify, then do the same to text.

mod autoencoder;
mod classify;
mod counts;
mod filter;
mod headline;
mod slide;
mod text;

use lectern::spec::Filters;
use leptos::prelude::*;

pub use autoencoder::view as autoencoder;
pub use classify::view as classify;
pub use slide::view as slide;
pub use text::view as text;

use crate::training::Log;
use crate::widgets::format::{decimal, duration};
use crate::widgets::{pixels, row, table};

const CREDIT: &str = "After Le Manh Ha (2016). The weight β, the whitening and the maximum over time are our reading.";

/// The filters that the first step has learnt, for the second.
#[derive(Clone, Copy, Default)]
pub struct Learnt(RwSignal<Option<Filters>>);

/// A square of red, green and blue.
fn tile(label: String, side: usize, shades: &[u8]) -> AnyView {
    pixels(label, side, shades.chunks_exact(3).map(|rgb| [rgb[0], rgb[1], rgb[2], 255]).collect())
}

/// The finished runs' test accuracy and time, and one more column.
fn results(log: &Log, more: (&str, fn(&lectern::spec::Model) -> String)) -> Option<AnyView> {
    let ended = log.runs().iter().enumerate().filter_map(|(index, run)| {
        let (accuracy, seconds) = (run.metric("accuracy")?, run.outcome.as_ref()?.seconds);
        let time =
            if seconds < 10.0 { format!("{} s", decimal(seconds, 1)) } else { duration(seconds) };
        Some(row(
            (log.pen(index).sample(), log.label(index)),
            vec![
                format!("{:.1}%", 100.0 * accuracy),
                time,
                more.1(&log.experiment.runs[index].model),
            ],
        ))
    });
    let rows: Vec<_> = ended.collect();
    (!rows.is_empty())
        .then(|| table("Results", &["Model", "Test accuracy", "Time", more.0], rows.into_any()))
}

/// The most accurate finished run among some, and its accuracy in percent.
fn best(log: &Log, among: fn(&lectern::spec::Model) -> bool) -> Option<(String, f64)> {
    let runs = log
        .runs()
        .iter()
        .enumerate()
        .filter(|(index, _)| among(&log.experiment.runs[*index].model));
    runs.filter_map(|(index, run)| Some((log.label(index), 100.0 * run.metric("accuracy")?)))
        .max_by(|a, b| a.1.total_cmp(&b.1))
}

/// Twice the standard error of an accuracy in percent, on the log's test rows.
fn margin(log: &Log, accuracy: f64) -> String {
    decimal(
        2.0 * (accuracy * (100.0 - accuracy)
            / log.data.as_ref().map_or(1, |data| data.test) as f64)
            .sqrt(),
        1,
    )
}
