//! The ResNet lab: classifying with a trained network, and looking inside it.

mod classifier;
mod look;

use burn::tensor::{Device, Tensor};

pub use classifier::Classifier;

use crate::device::floats;
use crate::spec::{Picture, SIDE, Scaling};

/// `[batch, 32, 32, 3]`, standardised.
pub fn input(pictures: &[Picture], scaling: Scaling, device: &Device) -> Tensor<4> {
    let standardise = |(mean, deviation): (f32, f32)| {
        std::array::from_fn(|byte| (byte as f32 / 255.0 - mean) / deviation)
    };
    let tables: [[f32; 256]; 3] = scaling.constants().map(standardise);
    let mut pixels = Vec::with_capacity(pictures.len() * SIDE * SIDE);
    for picture in pictures {
        let pixel = |at: usize| {
            [0, 1, 2].map(|colour| {
                tables[colour][usize::from(picture.shade(colour, at % SIDE, at / SIDE))]
            })
        };
        pixels.extend((0..SIDE * SIDE).map(pixel));
    }
    floats(pixels.into_flattened(), [pictures.len(), SIDE, SIDE, 3], device)
}
