//! Losses.

use burn::tensor::Tensor;

use super::activation::FLAT;

/// The mean of −y log σ(x) − (1 − y) log(1 − σ(x)), arranged so that nothing overflows:
/// max(x, 0) − x y + log(1 + e^−|x|).
pub fn binary_cross_entropy(logits: Tensor<1>, targets: Tensor<1>) -> Tensor<1> {
    let size = logits.clone().abs();
    // Written this way, max(x, 0) has the slope ½ at zero, which makes the whole slope right there.
    let positive_part = (logits.clone() + size.clone()) * 0.5;
    let remainder = size.clamp_max(FLAT).neg().exp().log1p();
    (positive_part - logits * targets + remainder).mean()
}
