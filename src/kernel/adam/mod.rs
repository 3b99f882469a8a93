//! One Adam update (Kingma and Ba, 2015) in one pass over memory, with PyTorch's constants:
//!
//! ```text
//! m ← β₁ m + (1 − β₁) g     v ← β₂ v + (1 − β₂) g²     θ ← θ − h m̂ / (√v̂ + ε)
//! ```
//!
//! where m̂ and v̂ undo the moments' pull towards their start at zero.

mod cpu;
#[cfg(feature = "webgpu")]
mod gpu;

use burn::backend::{Backend, Dispatch, backend_extension, tensor::FloatTensor};
use burn::tensor::Tensor;

const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.999;
const EPSILON: f32 = 1e-8;

/// The new weight and moments `[θ, m, v]`. The gradient is `grad × scale`, where `scale` is one
/// number; `step` counts from 1. Unshared tensors are changed in place.
pub fn update(
    state: [Tensor<1>; 3],
    grad: Tensor<1>,
    scale: Tensor<1>,
    step_size: f64,
    step: u32,
) -> [Tensor<1>; 3] {
    let unbias = |beta: f32| 1.0 - f64::from(beta).powf(step.into());
    // m̂ / (√v̂ + ε) is rearranged, so that the kernel needs only these two numbers.
    let rate = step_size * unbias(BETA_2).sqrt() / unbias(BETA_1);
    let floor = f64::from(EPSILON) * unbias(BETA_2).sqrt();
    let [weight, m, v] = state.map(Tensor::into_dispatch);
    let (grad, scale) = (grad.into_dispatch(), scale.into_dispatch());
    let (weight, m, v) = Dispatch::adam(weight, m, v, grad, scale, rate as f32, floor as f32);
    [weight, m, v].map(Tensor::from_dispatch)
}

#[backend_extension(Flex, Cube: cfg(feature = "webgpu"))]
trait Adam: Backend {
    fn adam(
        weight: FloatTensor<Self>,
        m: FloatTensor<Self>,
        v: FloatTensor<Self>,
        grad: FloatTensor<Self>,
        scale: FloatTensor<Self>,
        rate: f32,
        floor: f32,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>);
}
