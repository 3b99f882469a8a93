//! The updates on the CPU.

use burn::backend::Flex;

use super::{BETA_1, BETA_2, Update};
use crate::kernel::lanes::{Flat, Lanes, Span, dense};

/// The moments of a rare word's vector decay for thousands of steps. They are cut to zero before
/// they turn subnormal, which many processors compute a hundred times slower.
#[inline(always)]
fn flush(x: Lanes) -> Lanes {
    x & !x.abs().simd_lt(Lanes::splat(1e-30))
}

impl Update for Flex {
    fn adam(
        weight: Flat,
        m: Flat,
        v: Flat,
        grad: Flat,
        scale: Flat,
        rate: f32,
        floor: f32,
    ) -> (Flat, Flat, Flat) {
        let (grad, scale) = (dense(grad), dense(scale).storage::<f32>()[0]);
        let grad = grad.storage::<f32>();
        let mut state = [weight, m, v].map(dense);
        let [weights, ms, vs] =
            state.each_mut().map(|tensor| &mut tensor.storage_mut()[..grad.len()]);
        Span::each(
            grad.len(),
            #[inline(always)]
            |span| {
                let g = span.load(grad) * scale;
                let m = flush(span.load(ms) * BETA_1 + g * (1.0 - BETA_1));
                let v = flush(span.load(vs) * BETA_2 + g * g * (1.0 - BETA_2));
                let weight = span.load(weights) - m * rate / (v.sqrt() + floor);
                span.store(ms, m);
                span.store(vs, v);
                span.store(weights, weight);
            },
        );
        state.into()
    }

    fn descend(
        weight: Flat,
        v: Flat,
        grad: Flat,
        scale: Flat,
        rate: f32,
        momentum: f32,
    ) -> (Flat, Flat) {
        let (grad, scale) = (dense(grad), dense(scale).storage::<f32>()[0]);
        let grad = grad.storage::<f32>();
        let mut state = [weight, v].map(dense);
        let [weights, vs] = state.each_mut().map(|tensor| &mut tensor.storage_mut()[..grad.len()]);
        Span::each(
            grad.len(),
            #[inline(always)]
            |span| {
                let v = flush(span.load(vs) * momentum + span.load(grad) * scale);
                span.store(vs, v);
                span.store(weights, span.load(weights) - v * rate);
            },
        );
        state.into()
    }

    fn add_squares(sums: Flat, x: Flat) -> Flat {
        let (mut sums, x, mut squares) = (dense(sums), dense(x), Lanes::ZERO);
        let x = x.storage::<f32>();
        Span::each(
            x.len(),
            #[inline(always)]
            |span| squares += span.load(x) * span.load(x),
        );
        sums.storage_mut::<f32>()[0] += squares.to_array().iter().sum::<f32>();
        sums
    }
}
