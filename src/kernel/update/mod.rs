//! The optimisers' updates, each in one pass over memory. Unshared tensors are changed in place.
//!
//! The gradient is always `grad × scale`, where `scale` is one number on the device.

mod cpu;
#[cfg(feature = "webgpu")]
mod gpu;

use burn::backend::{Backend, Dispatch, backend_extension, tensor::FloatTensor};
use burn::tensor::Tensor;

const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.999;
const EPSILON: f32 = 1e-8;

/// Adam (Kingma and Ba, 2015), with PyTorch's constants. Gives the new `[θ, m, v]`:
///
/// ```text
/// m ← β₁ m + (1 − β₁) g     v ← β₂ v + (1 − β₂) g²     θ ← θ − h m̂ / (√v̂ + ε)
/// ```
///
/// where m̂ and v̂ undo the moments' pull towards their start at zero. `step` counts from 1.
pub fn adam(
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

/// Gradient descent. Gives the new `[θ, v]`: v ← momentum v + g, and θ ← θ − h v.
pub fn descend(
    state: [Tensor<1>; 2],
    grad: Tensor<1>,
    scale: Tensor<1>,
    step_size: f64,
    momentum: f32,
) -> [Tensor<1>; 2] {
    let ([weight, v], [grad, scale]) =
        (state.map(Tensor::into_dispatch), [grad, scale].map(Tensor::into_dispatch));
    let (weight, v) = Dispatch::descend(weight, v, grad, scale, step_size as f32, momentum);
    [weight, v].map(Tensor::from_dispatch)
}

/// The length of some tensors, taken together as one vector.
pub fn length(tensors: &[Tensor<1>]) -> Tensor<1> {
    let device = tensors[0].device();
    // A GPU's threads each keep a sum of their own.
    let sums = Tensor::<1>::zeros([if super::is_cpu(&device) { 1 } else { 4096 }], &device);
    let add =
        |sums, tensor: &Tensor<1>| Dispatch::add_squares(sums, tensor.clone().into_dispatch());
    Tensor::<1>::from_dispatch(tensors.iter().fold(sums.into_dispatch(), add)).sum().sqrt()
}

#[backend_extension(Flex, Cube: cfg(feature = "webgpu"))]
trait Update: Backend {
    fn adam(
        weight: FloatTensor<Self>,
        m: FloatTensor<Self>,
        v: FloatTensor<Self>,
        grad: FloatTensor<Self>,
        scale: FloatTensor<Self>,
        rate: f32,
        floor: f32,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>);

    fn descend(
        weight: FloatTensor<Self>,
        v: FloatTensor<Self>,
        grad: FloatTensor<Self>,
        scale: FloatTensor<Self>,
        rate: f32,
        momentum: f32,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);

    /// Raises the total of `sums` by that of x².
    fn add_squares(sums: FloatTensor<Self>, x: FloatTensor<Self>) -> FloatTensor<Self>;
}
