//! The networks, as burn's book would have them written.

use burn::module::Module;
use burn::nn::conv::{Conv1d, Conv1dConfig, Conv2d, Conv2dConfig};
use burn::nn::gru::{Gru, GruConfig};
use burn::nn::pool::{MaxPool2d, MaxPool2dConfig};
use burn::nn::{BatchNorm, BatchNormConfig, Embedding, EmbeddingConfig, Linear, LinearConfig};
use burn::nn::{Lstm, LstmConfig, PaddingConfig2d};
use burn::tensor::{Device, Int, Tensor, activation::relu, s};

#[derive(Module, Debug)]
pub struct Recurrent {
    embedding: Embedding,
    gru: Option<Gru>,
    lstm: Option<Lstm>,
    output: Linear,
}

impl Recurrent {
    pub fn new(lstm: bool, device: &Device) -> Self {
        Self {
            embedding: EmbeddingConfig::new(10_000, 64).init(device),
            gru: (!lstm).then(|| GruConfig::new(64, 64, true).init(device)),
            lstm: lstm.then(|| LstmConfig::new(64, 64, true).init(device)),
            output: LinearConfig::new(64, 1).init(device),
        }
    }

    pub fn forward(&self, texts: Tensor<2, Int>) -> Tensor<2> {
        let x = self.embedding.forward(texts);
        let x = self.gru.iter().fold(x, |x, gru| gru.forward(x, None));
        let x = self.lstm.iter().fold(x, |x, lstm| lstm.forward(x, None).0);
        self.output.forward(x.max_dim(1).squeeze_dim(1))
    }
}

#[derive(Module, Debug)]
pub struct Cnn {
    convs: Vec<Conv2d>,
    pool: MaxPool2d,
    output: Linear,
}

impl Cnn {
    pub fn new(device: &Device) -> Self {
        Self {
            convs: [[3, 16], [16, 32]]
                .map(|channels| Conv2dConfig::new(channels, [3, 3]).init(device))
                .into(),
            pool: MaxPool2dConfig::new([2, 2]).with_strides([2, 2]).init(),
            output: LinearConfig::new(32 * 6 * 6, 10).init(device),
        }
    }

    pub fn forward(&self, pictures: Tensor<4>) -> Tensor<2> {
        let x =
            self.convs.iter().fold(pictures, |x, conv| relu(self.pool.forward(conv.forward(x))));
        self.output.forward(x.flatten(1, 3))
    }
}

#[derive(Module, Debug)]
pub struct TextCnn {
    embedding: Embedding,
    convs: Vec<Conv1d>,
    output: Linear,
}

impl TextCnn {
    pub fn new(device: &Device) -> Self {
        Self {
            embedding: EmbeddingConfig::new(10_000, 128).init(device),
            convs: [3, 4, 5].map(|height| Conv1dConfig::new(128, 128, height).init(device)).into(),
            output: LinearConfig::new(3 * 128, 4).init(device),
        }
    }

    pub fn forward(&self, texts: Tensor<2, Int>) -> Tensor<2> {
        let x = self.embedding.forward(texts).swap_dims(1, 2);
        let peaks = self.convs.iter().map(|conv| conv.forward(x.clone()).max_dim(2).squeeze_dim(2));
        self.output.forward(relu(Tensor::cat(peaks.collect(), 1)))
    }
}

#[derive(Module, Debug)]
struct Block {
    convs: Vec<Conv2d>,
    norms: Vec<BatchNorm>,
    projection: Option<Conv2d>,
}

/// ResNet-20 has basic blocks, activated afterwards. ResNet-164 has bottlenecks, activated before.
#[derive(Module, Debug)]
pub struct ResNet {
    stem: Conv2d,
    blocks: Vec<Block>,
    /// After the stem in the first, and after the blocks in the second.
    norm: BatchNorm,
    output: Linear,
}

fn conv(channels: [usize; 2], size: usize, stride: usize, device: &Device) -> Conv2d {
    let padding = PaddingConfig2d::Explicit(size / 2, size / 2, size / 2, size / 2);
    Conv2dConfig::new(channels, [size; 2])
        .with_stride([stride; 2])
        .with_padding(padding)
        .with_bias(false)
        .init(device)
}

impl ResNet {
    pub fn basic(device: &Device) -> Self {
        Self::new(3, 1, device, |inputs, width, stride| Block {
            convs: vec![conv([inputs, width], 3, stride, device), conv([width; 2], 3, 1, device)],
            norms: [width; 2].map(|channels| BatchNormConfig::new(channels).init(device)).into(),
            projection: None,
        })
    }

    pub fn bottlenecks(device: &Device) -> Self {
        Self::new(18, 4, device, |inputs, width, stride| Block {
            convs: vec![
                conv([inputs, width], 1, 1, device),
                conv([width; 2], 3, stride, device),
                conv([width, 4 * width], 1, 1, device),
            ],
            norms: [inputs, width, width]
                .map(|channels| BatchNormConfig::new(channels).init(device))
                .into(),
            projection: (inputs != 4 * width).then(|| conv([inputs, 4 * width], 1, stride, device)),
        })
    }

    fn new(
        blocks: usize,
        widening: usize,
        device: &Device,
        block: impl Fn(usize, usize, usize) -> Block,
    ) -> Self {
        let mut channels = 16;
        let blocks = (0..3 * blocks).map(|index| {
            let (width, shrinks) = (16 << (index / blocks), index > 0 && index % blocks == 0);
            block(
                std::mem::replace(&mut channels, widening * width),
                width,
                1 + usize::from(shrinks),
            )
        });
        Self {
            stem: conv([3, 16], 3, 1, device),
            blocks: blocks.collect(),
            norm: BatchNormConfig::new(if widening == 1 { 16 } else { 256 }).init(device),
            output: LinearConfig::new(64 * widening, 10).init(device),
        }
    }

    pub fn forward(&self, pictures: Tensor<4>) -> Tensor<2> {
        let (x, activate) = (self.stem.forward(pictures), |x| relu(self.norm.forward(x)));
        let x = match self.blocks[0].convs.len() {
            2 => self.blocks.iter().fold(activate(x), |x, block| block.basic(x)),
            _ => activate(self.blocks.iter().fold(x, |x, block| block.bottleneck(x))),
        };
        self.output.forward(x.flatten::<3>(2, 3).mean_dim(2).squeeze_dim(2))
    }
}

impl Block {
    fn basic(&self, x: Tensor<4>) -> Tensor<4> {
        let layer = |index: usize, x| self.norms[index].forward(self.convs[index].forward(x));
        let y = layer(1, relu(layer(0, x.clone())));
        let [batch, channels, side, _] = y.dims();
        if x.dims() == y.dims() {
            return relu(y + x);
        }
        let zeros = Tensor::zeros([batch, channels / 4, side, side], &y.device());
        relu(y + Tensor::cat(vec![zeros.clone(), x.slice(s![.., .., ..;2, ..;2]), zeros], 1))
    }

    fn bottleneck(&self, x: Tensor<4>) -> Tensor<4> {
        let activated = relu(self.norms[0].forward(x.clone()));
        let shortcut =
            self.projection.as_ref().map_or(x, |projection| projection.forward(activated.clone()));
        let layer = |y, index: usize| self.convs[index].forward(relu(self.norms[index].forward(y)));
        (1..3).fold(self.convs[0].forward(activated), layer) + shortcut
    }
}
