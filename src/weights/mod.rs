//! Named tensors: in memory ([`Weights`]), on a device ([`Params`]) and in a file.

mod checkpoint;
pub mod family;
mod file;
mod layout;
mod params;

use std::collections::BTreeMap;

use burn::tensor::TensorData;

pub use layout::{Init, Layout, Slot};
pub use params::Params;

/// A model away from any device: f32 tensors by name, and text that describes them.
#[derive(Clone, Debug, Default)]
pub struct Weights {
    /// In PyTorch's layouts.
    pub tensors: BTreeMap<String, TensorData>,
    /// Whatever the tensors cannot say, such as a vocabulary.
    pub metadata: BTreeMap<String, String>,
}

/// Why a file is not the model that was expected.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum WeightsError {
    #[error("This is not a whole safetensors file ({0}).")]
    File(#[from] safetensors::SafeTensorError),
    #[error("The tensor “{0}” is missing.")]
    Missing(String),
    #[error("The tensor “{0}” has no place in the network.")]
    Leftover(String),
    #[error("The tensor “{name}” has the shape {found:?}, but the network needs {needed}.")]
    Shape { name: String, found: Vec<usize>, needed: String },
    #[error("The tensor “{0}” holds NaN or infinity.")]
    NotFinite(String),
    #[error("The tensor “{0}” is not of a floating-point type.")]
    NotFloat(String),
    #[error("The metadata entry “{0}” is missing, or is not one that this release reads.")]
    Metadata(&'static str),
    #[error("This is not a checkpoint, or it is cut short or damaged ({0}).")]
    Checkpoint(String),
    #[error("This checkpoint is over the limit of {} MB, unpacked.", crate::spec::MAX_CHECKPOINT_BYTES / 1_000_000)]
    TooLarge,
    #[error(
        "This is no ResNet that Lectern knows: it has no last layer named “output”, “fc” or “linear”."
    )]
    NoFamily,
    #[error(
        "This checkpoint holds several networks (“{0}”). Save the one that you want by itself."
    )]
    Several(String),
    #[error(
        "This network has {0} classes, but Lectern needs CIFAR-10's ten. (CIFAR-100 has 100, ImageNet 1000.)"
    )]
    Classes(usize),
    #[error("This network's numbers overflowed on the picture.")]
    Overflow,
}

impl Weights {
    /// The shape of a tensor with `D` dimensions, none of them empty.
    pub fn shape<const D: usize>(&self, name: &str) -> Result<[usize; D], WeightsError> {
        let fits = |found: &[usize]| found.try_into().ok().filter(|_| !found.contains(&0));
        self.fit(name, fits, format_args!("{D} dimensions"))
    }

    /// Refuses a tensor that is missing or has another shape.
    pub fn expect(&self, name: &str, shape: &[usize]) -> Result<(), WeightsError> {
        self.fit(name, |found| (found == shape).then_some(()), format_args!("{shape:?}"))
    }

    fn fit<T>(
        &self,
        name: &str,
        fits: impl FnOnce(&[usize]) -> Option<T>,
        needed: std::fmt::Arguments,
    ) -> Result<T, WeightsError> {
        let tensor = self.tensors.get(name);
        let found = tensor.ok_or_else(|| WeightsError::Missing(name.into()))?.shape().to_vec();
        fits(&found).ok_or_else(|| WeightsError::Shape {
            name: name.into(),
            found,
            needed: needed.to_string(),
        })
    }

    /// Refuses NaN and infinity.
    pub fn check_finite(&self) -> Result<(), WeightsError> {
        let broken = self
            .tensors
            .keys()
            .find(|name| !self.values(name).iter().all(|value| value.is_finite()));
        broken.map_or(Ok(()), |name| Err(WeightsError::NotFinite(name.clone())))
    }

    /// Takes in other tensors, with `PREFIX/` before their names.
    pub fn nest(&mut self, prefix: &str, inner: Self) {
        self.tensors.extend(
            inner.tensors.into_iter().map(|(name, data)| (format!("{prefix}/{name}"), data)),
        );
    }

    /// Takes those tensors out again.
    pub fn unnest(&mut self, prefix: &str) -> Self {
        let prefix = format!("{prefix}/");
        let inner = self.tensors.extract_if(.., |name, _| name.starts_with(&prefix));
        let tensors = inner.map(|(name, data)| (name[prefix.len()..].into(), data)).collect();
        Self { tensors, ..Self::default() }
    }

    /// Whether there is a tensor of this name.
    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    /// A tensor's numbers, row by row.
    ///
    /// # Panics
    /// If there is no such tensor. [`Layout::check`] rules that out.
    pub fn values(&self, name: &str) -> &[f32] {
        self.tensors[name].as_slice().expect("weights are f32")
    }

    /// The same, to change.
    pub fn values_mut(&mut self, name: &str) -> &mut [f32] {
        let tensor = self.tensors.get_mut(name).expect("the layout was checked");
        tensor.as_mut_slice().expect("weights are f32")
    }
}
