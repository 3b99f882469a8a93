//! A direct convolution of channels-last maps on the CPU, forward and backward.
//!
//! The plain definition is [`Conv::plain`](crate::model::resnet::Conv::plain).

mod tiles;

use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops};
use burn::backend::{Autodiff, Backend, Dispatch, Flex, TensorMetadata, backend_extension};
use burn::backend::{ops::FloatTensorOps, tensor::FloatTensor};
use burn::tensor::Tensor;

use super::lanes::{dense, tensor};
use tiles::Windows;

/// `x` is `[batch, side, side, inputs]`, and `weight` is `[outputs, inputs, size, size]` with an odd size.
pub fn run(x: Tensor<4>, weight: Tensor<4>, bias: Tensor<1>, stride: usize) -> Tensor<4> {
    Tensor::from_dispatch(Dispatch::convolve(
        x.into_dispatch(),
        weight.into_dispatch(),
        bias.into_dispatch(),
        stride,
    ))
}

#[backend_extension(Autodiff, Flex)]
trait Convolve: Backend {
    fn convolve(
        x: FloatTensor<Self>,
        weight: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        stride: usize,
    ) -> FloatTensor<Self>;
}

impl Convolve for Flex {
    fn convolve(
        x: FloatTensor<Self>,
        weight: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        stride: usize,
    ) -> FloatTensor<Self> {
        let ([batch, side, ..], [outputs, inputs, size, _]) =
            (x.shape().dims::<4>(), weight.shape().dims());
        let (x, weight, bias) = (dense(x), dense(weight), dense(bias));
        let weight = weight.storage::<f32>();
        let windows = Windows::new(x.storage(), [batch, side, inputs], size, stride, 1, side);
        let y = windows.convolve(bias.storage(), |output, tap, input| {
            weight[(output * inputs + input) * size * size + tap]
        });
        tensor(y, [batch, side.div_ceil(stride), side.div_ceil(stride), outputs])
    }
}

impl<C: CheckpointStrategy> Convolve for Autodiff<Flex, C> {
    fn convolve(
        x: FloatTensor<Self>,
        weight: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        stride: usize,
    ) -> FloatTensor<Self> {
        let [(x, x_node), (weight, weight_node), (bias, bias_node)] =
            [x, weight, bias].map(|input| input.into_parts());
        let y = Flex::convolve(x.clone(), weight.clone(), bias, stride);
        super::track::<_, _, C, 3>(Back, [x_node, weight_node, bias_node], (x, weight, stride), y)
    }
}

#[derive(Debug)]
struct Back;

impl Backward<Flex, 3> for Back {
    type State = (FloatTensor<Flex>, FloatTensor<Flex>, usize);

    fn backward(self, ops: Ops<Self::State, 3>, grads: &mut Gradients, _: &mut Checkpointer) {
        let (x, weight, stride) = ops.state;
        let (x, weight, dy) = (dense(x), dense(weight), dense(grads.consume::<Flex>(&ops.node)));
        let ([batch, side, ..], [outputs, inputs, size, _]) =
            (x.shape().dims::<4>(), weight.shape().dims());
        let [x_node, weight_node, bias_node] = ops.parents;
        if let Some(node) = x_node {
            // The error, spread out to the input's size, is convolved with the kernel turned by 180°.
            let (weight, taps) = (weight.storage::<f32>(), size * size);
            let windows = Windows::new(
                dy.storage(),
                [batch, side.div_ceil(stride), outputs],
                size,
                1,
                stride,
                side,
            );
            let dx = windows.convolve(&vec![0.0; inputs], |input, tap, output| {
                weight[(output * inputs + input) * taps + taps - 1 - tap]
            });
            grads.register::<Flex>(node.id, tensor(dx, [batch, side, side, inputs]));
        }
        if let Some(node) = weight_node {
            let windows = Windows::new(x.storage(), [batch, side, inputs], size, stride, 1, side);
            grads.register::<Flex>(
                node.id,
                tensor(windows.correlate(dy.storage(), outputs), [outputs, inputs, size, size]),
            );
        }
        if let Some(node) = bias_node {
            let rows = [dy.shape().num_elements() / outputs, outputs];
            let sums = Flex::float_sum_dim(Flex::float_reshape(dy, rows.into()), 0);
            grads.register::<Flex>(node.id, Flex::float_reshape(sums, [outputs].into()));
        }
    }
}
