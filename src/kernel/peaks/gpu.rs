//! The backward pass on a GPU. A thread owns what it adds to, so no two write to one number.

use burn::backend::TensorMetadata;
use burn_cubecl::{CubeBackend, tensor::CubeTensor};
use cubecl::prelude::*;

use super::Kernel;
use crate::kernel::gpu::{buffer, empty, grid, vector_size};

/// `inputs` is counted in vectors.
#[derive(CubeType, CubeLaunch)]
struct Plan {
    batch: usize,
    time: usize,
    inputs: usize,
    height: usize,
    outputs: usize,
}

/// The first threads each take one channel of one text, through all time. The rest each take one weight.
#[cube(launch_unchecked)]
fn blame<N: Size>(
    x: &[Vector<f32, N>],
    filters: &[Vector<f32, N>],
    errors: &[f32],
    winners: &[f32],
    dx: &mut [Vector<f32, N>],
    d_filters: &mut [Vector<f32, N>],
    plan: &Plan,
) {
    let run = plan.height * plan.inputs;
    let weight = ABSOLUTE_POS - plan.batch * plan.inputs;
    if ABSOLUTE_POS < plan.batch * plan.inputs {
        let text = ABSOLUTE_POS / plan.inputs;
        let input = ABSOLUTE_POS % plan.inputs;
        let first = text * plan.time * plan.inputs + input;
        for t in 0..plan.time {
            dx[first + t * plan.inputs] = Vector::new(0.0f32);
        }
        for output in 0..plan.outputs {
            let at = text * plan.outputs + output;
            let error = errors[at];
            if error != 0.0 {
                let window = first + winners[at] as usize * plan.inputs;
                for line in 0..plan.height {
                    let filter = filters[output * run + line * plan.inputs + input];
                    dx[window + line * plan.inputs] += filter * Vector::new(error);
                }
            }
        }
    } else if weight < plan.outputs * run {
        let output = weight / run;
        let offset = weight % run;
        let mut sum = Vector::<f32, N>::new(0.0f32);
        for text in 0..plan.batch {
            let at = text * plan.outputs + output;
            let window = (text * plan.time + winners[at] as usize) * plan.inputs;
            sum += x[window + offset] * Vector::new(errors[at]);
        }
        d_filters[weight] = sum;
    }
}

impl Kernel for CubeBackend {
    fn blame(
        x: CubeTensor,
        filters: CubeTensor,
        errors: CubeTensor,
        winners: CubeTensor,
    ) -> [CubeTensor; 2] {
        let ([batch, time, _, inputs], [outputs, height, _]) =
            (x.shape().dims(), filters.shape().dims());
        let (size, results) =
            (vector_size(inputs), [&x, &filters].map(|like| empty(like, like.shape())));
        let (groups, group) = grid(&x, (batch + outputs * height) * inputs / size);
        // SAFETY: every buffer is contiguous, and a winner is a window that lies within its text.
        unsafe {
            blame::launch_unchecked(
                &x.client,
                groups,
                group,
                size,
                buffer(&x),
                buffer(&filters),
                buffer(&errors),
                buffer(&winners),
                buffer(&results[0]),
                buffer(&results[1]),
                PlanLaunch::new(batch, time, inputs / size, height, outputs),
            );
        }
        results
    }
}
