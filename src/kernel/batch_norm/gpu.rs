//! Batch normalisation on a GPU. Each pass sums shares of the rows, adds those up, and applies them.

use burn::backend::{TensorMetadata, ops::FloatTensorOps};
use burn_cubecl::{CubeBackend, tensor::CubeTensor};
use cubecl::prelude::*;

use super::Kernel;
use crate::kernel::gpu::{buffer, empty, grid, shares, total, vector_size, writable};
use crate::model::batch_norm::EPSILON;

/// For one share of the rows, Σ a and Σ a (x − centre). Without `errors`, a is x − centre too.
#[cube(launch_unchecked)]
fn sum_share<N: Size>(
    x: &[Vector<f32, N>],
    centres: ComptimeOption<&[Vector<f32, N>]>,
    errors: ComptimeOption<&[Vector<f32, N>]>,
    sums: &mut [Vector<f32, N>],
    rows: usize,
    features: usize,
    share: usize,
) {
    let feature = ABSOLUTE_POS % features;
    let number = ABSOLUTE_POS / features;
    if number * share < rows {
        // Squares are taken around the first row, which lies near the mean, so that little cancels.
        let mut centre = x[feature];
        #[comptime]
        if let ComptimeOption::Some(centres) = centres {
            centre = centres[feature];
        }
        let mut plain = Vector::<f32, N>::new(0.0f32);
        let mut product = Vector::<f32, N>::new(0.0f32);
        for row in number * share..rows.min((number + 1) * share) {
            let at = row * features + feature;
            let centred = x[at] - centre;
            let mut a = centred;
            #[comptime]
            if let ComptimeOption::Some(errors) = errors {
                a = errors[at];
            }
            plain += a;
            product += a * centred;
        }
        sums[2 * number * features + feature] = plain;
        sums[(2 * number + 1) * features + feature] = product;
    }
}

/// Both sums over all rows.
fn sums(x: &CubeTensor, backward: Option<(&CubeTensor, &CubeTensor)>) -> CubeTensor {
    let [rows, features] = x.shape().dims();
    let size = vector_size(features);
    let (share, count) = shares(rows, features / size);
    let (sums, (groups, group)) =
        (empty(x, [count, 2, features]), grid(x, count * features / size));
    let (centres, errors) = backward.map(|(mean, dy)| (buffer(mean), buffer(dy))).unzip();
    // SAFETY: every buffer is contiguous, with rows of `features` numbers.
    unsafe {
        sum_share::launch_unchecked(
            &x.client,
            groups,
            group,
            size,
            buffer(x),
            centres.into(),
            errors.into(),
            buffer(&sums),
            rows,
            features / size,
            share,
        );
    }
    total(sums)
}

#[cube]
fn inverse_deviation<N: Size>(variance: Vector<f32, N>) -> Vector<f32, N> {
    (variance + Vector::new(EPSILON)).inverse_sqrt()
}

#[cube(launch_unchecked)]
fn normalise<N: Size>(
    x: &[Vector<f32, N>],
    gamma: &[Vector<f32, N>],
    beta: &[Vector<f32, N>],
    sums: &[Vector<f32, N>],
    y: &mut [Vector<f32, N>],
    means: &mut [Vector<f32, N>],
    variances: &mut [Vector<f32, N>],
    rows: usize,
    features: usize,
) {
    if ABSOLUTE_POS < rows * features {
        let feature = ABSOLUTE_POS % features;
        let count = Vector::<f32, N>::new(rows as f32);
        let offset = sums[feature] / count;
        let mean = x[feature] + offset;
        let variance =
            (sums[features + feature] / count - offset * offset).max(Vector::new(0.0f32));
        let normalised = (x[ABSOLUTE_POS] - mean) * inverse_deviation::<N>(variance);
        y[ABSOLUTE_POS] = normalised * gamma[feature] + beta[feature];
        if ABSOLUTE_POS < features {
            means[feature] = mean;
            variances[feature] = variance;
        }
    }
}

/// `dy` becomes dx.
#[cube(launch_unchecked)]
fn derive<N: Size>(
    x: &[Vector<f32, N>],
    gamma: &[Vector<f32, N>],
    means: &[Vector<f32, N>],
    variances: &[Vector<f32, N>],
    sums: &[Vector<f32, N>],
    dy: &mut [Vector<f32, N>],
    d_gamma: &mut [Vector<f32, N>],
    rows: usize,
    features: usize,
) {
    if ABSOLUTE_POS < rows * features {
        let feature = ABSOLUTE_POS % features;
        let inverse = inverse_deviation::<N>(variances[feature]);
        let slope = sums[features + feature] * inverse;
        let normalised = (x[ABSOLUTE_POS] - means[feature]) * inverse;
        let common = (sums[feature] + normalised * slope) / Vector::new(rows as f32);
        dy[ABSOLUTE_POS] = gamma[feature] * inverse * (dy[ABSOLUTE_POS] - common);
        if ABSOLUTE_POS < features {
            d_gamma[feature] = slope;
        }
    }
}

impl Kernel for CubeBackend {
    fn forward([x, gamma, beta]: [CubeTensor; 3]) -> [CubeTensor; 3] {
        let [rows, features] = x.shape().dims();
        let (size, sums) = (vector_size(features), sums(&x, None));
        let results = [empty(&x, [rows, features]), empty(&x, [features]), empty(&x, [features])];
        let (groups, group) = grid(&x, rows * features / size);
        // SAFETY: every buffer is contiguous, with rows of `features` numbers.
        unsafe {
            normalise::launch_unchecked(
                &x.client,
                groups,
                group,
                size,
                buffer(&x),
                buffer(&gamma),
                buffer(&beta),
                buffer(&sums),
                buffer(&results[0]),
                buffer(&results[1]),
                buffer(&results[2]),
                rows,
                features / size,
            );
        }
        results
    }

    fn backward(dy: CubeTensor, [x, gamma, mean, variance]: [CubeTensor; 4]) -> [CubeTensor; 3] {
        let [rows, features] = x.shape().dims();
        let dy = writable(dy);
        let (size, sums) = (vector_size(features), sums(&x, Some((&mean, &dy))));
        let (d_gamma, (groups, group)) = (empty(&x, [features]), grid(&x, rows * features / size));
        // SAFETY: as in the forward pass.
        unsafe {
            derive::launch_unchecked(
                &x.client,
                groups,
                group,
                size,
                buffer(&x),
                buffer(&gamma),
                buffer(&mean),
                buffer(&variance),
                buffer(&sums),
                buffer(&dy),
                buffer(&d_gamma),
                rows,
                features / size,
            );
        }
        let sums = Self::float_reshape(sums, [2 * features].into());
        [dy, d_gamma, Self::float_slice(sums, &[(0..features).into()])]
    }
}
