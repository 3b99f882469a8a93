//! Batch normalisation on the CPU: three passes over memory forward, and three backward.

use burn::backend::{Flex, TensorMetadata};

use super::Kernel;
use crate::kernel::lanes::{Flat, Lanes, Span, dense, tensor};
use crate::model::batch_norm::EPSILON;

/// Visits every number, with its place among the features and in the whole array.
#[inline(always)]
fn each([rows, features]: [usize; 2], mut visit: impl FnMut(Span, Span)) {
    for row in 0..rows {
        Span::each(
            features,
            #[inline(always)]
            |feature| visit(feature, feature.plus(row * features)),
        );
    }
}

/// For each feature, the sum of `term` over the rows. They are taken in stretches that stay in the cache.
#[inline(always)]
fn sums([rows, features]: [usize; 2], term: impl Fn(Span, Span) -> Lanes) -> Vec<f32> {
    const STRETCH: usize = 64;
    let mut sums = vec![0.0; features];
    for first in (0..rows).step_by(STRETCH) {
        Span::each(
            features,
            #[inline(always)]
            |feature| {
                let mut sum = Lanes::ZERO;
                for row in first..rows.min(first + STRETCH) {
                    sum += term(feature, feature.plus(row * features));
                }
                let total = feature.load(&sums) + sum;
                feature.store(&mut sums, total);
            },
        );
    }
    sums
}

fn inverse_deviations(variances: &[f32]) -> Vec<f32> {
    variances.iter().map(|variance| 1.0 / (variance + EPSILON).sqrt()).collect()
}

impl Kernel for Flex {
    fn forward(inputs: [Flat; 3]) -> [Flat; 3] {
        let (shape, [x, gamma, beta]) = (inputs[0].shape().dims(), inputs.map(dense));
        let ([x, gamma, beta], share) =
            ([&x, &gamma, &beta].map(Flat::storage::<f32>), 1.0 / shape[0] as f32);
        let mean = sums(shape, |_, at| at.load(x) * share);
        let centred = |feature: Span, at: Span| at.load(x) - feature.load(&mean);
        let variance =
            sums(shape, |feature, at| centred(feature, at) * centred(feature, at) * share);

        let (inverse, mut y) = (inverse_deviations(&variance), vec![0.0; x.len()]);
        each(
            shape,
            #[inline(always)]
            |feature, at| {
                at.store(
                    &mut y,
                    centred(feature, at) * feature.load(&inverse) * feature.load(gamma)
                        + feature.load(beta),
                )
            },
        );
        [tensor(y, shape), tensor(mean, [shape[1]]), tensor(variance, [shape[1]])]
    }

    fn backward(dy: Flat, saved: [Flat; 4]) -> [Flat; 3] {
        let (saved, mut grad) = (saved.map(dense), dense(dy));
        let (shape, [x, gamma, mean, variance]) =
            (grad.shape().dims(), saved.each_ref().map(Flat::storage::<f32>));
        let (dy, inverse, share) =
            (grad.storage_mut::<f32>(), inverse_deviations(variance), 1.0 / shape[0] as f32);
        let normalised =
            |feature: Span, at: Span| (at.load(x) - feature.load(mean)) * feature.load(&inverse);
        let d_beta = sums(shape, |_, at| at.load(dy));
        let d_gamma = sums(shape, |feature, at| at.load(dy) * normalised(feature, at));
        each(
            shape,
            #[inline(always)]
            |feature, at| {
                let common = (feature.load(&d_beta)
                    + normalised(feature, at) * feature.load(&d_gamma))
                    * share;
                let dx = feature.load(gamma) * feature.load(&inverse) * (at.load(dy) - common);
                at.store(dy, dx);
            },
        );
        [grad, tensor(d_gamma, [shape[1]]), tensor(d_beta, [shape[1]])]
    }
}
