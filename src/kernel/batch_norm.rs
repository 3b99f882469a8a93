//! Batch normalisation of `[rows, features]` in training, on the CPU: three passes over memory
//! forward, and two backward. The plain definition is burn's `batch_norm_train`.

use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops};
use burn::backend::{Autodiff, AutodiffBackend, Backend, Dispatch, Flex, TensorMetadata};
use burn::backend::{backend_extension, tensor::FloatTensor};
use burn::tensor::Tensor;

use super::lanes::{Lanes, Span, dense, tensor};
use crate::model::batch_norm::EPSILON;

type Flat = FloatTensor<Flex>;

/// The output, and the batch's mean and variance, through which no gradient flows.
pub fn run(x: Tensor<2>, gamma: Tensor<1>, beta: Tensor<1>) -> (Tensor<2>, [Tensor<1>; 2]) {
    let (y, mean, variance) =
        Dispatch::normalise(x.into_dispatch(), gamma.into_dispatch(), beta.into_dispatch());
    (Tensor::from_dispatch(y), [mean, variance].map(Tensor::from_dispatch))
}

#[backend_extension(Autodiff, Flex)]
trait Normalise: Backend {
    fn normalise(
        x: FloatTensor<Self>,
        gamma: FloatTensor<Self>,
        beta: FloatTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>);
}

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

/// For each feature, the sum of `term` over the rows.
#[inline(always)]
fn sums([rows, features]: [usize; 2], term: impl Fn(Span, Span) -> Lanes) -> Vec<f32> {
    let mut sums = vec![0.0; features];
    Span::each(
        features,
        #[inline(always)]
        |feature| {
            feature.store(
                &mut sums,
                (0..rows).fold(Lanes::ZERO, |sum, row| {
                    sum + term(feature, feature.plus(row * features))
                }),
            );
        },
    );
    sums
}

fn inverse_deviations(variances: &[f32]) -> Vec<f32> {
    variances.iter().map(|variance| 1.0 / (variance + EPSILON).sqrt()).collect()
}

impl Normalise for Flex {
    fn normalise(x: Flat, gamma: Flat, beta: Flat) -> (Flat, Flat, Flat) {
        let (shape, [x, gamma, beta]) = (x.shape().dims(), [x, gamma, beta].map(dense));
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
        (tensor(y, shape), tensor(mean, [shape[1]]), tensor(variance, [shape[1]]))
    }
}

impl<C: CheckpointStrategy> Normalise for Autodiff<Flex, C> {
    fn normalise(
        x: FloatTensor<Self>,
        gamma: FloatTensor<Self>,
        beta: FloatTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>) {
        let [(x, x_node), (gamma, gamma_node), (beta, beta_node)] =
            [x, gamma, beta].map(|input| input.into_parts());
        let (y, mean, variance) = Flex::normalise(x.clone(), gamma.clone(), beta);
        let saved = [x, gamma, mean.clone(), variance.clone()];
        let y = super::track::<_, _, C, 3>(Back, [x_node, gamma_node, beta_node], saved, y);
        (y, Self::from_inner(mean), Self::from_inner(variance))
    }
}

#[derive(Debug)]
struct Back;

impl Backward<Flex, 3> for Back {
    type State = [Flat; 4];

    /// With x̂ the normalised input: dx = γ / σ · (dy − mean(dy) − x̂ mean(dy x̂)).
    fn backward(self, ops: Ops<Self::State, 3>, grads: &mut Gradients, _: &mut Checkpointer) {
        let (saved, mut grad) = (ops.state.map(dense), dense(grads.consume::<Flex>(&ops.node)));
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
        let all = [grad, tensor(d_gamma, [shape[1]]), tensor(d_beta, [shape[1]])];
        for (node, grad) in ops.parents.into_iter().zip(all) {
            if let Some(node) = node {
                grads.register::<Flex>(node.id, grad);
            }
        }
    }
}
