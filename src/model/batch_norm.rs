//! Batch normalisation (Ioffe and Szegedy, 2015): y = γ (x − μ) / √(σ² + ε) + β.

use burn::tensor::Tensor;

use super::{Pass, sequences::Lengths};
use crate::weights::{Init, Layout, Params, Weights};

const EPSILON: f32 = 1e-5;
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

            let unbiased = batch_variance.clone() * (count / (count - 1.0).max(1.0));
            for (name, measured) in [(mean, batch_mean), (variance, unbiased)] {
                let running =
                    row(&name) * (1.0 - MOMENTUM) + measured.without_autodiff() * MOMENTUM;
                pass.statistics.push((name, running.squeeze_dim(0)));
            }
            (centred, batch_variance)
        } else {
            (x - row(&mean), row(&variance))
        };
        centred * (row(&gamma) / (spread + EPSILON).sqrt()) + row(&beta)
    }

    /// Once training is over, the layer is only y = scale x + shift. Gives both, for each feature.
    pub fn frozen(&self, weights: &Weights) -> (Vec<f32>, Vec<f32>) {
        let [gamma, beta, mean, variance] = self.names().map(|name| weights.values(&name));
        (0..gamma.len())
            .map(|i| {
                let scale = gamma[i] / (variance[i] + EPSILON).sqrt();
                (scale, beta[i] - scale * mean[i])
            })
            .unzip()
    }
}
