//! The ResNet lab: pictures in, logits out.

use burn::tensor::Device;

use crate::Result;
use crate::data::Store;
use crate::device::{floats, read};
use crate::model::resnet::ResNet;
use crate::spec::{CLASSES, Classification, Picture, SIDE};
use crate::weights::Weights;

/// The mean and deviation of red, green and blue that the networks were trained with.
const SCALING: [(f32, f32); 3] = [(0.4914, 0.2023), (0.4822, 0.1994), (0.4465, 0.2010)];

/// A ResNet on a device.
pub struct Classifier {
    network: ResNet,
    device: Device,
}

impl Classifier {
    /// Loads a safetensors file.
    pub fn from_file(bytes: &[u8], device: &Device) -> Result<Self> {
        Ok(Self {
            network: ResNet::load(&Weights::from_file(bytes)?, device)?,
            device: device.clone(),
        })
    }

    /// Loads the shipped network of this depth.
    pub async fn shipped(depth: u32, store: &dyn Store, device: &Device) -> Result<Self> {
        Self::from_file(&store.read(&format!("models/resnet{depth}.safetensors")).await?, device)
    }

    /// Classifies one or more pictures as one batch.
    pub async fn classify(&self, pictures: &[Picture]) -> Result<Vec<Classification>> {
        let planes =
            pictures.iter().flat_map(|picture| picture.planes.chunks(SIDE * SIDE).zip(SCALING));
        let pixels = planes.flat_map(|(plane, (mean, deviation))| {
            plane.iter().map(move |&byte| (f32::from(byte) / 255.0 - mean) / deviation)
        });
        let input = floats(pixels.collect(), [pictures.len(), 3, SIDE, SIDE], &self.device);
        let logits = read(self.network.forward(input)).await?;
        Ok(logits
            .chunks(CLASSES.len())
            .map(|logits| Classification { logits: logits.to_vec() })
            .collect())
    }
}
