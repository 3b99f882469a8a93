//! The search for the best fixed step.

/// Multiples of the given step, the likeliest first: a good result cuts the later trials short.
const MULTIPLES: [f64; 6] = [3.0, 2.0, 5.0, 1.0, 10.0, 0.3];

/// The steps that have been tried.
pub struct Grid {
    given: f64,
    /// For each, the steps that it took to reach the target, or `u32::MAX`; and its last error.
    results: Vec<(u32, f32)>,
}

impl Grid {
    pub fn new(given: f64) -> Self {
        Self { given, results: Vec::new() }
    }

    /// The step on trial.
    pub fn size(&self) -> f64 {
        self.given * MULTIPLES[self.results.len()]
    }

    /// After this many steps, a trial can no longer win.
    pub fn record(&self) -> u32 {
        self.results.iter().map(|result| result.0).min().unwrap_or(u32::MAX)
    }

    /// Ends a trial. After the last, gives the step that was first at the target or, failing that, nearest to it.
    pub fn enter(&mut self, reached_at: Option<u32>, error: f32) -> Option<f64> {
        self.results.push((reached_at.unwrap_or(u32::MAX), error));
        let ranked = self.results.iter().zip(MULTIPLES);
        let (_, best) = ranked.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        (self.results.len() == MULTIPLES.len()).then_some(self.given * best)
    }
}
