//! Cross-entropy and its gradient in one pass.
//!
//! The plain definition is [`Pass::cross_entropy`](crate::model::Pass::cross_entropy).

mod cpu;
#[cfg(feature = "webgpu")]
mod gpu;

use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::{Autodiff, Backend, Dispatch, backend_extension, tensor::FloatTensor};
use burn::tensor::Tensor;

pub use cpu::row_loss;

/// The mean loss of `[batch, classes]` logits. A single logit is that of class 1, against 0 for class 0.
pub fn run(logits: Tensor<2>, labels: &[usize]) -> Tensor<1> {
    let labels = labels.iter().map(|&label| label as i32).collect();
    Tensor::from_dispatch(Dispatch::loss(logits.into_dispatch(), labels))
}

/// The arithmetic on one device.
trait Kernel: Backend {
    /// The mean loss, and its slope by each logit.
    fn surprise(logits: FloatTensor<Self>, labels: Vec<i32>) -> [FloatTensor<Self>; 2];
}

#[backend_extension(Autodiff, Flex, Cube: cfg(feature = "webgpu"))]
trait Loss: Backend {
    fn loss(logits: FloatTensor<Self>, labels: Vec<i32>) -> FloatTensor<Self>;
}

impl<B: Kernel> Loss for B {
    fn loss(logits: FloatTensor<B>, labels: Vec<i32>) -> FloatTensor<B> {
        let [loss, _] = B::surprise(logits, labels);
        loss
    }
}

impl<B: Kernel, C: CheckpointStrategy> Loss for Autodiff<B, C> {
    fn loss(logits: FloatTensor<Self>, labels: Vec<i32>) -> FloatTensor<Self> {
        let (logits, node) = logits.into_parts();
        let [loss, slopes] = B::surprise(logits, labels);
        super::track::<B, C, 1>([node], loss, move |dy, _| {
            [Some(B::float_mul(slopes.clone(), B::float_reshape(dy, [1, 1].into())))]
        })
    }
}
