//! The pre-activation ResNet for CIFAR-10 (He et al., 2016), with pytorchcv's tensor names.
//!
//! A block adds a small correction to its input: y = x + f(x). Its f is two 3×3 convolutions or, in a
//! bottleneck, 1×1, 3×3 and 1×1. Batch norm and ReLU come before each.

use burn::tensor::module::conv2d;
use burn::tensor::ops::ConvOptions;
use burn::tensor::{Device, Tensor, activation::relu};

use super::batch_norm::BatchNorm;
use crate::device::floats;
use crate::spec::CLASSES;
use crate::weights::{Init, Layout, Weights, WeightsError};

const STAGES: usize = 3;

/// A trained network, ready to classify.
pub struct ResNet {
    stem: Conv,
    blocks: Vec<Block>,
    last_norm: Norm,
    classifier: Tensor<2>,
    bias: Tensor<2>,
}

struct Block {
    norm: Norm,
    /// The batch norm between two of these is folded into the first.
    convs: Vec<Conv>,
    /// Where the block changes the size or the channels, its shortcut has to as well.
    projection: Option<Conv>,
}

struct Conv {
    weight: Tensor<4>,
    bias: Option<Tensor<1>>,
    stride: usize,
}

/// A trained batch norm and its ReLU.
struct Norm {
    scale: Tensor<4>,
    shift: Tensor<4>,
}

impl ResNet {
    /// From standardised pictures, `[batch, 3, 32, 32]`, to logits, `[batch, 10]`.
    pub fn forward(&self, pictures: Tensor<4>) -> Tensor<2> {
        let x = self.stem.forward(pictures);
        let x = self.blocks.iter().fold(x, |x, block| block.forward(x));
        let pooled = self.last_norm.forward(x).flatten::<3>(2, 3).mean_dim(2); // [batch, channels, 1]
        pooled.squeeze_dim::<2>(2).matmul(self.classifier.clone()) + self.bias.clone()
    }

    /// The number of layers on the longest path, as in "ResNet-164".
    pub fn depth(&self) -> usize {
        self.blocks.iter().map(|block| block.convs.len()).sum::<usize>() + 2
    }
}

impl Block {
    fn forward(&self, x: Tensor<4>) -> Tensor<4> {
        let activated = self.norm.forward(x.clone());
        let shortcut = match &self.projection {
            Some(projection) => projection.forward(activated.clone()),
            None => x,
        };
        let first = self.convs[0].forward(activated);
        self.convs[1..].iter().fold(first, |y, conv| conv.forward(relu(y))) + shortcut
    }
}

impl Conv {
    fn forward(&self, x: Tensor<4>) -> Tensor<4> {
        let padding = self.weight.dims()[2] / 2;
        let options = ConvOptions::new([self.stride; 2], [padding; 2], [1; 2], 1);
        conv2d(x, self.weight.clone(), self.bias.clone(), options)
    }
}

impl Norm {
    fn forward(&self, x: Tensor<4>) -> Tensor<4> {
        relu(x * self.scale.clone() + self.shift.clone())
    }
}

impl ResNet {
    /// Builds the network that the tensors describe: depth, widths and block come from them.
    pub fn load(weights: &Weights, device: &Device) -> Result<Self, WeightsError> {
        let mut loader = Loader { weights, device, used: Layout::default(), channels: 3 };
        let stem = loader.conv("features.init_block", 3, 1, None)?;
        let mut blocks = Vec::new();
        for stage in 1..=STAGES {
            for unit in 1.. {
                let name = format!("features.stage{stage}.unit{unit}");
                if unit > 1 && !weights.has(&format!("{name}.body.conv1.conv.weight")) {
                    break;
                }
                let stride = if stage > 1 && unit == 1 { 2 } else { 1 };
                blocks.push(loader.block(&name, stride)?);
            }
        }
        let last_norm = loader.norm("features.post_activ.bn")?;
        let shape = [CLASSES.len(), loader.channels];
        let classifier = floats(loader.take("output.weight", &shape)?, shape, device).transpose();
        let bias = floats(loader.take("output.bias", &shape[..1])?, [1, shape[0]], device);
        loader.used.check(weights)?;
        Ok(Self { stem, blocks, last_norm, classifier, bias })
    }
}

/// Walks the network in order, and checks each tensor against the channels that reach it.
struct Loader<'a> {
    weights: &'a Weights,
    device: &'a Device,
    used: Layout,
    channels: usize,
}

impl Loader<'_> {
    fn block(&mut self, name: &str, stride: usize) -> Result<Block, WeightsError> {
        let part = |index: usize, part: &str| format!("{name}.body.conv{index}.{part}");
        let plan: &[(usize, usize)] = if self.weights.has(&part(3, "conv.weight")) {
            &[(1, 1), (3, stride), (1, 1)]
        } else {
            &[(3, stride), (3, 1)]
        };
        let inputs = self.channels;
        let norm = self.norm(&part(1, "bn"))?;
        let mut convs = Vec::new();
        for (index, &(size, stride)) in (1..).zip(plan) {
            let next_norm = (index < plan.len()).then(|| part(index + 1, "bn"));
            convs.push(self.conv(&part(index, "conv"), size, stride, next_norm)?);
        }
        let outputs = self.channels;
        let mut projection = None;
        if stride > 1 || outputs != inputs {
            let shape = [outputs, inputs, 1, 1];
            let weight = self.take(&format!("{name}.identity_conv.weight"), &shape)?;
            projection =
                Some(Conv { weight: floats(weight, shape, self.device), bias: None, stride });
        }
        Ok(Block { norm, convs, projection })
    }

    fn conv(
        &mut self,
        name: &str,
        size: usize,
        stride: usize,
        norm: Option<String>,
    ) -> Result<Conv, WeightsError> {
        let name = format!("{name}.weight");
        let [outputs, ..] = self.weights.shape::<4>(&name)?;
        let shape = [outputs, self.channels, size, size];
        let mut weight = self.take(&name, &shape)?;
        self.channels = outputs;
        let mut bias = None;
        if let Some(norm) = norm {
            let (scale, shift) = self.frozen(norm)?;
            for (filter, scale) in weight.chunks_mut(shape[1] * size * size).zip(scale) {
                filter.iter_mut().for_each(|value| *value *= scale);
            }
            bias = Some(floats(shift, [outputs], self.device));
        }
        Ok(Conv { weight: floats(weight, shape, self.device), bias, stride })
    }

    fn norm(&mut self, name: &str) -> Result<Norm, WeightsError> {
        let (scale, shift) = self.frozen(name.into())?;
        let [scale, shift] =
            [scale, shift].map(|v| floats(v, [1, self.channels, 1, 1], self.device));
        Ok(Norm { scale, shift })
    }

    fn frozen(&mut self, name: String) -> Result<(Vec<f32>, Vec<f32>), WeightsError> {
        let (norm, mut layout) = (BatchNorm(name), Layout::default());
        norm.layout(&mut layout, self.channels);
        for slot in layout.0 {
            self.take(&slot.name, &slot.shape)?;
        }
        Ok(norm.frozen(self.weights))
    }

    fn take(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>, WeightsError> {
        self.weights.expect(name, shape)?;
        self.used.add(name, shape, Init::Constant(0.0));
        Ok(self.weights.values(name).to_vec())
    }
}
