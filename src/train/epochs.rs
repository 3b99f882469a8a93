//! Where a step gets its batch. An epoch goes through the shards in order and shuffles within each,
//! so training can begin when the first has arrived.

use crate::random::{Rng, stream};

/// The batches of a sharded training set.
pub struct Epochs {
    by_shard: Vec<usize>,
    seed: u32,
}

/// One step's place in the data.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Place {
    pub epoch: u32,
    pub shard: usize,
    /// Counted within the shard.
    pub batch: usize,
}

impl Epochs {
    /// For shards of these sizes.
    pub fn new(shards: &[usize], batch: usize, seed: u32) -> Self {
        Self { by_shard: shards.iter().map(|rows| rows.div_ceil(batch)).collect(), seed }
    }

    /// Steps in one epoch.
    pub fn steps(&self) -> u32 {
        self.by_shard.iter().sum::<usize>() as u32
    }

    /// The place of a step, counted from 0.
    pub fn place(&self, step: u32) -> Place {
        let mut place =
            Place { epoch: step / self.steps(), shard: 0, batch: (step % self.steps()) as usize };
        while place.batch >= self.by_shard[place.shard] {
            place.batch -= self.by_shard[place.shard];
            place.shard += 1;
        }
        place
    }

    /// What shuffles a shard in an epoch.
    pub fn shuffler(&self, shard: usize, epoch: u32) -> Rng {
        stream(self.seed, &format!("shard {shard}"), epoch)
    }
}
