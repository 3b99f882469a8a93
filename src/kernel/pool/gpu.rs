//! Max pooling on a GPU: a thread for each number of the result.

use burn::backend::TensorMetadata;
use burn_cubecl::{CubeBackend, tensor::CubeTensor};
use cubecl::prelude::*;

use super::{Kernel, pooled};
use crate::kernel::gpu::{buffer, empty, grid};

/// The sizes of the maps and of the window, and the number of threads that have work.
#[derive(CubeType, CubeLaunch)]
struct Plan {
    down: usize,
    across: usize,
    channels: usize,
    height: usize,
    width: usize,
    count: usize,
}

#[cube(launch_unchecked)]
fn maxima(x: &[f32], maxima: &mut [f32], winners: &mut [f32], plan: &Plan) {
    if ABSOLUTE_POS < plan.count {
        let rows = plan.down / plan.height;
        let columns = plan.across / plan.width;
        let window = ABSOLUTE_POS / plan.channels;
        let line = window / columns / rows * plan.down + window / columns % rows * plan.height;
        let corner = (line * plan.across + window % columns * plan.width) * plan.channels
            + ABSOLUTE_POS % plan.channels;
        let mut best = x[corner];
        let mut winner = 0usize;
        for down in 0..plan.height {
            for across in 0..plan.width {
                let rival = x[corner + (down * plan.across + across) * plan.channels];
                winner = select(rival > best, down * plan.width + across, winner);
                best = best.max(rival);
            }
        }
        maxima[ABSOLUTE_POS] = best;
        winners[ABSOLUTE_POS] = winner as f32;
    }
}

#[cube(launch_unchecked)]
fn route(errors: &[f32], winners: &[f32], maps: &mut [f32], plan: &Plan) {
    if ABSOLUTE_POS < plan.count {
        let rows = plan.down / plan.height;
        let columns = plan.across / plan.width;
        let pixel = ABSOLUTE_POS / plan.channels;
        let x = pixel % plan.across;
        let y = pixel / plan.across % plan.down;
        let mut error = 0.0f32;
        if y / plan.height < rows && x / plan.width < columns {
            let row = pixel / plan.across / plan.down * rows + y / plan.height;
            let at =
                (row * columns + x / plan.width) * plan.channels + ABSOLUTE_POS % plan.channels;
            if winners[at] as usize == y % plan.height * plan.width + x % plan.width {
                error = errors[at];
            }
        }
        maps[ABSOLUTE_POS] = error;
    }
}

fn plan([_, down, across, channels]: [usize; 4], window: [usize; 2], count: usize) -> PlanLaunch {
    PlanLaunch::new(down, across, channels, window[0], window[1], count)
}

impl Kernel for CubeBackend {
    fn maxima(x: CubeTensor, window: [usize; 2]) -> [CubeTensor; 2] {
        let shape = x.shape().dims();
        let results = [(); 2].map(|()| empty(&x, pooled(shape, window)));
        let count = results[0].shape().num_elements();
        let ((groups, group), [best, winners]) = (grid(&x, count), results.each_ref().map(buffer));
        let plan = plan(shape, window, count);
        // SAFETY: every window lies within the contiguous maps, and both results have `count` numbers.
        unsafe {
            maxima::launch_unchecked(&x.client, groups, group, buffer(&x), best, winners, plan)
        }
        results
    }

    fn route(
        errors: CubeTensor,
        winners: CubeTensor,
        shape: [usize; 4],
        window: [usize; 2],
    ) -> CubeTensor {
        let (maps, count) = (empty(&errors, shape), shape.iter().product());
        let ((groups, group), plan) = (grid(&maps, count), plan(shape, window, count));
        let [errors, winners, to] = [&errors, &winners, &maps].map(buffer);
        // SAFETY: `errors` and `winners` have the pooled shape, and pixels outside every window read neither.
        unsafe { route::launch_unchecked(&maps.client, groups, group, errors, winners, to, plan) }
        maps
    }
}
