//! Residual networks for small pictures (He et al., 2015 and 2016).
//!
//! A block adds a correction to its input: y = x + f(x). Its body f is two 3×3 convolutions or, in a
//! bottleneck, 1×1, 3×3 and 1×1. Batch norm and ReLU come after each (post-activation) or before each
//! (pre-activation). Pictures and feature maps are `[batch, side, side, channels]`.

mod freeze;
mod layer;
mod small;

use burn::tensor::Tensor;

pub use layer::{Conv, Fused, Layer};

use super::Pass;

use crate::weights::{Layout, Params};

/// A network's structure. Its layers hold the names of their tensors.
#[derive(Clone, Debug)]
pub struct ResNet {
    /// From the picture to the first feature maps.
    pub stem: Vec<Layer>,
    /// In order.
    pub blocks: Vec<Block>,
    /// From the last block to the maps that are averaged.
    pub head: Vec<Layer>,
    /// The share of the averaged features that training hides.
    pub dropout: f64,
    /// The name of the last, dense layer.
    pub classifier: String,
    /// Its outputs.
    pub classes: usize,
}

/// y = after(body(x) + shortcut(x)), once x has gone through `before`.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// What body and shortcut have in common.
    pub before: Vec<Layer>,
    /// f.
    pub body: Vec<Layer>,
    /// Empty where x passes unchanged, and `None` in a plain network.
    pub shortcut: Option<Vec<Layer>>,
    /// What follows the sum.
    pub after: Vec<Layer>,
}

/// Sees each block's index, its shortcut and its correction, and gives the correction to use.
pub type Probe<'a> = dyn FnMut(usize, Option<&Tensor<4>>, Tensor<4>) -> Tensor<4> + 'a;

impl ResNet {
    /// From standardised pictures to logits, `[batch, classes]`.
    pub fn forward(&self, params: &Params, pictures: Tensor<4>, pass: &mut Pass) -> Tensor<2> {
        let maps = self.features(params, pictures, pass, None);
        let pooled = Self::pool(maps);
        let shape = pooled.dims();
        let pooled = pass.drop_out(pooled, shape, self.dropout);
        pass.dense(params, &self.classifier, pooled)
    }

    /// The last feature maps.
    pub fn features(
        &self,
        params: &Params,
        pictures: Tensor<4>,
        pass: &mut Pass,
        mut probe: Option<&mut Probe>,
    ) -> Tensor<4> {
        let mut run =
            |layers: &[Layer], x| layers.iter().fold(x, |x, layer| layer.forward(params, x, pass));
        let mut x = run(&self.stem, pictures);
        for (index, block) in self.blocks.iter().enumerate() {
            x = run(&block.before, x);
            let shortcut = block.shortcut.as_ref().map(|layers| run(layers, x.clone()));
            let sum = match (&mut probe, block.body.as_slice()) {
                // With nobody looking, the last convolution adds the shortcut on its way.
                (None, [first @ .., Layer::Fused(last)]) => {
                    last.forward(params, run(first, x), shortcut)
                }
                (probe, body) => {
                    let mut correction = run(body, x);
                    if let Some(probe) = probe {
                        correction = probe(index, shortcut.as_ref(), correction);
                    }
                    shortcut.into_iter().fold(correction, Tensor::add)
                }
            };
            x = run(&block.after, sum);
        }
        run(&self.head, x)
    }

    /// Each map's mean: `[batch, channels]`.
    pub fn pool(maps: Tensor<4>) -> Tensor<2> {
        maps.flatten::<3>(1, 2).mean_dim(1).squeeze_dim(1)
    }

    /// Its tensors.
    pub fn layout(&self) -> Layout {
        let mut layout = Layout::default();
        let mut add = |layers: &[Layer], channels| {
            layers.iter().fold(channels, |channels, layer| layer.layout(&mut layout, channels))
        };
        let mut channels = add(&self.stem, 3);
        for block in &self.blocks {
            channels = add(&block.before, channels);
            add(block.shortcut.as_deref().unwrap_or_default(), channels);
            channels = add(&block.body, channels);
        }
        channels = add(&self.head, channels);
        layout.add_dense(&self.classifier, channels, self.classes);
        layout
    }

    /// The convolutions on the longest path, in order. With the dense layer, they are its depth.
    pub fn convs(&self) -> impl Iterator<Item = &Conv> {
        let layers = self.stem.iter().chain(self.blocks.iter().flat_map(|block| &block.body));
        layers.filter_map(Layer::as_conv)
    }
}
