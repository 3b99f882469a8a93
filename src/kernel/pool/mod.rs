//! Max pooling of channels-last maps. The error flows back to each window's first winner.
//!
//! The plain definition is [`Pass::max_pool`](crate::model::Pass::max_pool).

mod cpu;
#[cfg(feature = "webgpu")]
mod gpu;

use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::{Autodiff, Backend, Dispatch, TensorMetadata};
use burn::backend::{backend_extension, tensor::FloatTensor};
use burn::tensor::Tensor;

/// Windows of `[height, width]` lie side by side. What is left over at the far edges is dropped.
pub fn run(x: Tensor<4>, window: [usize; 2]) -> Tensor<4> {
    Tensor::from_dispatch(Dispatch::pool(x.into_dispatch(), window))
}

/// The shape of the result.
fn pooled([batch, down, across, channels]: [usize; 4], window: [usize; 2]) -> [usize; 4] {
    [batch, down / window[0], across / window[1], channels]
}

/// The arithmetic on one device.
pub(super) trait Kernel: Backend {
    /// The maxima, and where in its window each stands, counted row by row.
    fn maxima(x: FloatTensor<Self>, window: [usize; 2]) -> [FloatTensor<Self>; 2];

    /// Maps of this `shape` that hold each error at its winner, and zero elsewhere.
    fn route(
        errors: FloatTensor<Self>,
        winners: FloatTensor<Self>,
        shape: [usize; 4],
        window: [usize; 2],
    ) -> FloatTensor<Self>;
}

#[backend_extension(Autodiff, Flex, Cube: cfg(feature = "webgpu"))]
trait Pool: Backend {
    fn pool(x: FloatTensor<Self>, window: [usize; 2]) -> FloatTensor<Self>;
}

impl<B: Kernel> Pool for B {
    fn pool(x: FloatTensor<B>, window: [usize; 2]) -> FloatTensor<B> {
        let [maxima, _] = B::maxima(x, window);
        maxima
    }
}

impl<B: Kernel, C: CheckpointStrategy> Pool for Autodiff<B, C> {
    fn pool(x: FloatTensor<Self>, window: [usize; 2]) -> FloatTensor<Self> {
        let (x, node) = x.into_parts();
        let (shape, [maxima, winners]) = (x.shape().dims(), B::maxima(x, window));
        super::track::<B, C, 1>([node], maxima, move |dy, _| {
            [Some(B::route(dy, winners.clone(), shape, window))]
        })
    }
}
