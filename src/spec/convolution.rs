//! The convolution lab: autoencoders, pooled features, text CNNs, and what they show.

use serde::{Deserialize, Serialize};

use super::{Limit, Network, Picture, SIDE, SpecError};

/// A sparse autoencoder on square patches of colour pictures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Autoencoder {
    /// The side of a patch.
    pub patch: u32,
    /// Hidden units, each of which becomes a filter.
    pub units: u32,
    /// The mean activation that is asked of each unit.
    pub rho: f64,
    /// The weight of that wish in the loss. 0 turns sparsity off.
    pub beta: f64,
    /// The weight of the weights' squares in the loss.
    pub decay: f64,
    /// Whitening leaves alone any variance far below this, so that it does not blow up noise.
    pub epsilon: f64,
}

impl Default for Autoencoder {
    fn default() -> Self {
        Self { patch: 8, units: 100, rho: 0.05, beta: 12.0, decay: 0.02, epsilon: 0.03 }
    }
}

impl Autoencoder {
    /// The numbers in a patch.
    pub fn inputs(&self) -> usize {
        3 * (self.patch * self.patch) as usize
    }

    /// Checks every size.
    pub fn validate(&self) -> Result<(), SpecError> {
        Limit::PATCH.check(self.patch)?;
        Limit::UNITS.check(self.units)?;
        Limit::RHO.check(self.rho)?;
        Limit::BETA.check(self.beta)?;
        Limit::DECAY.check(self.decay)?;
        Limit::EPSILON.check(self.epsilon)
    }
}

/// How filters are slid over a picture, and their answers pooled.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pooling {
    /// The distance between two places of a filter.
    pub stride: u32,
    /// Each map is pooled to this many cells a side.
    pub grid: u32,
    /// Whether a cell takes the mean of its window, instead of the maximum.
    pub mean: bool,
}

impl Default for Pooling {
    fn default() -> Self {
        Self { stride: 1, grid: 3, mean: false }
    }
}

impl Pooling {
    /// The side of the map that a filter of this size makes of a picture.
    pub fn map_side(&self, size: u32) -> usize {
        (SIDE - size as usize) / self.stride as usize + 1
    }

    /// Checks that a filter of this size fits the picture, and the grid its map.
    pub fn validate(&self, size: u32) -> Result<(), SpecError> {
        Limit::STRIDE.check(self.stride)?;
        Limit::GRID.check(self.grid)?;
        if !(1..=SIDE).contains(&(size as usize)) {
            return Err(SpecError::Filter(size));
        }
        match self.map_side(size) {
            side if side < self.grid as usize => Err(SpecError::Grid(side)),
            _ => Ok(()),
        }
    }
}

/// Filters that stay as they are while a classifier learns from their pooled answers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bank {
    /// The autoencoder whose hidden units they are.
    pub autoencoder: Autoencoder,
    /// What is done with their answers.
    pub pooling: Pooling,
}

impl Default for Bank {
    /// Smaller and finer filters than those that look best, since they validate better.
    fn default() -> Self {
        let autoencoder =
            Autoencoder { patch: 6, decay: 0.01, epsilon: 0.01, ..Autoencoder::default() };
        Self { autoencoder, pooling: Pooling::default() }
    }
}

/// What a softmax classifier looks at.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Features {
    /// The picture itself.
    Pixels,
    /// The filters of an autoencoder that was never trained.
    Random(Bank),
    /// The filters of one that is trained first, without labels.
    Learnt(Bank),
    /// The last maps of the shipped ResNet-164, pooled.
    Resnet,
}

/// A text CNN.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextNet {
    /// Numbers in a word vector.
    pub vector: u32,
    /// Filters of each height.
    pub filters: u32,
    /// Whether word vectors start from a language model's instead of at random.
    pub pretrained: bool,
    /// The share of the filters' answers that training hides.
    pub dropout: f64,
    /// The share of the words that training hides.
    pub word_dropout: f64,
}

impl Default for TextNet {
    fn default() -> Self {
        Self { vector: 128, filters: 128, pretrained: false, dropout: 0.5, word_dropout: 0.2 }
    }
}

impl TextNet {
    /// How many words its filters span.
    pub const HEIGHTS: [usize; 3] = [3, 4, 5];

    /// Checks every size.
    pub fn validate(&self) -> Result<(), SpecError> {
        Limit::TEXT_FILTERS.check(self.filters)?;
        Limit::DROPOUT.check(self.word_dropout)?;
        let Self { vector, pretrained, dropout, .. } = *self;
        Network { vector, pretrained, dropout, ..Network::default() }.validate()
    }
}

/// A look inside an autoencoder. A tile is `side × side` pixels of red, green and blue, with 128 for zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Filters {
    /// The side of a tile.
    pub side: usize,
    /// A tile for each hidden unit, on a scale of its own.
    #[serde(with = "serde_bytes")]
    pub filters: Vec<u8>,
    /// Some validation patches as the autoencoder gets them, each followed by how it rebuilds it.
    #[serde(with = "serde_bytes")]
    pub patches: Vec<u8>,
    /// Each unit's mean activation.
    pub means: Vec<f32>,
    /// The penalty for mean activations from near 0 to 1, before β.
    pub penalty: Vec<(f32, f32)>,
}

/// One filter on one picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slide {
    /// The picture, before it is moved.
    pub picture: Picture,
    /// How far it is moved right and down.
    pub shift: (isize, isize),
    /// The filter's side.
    pub size: u32,
    /// Its weights, row by row: one for each pixel's brightness, or three for its colours.
    pub weights: Vec<f32>,
    /// How it moves, and what becomes of its answers.
    pub pooling: Pooling,
}

/// What comes of a [`Slide`]. All maps are square, and go row by row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slid {
    /// What the filter multiplies, from 0 to 1: as many numbers a pixel as it has.
    pub input: Vec<f32>,
    /// Its sum at each place. The feature map is this after ReLU.
    pub sums: Vec<f32>,
    /// The feature map, pooled.
    pub pooled: Vec<f32>,
    /// Where an error of 1 in each pooled cell lands on the sums.
    pub sum_errors: Vec<f32>,
    /// Where it goes from there, through the turned filter. It is shaped like `input`.
    pub input_errors: Vec<f32>,
    /// The greatest difference between those errors and autodiff's.
    pub disagreement: f32,
    /// For the pixels, the feature map and the pooled map: how far each moves, against its own size, as
    /// the picture moves 0, 1, 2… pixels in the direction of the shift.
    pub drift: [Vec<f32>; 3],
}

/// How a text CNN reads one text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    /// Each class, and its chance.
    pub classes: Vec<(String, f32)>,
    /// The word pieces.
    pub pieces: Vec<String>,
    /// Their vectors, one after another, as shades with 128 for zero.
    #[serde(with = "serde_bytes")]
    pub matrix: Vec<u8>,
    /// The phrases that speak most for the likeliest class, strongest first.
    pub phrases: Vec<Phrase>,
}

/// A window at which filters had their strongest answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phrase {
    /// Its first piece.
    pub start: usize,
    /// Its height.
    pub height: usize,
    /// What those filters add to the class's logit, over the mean of all logits.
    pub push: f32,
    /// The answer of the strongest of them at every place of the text.
    pub answers: Vec<f32>,
}
