//! A whole recurrence as one operation, forward and backward.
//!
//! The plain definition is [`Recurrence::unroll`]. It costs some twenty tensor operations a step;
//! this costs one kernel for all steps, and a product afterwards for the gradient of W.

mod cpu;
#[cfg(feature = "webgpu")]
mod gpu;

use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::backend::{
    Autodiff, AutodiffBackend, Backend, Dispatch, TensorMetadata, backend_extension,
};
use burn::tensor::{Slice, Tensor};

use super::conv::{self, Geometry};
use crate::device::ints;
use crate::model::{recurrent::Recurrence, sequences::Lengths};
use crate::spec::{Activation, Cell};

/// A GPU gives each unit a thread of one workgroup, and WebGPU promises no more threads than this.
const MAX_WIDTH: usize = 256;

/// Whether the kernels can run this recurrence.
pub fn covers(recurrence: Recurrence, width: usize) -> bool {
    use Activation::{Relu, Swish, Tanh};
    width <= MAX_WIDTH && matches!(recurrence.activation, Relu | Swish | Tanh)
}

/// The states, `[time, batch, width]`, and the sums inside σ and φ, shaped like `ux`.
/// Arguments are those of [`Recurrence::unroll`].
pub fn run(
    recurrence: Recurrence,
    ux: Tensor<3>,
    w: Tensor<2>,
    lengths: &Lengths,
) -> (Tensor<3>, Tensor<3>) {
    let each = lengths.each.iter().map(|&length| length as i32).collect();
    let each = ints(each, [lengths.each.len()], &ux.device().without_autodiff());
    let (states, sums) =
        Dispatch::recur(ux.into_dispatch(), w.into_dispatch(), each.into_dispatch(), recurrence);
    (Tensor::from_dispatch(states), Tensor::from_dispatch(sums).without_autodiff())
}

#[backend_extension(Autodiff, Flex, Cube: cfg(feature = "webgpu"))]
trait Recur: Backend {
    fn recur(
        ux: FloatTensor<Self>,
        w: FloatTensor<Self>,
        lengths: IntTensor<Self>,
        recurrence: Recurrence,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);
}

/// What the forward pass keeps for the backward pass.
#[derive(Clone, Debug)]
struct Saved<B: Backend> {
    recurrence: Recurrence,
    w: FloatTensor<B>,
    lengths: IntTensor<B>,
    /// `[time, batch, parts × width]`.
    sums: FloatTensor<B>,
    /// `[planes, time × batch, width]`. Plane 0 is the h that each step began with. Plane 1 is a
    /// GRU's r ∘ h, or the c that an LSTM's step began with.
    history: FloatTensor<B>,
}

/// The number of planes in [`Saved::history`].
fn planes(cell: Cell) -> usize {
    if matches!(cell, Cell::Gru | Cell::Lstm) { 2 } else { 1 }
}

/// The two passes on one device.
trait Kernel: conv::Kernel {
    /// The states, which are zero at padding.
    fn forward(
        ux: FloatTensor<Self>,
        w: FloatTensor<Self>,
        lengths: IntTensor<Self>,
        recurrence: Recurrence,
    ) -> (FloatTensor<Self>, Saved<Self>);

    /// From the gradient of the states to that of the sums, which is also that of U x.
    fn backward(grad: FloatTensor<Self>, saved: &Saved<Self>) -> FloatTensor<Self>;
}

impl<B: Kernel> Recur for B {
    fn recur(
        ux: FloatTensor<B>,
        w: FloatTensor<B>,
        lengths: IntTensor<B>,
        recurrence: Recurrence,
    ) -> (FloatTensor<B>, FloatTensor<B>) {
        let (states, saved) = B::forward(ux, w, lengths, recurrence);
        (states, saved.sums)
    }
}

impl<B: Kernel, C: CheckpointStrategy> Recur for Autodiff<B, C> {
    fn recur(
        ux: FloatTensor<Self>,
        w: FloatTensor<Self>,
        lengths: IntTensor<Self>,
        recurrence: Recurrence,
    ) -> (FloatTensor<Self>, FloatTensor<Self>) {
        let ((ux, ux_node), (w, w_node)) = (ux.into_parts(), w.into_parts());
        let (states, saved) = B::forward(ux, w, lengths, recurrence);
        let sums = Self::from_inner(saved.sums.clone());
        let through_time = move |dy, [_, of_w]: [bool; 2]| {
            let d_sums = B::backward(dy, &saved);
            [Some(d_sums.clone()), of_w.then(|| weight_gradient(d_sums, &saved))]
        };
        (super::track::<B, C, 2>([ux_node, w_node], states, through_time), sums)
    }
}

/// dW = Σ over steps and sequences of d_sumsᵀ · (what W multiplied there).
fn weight_gradient<B: Kernel>(d_sums: FloatTensor<B>, saved: &Saved<B>) -> FloatTensor<B> {
    let [_, rows, width] = saved.history.shape().dims();
    let [stacked, _] = saved.w.shape().dims();
    let d_sums = B::float_reshape(d_sums, [rows, stacked].into());
    let product = |columns: std::ops::Range<usize>, plane: usize| {
        let count = columns.len();
        let d_sums = B::float_slice(d_sums.clone(), &[Slice::from(0..rows), columns.into()]);
        let planes = [plane..plane + 1, 0..rows, 0..width].map(Slice::from);
        let multiplied =
            B::float_reshape(B::float_slice(saved.history.clone(), &planes), [rows, width].into());
        let product = B::correlate(d_sums, multiplied, Geometry::dense(rows, count, width));
        let product = B::float_reshape(product, [count + 1, width].into());
        B::float_slice(product, &[0..count, 0..width].map(Slice::from))
    };
    match saved.recurrence.cell {
        Cell::Gru => {
            B::float_cat(vec![product(0..2 * width, 0), product(2 * width..stacked, 1)], 0)
        }
        _ => product(0..stacked, 0),
    }
}
