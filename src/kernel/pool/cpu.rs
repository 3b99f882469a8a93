//! Max pooling on the CPU, eight channels at a time.

use burn::backend::{Flex, TensorMetadata};

use super::{Kernel, pooled};
use crate::kernel::lanes::{Flat, Lanes, Span, dense, tensor};

/// Visits every window's channels: their place in the result, and that of each of the window's pixels in the maps.
#[inline(always)]
fn each(shape: [usize; 4], window: [usize; 2], mut visit: impl FnMut(Span, Span, &[usize])) {
    let ([_, down, across, channels], [batch, rows, columns, _]) = (shape, pooled(shape, window));
    let offset = |tap: usize| (tap / window[1] * across + tap % window[1]) * channels;
    let offsets: Vec<usize> = (0..window[0] * window[1]).map(offset).collect();
    let mut result = 0;
    for map in 0..batch {
        for row in 0..rows {
            for column in 0..columns {
                let corner =
                    ((map * down + row * window[0]) * across + column * window[1]) * channels;
                Span::each(
                    channels,
                    #[inline(always)]
                    |span| visit(span.plus(result), span.plus(corner), &offsets),
                );
                result += channels;
            }
        }
    }
}

impl Kernel for Flex {
    fn maxima(x: Flat, window: [usize; 2]) -> [Flat; 2] {
        let (shape, x) = (x.shape().dims(), dense(x));
        let (x, small) = (x.storage::<f32>(), pooled(shape, window));
        let [mut maxima, mut winners] = [(); 2].map(|()| vec![0.0; small.iter().product()]);
        each(
            shape,
            window,
            #[inline(always)]
            |result, corner, offsets| {
                let (mut best, mut winner, mut tap) = (corner.load(x), Lanes::ZERO, Lanes::ZERO);
                for &offset in &offsets[1..] {
                    let rival = corner.plus(offset).load(x);
                    tap += Lanes::ONE;
                    // NaN wins too, so that a run that has blown up is seen to have.
                    let better = rival.simd_gt(best) | rival.is_nan();
                    (best, winner) = (better.select(rival, best), better.select(tap, winner));
                }
                result.store(&mut maxima, best);
                result.store(&mut winners, winner);
            },
        );
        [maxima, winners].map(|values| tensor(values, small))
    }

    fn route(errors: Flat, winners: Flat, shape: [usize; 4], window: [usize; 2]) -> Flat {
        let (given, mut maps) = ([errors, winners].map(dense), vec![0.0; shape.iter().product()]);
        let [errors, winners] = given.each_ref().map(Flat::storage::<f32>);
        each(
            shape,
            window,
            #[inline(always)]
            |result, corner, offsets| {
                let (error, mut taps_to_go) = (result.load(errors), result.load(winners));
                for &offset in offsets {
                    corner.plus(offset).store(&mut maps, error & taps_to_go.simd_eq(Lanes::ZERO));
                    taps_to_go -= Lanes::ONE;
                }
            },
        );
        tensor(maps, shape)
    }
}
