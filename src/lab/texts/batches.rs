//! Which questions go through the network together. A batch is padded to its longest question, so
//! questions of like length belong together.

use rand::seq::SliceRandom;

use crate::random::Rng;

/// Training sorts by length only within this many batches, which keeps them close to random.
const POOL: usize = 4;
/// The most pieces, padding included, in a batch for prediction.
const PREDICTION_PIECES: usize = 2048;

/// Deals all questions into shuffled batches of `size`, given their lengths. Each is sorted by length.
pub fn for_training(lengths: &[usize], size: usize, rng: &mut Rng) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..lengths.len()).collect();
    order.shuffle(rng);
    order.chunks_mut(POOL * size).for_each(|pool| pool.sort_by_key(|&index| lengths[index]));
    let mut batches: Vec<_> = order.chunks(size).map(<[usize]>::to_vec).collect();
    batches.shuffle(rng);
    batches
}

/// Deals all questions into batches of about equal work, from the shortest to the longest.
pub fn for_prediction(lengths: &[usize]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..lengths.len()).collect();
    order.sort_by_key(|&index| lengths[index]);
    let mut batches: Vec<Vec<usize>> = Vec::new();
    for index in order {
        match batches.last_mut() {
            Some(batch) if (batch.len() + 1) * lengths[index] <= PREDICTION_PIECES => {
                batch.push(index)
            }
            _ => batches.push(vec![index]),
        }
    }
    batches
}
