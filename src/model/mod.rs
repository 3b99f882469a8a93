//! The networks, written to be read. Each states its tensors in `layout` and its maths in `forward`.
//!
//! Sequences are `[time, batch, features]`. Weights have PyTorch's names and shapes.

pub mod activation;
pub mod autoencoder;
pub mod batch_norm;
pub mod cell;
pub mod cnn;
mod layers;
pub mod neighbours;
pub mod question_net;
pub mod recurrent;
pub mod resnet;
pub mod sequences;
pub mod text_cnn;
pub mod tf_idf;

use burn::tensor::Tensor;
use rand::RngExt;

pub use layers::Sweep;

use crate::device::floats;
use crate::random::Rng;

/// How a forward pass behaves, and what it leaves behind. The default is inference.
#[derive(Default)]
pub struct Pass {
    /// Whether batch norm measures this batch instead of using its running statistics.
    pub training: bool,
    /// Draws the dropout masks. Without it nothing is dropped.
    pub dropout: Option<Rng>,
    /// Whether to follow the plain definitions even where a fused kernel exists.
    pub plain: bool,
    /// New values for running statistics, by name.
    pub statistics: Vec<(String, Tensor<1>)>,
}

impl Pass {
    /// A pass that a training step will differentiate.
    pub fn training(dropout: Rng) -> Self {
        Self { training: true, dropout: Some(dropout), ..Self::default() }
    }

    /// Hides a share of `x` at random, and scales up the rest. Along a dimension in which the mask's
    /// `shape` is 1, the same features are hidden throughout.
    pub fn drop_out<const D: usize>(
        &mut self,
        x: Tensor<D>,
        shape: [usize; D],
        share: f64,
    ) -> Tensor<D> {
        let Some(rng) = self.dropout.as_mut().filter(|_| share > 0.0) else {
            return x;
        };
        let kept = 1.0 - share as f32;
        let draw = |_| if rng.random::<f32>() < kept { 1.0 / kept } else { 0.0 };
        let mask = floats(
            (0..shape.iter().product()).map(draw).collect(),
            shape,
            &x.device().without_autodiff(),
        );
        x * mask
    }
}
