//! Makes a trained network quicker without changing its answers.

use burn::tensor::TensorData;

use super::{Fused, Layer, ResNet};
use crate::model::batch_norm::BatchNorm;
use crate::weights::Weights;

impl ResNet {
    /// Turns each batch norm into a scale and a shift. Those, and each ReLU, become part of a
    /// convolution next to them where they can. The weights must fit the layout.
    pub fn freeze(&mut self, weights: &mut Weights) {
        let parts = self.blocks.iter_mut().flat_map(|block| {
            [&mut block.before, &mut block.body].into_iter().chain(&mut block.shortcut)
        });
        for layers in parts.chain([&mut self.stem, &mut self.head]) {
            for layer in std::mem::take(layers) {
                match layer {
                    Layer::Norm(name) => fold(name, layers, weights),
                    layer => layers.push(layer),
                }
            }
        }
        for block in &mut self.blocks {
            // What body and shortcut have in common is cheaper done twice, inside their convolutions.
            if let Some(shortcut) = block.shortcut.as_mut().filter(|layers| !layers.is_empty()) {
                shortcut.splice(..0, block.before.clone());
                block.body.splice(..0, block.before.drain(..));
                fuse(shortcut, weights);
            }
            fuse(&mut block.body, weights);
        }
        fuse(&mut self.stem, weights);
    }
}

fn fuse(layers: &mut Vec<Layer>, weights: &mut Weights) {
    for layer in std::mem::take(layers) {
        match (layer, layers.as_mut_slice()) {
            (Layer::Relu, [.., Layer::Fused(fused)]) => fused.relu = true,
            (Layer::Conv(conv), earlier) => {
                let mut before = None;
                if let [rest @ .., Layer::Frozen(name), Layer::Relu] = earlier {
                    let kept = rest.len();
                    before = Some(name.clone());
                    layers.truncate(kept);
                }
                // From [outputs, inputs, size, size] to [size, size, inputs, outputs].
                let (name, taps) = (format!("{}.weight", conv.name), conv.size * conv.size);
                let (old, outputs) = (weights.values(&name), conv.outputs);
                let inputs = old.len() / (taps * outputs);
                let moved = |at: usize| {
                    old[(at % outputs * inputs + at / outputs % inputs) * taps
                        + at / outputs / inputs]
                };
                let new: Vec<f32> = (0..old.len()).map(moved).collect();
                weights
                    .tensors
                    .insert(name, TensorData::new(new, [conv.size, conv.size, inputs, outputs]));
                layers.push(Layer::Fused(Fused { conv, before, relu: false }));
            }
            (layer, _) => layers.push(layer),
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
            let both = TensorData::new([scale, shift].concat(), [2, 1, 1, channels]);
            weights.tensors.insert(name.clone(), both);
            earlier.push(Layer::Frozen(name));
        }
    }
}
