//! The layers that a ResNet is made of.

use burn::tensor::{Tensor, activation::relu, s};

use crate::device::ints;
use crate::kernel::conv::{Extras, fused};
use crate::model::{Pass, Sweep, batch_norm::BatchNorm};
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
    fn sweep(&self) -> Sweep {
        Sweep { stride: self.stride, padding: self.size / 2 }
    }
}

/// A trained convolution that has taken in its neighbours. Its filters are stored as the kernel reads them.
#[derive(Clone, Debug)]
pub struct Fused {
    /// The convolution itself.
    pub conv: Conv,
    /// The [`Layer::Frozen`] that came before it, with a ReLU.
    pub before: Option<String>,
    /// Whether a ReLU came after it.
    pub relu: bool,
}

impl Fused {
    /// Applies it, and adds a shortcut to the convolution's result.
    pub fn forward(&self, params: &Params, x: Tensor<4>, shortcut: Option<Tensor<4>>) -> Tensor<4> {
        let Conv { name, bias, .. } = &self.conv;
        let before = self.before.as_ref().map(|name| params.get(name));
        let bias = bias.then(|| params.get::<1>(&format!("{name}.bias")).unsqueeze());
        let extras = Extras { before, bias, shortcut, relu: self.relu };
        fused(x, params.get(&format!("{name}.weight")), extras, self.conv.sweep())
    }
}

/// One step from feature maps to feature maps.
#[derive(Clone, Debug)]
pub enum Layer {
    /// A convolution.
    Conv(Conv),
    /// Several layers in one.
    Fused(Fused),
    /// Batch norm, by name.
    Norm(String),
    /// A batch norm whose training is over: a tensor with a scale for each channel, then a shift.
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
            Self::Conv(conv @ Conv { name, bias, .. }) => {
                let bias = bias.then(|| params.get(&format!("{name}.bias")));
                pass.convolve(x, params.get(&format!("{name}.weight")), bias, conv.sweep())
            }
            Self::Fused(fused) => fused.forward(params, x, None),
            Self::Norm(name) => BatchNorm(name.clone()).forward_maps(params, x, pass),
            Self::Frozen(name) => {
                let row = |index: usize| params.get::<4>(name).narrow(0, index, 1);
                x * row(0) + row(1)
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
            Self::Fused(_) | Self::Frozen(_) | Self::Relu => {}
        }
        channels
    }
}
