//! Safetensors in and out.

use burn::tensor::{DType, TensorData};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use super::{Weights, WeightsError};

impl Weights {
    /// Reads a safetensors file, widening or narrowing its numbers to f32.
    pub fn from_file(bytes: &[u8]) -> Result<Self, WeightsError> {
        let (_, header) = SafeTensors::read_metadata(bytes)?;
        let mut weights = Self::default();
        weights.metadata.extend(header.metadata().clone().unwrap_or_default());
        for (name, view) in SafeTensors::deserialize(bytes)?.tensors() {
            let dtype = match view.dtype() {
                Dtype::F16 => DType::F16,
                Dtype::BF16 => DType::BF16,
                Dtype::F32 => DType::F32,
                Dtype::F64 => DType::F64,
                // PyTorch's batch norm counts its batches. Nothing depends on the count.
                _ if name.ends_with(".num_batches_tracked") => continue,
                _ => return Err(WeightsError::NotFloat(name)),
            };
            let data =
                TensorData::from_bytes_vec(view.data().to_vec(), view.shape().to_vec(), dtype);
            weights.tensors.insert(name.clone(), data.convert::<f32>());
            if !weights.values(&name).iter().all(|value| value.is_finite()) {
                return Err(WeightsError::NotFinite(name));
            }
        }
        Ok(weights)
    }

    /// Writes a safetensors file in f32.
    pub fn to_file(&self) -> Result<Vec<u8>, WeightsError> {
        let mut views = Vec::new();
        for (name, data) in &self.tensors {
            views
                .push((name, TensorView::new(Dtype::F32, data.shape().to_vec(), data.as_bytes())?));
        }
        let metadata = self.metadata.clone().into_iter().collect();
        Ok(safetensors::serialize(views, Some(metadata))?)
    }
}
