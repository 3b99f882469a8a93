//! Looking up word vectors, with a gradient that a GPU sums in parallel.
//!
//! The plain definition is [`Pass::embed`](crate::model::Pass::embed).

#[cfg(feature = "webgpu")]
mod gpu;

use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::{Autodiff, Backend, Dispatch, Flex, TensorMetadata};
use burn::backend::{backend_extension, tensor::FloatTensor};
use burn::tensor::{Tensor, TensorData};

use super::lanes::{Flat, Span, dense, tensor};

/// These rows of a table.
pub fn run(table: Tensor<2>, rows: Vec<i32>) -> Tensor<2> {
    Tensor::from_dispatch(Dispatch::look_up(table.into_dispatch(), rows))
}

/// The backward pass on one device.
trait Kernel: Backend {
    /// A table of this `height`, whose rows hold the sums of their errors.
    fn gather_errors(errors: FloatTensor<Self>, rows: &[i32], height: usize) -> FloatTensor<Self>;
}

impl Kernel for Flex {
    fn gather_errors(errors: Flat, rows: &[i32], height: usize) -> Flat {
        let ([_, width], errors) = (errors.shape().dims(), dense(errors));
        let mut table = vec![0.0; height * width];
        for (errors, &row) in errors.storage::<f32>().chunks(width).zip(rows) {
            let sums = &mut table[row as usize * width..][..width];
            Span::each(
                width,
                #[inline(always)]
                |span| span.store(sums, span.load(sums) + span.load(errors)),
            );
        }
        tensor(table, [height, width])
    }
}

#[backend_extension(Autodiff, Flex, Cube: cfg(feature = "webgpu"))]
trait LookUp: Backend {
    fn look_up(table: FloatTensor<Self>, rows: Vec<i32>) -> FloatTensor<Self>;
}

impl<B: Kernel> LookUp for B {
    fn look_up(table: FloatTensor<B>, rows: Vec<i32>) -> FloatTensor<B> {
        let shape = [rows.len()];
        let rows = B::int_from_data(TensorData::new(rows, shape), &table.device());
        B::float_select(table, 0, rows)
    }
}

impl<B: Kernel, C: CheckpointStrategy> LookUp for Autodiff<B, C> {
    fn look_up(table: FloatTensor<Self>, rows: Vec<i32>) -> FloatTensor<Self> {
        let (table, node) = table.into_parts();
        let (height, vectors) = (table.shape()[0], B::look_up(table, rows.clone()));
        super::track::<B, C, 1>([node], vectors, move |dy, _| {
            [Some(B::gather_errors(dy, &rows, height))]
        })
    }
}
