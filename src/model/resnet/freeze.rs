//! Makes a trained network quicker without changing its answers.

use burn::tensor::TensorData;

use super::{Layer, ResNet};
use crate::model::batch_norm::BatchNorm;
use crate::weights::Weights;

impl ResNet {
    /// Turns each batch norm into a scale and a shift, and folds those into the convolution before it.
    /// The weights must fit the layout.
    pub fn freeze(&mut self, weights: &mut Weights) {
        let blocks = self.blocks.iter_mut().flat_map(|block| {
            [&mut block.before, &mut block.body].into_iter().chain(&mut block.shortcut)
        });
        for layers in blocks.chain([&mut self.stem, &mut self.head]) {
            for layer in std::mem::take(layers) {
                match layer {
                    Layer::Norm(name) => fold(name, layers, weights),
                    layer => layers.push(layer),
                }
            }
        }
    }
}

fn fold(name: String, earlier: &mut Vec<Layer>, weights: &mut Weights) {
    let (scale, shift) = BatchNorm(name.clone()).remove(weights);
    let channels = scale.len();
    match earlier.last_mut() {
        Some(Layer::Conv(conv)) if !conv.bias => {
            let filters = weights.values_mut(&format!("{}.weight", conv.name));
            let size = filters.len() / channels;
            for (filter, scale) in filters.chunks_mut(size).zip(scale) {
                filter.iter_mut().for_each(|value| *value *= scale);
            }
            weights
                .tensors
                .insert(format!("{}.bias", conv.name), TensorData::new(shift, [channels]));
            conv.bias = true;
        }
        _ => {
            for (part, values) in [("scale", scale), ("shift", shift)] {
                weights
                    .tensors
                    .insert(format!("{name}.{part}"), TensorData::new(values, [1, 1, 1, channels]));
            }
            earlier.push(Layer::Frozen(name));
        }
    }
}
