//! ResNets: their settings, what they are asked, and what they answer.

use serde::{Deserialize, Serialize};

use super::{Limit, SpecError};

/// The largest checkpoint that is read, packed or unpacked.
pub const MAX_CHECKPOINT_BYTES: usize = 200_000_000;

/// The depths of the shipped networks. The last is the default.
pub const DEPTHS: [u32; 4] = [20, 56, 110, 164];

/// The published checkpoints of the data set `checkpoints`: their depths and their files.
pub const PUBLISHED: [(u32, &str); 2] =
    [(20, "resnet20-12fca82f.th"), (56, "resnet56-4bfd9763.th")];

/// A network that is small enough to train in a browser: three stages of basic blocks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SmallNet {
    /// Blocks in each stage. The depth is 6 × this + 2.
    pub blocks: u32,
    /// Channels in the first stage. Each later stage doubles them.
    pub width: u32,
    /// How much the first convolution shrinks the picture: 1, 2 or 4.
    pub stride: u32,
    /// Whether blocks have shortcuts.
    pub residual: bool,
    /// Whether each convolution is batch-normalised.
    pub batch_norm: bool,
    /// Whether training shifts and flips its pictures at random.
    pub augment: bool,
    /// The share of the last features that training hides.
    pub dropout: f64,
}

impl Default for SmallNet {
    fn default() -> Self {
        Self {
            blocks: 1,
            width: 16,
            stride: 2,
            residual: true,
            batch_norm: true,
            augment: false,
            dropout: 0.0,
        }
    }
}

impl SmallNet {
    /// Its layers.
    pub fn depth(&self) -> u32 {
        6 * self.blocks + 2
    }

    /// Checks every size.
    pub fn validate(&self) -> Result<(), SpecError> {
        Limit::BLOCKS.check(self.blocks)?;
        Limit::CHANNELS.check(self.width)?;
        Limit::DROPOUT.check(self.dropout)?;
        let even = self.width.is_multiple_of(2) && matches!(self.stride, 1 | 2 | 4);
        even.then_some(()).ok_or(SpecError::Uneven)
    }
}

/// Names a ResNet in a worker.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum NetworkId {
    /// One of [`DEPTHS`].
    Shipped(u32),
    /// One of [`PUBLISHED`].
    Published(u32),
    /// The person's own, at this path.
    Own(String),
}

impl Default for NetworkId {
    fn default() -> Self {
        Self::Shipped(DEPTHS[DEPTHS.len() - 1])
    }
}

impl NetworkId {
    /// Where its file is in the store.
    pub fn path(&self) -> String {
        match self {
            Self::Shipped(depth) => format!("models/resnet{depth}.safetensors"),
            Self::Published(depth) => format!("data/shards/published/resnet{depth}.safetensors"),
            Self::Own(path) => path.clone(),
        }
    }
}

/// The code that wrote a checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Family {
    Pytorchcv,
    /// bearpaw's pytorch-classification, and network slimming, which builds on it.
    Bearpaw,
    Akamaster,
    Lectern,
}

/// How pixels are standardised. A network only works with the scaling that it was trained on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// The constants that most CIFAR-10 code uses.
    Cifar,
    /// ImageNet's constants.
    Imagenet,
    /// Only divided by 255.
    Unit,
}

impl Scaling {
    /// The mean and deviation of red, green and blue, on a scale from 0 to 1.
    pub fn constants(self) -> [(f32, f32); 3] {
        match self {
            Self::Cifar => [(0.4914, 0.2023), (0.4822, 0.1994), (0.4465, 0.2010)],
            Self::Imagenet => [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)],
            Self::Unit => [(0.0, 1.0); 3],
        }
    }
}

