//! Cross-entropy on a GPU: a thread for each example's slopes, and one more for the mean.

use burn::backend::TensorMetadata;
use burn_cubecl::{CubeBackend, tensor::CubeTensor};
use cubecl::prelude::*;

use super::Kernel;
use crate::kernel::gpu::{buffer, empty, grid, upload};
use crate::model::activation::FLAT;

/// eˣ for x ≤ 0.
#[cube]
fn share(x: f32) -> f32 {
    x.max(-FLAT).exp()
}

#[cube(launch_unchecked)]
#[allow(clippy::needless_range_loop)] // A kernel has no iterators.
fn surprise(
    logits: &[f32],
    labels: &[i32],
    loss: &mut [f32],
    slopes: &mut [f32],
    batch: usize,
    classes: usize,
) {
    if ABSOLUTE_POS > batch {
        terminate!();
    }
    let averages = ABSOLUTE_POS == batch;
    let binary = classes == 1;
    let mut total = 0.0f32;
    for row in select(averages, 0usize, ABSOLUTE_POS)..batch.min(ABSOLUTE_POS + 1) {
        let first = row * classes;
        let label = labels[row] as usize;
        let mut top = select(binary, 0.0f32, logits[first]);
        for class in 0..classes {
            top = top.max(logits[first + class]);
        }
        let mut sum = select(binary, share(-top), 0.0f32);
        for class in 0..classes {
            sum += share(logits[first + class] - top);
        }
        if averages {
            let right = logits[first + label.min(classes - 1)];
            total += top - select(binary, right * label as f32, right) + sum.ln();
        } else {
            for class in 0..classes {
                let wanted = select(select(binary, 1usize, class) == label, 1.0f32, 0.0f32);
                slopes[first + class] =
                    (share(logits[first + class] - top) / sum - wanted) / batch as f32;
            }
        }
    }
    if averages {
        loss[0] = total / batch as f32;
    }
}

impl Kernel for CubeBackend {
    fn surprise(logits: CubeTensor, labels: Vec<i32>) -> [CubeTensor; 2] {
        let [batch, classes] = logits.shape().dims();
        let results = [empty(&logits, [1]), empty(&logits, [batch, classes])];
        let (groups, group) = grid(&logits, batch + 1);
        // SAFETY: every buffer is contiguous, there is a label for each row, and labels are clamped.
        unsafe {
            surprise::launch_unchecked(
                &logits.client,
                groups,
                group,
                buffer(&logits),
                buffer(&upload(&logits, labels)),
                buffer(&results[0]),
                buffer(&results[1]),
                batch,
                classes,
            );
        }
        results
    }
}
