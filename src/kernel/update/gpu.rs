//! The updates on a GPU: a thread for each vector of numbers.

use burn::backend::TensorMetadata;
use burn_cubecl::{CubeBackend, tensor::CubeTensor};
use cubecl::prelude::*;

use super::{BETA_1, BETA_2, Update};
use crate::kernel::gpu::{buffer, grid, vector_size, writable};

#[cube(launch_unchecked)]
fn adam<N: Size>(
    weight: &mut [Vector<f32, N>],
    m: &mut [Vector<f32, N>],
    v: &mut [Vector<f32, N>],
    grad: &[Vector<f32, N>],
    scale: &[f32],
    count: usize,
    rate: f32,
    floor: f32,
) {
    let i = ABSOLUTE_POS;
    if i < count {
        let g = grad[i] * Vector::new(scale[0]);
        let mean = m[i] * Vector::new(BETA_1) + g * Vector::new(1.0 - BETA_1);
        let square = v[i] * Vector::new(BETA_2) + g * g * Vector::new(1.0 - BETA_2);
        m[i] = mean;
        v[i] = square;
        weight[i] -= mean * Vector::new(rate) / (square.sqrt() + Vector::new(floor));
    }
}

#[cube(launch_unchecked)]
fn descend(
    weight: &mut [f32],
    v: &mut [f32],
    grad: &[f32],
    scale: &[f32],
    count: usize,
    rate: f32,
    momentum: f32,
) {
    let i = ABSOLUTE_POS;
    if i < count {
        let velocity = v[i] * momentum + grad[i] * scale[0];
        v[i] = velocity;
        weight[i] -= velocity * rate;
    }
}

#[cube(launch_unchecked)]
fn add_squares(sums: &mut [f32], x: &[f32], count: usize, threads: usize) {
    if ABSOLUTE_POS < threads {
        let mut sum = 0.0f32;
        for i in range_stepped(ABSOLUTE_POS, count, threads) {
            sum += x[i] * x[i];
        }
        sums[ABSOLUTE_POS] += sum;
    }
}

impl Update for CubeBackend {
    fn adam(
        weight: CubeTensor,
        m: CubeTensor,
        v: CubeTensor,
        grad: CubeTensor,
        scale: CubeTensor,
        rate: f32,
        floor: f32,
    ) -> (CubeTensor, CubeTensor, CubeTensor) {
        let (state, count) = ([weight, m, v].map(writable), grad.shape().num_elements());
        let (size, [weight, m, v]) = (vector_size(count), state.each_ref().map(buffer));
        let (groups, group) = grid(&grad, count / size);
        // SAFETY: the four long buffers are contiguous with `count` numbers, and `scale` has one.
        unsafe {
            adam::launch_unchecked(
                &grad.client,
                groups,
                group,
                size,
                weight,
                m,
                v,
                buffer(&grad),
                buffer(&scale),
                count / size,
                rate,
                floor,
            );
        }
        state.into()
    }

    fn descend(
        weight: CubeTensor,
        v: CubeTensor,
        grad: CubeTensor,
        scale: CubeTensor,
        rate: f32,
        momentum: f32,
    ) -> (CubeTensor, CubeTensor) {
        let (state, count) = ([weight, v].map(writable), grad.shape().num_elements());
        let ([weight, v], (groups, group)) = (state.each_ref().map(buffer), grid(&grad, count));
        let (client, [grad, scale]) = (&grad.client, [&grad, &scale].map(buffer));
        // SAFETY: as for Adam.
        unsafe {
            descend::launch_unchecked(
                client, groups, group, weight, v, grad, scale, count, rate, momentum,
            );
        }
        state.into()
    }

    fn add_squares(sums: CubeTensor, x: CubeTensor) -> CubeTensor {
        let (sums, count) = (writable(sums), x.shape().num_elements());
        let threads = sums.shape().num_elements().min(count);
        let ((groups, group), [to, from]) = (grid(&x, threads), [&sums, &x].map(buffer));
        // SAFETY: `x` is contiguous with `count` numbers, and there is a sum for each thread.
        unsafe { add_squares::launch_unchecked(&x.client, groups, group, to, from, count, threads) }
        sums
    }
}
