//! The ResNet lab: classifying with a trained network, looking inside it, and training a small one.

mod classifier;
mod look;
mod task;

use burn::tensor::{Device, Tensor};

pub use classifier::Classifier;
pub use task::Pictures;

use crate::device::floats;
use crate::spec::{Picture, SIDE, Scaling};

/// `[batch, 3, 32, 32]`, standardised.
fn input(pictures: &[Picture], scaling: Scaling, device: &Device) -> Tensor<4> {
    let mut pixels = Vec::with_capacity(pictures.len() * 3 * SIDE * SIDE);
    for (plane, (mean, deviation)) in pictures
        .iter()
        .flat_map(|picture| picture.planes.chunks(SIDE * SIDE).zip(scaling.constants()))
    {
        pixels.extend(plane.iter().map(|&byte| (f32::from(byte) / 255.0 - mean) / deviation));
    }
    floats(pixels, [pictures.len(), 3, SIDE, SIDE], device)
}
