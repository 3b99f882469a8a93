//! Named tensors on a device.

use std::collections::BTreeMap;

use burn::tensor::{Device, Shape, Tensor, TensorData, Transaction};

use super::Weights;
use crate::{Error, Result};

/// A model's tensors, ready to compute with. They are kept flat, so that the optimiser and the
/// checkpoint treat every rank alike. A clone is a snapshot.
#[derive(Clone, Debug)]
pub struct Params {
    tensors: BTreeMap<String, (Shape, Tensor<1>)>,
    device: Device,
}

impl Params {
    /// Uploads weights.
    pub fn new(weights: Weights, device: &Device) -> Self {
        let upload = |(name, data): (String, TensorData)| {
            let count = data.num_elements();
            let (bytes, shape, dtype) = data.into_parts();
            let flat = Tensor::from_data(TensorData::from_bytes(bytes, [count], dtype), device);
            (name, (shape, flat))
        };
        let tensors = weights.tensors.into_iter().map(upload).collect();
        Self { tensors, device: device.clone() }
    }

    /// Where the tensors are.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A tensor in its proper shape.
    ///
    /// # Panics
    /// If the network's layout has no such tensor.
    pub fn get<const D: usize>(&self, name: &str) -> Tensor<D> {
        let (shape, flat) = &self.tensors[name];
        flat.clone().reshape(shape.dims::<D>())
    }

    /// A tensor as one row of numbers.
    pub fn flat(&self, name: &str) -> &Tensor<1> {
        &self.tensors[name].1
    }

    /// Replaces a tensor. `change` gets the only reference, so it can work in place.
    pub fn update(&mut self, name: &str, change: impl FnOnce(Tensor<1>) -> Tensor<1>) {
        let (name, (shape, flat)) =
            self.tensors.remove_entry(name).expect("a tensor of the layout");
        self.tensors.insert(name, (shape, change(flat)));
    }

    /// Takes a tensor out, so that it can be changed in place and [`Self::put`] back.
    pub fn take(&mut self, name: &str) -> Tensor<1> {
        self.tensors.remove(name).expect("a tensor that was put").1
    }

    /// Adds a flat tensor.
    pub fn put(&mut self, name: String, flat: Tensor<1>) {
        self.tensors.insert(name, (flat.shape(), flat));
    }

    /// A copy in which autodiff follows the named tensors.
    pub fn tracking(&self, names: &[String]) -> Self {
        let mut tracked = self.clone();
        for name in names {
            tracked.update(name, |flat| flat.autodiff().require_grad());
        }
        tracked
    }

    /// Downloads every tensor in one read.
    pub async fn read(&self) -> Result<Weights> {
        if self.tensors.is_empty() {
            return Ok(Weights::default());
        }
        let register =
            |all: Transaction, (_, flat): &(Shape, Tensor<1>)| all.register(flat.clone());
        let all = self.tensors.values().fold(Transaction::default(), register);
        let all = all.execute_async().await.map_err(|error| Error::Device(error.to_string()))?;
        let mut weights = Weights::default();
        for ((name, (shape, _)), data) in self.tensors.iter().zip(all) {
            let data =
                TensorData::from_bytes_vec(data.as_bytes().to_vec(), shape.clone(), data.dtype());
            weights.tensors.insert(name.clone(), data);
        }
        Ok(weights)
    }
}
