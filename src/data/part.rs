//! The pieces in which a data set is loaded.

/// A piece of a data set that is loaded as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// One shard of the training rows.
    Training(usize),
    /// Rows that choose checkpoints and thresholds.
    Validation,
    /// Rows that are only reported on.
    Test,
}

impl Part {
    /// The name of its file.
    pub fn name(self) -> String {
        match self {
            Self::Training(shard) => format!("training-{shard}"),
            Self::Validation => "validation".into(),
            Self::Test => "test".into(),
        }
    }

    /// All parts, in the order in which training wants them.
    pub fn in_order(shards: usize) -> impl Iterator<Item = Self> {
        let later = (1..shards).map(Self::Training);
        [Self::Training(0), Self::Validation].into_iter().chain(later).chain([Self::Test])
    }
}
