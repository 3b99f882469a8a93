//! Batch normalisation of `[rows, features]` in training, forward and backward.
//!
//! The plain definition is burn's `batch_norm_train`.

mod cpu;
#[cfg(feature = "webgpu")]
mod gpu;

use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::{Autodiff, AutodiffBackend, Backend, Dispatch};
use burn::backend::{backend_extension, tensor::FloatTensor};
use burn::tensor::Tensor;

/// The output, and the batch's mean and variance, through which no gradient flows.
pub fn run(x: Tensor<2>, gamma: Tensor<1>, beta: Tensor<1>) -> (Tensor<2>, [Tensor<1>; 2]) {
    let (y, mean, variance) =
        Dispatch::normalise(x.into_dispatch(), gamma.into_dispatch(), beta.into_dispatch());
    (Tensor::from_dispatch(y), [mean, variance].map(Tensor::from_dispatch))
}

/// The two passes on one device.
trait Kernel: Backend {
    /// From `[x, γ, β]` to `[y, mean, variance]`.
    fn forward(inputs: [FloatTensor<Self>; 3]) -> [FloatTensor<Self>; 3];

    /// From `[x, γ, mean, variance]` to the gradients of x, γ and β. With x̂ the normalised input,
    /// dx = γ / σ · (dy − mean(dy) − x̂ mean(dy x̂)).
    fn backward(dy: FloatTensor<Self>, saved: [FloatTensor<Self>; 4]) -> [FloatTensor<Self>; 3];
}

#[backend_extension(Autodiff, Flex, Cube: cfg(feature = "webgpu"))]
trait Normalise: Backend {
    fn normalise(
        x: FloatTensor<Self>,
        gamma: FloatTensor<Self>,
        beta: FloatTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>);
}

impl<B: Kernel> Normalise for B {
    fn normalise(
        x: FloatTensor<B>,
        gamma: FloatTensor<B>,
        beta: FloatTensor<B>,
    ) -> (FloatTensor<B>, FloatTensor<B>, FloatTensor<B>) {
        B::forward([x, gamma, beta]).into()
    }
}

impl<B: Kernel, C: CheckpointStrategy> Normalise for Autodiff<B, C> {
    fn normalise(
        x: FloatTensor<Self>,
        gamma: FloatTensor<Self>,
        beta: FloatTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>) {
        let [(x, x_node), (gamma, gamma_node), (beta, beta_node)] =
            [x, gamma, beta].map(|input| input.into_parts());
        let [y, mean, variance] = B::forward([x.clone(), gamma.clone(), beta]);
        let saved = [x, gamma, mean.clone(), variance.clone()];
        let y = super::track::<B, C, 3>([x_node, gamma_node, beta_node], y, move |dy, _| {
            B::backward(dy, saved.clone()).map(Some)
        });
        (y, Self::from_inner(mean), Self::from_inner(variance))
    }
}
