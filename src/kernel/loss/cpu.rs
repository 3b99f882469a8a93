//! Cross-entropy on the CPU.

use burn::backend::{Flex, TensorMetadata};

use super::Kernel;
use crate::kernel::lanes::{Flat, dense, tensor};
use crate::model::activation::FLAT;

/// eˣ for x ≤ 0, kept clear of the subnormal numbers that processors are slow with.
fn share(x: f32) -> f32 {
    if x < -FLAT { 0.0 } else { x.exp() }
}

/// The greatest logit, and the log of the sum of every e^(logit − greatest).
fn normaliser(logits: &[f32]) -> (f32, f32) {
    let both = [0.0, logits[0]];
    let logits = if logits.len() == 1 { &both } else { logits };
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    (top, logits.iter().map(|logit| share(logit - top)).sum::<f32>().ln())
}

/// One example's loss.
pub fn row_loss(logits: &[f32], label: usize) -> f32 {
    let (top, log_sum) = normaliser(logits);
    top - if logits.len() == 1 { logits[0] * label as f32 } else { logits[label] } + log_sum
}

impl Kernel for Flex {
    fn surprise(logits: Flat, labels: Vec<i32>) -> [Flat; 2] {
        let ([batch, classes], logits) = (logits.shape().dims(), dense(logits));
        let (mut loss, mut slopes) = (0.0, Vec::with_capacity(batch * classes));
        for (row, label) in logits.storage::<f32>().chunks(classes).zip(labels) {
            let (top, log_sum) = normaliser(row);
            loss += row_loss(row, label as usize) / batch as f32;
            slopes.extend((i32::from(classes == 1)..).zip(row).map(|(class, logit)| {
                (share(logit - top - log_sum) - f32::from(class == label)) / batch as f32
            }));
        }
        [tensor(vec![loss], [1]), tensor(slopes, [batch, classes])]
    }
}
