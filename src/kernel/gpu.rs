//! What the GPU's kernels share.

use burn::backend::{TensorMetadata, ops::IntTensorOps};
use burn::tensor::{Shape, TensorData};
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::{CubeBackend, ops::numeric::empty_device_contiguous_dtype, tensor::CubeTensor};
use cubecl::{calculate_cube_count_elemwise, prelude::*};

/// About as many threads as keep a graphics card busy.
const BUSY: usize = 16_384;

/// Room for a result, on the device of `like`.
pub fn empty(like: &CubeTensor, shape: impl Into<Shape>) -> CubeTensor {
    let (client, device) = (like.client.clone(), like.device.clone());
    empty_device_contiguous_dtype(client, device, shape.into(), like.dtype)
}

/// A kernel's argument: the tensor, stored row by row.
pub fn buffer(tensor: &CubeTensor) -> BufferArg {
    into_contiguous(tensor.clone()).into_buffer_arg()
}

/// A kernel's argument: whole numbers from the host.
pub fn upload(like: &CubeTensor, values: Vec<i32>) -> CubeTensor {
    let shape = [values.len()];
    CubeBackend::int_from_data(TensorData::new(values, shape), &like.device)
}

/// The tensor, stored row by row in a buffer that a kernel may overwrite.
pub fn writable(tensor: CubeTensor) -> CubeTensor {
    let tensor = into_contiguous(tensor);
    if tensor.can_mut() { tensor } else { tensor.copy() }
}

/// Workgroups that hold at least this many threads. A kernel has to turn away the rest.
pub fn grid(like: &CubeTensor, threads: usize) -> (CubeCount, CubeDim) {
    let group = CubeDim::new_1d(64);
    (calculate_cube_count_elemwise(&like.client, threads, group), group)
}

/// How many of a row's numbers a thread takes as one vector.
pub fn vector_size(row: usize) -> usize {
    if row.is_multiple_of(4) { 4 } else { 1 }
}

/// A long sum is cut into shares for threads, since WebGPU has no atomic floats. Gives the rows in a
/// share and the number of shares, where each share takes `threads`.
pub fn shares(rows: usize, threads: usize) -> (usize, usize) {
    let share = rows.div_ceil(BUSY.div_ceil(threads).min(256)).max(32);
    (share, rows.div_ceil(share))
}

#[cube(launch_unchecked)]
fn add_shares(shares: &[f32], total: &mut [f32], count: usize, size: usize) {
    if ABSOLUTE_POS < size {
        let mut sum = 0.0f32;
        for share in 0..count {
            sum += shares[share * size + ABSOLUTE_POS];
        }
        total[ABSOLUTE_POS] = sum;
    }
}

/// Adds up the first dimension of `[shares, rows, columns]`. The result keeps it, with size 1.
pub fn total(shares: CubeTensor) -> CubeTensor {
    let [count, rows, columns] = shares.shape().dims();
    if count == 1 {
        return shares;
    }
    let total = empty(&shares, [1, rows, columns]);
    let (groups, group) = grid(&total, rows * columns);
    // SAFETY: both buffers are contiguous, with the sizes that are passed.
    unsafe {
        let (from, to) = (buffer(&shares), buffer(&total));
        add_shares::launch_unchecked(&total.client, groups, group, from, to, count, rows * columns);
    }
    total
}
