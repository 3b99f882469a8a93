//! The question network: word vectors, recurrent layers, each unit's maximum over time, a dense layer.

use burn::tensor::Tensor;

use super::recurrent::{Layer, Recurrence};
use super::{Pass, sequences::Lengths};

use crate::spec::Network;
use crate::weights::{Init, Layout, Params};

/// The table of word vectors, `[vocabulary, vector]`.
pub const EMBEDDING: &str = "embedding.weight";
/// The dense layer that gives the logits.
pub const OUTPUT: &str = "output";
/// Its bias.
pub const OUTPUT_BIAS: &str = "output.bias";

impl Network {
    /// One layer in one direction: `cell`, `cell_reverse`, `cell2`, and so on.
    pub fn layer(&self, depth: u32, reverse: bool) -> Layer {
        let number = if depth == 0 { String::new() } else { (depth + 1).to_string() };
        Layer {
            name: format!("cell{number}{}", if reverse { "_reverse" } else { "" }),
            recurrence: Recurrence { cell: self.cell, activation: self.activation, reverse },
            batch_norm: self.batch_norm,
        }
    }

    fn directions(&self) -> &'static [bool] {
        if self.bidirectional { &[false, true] } else { &[false] }
    }

    /// Its tensors, for a vocabulary of this many pieces.
    pub fn layout(&self, vocabulary: usize, outputs: usize) -> Layout {
        let width = self.width as usize;
        let mut features = self.vector as usize;
        let mut layout = Layout::default();
        layout.add(EMBEDDING, &[vocabulary, features], Init::Uniform(0.1));
        for depth in 0..self.layers {
            for &reverse in self.directions() {
                self.layer(depth, reverse).layout(&mut layout, features, width);
            }
            features = width * self.directions().len();
        }
        layout.add_dense(OUTPUT, features, outputs);
        layout
    }

    /// The questions' word vectors, `[time, batch, vector]`.
    pub fn embed(
        params: &Params,
        questions: &[&[u32]],
        lengths: &Lengths,
        pass: &Pass,
    ) -> Tensor<3> {
        let vectors = pass.embed(params.get(EMBEDDING), lengths.indices(questions));
        vectors.reshape([lengths.time as i32, questions.len() as i32, -1])
    }

    /// The logits, `[batch, outputs]`. A question is the indices of its pieces, and is never empty.
    pub fn forward(&self, params: &Params, questions: &[&[u32]], pass: &mut Pass) -> Tensor<2> {
        let lengths = Lengths::of(questions);
        let mut x = Self::embed(params, questions, &lengths, pass);
        for depth in 0..self.layers {
            let one_mask_for_all_steps = [1, questions.len(), x.dims()[2]];
            let input = pass.drop_out(x, one_mask_for_all_steps, self.dropout);
            let read = |&reverse: &bool| {
                let layer = self.layer(depth, reverse);
                layer.forward(params, input.clone(), &lengths, pass).states
            };
            let mut states: Vec<_> = self.directions().iter().map(read).collect();
            x = if states.len() == 1 { states.remove(0) } else { Tensor::cat(states, 2) };
        }
        // Padding is pushed far down, where it can never be the maximum.
        let x = x + lengths.marks(0.0, -1e30, params.device());
        let pooled = pass.max_pool(x.unsqueeze(), [lengths.time, 1]); // [1, 1, batch, features]
        pass.dense(params, OUTPUT, pooled.flatten(0, 2))
    }
}
