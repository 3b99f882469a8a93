//! Batch normalisation (Ioffe and Szegedy, 2015): y = γ (x − μ) / √(σ² + ε) + β.

use burn::tensor::Tensor;
use burn::tensor::module::{batch_norm, batch_norm_train};

use super::{Pass, sequences::Lengths};
use crate::kernel;
use crate::weights::{Init, Layout, Params, Weights};

/// Keeps the division finite.
pub const EPSILON: f32 = 1e-5;
/// How far each batch moves the running statistics.
const MOMENTUM: f32 = 0.1;

/// A batch norm, by the name that its tensors share.
pub struct BatchNorm(pub String);

impl BatchNorm {
    /// The names of γ, β, and the running μ and σ².
    fn names(&self) -> [String; 4] {
        ["weight", "bias", "running_mean", "running_var"].map(|part| format!("{}.{part}", self.0))
    }

    /// Adds this layer's tensors.
    pub fn layout(&self, layout: &mut Layout, features: usize) {
        let starts =
            [Init::Constant(1.0), Init::Constant(0.0), Init::Statistic(0.0), Init::Statistic(1.0)];
        for (name, init) in self.names().into_iter().zip(starts) {
            layout.add(name, &[features], init);
        }
    }

    /// Normalises `[time × batch, features]`. In training, μ and σ² come from batch and time
    /// together, without the padding.
    pub fn forward(
        &self,
        params: &Params,
        x: Tensor<2>,
        lengths: &Lengths,
        pass: &mut Pass,
    ) -> Tensor<2> {
        let [gamma, beta, mean, variance] = self.names();
        let row = |name: &str| params.get::<1>(name).unsqueeze::<2>();
        let (centred, spread) = if pass.training {
            let count = lengths.total() as f32;
            let share = lengths.mask(params.device()).reshape([1, -1]) / count;
            let batch_mean = share.clone().matmul(x.clone());
            let centred = x - batch_mean.clone();
            let batch_variance = share.matmul(centred.clone().square());

            self.remember(
                params,
                [batch_mean.squeeze_dim(0), batch_variance.clone().squeeze_dim(0)],
                count,
                pass,
            );
            (centred, batch_variance)
        } else {
            (x - row(&mean), row(&variance))
        };
        centred * (row(&gamma) / (spread + EPSILON).sqrt()) + row(&beta)
    }

    /// Normalises `[batch, side, side, channels]`. In training, μ and σ² come from all of a channel's pixels.
    pub fn forward_maps(&self, params: &Params, x: Tensor<4>, pass: &mut Pass) -> Tensor<4> {
        let [gamma, beta, mean, variance] = self.names().map(|name| params.get::<1>(&name));
        let (shape, pixels) = (x.dims(), x.flatten::<2>(0, 2));
        if !pass.training {
            return batch_norm(pixels, gamma, beta, mean, variance, EPSILON.into()).reshape(shape);
        }
        let count = pixels.dims()[0] as f32;
        let (y, measured) = if !pass.plain {
            kernel::batch_norm::run(pixels, gamma, beta)
        } else {
            let measured = batch_norm_train(pixels, gamma, beta, EPSILON.into());
            (measured.output, [measured.mean, measured.variance])
        };
        self.remember(params, measured, count, pass);
        y.reshape(shape)
    }

    /// Moves the running statistics towards a batch's, which were measured on `count` values each.
    fn remember(
        &self,
        params: &Params,
        [mean, variance]: [Tensor<1>; 2],
        count: f32,
        pass: &mut Pass,
    ) {
        let [_, _, running_mean, running_variance] = self.names();
        let unbiased = count / (count - 1.0).max(1.0);
        for (name, measured, share) in
            [(running_mean, mean, MOMENTUM), (running_variance, variance, MOMENTUM * unbiased)]
        {
            let running =
                params.get::<1>(&name) * (1.0 - MOMENTUM) + measured.without_autodiff() * share;
            pass.statistics.push((name, running));
        }
    }

    /// Once training is over, the layer is only y = scale x + shift. Takes its tensors out of the
    /// weights, and gives those two numbers for each feature.
    pub fn remove(&self, weights: &mut Weights) -> (Vec<f32>, Vec<f32>) {
        let [gamma, beta, mean, variance] = self.names().map(|name| weights.values(&name).to_vec());
        self.names().iter().for_each(|name| drop(weights.tensors.remove(name)));
        (0..gamma.len())
            .map(|i| {
                let scale = gamma[i] / (variance[i] + EPSILON).sqrt();
                (scale, beta[i] - scale * mean[i])
            })
            .unzip()
    }
}
