//! The networks, written to be read. Each states its tensors in `layout` and its maths in `forward`.
//!
//! Sequences are `[time, batch, features]`. Weights have PyTorch's names and shapes.

pub mod activation;
pub mod batch_norm;
pub mod cell;
pub mod loss;
pub mod question_net;
pub mod recurrent;
pub mod resnet;
pub mod sequences;
pub mod tf_idf;

use burn::tensor::Tensor;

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
}
