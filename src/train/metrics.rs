//! Measuring a model by its logits.

use rand::RngExt;

use crate::kernel::loss::row_loss;
use crate::random::stream;
use crate::spec::{Confusion, Metrics};

const RESAMPLES: usize = 400;

/// Figures by name.
pub fn named<const N: usize>(metrics: [(&str, f64); N]) -> Metrics {
    metrics.map(|(name, value)| (name.into(), value)).into()
}

/// σ(x), on the host.
pub fn probability(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The index of the greatest logit. A single logit is that of class 1, against 0 for class 0.
pub fn guess(logits: &[f32]) -> usize {
    match logits {
        [logit] => (*logit > 0.0).into(),
        _ => (0..logits.len()).rev().max_by(|&a, &b| logits[a].total_cmp(&logits[b])).unwrap_or(0),
    }
}

/// Some rows' logits, row after row, and their labels.
pub struct Marks<'a>(pub &'a [f32], pub Vec<usize>);

impl Marks<'_> {
    /// Each row's logits and label.
    pub fn rows(&self) -> impl Iterator<Item = (&[f32], usize)> {
        self.0.chunks(self.0.len() / self.1.len()).zip(self.1.iter().copied())
    }

    /// Each row's cross-entropy.
    pub fn losses(&self) -> Vec<f32> {
        self.rows().map(|(logits, label)| row_loss(logits, label)).collect()
    }

    /// Each row's guess and label.
    pub fn guesses(&self) -> Vec<(usize, usize)> {
        self.rows().map(|(logits, label)| (guess(logits), label)).collect()
    }

    /// The share of right guesses.
    pub fn accuracy(&self) -> f64 {
        accuracy(&self.guesses())
    }
}

/// The share of `(guess, label)` pairs that agree.
pub fn accuracy(guesses: &[(usize, usize)]) -> f64 {
    guesses.iter().filter(|(guess, label)| guess == label).count() as f64
        / guesses.len().max(1) as f64
}

/// F1, precision and recall, each averaged over the classes.
pub fn macro_averages(guesses: impl Iterator<Item = (usize, usize)>, classes: usize) -> [f64; 3] {
    let mut counts = vec![Confusion::default(); classes];
    for (guess, label) in guesses {
        counts[label].caught += u32::from(guess == label);
        counts[label].missed += u32::from(guess != label);
        counts[guess].false_alarms += u32::from(guess != label);
    }
    [Confusion::f1, Confusion::precision, Confusion::recall]
        .map(|figure| counts.iter().map(figure).sum::<f64>() / classes as f64)
}

/// Where 95% of a figure's values fall when the rows are redrawn with replacement (the bootstrap).
pub fn interval<T: Copy>(
    rows: &[T],
    figure: impl Fn(&mut dyn Iterator<Item = T>) -> f64,
) -> [f64; 2] {
    let mut rng = stream(0, "bootstrap", 0);
    let mut redraw = |_| figure(&mut rows.iter().map(|_| rows[rng.random_range(..rows.len())]));
    let mut values: Vec<f64> = (0..RESAMPLES).map(&mut redraw).collect();
    values.sort_unstable_by(f64::total_cmp);
    [values[RESAMPLES / 40], values[RESAMPLES - 1 - RESAMPLES / 40]]
}

/// Each held-out row's one logit, and its label.
pub struct Answers(pub Vec<(f32, bool)>);

impl Answers {
    /// Right and wrong answers, when a logit of `threshold` or more is a yes.
    pub fn confusion(&self, threshold: f32) -> Confusion {
        Confusion::at(threshold, self.0.iter().copied())
    }

    /// Each threshold that parts two logits, from the strictest, and the answers at it.
    fn sweep(&self) -> Vec<(f32, Confusion)> {
        let mut ranked = self.0.clone();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut counts, mut sweep) = (self.confusion(f32::INFINITY), Vec::new());
        for (index, &(logit, label)) in ranked.iter().enumerate() {
            counts.caught += u32::from(label);
            counts.missed -= u32::from(label);
            counts.false_alarms += u32::from(!label);
            counts.passed -= u32::from(!label);
            let below = ranked.get(index + 1).map_or(logit - 1.0, |next| next.0);
            sweep.extend((below < logit).then_some((logit.midpoint(below), counts)));
        }
        sweep
    }

    /// The threshold with the best F1, half-way between the logits on either side of it.
    pub fn best_threshold(&self) -> f32 {
        self.sweep().iter().max_by(|a, b| a.1.f1().total_cmp(&b.1.f1())).map_or(0.0, |best| best.0)
    }

    /// The area under the precision-recall curve. It rests on every threshold, so it is steadier than the best F1.
    pub fn average_precision(&self) -> f64 {
        let add = |(area, recall): (f64, f64), (_, counts): &(f32, Confusion)| {
            (area + (counts.recall() - recall) * counts.precision(), counts.recall())
        };
        self.sweep().iter().fold((0.0, 0.0), add).0
    }

    /// What to add to every logit so that the mean score is the true share of yeses. Training rows
    /// may hold more of them than the world does, and a model takes over that rate.
    pub fn calibration(&self) -> f32 {
        let yeses = self.0.iter().filter(|(_, label)| *label).count() as f32;
        let (mut low, mut high) = (-30.0_f32, 30.0_f32);
        for _ in 0..20 {
            let shift = low.midpoint(high);
            let expected: f32 = self.0.iter().map(|(logit, _)| probability(logit + shift)).sum();
            *if expected > yeses { &mut high } else { &mut low } = shift;
        }
        low.midpoint(high)
    }

    /// The [`interval`] of F1.
    pub fn f1_interval(&self, threshold: f32) -> [f64; 2] {
        interval(&self.0, |rows| Confusion::at(threshold, rows).f1())
    }
}
