//! The word vectors' gradient on a GPU. The host sorts the places by word, so that one thread can add
//! up all of a word's errors in one column.

use burn::backend::{TensorMetadata, ops::FloatTensorOps};
use burn_cubecl::{CubeBackend, tensor::CubeTensor};
use cubecl::prelude::*;

use super::Kernel;
use crate::kernel::gpu::{buffer, grid, upload, vector_size, writable};

/// `pairs` holds (word, place) after (word, place). `table` arrives as zeros.
#[cube(launch_unchecked)]
fn gather<N: Size>(
    errors: &[Vector<f32, N>],
    pairs: &[i32],
    table: &mut [Vector<f32, N>],
    count: usize,
    width: usize,
) {
    let first = ABSOLUTE_POS / width;
    let column = ABSOLUTE_POS % width;
    if first >= count {
        terminate!();
    }
    let word = pairs[2 * first];
    if first == 0 || pairs[2 * (first.max(1) - 1)] != word {
        let mut sum = Vector::<f32, N>::new(0.0f32);
        for pair in first..count {
            if pairs[2 * pair] != word {
                break;
            }
            sum += errors[pairs[2 * pair + 1] as usize * width + column];
        }
        table[word as usize * width + column] = sum;
    }
}

impl Kernel for CubeBackend {
    fn gather_errors(errors: CubeTensor, rows: &[i32], height: usize) -> CubeTensor {
        let [count, width] = errors.shape().dims();
        let mut pairs: Vec<[i32; 2]> = (0..).zip(rows).map(|(place, &row)| [row, place]).collect();
        pairs.sort_unstable();
        let table = Self::float_zeros([height, width].into(), &errors.device, errors.dtype.into());
        let (table, size) = (writable(table), vector_size(width));
        let (groups, group) = grid(&table, count * width / size);
        // SAFETY: every buffer is contiguous, places count the rows of `errors`, and words are rows of the table.
        unsafe {
            gather::launch_unchecked(
                &table.client,
                groups,
                group,
                size,
                buffer(&errors),
                buffer(&upload(&table, pairs.into_flattened())),
                buffer(&table),
                count,
                width / size,
            );
        }
        table
    }
}
