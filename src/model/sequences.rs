//! Sequences of different lengths, side by side in one tensor.

use burn::tensor::{Device, Tensor};

use crate::device::floats;

/// How much of each column of a `[time, batch, …]` tensor is real. The rest is padding.
#[derive(Clone, Debug)]
pub struct Lengths {
    /// One for each sequence, at least 1 and at most `time`.
    pub each: Vec<usize>,
    /// The padded length.
    pub time: usize,
}

impl Lengths {
    /// Pads to the longest.
    pub fn of<T>(sequences: &[&[T]]) -> Self {
        let each: Vec<usize> = sequences.iter().map(|sequence| sequence.len()).collect();
        let time = each.iter().copied().max().unwrap_or(0);
        Self { each, time }
    }

    /// The number of real steps in the whole batch.
    pub fn total(&self) -> usize {
        self.each.iter().sum()
    }

    /// `value(sequence, step)` at every real step and `padding` elsewhere, as `[time, batch]`.
    pub fn fill<T: Copy>(&self, padding: T, value: impl Fn(usize, usize) -> T) -> Vec<T> {
        let mut all = Vec::with_capacity(self.time * self.each.len());
        for step in 0..self.time {
            let columns = self.each.iter().enumerate();
            all.extend(
                columns.map(|(i, &length)| if step < length { value(i, step) } else { padding }),
            );
        }
        all
    }

    /// `[time, batch, 1]`: 1 at real steps, 0 at padding.
    pub fn mask(&self, device: &Device) -> Tensor<3> {
        self.marks(1.0, 0.0, device)
    }

    /// `[time, batch, 1]`: one number at real steps, and another at padding.
    pub fn marks(&self, real: f32, padding: f32, device: &Device) -> Tensor<3> {
        floats(self.fill(padding, |_, _| real), [self.time, self.each.len(), 1], device)
    }

    /// `[time, batch]`: the sequences themselves, padded with index 0.
    pub fn indices(&self, sequences: &[&[u32]]) -> Vec<i32> {
        self.fill(0, |i, step| sequences[i][step] as i32)
    }
}