/// What a network turned out to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// Whose layout its tensors have.
    pub family: Family,
    /// Its layers, counted as in "ResNet-164".
    pub depth: usize,
    /// Its learnt numbers.
    pub parameters: usize,
    /// For each of its three stages, the number of blocks and the channels that leave it.
    pub stages: Vec<(usize, usize)>,
    /// Whether blocks have three convolutions instead of two.
    pub bottleneck: bool,
    /// Whether batch norm and ReLU come before each convolution.
    pub pre_activation: bool,
    /// What a shortcut does where the maps shrink.
    pub shortcut: Shortcut,
    /// The scaling that its family uses.
    pub scaling: Scaling,
}

/// The ways of fitting a block's input to its smaller, wider output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shortcut {
    /// A plain network has none.
    None,
    /// Every second pixel, and zeros for the new channels.
    Zeros,
    /// A 1×1 convolution of the raw input.
    Raw,
    /// The same, of the input after batch norm and ReLU.
    Activated,
    /// A 1×1 convolution, then batch norm.
    Normalised,
}

impl std::fmt::Display for Facts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let family = match self.family {
            Family::Pytorchcv => "pytorchcv's",
            Family::Bearpaw => "bearpaw's (or network slimming's)",
            Family::Akamaster => "akamaster's",
            Family::Lectern => "Lectern's",
        };
        let shortcut = match self.shortcut {
            Shortcut::None => "no shortcuts",
            Shortcut::Zeros => "shortcuts that skip pixels and pad with zeros",
            Shortcut::Raw => "1×1 shortcuts on the raw input",
            Shortcut::Activated => "1×1 shortcuts on the activated input",
            Shortcut::Normalised => "1×1 shortcuts with batch norm",
        };
        let scaling = if self.scaling == Scaling::Imagenet { "ImageNet's" } else { "CIFAR-10's" };
        let order = if self.pre_activation { "pre" } else { "post" };
        let block = if self.bottleneck { "bottleneck" } else { "basic" };
        let widths: Vec<String> = self.stages.iter().map(|stage| stage.1.to_string()).collect();
        let (depth, widths) = (self.depth, widths.join(", "));
        write!(
            f,
            "{depth} layers in {family} layout: {order}-activation {block} blocks, {widths} channels wide, "
        )?;
        write!(f, "with {shortcut}. That family scales pixels with {scaling} constants.")
    }
}

/// A network, and how to run it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    /// The network.
    pub network: NetworkId,
    /// In place of its family's scaling.
    pub scaling: Option<Scaling>,
    /// Blocks that add nothing to their shortcuts.
    pub off: Vec<usize>,
}

/// A network's answer to one picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classification {
    /// One for each class.
    pub logits: Vec<f32>,
}

impl Classification {
    /// The index of the likeliest class.
    pub fn class(&self) -> usize {
        let by_logit = |&a: &usize, &b: &usize| self.logits[a].total_cmp(&self.logits[b]);
        (0..self.logits.len()).max_by(by_logit).unwrap_or(0)
    }

    /// The softmax of the logits.
    pub fn probabilities(&self) -> Vec<f32> {
        let top = self.logits[self.class()];
        let weights = self.logits.iter().map(|logit| (logit - top).exp());
        let total: f32 = weights.clone().sum();
        weights.map(|weight| weight / total).collect()
    }
}

/// An answer, and how the network came to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// The network.
    pub facts: Facts,
    /// Its answer.
    pub answer: Classification,
    /// For each class, what each place of the last maps says for it, row by row. The mean is the logit.
    pub evidence: Vec<Vec<f32>>,
    /// For each block, the size of its correction over that of its shortcut, if it has one.
    pub additions: Vec<Option<f32>>,
    /// The feature maps of the block that was opened: what it got by its shortcut, and what it adds.
    pub opened: Option<(Option<Maps>, Maps)>,
}

/// Some square feature maps, as shades.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Maps {
    /// The side of each.
    pub side: usize,
    /// Map after map, row by row. 128 is zero, and both sets of a block share one scale.
    #[serde(with = "serde_bytes")]
    pub shades: Vec<u8>,
}
