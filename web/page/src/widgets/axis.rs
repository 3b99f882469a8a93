//! A chart's axis: from values to places, and round ticks.

use super::format::short;

#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    label: &'static str,
    /// The axis covers at least this, and grows to take in the data unless it is fixed.
    low: f64,
    high: f64,
    /// The most that `high` may grow to. Values beyond it are drawn at the edge.
    ceiling: f64,
    fixed: bool,
    logarithmic: bool,
}

impl Axis {
    /// Covers this range, and whatever the data needs beyond it.
    pub fn covering(label: &'static str, low: f64, high: f64) -> Self {
        Self { label, low, high, ceiling: f64::INFINITY, fixed: false, logarithmic: false }
    }

    /// Covers this range and no more.
    pub fn fixed(label: &'static str, low: f64, high: f64) -> Self {
        Self { fixed: true, ..Self::covering(label, low, high) }
    }

    /// An axis for losses, on which one wild batch cannot flatten the rest of the curve.
    pub fn loss(guess: f64) -> Self {
        Self { ceiling: 3.0 * guess, ..Self::covering("median cross-entropy", 0.0, guess) }
    }

    /// Stops it growing past a value. Of a logarithmic axis, give the log.
    pub fn capped(self, ceiling: f64) -> Self {
        Self { ceiling, ..self }
    }

    /// Gives each power of ten the same room.
    pub fn logarithmic(self) -> Self {
        Self { low: self.low.log10(), high: self.high.log10(), logarithmic: true, ..self }
    }

    pub fn label(self) -> &'static str {
        self.label
    }

    fn warp(self, value: f64) -> f64 {
        if self.logarithmic { value.max(1e-12).log10() } else { value }
    }

    /// Grows to take in these values.
    pub fn fit(mut self, values: impl Iterator<Item = f64>) -> Self {
        for value in values.filter(|_| !self.fixed) {
            (self.low, self.high) =
                (self.low.min(self.warp(value)), self.high.max(self.warp(value).min(self.ceiling)));
        }
        self
    }

    /// Where a value lies, from 0 to 100.
    pub fn place(self, value: f64) -> f64 {
        100.0 * ((self.warp(value) - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// The value at a share of its length.
    pub fn value(self, share: f64) -> f64 {
        let warped = self.low + share.clamp(0.0, 1.0) * (self.high - self.low);
        if self.logarithmic { 10_f64.powf(warped) } else { warped }
    }

    /// Up to seven round values, with their places.
    pub fn ticks(self) -> Vec<(f64, String)> {
        let rough = (self.high - self.low) / 6.0;
        let power = 10_f64.powf(rough.log10().floor());
        let gap = [1.0, 2.0, 5.0]
            .map(|round| round * power)
            .into_iter()
            .find(|&gap| gap >= rough)
            .unwrap_or(10.0 * power);
        let gap = if self.logarithmic { gap.max(1.0) } else { gap };
        let tick = |index: i64| {
            let value =
                if self.logarithmic { 10_f64.powf(index as f64 * gap) } else { index as f64 * gap };
            (self.place(value), short(value))
        };
        ((self.low / gap - 1e-9).ceil() as i64..=(self.high / gap + 1e-9).floor() as i64)
            .map(tick)
            .collect()
    }
}
