//! The layers that a ResNet is made of.

use burn::tensor::{Tensor, activation::relu, module::conv2d, ops::ConvOptions, s};

use crate::device::ints;
use crate::kernel;
use crate::model::{Pass, batch_norm::BatchNorm};
use crate::weights::{Init, Layout, Params};

/// A square convolution, padded so that only its stride shrinks the maps.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Conv {
    pub name: String,
    pub outputs: usize,
    pub size: usize,
    pub stride: usize,
    pub bias: bool,
}

impl Conv {
    /// burn's convolution, which wants the channels first. `weight` is `[outputs, inputs, size, size]`.
    pub fn plain(
        x: Tensor<4>,
        weight: Tensor<4>,
        bias: Option<Tensor<1>>,
        stride: usize,
    ) -> Tensor<4> {
        let options = ConvOptions::new([stride; 2], [weight.dims()[2] / 2; 2], [1; 2], 1);
        conv2d(x.permute([0, 3, 1, 2]), weight, bias, options).permute([0, 2, 3, 1])
    }
}

/// One step from feature maps to feature maps.
#[derive(Clone, Debug)]
pub enum Layer {
    /// A convolution.
    Conv(Conv),
    /// Batch norm, by name.
    Norm(String),
    /// A batch norm whose training is over: a scale and a shift for each channel.
    Frozen(String),
    /// max(x, 0)
    Relu,
    /// Keeps these channels, which pruning marked in the tensor of this name.
    Select(String, Vec<i32>),
    /// A shortcut without weights: every second pixel, and this many zero channels on either side.
    Halve(usize),
}

impl Layer {
    /// Itself, if it is a convolution.
    pub fn as_conv(&self) -> Option<&Conv> {
        if let Self::Conv(conv) = self { Some(conv) } else { None }
    }

    /// Applies it.
    pub fn forward(&self, params: &Params, x: Tensor<4>, pass: &mut Pass) -> Tensor<4> {
        match self {
            Self::Conv(Conv { name, outputs, stride, bias, .. }) => {
                let weight = params.get(&format!("{name}.weight"));
                let bias = bias.then(|| params.get(&format!("{name}.bias")));
                if kernel::is_cpu(params.device()) && !pass.plain {
                    let bias = bias.unwrap_or_else(|| Tensor::zeros([*outputs], params.device()));
                    return kernel::conv::run(x, weight, bias, *stride);
                }
                Conv::plain(x, weight, bias, *stride)
            }
            Self::Norm(name) => BatchNorm(name.clone()).forward_maps(params, x, pass),
            Self::Frozen(name) => {
                x * params.get(&format!("{name}.scale")) + params.get(&format!("{name}.shift"))
            }
            Self::Relu => relu(x),
            Self::Select(_, kept) => x.select(3, ints(kept.clone(), [kept.len()], params.device())),
            Self::Halve(0) => x.slice(s![.., ..;2, ..;2, ..]),
            Self::Halve(added) => {
                let x = Self::Halve(0).forward(params, x, pass);
                let [batch, side, ..] = x.dims();
                let zeros = Tensor::zeros([batch, side, side, *added], params.device());
                Tensor::cat(vec![zeros.clone(), x, zeros], 3)
            }
        }
    }

    /// Adds its tensors, given the channels that reach it, and gives the channels that leave it.
    pub fn layout(&self, layout: &mut Layout, channels: usize) -> usize {
        match self {
            Self::Conv(Conv { name, outputs, size, bias, .. }) => {
                // He's start keeps the signal's size through a ReLU: the variance is 2 / inputs.
                let he = Init::Uniform((6.0 / (channels * size * size) as f32).sqrt());
                layout.add(format!("{name}.weight"), &[*outputs, channels, *size, *size], he);
                if *bias {
                    layout.add(format!("{name}.bias"), &[*outputs], Init::Constant(0.0));
                }
                return *outputs;
            }
            Self::Select(name, kept) => {
                layout.add(name, &[channels], Init::Statistic(1.0));
                return kept.len();
            }
            Self::Halve(added) => return channels + 2 * added,
            Self::Norm(name) => BatchNorm(name.clone()).layout(layout, channels),
            Self::Frozen(_) | Self::Relu => {}
        }
        channels
    }
}
