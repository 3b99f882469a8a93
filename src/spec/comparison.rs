//! Whether twins really differ, judged from several seeds.

/// How many seeds a comparison takes.
pub const SEEDS: usize = 5;
/// Student's t with 4 degrees of freedom leaves 5% outside this.
const T_95: f64 = 2.776;

/// The difference between two twins in one measurement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// The first twin's value less the second's, averaged over the seeds.
    pub difference: f64,
    /// Half the width of that mean's 95% confidence interval.
    pub margin: f64,
}

impl Comparison {
    /// Compares seed by seed, since twins share their starting weights and their batches.
    pub fn new(pairs: [(f64, f64); SEEDS]) -> Self {
        let (differences, count) = (pairs.map(|(first, second)| first - second), SEEDS as f64);
        let difference = differences.iter().sum::<f64>() / count;
        let variance =
            differences.iter().map(|d| (d - difference).powi(2)).sum::<f64>() / (count - 1.0);
        Self { difference, margin: T_95 * (variance / count).sqrt() }
    }

    /// Whether the interval leaves out zero.
    pub fn is_clear(self) -> bool {
        self.difference.abs() > self.margin
    }
}
