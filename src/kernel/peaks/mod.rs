//! A convolution along texts, then each filter's maximum over time. Only the winning window of each
//! text and filter has a gradient, so the backward pass skips all the others.
//!
//! The plain definition is [`Pass::peaks`](crate::model::Pass::peaks).

mod cpu;
#[cfg(feature = "webgpu")]
mod gpu;

use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::{Autodiff, Backend, Dispatch, TensorMetadata};
use burn::backend::{backend_extension, tensor::FloatTensor};
use burn::tensor::Tensor;

use super::{conv, pool};
use crate::model::Sweep;

/// `[batch, 1, 1, outputs]`. `x` is `[batch, time, 1, inputs]`, and `filters` is `[outputs, height, inputs]`.
/// `handicaps`, `[batch, windows, 1, 1]`, is added to the windows before they compete.
pub fn run(x: Tensor<4>, filters: Tensor<3>, handicaps: Tensor<4>) -> Tensor<4> {
    let (x, filters) = (x.into_dispatch(), filters.into_dispatch());
    Tensor::from_dispatch(Dispatch::peaks(x, filters, handicaps.into_dispatch()))
}

/// The backward pass on one device. `errors` and `winners` are shaped like the result.
trait Kernel: conv::Kernel + pool::Kernel {
    /// The gradients of `x` and of the filters.
    fn blame(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        errors: FloatTensor<Self>,
        winners: FloatTensor<Self>,
    ) -> [FloatTensor<Self>; 2];
}

fn forward<B: Kernel>(
    x: FloatTensor<B>,
    filters: FloatTensor<B>,
    handicaps: FloatTensor<B>,
) -> [FloatTensor<B>; 2] {
    let [outputs, height, inputs] = filters.shape().dims();
    let bank = B::float_reshape(filters, [outputs, height, 1, inputs].into());
    let maps = B::biased(x, B::float_permute(bank, &[1, 2, 3, 0]), None, Sweep::VALID);
    let windows = maps.shape()[1];
    B::maxima(B::float_add(maps, handicaps), [windows, 1])
}

#[backend_extension(Autodiff, Flex, Cube: cfg(feature = "webgpu"))]
trait Peaks: Backend {
    fn peaks(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        handicaps: FloatTensor<Self>,
    ) -> FloatTensor<Self>;
}

impl<B: Kernel> Peaks for B {
    fn peaks(
        x: FloatTensor<B>,
        filters: FloatTensor<B>,
        handicaps: FloatTensor<B>,
    ) -> FloatTensor<B> {
        let [peaks, _] = forward::<B>(x, filters, handicaps);
        peaks
    }
}

impl<B: Kernel, C: CheckpointStrategy> Peaks for Autodiff<B, C> {
    fn peaks(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        handicaps: FloatTensor<Self>,
    ) -> FloatTensor<Self> {
        let [(x, x_node), (filters, filters_node), (handicaps, _)] =
            [x, filters, handicaps].map(|input| input.into_parts());
        let [peaks, winners] = forward::<B>(x.clone(), filters.clone(), handicaps);
        super::track::<B, C, 2>([x_node, filters_node], peaks, move |dy, _| {
            B::blame(x.clone(), filters.clone(), dy, winners.clone()).map(Some)
        })
    }
}
