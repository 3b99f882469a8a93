//! What a ResNet is asked, and what it answers.

use serde::{Deserialize, Serialize};

/// CIFAR-10's classes, in the order of their labels.
pub const CLASSES: [&str; 10] =
    ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"];

/// The side of the square that the network sees, in pixels.
pub const SIDE: usize = 32;

/// The largest picture file that is read.
pub const MAX_PICTURE_BYTES: usize = 100_000_000;

/// The depths of the shipped networks. The last is the default.
pub const DEPTHS: [u32; 4] = [20, 56, 110, 164];

/// A picture as the network sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// 32 × 32 bytes of red, row by row; then green; then blue.
    #[serde(with = "serde_bytes")]
    pub planes: Vec<u8>,
    /// The right class, where it is known.
    pub label: Option<usize>,
}

/// A network's answer to one picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classification {
    /// One for each of [`CLASSES`].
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
