//! Adam on the CPU.

use burn::backend::{Flex, tensor::FloatTensor};

use super::{Adam, BETA_1, BETA_2};
use crate::kernel::lanes::{Lanes, Span, dense};

/// The moments of a rare word's vector decay for thousands of steps. They are cut to zero before
/// they turn subnormal, which many processors compute a hundred times slower.
#[inline(always)]
fn flush(x: Lanes) -> Lanes {
    x & !x.abs().simd_lt(Lanes::splat(1e-30))
}

impl Adam for Flex {
    fn adam(
        weight: FloatTensor<Self>,
        m: FloatTensor<Self>,
        v: FloatTensor<Self>,
        grad: FloatTensor<Self>,
        scale: FloatTensor<Self>,
        rate: f32,
        floor: f32,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>) {
        let (grad, scale) = (dense(grad), dense(scale).storage::<f32>()[0]);
        let grad = grad.storage::<f32>();
        let mut state = [weight, m, v].map(dense);
        let [weights, ms, vs] = state.each_mut().map(|tensor| tensor.storage_mut::<f32>());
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
}
