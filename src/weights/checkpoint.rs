//! Checkpoint files as people have them. A pickle is only parsed as data: nothing in it is ever run.

use std::io::{Cursor, Read};

use burn::tensor::DType;
use pytorch_reader::{DType as Torch, PytorchReader};
use zip::ZipArchive;

use super::{Weights, WeightsError};
use crate::spec::MAX_CHECKPOINT_BYTES;

/// The last layer's weights, in each family. What stands before them tells where the network is.
const CLASSIFIERS: [&str; 3] = ["output.weight", "fc.weight", "linear.weight"];
/// What PyTorch's wrappers put before every name.
const WRAPPERS: [&str; 2] = ["module.", "_orig_mod."];

fn damaged(cause: impl ToString) -> WeightsError {
    WeightsError::Checkpoint(cause.to_string())
}

fn check_size(sizes: impl IntoIterator<Item = u64>) -> Result<(), WeightsError> {
    let fits = sizes.into_iter().fold(0, u64::saturating_add) <= MAX_CHECKPOINT_BYTES as u64;
    fits.then_some(()).ok_or(WeightsError::TooLarge)
}

impl Weights {
    /// Reads safetensors, either of PyTorch's formats, or a zip around one such file. Of a training
    /// checkpoint it takes the network, and leaves the optimiser.
    pub fn from_checkpoint(bytes: Vec<u8>) -> Result<Self, WeightsError> {
        check_size([bytes.len() as u64])?;
        let bytes = unzipped(bytes)?;
        if bytes.get(8) == Some(&b'{') {
            let mut weights = Self::from_file(&bytes)?;
            weights.tensors = network(weights.tensors.into_iter().collect())?.collect();
            return Ok(weights);
        }
        let tensors = PytorchReader::from_bytes(bytes, None).map_err(damaged)?.into_tensors();
        let tensors: Vec<_> = network(tensors.into_iter().collect())?.collect();
        check_size(tensors.iter().map(|(_, tensor)| tensor.byte_len() as u64))?;
        let mut weights = Self::default();
        for (name, tensor) in tensors {
            let dtype = match tensor.dtype() {
                Torch::F16 => Some(DType::F16),
                Torch::BF16 => Some(DType::BF16),
                Torch::F32 => Some(DType::F32),
                Torch::F64 => Some(DType::F64),
                _ => None,
            };
            weights.insert(name, tensor.read().map_err(damaged)?, tensor.shape(), dtype)?;
        }
        weights.check_finite()?;
        Ok(weights)
    }
}

/// The one file in a zip, if that is what this is. PyTorch's own format is a zip too, of many files.
fn unzipped(bytes: Vec<u8>) -> Result<Vec<u8>, WeightsError> {
    if !bytes.starts_with(b"PK\x03\x04") {
        return Ok(bytes);
    }
    let mut archive = ZipArchive::new(Cursor::new(&bytes)).map_err(damaged)?;
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index).map_err(damaged)?;
        if !file.is_dir() && !file.name_raw().starts_with(b"__MACOSX") {
            files.push((index, file.size()));
        }
    }
    check_size(files.iter().map(|file| file.1))?;
    let [(index, size)] = files[..] else {
        return Ok(bytes);
    };
    let mut inner = Vec::new();
    archive
        .by_index(index)
        .map_err(damaged)?
        .take(size + 1)
        .read_to_end(&mut inner)
        .map_err(damaged)?;
    Ok(inner)
}

/// The network's tensors under their own names: `state_dict.module.fc.weight` becomes `fc.weight`.
fn network<T>(
    mut tensors: Vec<(String, T)>,
) -> Result<impl Iterator<Item = (String, T)>, WeightsError> {
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let place = |name: &String| {
        CLASSIFIERS.iter().find_map(|last| name.strip_suffix(last)).map(String::from)
    };
    let places = tensors
        .iter()
        .filter_map(|(name, _)| place(name))
        .filter(|place| place.is_empty() || place.ends_with('.'));
    let prefix = match &places.collect::<Vec<_>>()[..] {
        [] => return Err(WeightsError::NoFamily),
        [prefix] => prefix.clone(),
        several => return Err(WeightsError::Several(several.join("”, “"))),
    };
    let mut container = prefix.as_str();
    while let Some(outer) = WRAPPERS.iter().find_map(|wrapper| container.strip_suffix(wrapper)) {
        container = outer;
    }
    tensors.retain(|(name, _)| name.starts_with(container));
    Ok(tensors
        .into_iter()
        .map(move |(name, tensor)| (name.strip_prefix(&prefix).unwrap_or(&name).into(), tensor)))
}
