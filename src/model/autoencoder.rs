//! A sparse autoencoder: it rebuilds a patch from hidden units that are mostly silent.

use burn::tensor::Tensor;

use super::{Pass, activation::sigmoid};
use crate::spec::Autoencoder;
use crate::weights::{Init, Layout, Params};

/// The layer that takes the mean off a patch and evens out its correlations. It is measured, not learnt.
pub const WHITENING: &str = "whitening";

/// ρ log(ρ / ρ̂) + (1 − ρ) log((1 − ρ) / (1 − ρ̂)), for each unit's mean activation ρ̂.
pub fn divergence(rho: f64, means: Tensor<1>) -> Tensor<1> {
    // ρ̂ is squeezed a hair away from 0 and 1, so that a saturated unit costs much, but not infinity.
    const HAIR: f64 = 1e-6;
    let means = means * (1.0 - 2.0 * HAIR) + HAIR;
    let constant = rho * rho.ln() + (1.0 - rho) * (1.0 - rho).ln();
    (means.clone().log() * rho + (means.neg() + 1.0).log() * (1.0 - rho)).neg() + constant
}

/// A batch of patches on their way through. All are `[batch, …]`.
pub struct Coding {
    /// The patches, whitened.
    pub inputs: Tensor<2>,
    /// The hidden units, from 0 to 1.
    pub hidden: Tensor<2>,
    /// What the decoder makes of those.
    pub outputs: Tensor<2>,
}

impl Coding {
    /// Half the squared distance between input and output, averaged over the batch.
    pub fn error(&self) -> Tensor<1> {
        (self.outputs.clone() - self.inputs.clone()).square().sum()
            / (2 * self.inputs.dims()[0]) as f32
    }

    /// Each unit's mean activation, ρ̂.
    pub fn means(&self) -> Tensor<1> {
        self.hidden.clone().mean_dim(0).squeeze_dim(0)
    }
}

impl Autoencoder {
    /// Its tensors.
    pub fn layout(&self) -> Layout {
        let (mut layout, inputs, units) = (Layout::default(), self.inputs(), self.units as usize);
        layout.add(format!("{WHITENING}.weight"), &[inputs, inputs], Init::Statistic(0.0));
        layout.add(format!("{WHITENING}.bias"), &[inputs], Init::Statistic(0.0));
        layout.add_dense("encoder", inputs, units);
        layout.add_dense("decoder", units, inputs);
        layout
    }

    /// `patches` is `[batch, patch × patch × 3]`, from 0 to 1.
    pub fn forward(params: &Params, patches: Tensor<2>, pass: &Pass) -> Coding {
        let inputs = pass.dense(params, WHITENING, patches);
        let hidden = sigmoid(pass.dense(params, "encoder", inputs.clone()));
        Coding { inputs, outputs: pass.dense(params, "decoder", hidden.clone()), hidden }
    }

    /// The error, plus β times the divergence from ρ, plus a little for large weights.
    pub fn loss(&self, params: &Params, coding: &Coding) -> Tensor<1> {
        let size = |name: &str| params.flat(name).clone().square().sum();
        coding.error()
            + divergence(self.rho, coding.means()).sum() * self.beta
            + (size("encoder.weight") + size("decoder.weight")) * (self.decay / 2.0)
    }

    /// The hidden units as filters on raw pixels, `[units, 3, patch, patch]`, and their bias.
    /// Whitening and encoder are both linear, so they make one layer.
    pub fn filters(&self, params: &Params) -> (Tensor<4>, Tensor<1>) {
        let (pass, side) = (Pass::default(), self.patch as usize);
        let whitening = params.get::<2>(&format!("{WHITENING}.weight")).transpose();
        let filters = pass.linear(params.get("encoder.weight"), whitening, None);
        let bias = pass.dense(
            params,
            "encoder",
            params.get::<1>(&format!("{WHITENING}.bias")).unsqueeze(),
        );
        (
            filters.reshape([self.units as usize, side, side, 3]).permute([0, 3, 1, 2]),
            bias.squeeze_dim(0),
        )
    }
}
