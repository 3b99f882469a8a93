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
                Dtype::F16 => Some(DType::F16),
                Dtype::BF16 => Some(DType::BF16),
                Dtype::F32 => Some(DType::F32),
                Dtype::F64 => Some(DType::F64),
                _ => None,
            };
            weights.insert(name, view.data().to_vec(), view.shape(), dtype)?;
        }
        weights.check_finite()?;
        Ok(weights)
    }

    /// Adds a tensor from a file, as f32. `dtype` is `None` for one that is not floating-point.
    pub(super) fn insert(
        &mut self,
        name: String,
        bytes: Vec<u8>,
        shape: &[usize],
        dtype: Option<DType>,
    ) -> Result<(), WeightsError> {
        // PyTorch's batch norm counts its batches. Nothing depends on the count.
        if !name.ends_with(".num_batches_tracked") {
            let dtype = dtype.ok_or_else(|| WeightsError::NotFloat(name.clone()))?;
            self.tensors.insert(
                name,
                TensorData::from_bytes_vec(bytes, shape.to_vec(), dtype).convert::<f32>(),
            );
        }
        Ok(())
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
