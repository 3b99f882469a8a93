//! Pictures as CIFAR-10 has them.

use serde::{Deserialize, Serialize};

/// CIFAR-10's classes, in the order of their labels.
pub const CLASSES: [&str; 10] =
    ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"];

/// The side of the square that a network sees, in pixels.
pub const SIDE: usize = 32;

/// The number of CIFAR-10's test images, and how many of them make a shard of 150 KB.
pub const TEST_IMAGES: usize = 10_000;
#[allow(missing_docs)]
pub const TEST_SHARD: usize = 50;

/// The largest picture file that is read.
pub const MAX_PICTURE_BYTES: usize = 100_000_000;

/// A picture as a network sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// 32 × 32 bytes of red, row by row; then green; then blue.
    #[serde(with = "serde_bytes")]
    pub planes: Vec<u8>,
    /// The right class, where it is known.
    pub label: Option<usize>,
}

impl Picture {
    /// Makes a picture from `shade(colour, x, y)`.
    pub fn from_fn(label: Option<usize>, mut shade: impl FnMut(usize, usize, usize) -> u8) -> Self {
        let planes =
            (0..3 * SIDE * SIDE).map(|at| shade(at / (SIDE * SIDE), at % SIDE, at / SIDE % SIDE));
        Self { planes: planes.collect(), label }
    }

    /// One colour of one pixel.
    pub fn shade(&self, colour: usize, x: usize, y: usize) -> u8 {
        self.planes[(colour * SIDE + y) * SIDE + x]
    }

    /// Mirrored if asked, then moved right and down. The edge is stretched over the gap.
    pub fn moved(&self, mirror: bool, right: isize, down: isize) -> Self {
        let back = |at: usize, by: isize| at.saturating_add_signed(-by).min(SIDE - 1);
        Self::from_fn(self.label, |colour, x, y| {
            self.shade(
                colour,
                if mirror { SIDE - 1 - back(x, right) } else { back(x, right) },
                back(y, down),
            )
        })
    }
}
