//! Adam on a GPU: a thread for each number.

use burn::backend::{TensorMetadata, tensor::FloatTensor};
use burn_cubecl::{CubeBackend, kernel::into_contiguous};
use cubecl::{calculate_cube_count_elemwise, prelude::*};

use super::{Adam, BETA_1, BETA_2};
use crate::kernel::writable;

#[cube(launch_unchecked)]
fn update(
    weight: &mut [f32],
    m: &mut [f32],
    v: &mut [f32],
    grad: &[f32],
    scale: &[f32],
    count: usize,
    rate: f32,
    floor: f32,
) {
    let i = ABSOLUTE_POS;
    if i < count {
        let g = grad[i] * scale[0];
        let mean = m[i] * BETA_1 + g * (1.0 - BETA_1);
        let square = v[i] * BETA_2 + g * g * (1.0 - BETA_2);
        m[i] = mean;
        v[i] = square;
        weight[i] -= mean * rate / (square.sqrt() + floor);
    }
}

impl Adam for CubeBackend {
    fn adam(
        weight: FloatTensor<Self>,
        m: FloatTensor<Self>,
        v: FloatTensor<Self>,
        grad: FloatTensor<Self>,
        scale: FloatTensor<Self>,
        rate: f32,
        floor: f32,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>) {
        let [weight, m, v] = [weight, m, v].map(writable);
        let (count, threads) = (weight.shape().num_elements(), CubeDim::new_1d(256));
        // SAFETY: the four long buffers are contiguous with `count` numbers, and `scale` has one.
        unsafe {
            update::launch_unchecked(
                &weight.client,
                calculate_cube_count_elemwise(&weight.client, count, threads),
                threads,
                weight.clone().into_buffer_arg(),
                m.clone().into_buffer_arg(),
                v.clone().into_buffer_arg(),
                into_contiguous(grad).into_buffer_arg(),
                scale.into_buffer_arg(),
                count,
                rate,
                floor,
            );
        }
        (weight, m, v)
    }
}
