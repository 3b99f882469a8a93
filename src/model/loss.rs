//! Losses.

use burn::tensor::{Tensor, activation::log_softmax};

use super::activation::FLAT;
use crate::device::floats;

/// The mean of −y log σ(x) − (1 − y) log(1 − σ(x)), arranged so that nothing overflows:
/// max(x, 0) − x y + log(1 + e^−|x|).
pub fn binary_cross_entropy(logits: Tensor<1>, targets: Tensor<1>) -> Tensor<1> {
    let size = logits.clone().abs();
    // Written this way, max(x, 0) has the slope ½ at zero, which makes the whole slope right there.
    let positive_part = (logits.clone() + size.clone()) * 0.5;
    let remainder = size.clamp_max(FLAT).neg().exp().log1p();
    (positive_part - logits * targets + remainder).mean()
}

/// The mean of −log softmax(x) at each row's label. `logits` is `[batch, classes]`.
pub fn cross_entropy(logits: Tensor<2>, labels: &[usize]) -> Tensor<1> {
    let [batch, classes] = logits.dims();
    let share =
        |at: usize| if labels[at / classes] == at % classes { 1.0 / batch as f32 } else { 0.0 };
    let shares = floats(
        (0..batch * classes).map(share).collect(),
        [batch, classes],
        &logits.device().without_autodiff(),
    );
    (log_softmax(logits, 1) * shares).sum().neg()
}
