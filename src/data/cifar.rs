//! CIFAR-10's binary form (Krizhevsky, 2009): records of a label byte and three colour planes.

use super::picture::PictureError;
use super::store::{Store, failure, installed};
pub use crate::spec::TEST_SHARD;
use crate::spec::{CLASSES, DataSet, Picture, SIDE};
use crate::{Error, Result};

/// The bytes of one record.
pub const RECORD: usize = 1 + 3 * SIDE * SIDE;

/// Reads every record of a `.bin` file.
pub fn read(name: &str, bytes: &[u8]) -> Result<Vec<Picture>> {
    let pictures = records(name, bytes)?;
    match pictures.iter().filter_map(|picture| picture.label).find(|&label| label >= CLASSES.len())
    {
        Some(label) => Err(Error::Picture(name.into(), PictureError::CifarLabel(label))),
        None => Ok(pictures),
    }
}

/// The same, for a set with any number of classes.
pub(super) fn records(name: &str, bytes: &[u8]) -> Result<Vec<Picture>> {
    if bytes.is_empty() || !bytes.len().is_multiple_of(RECORD) {
        return Err(Error::Picture(name.into(), PictureError::CifarSize(bytes.len())));
    }
    let picture =
        |record: &[u8]| Picture { planes: record[1..].to_vec(), label: Some(record[0].into()) };
    Ok(bytes.chunks(RECORD).map(picture).collect())
}

/// The records of labelled pictures.
pub(super) fn write(pictures: &[Picture]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(pictures.len() * RECORD);
    for picture in pictures {
        bytes.push(picture.label.unwrap_or(0) as u8);
        bytes.extend(&picture.planes);
    }
    bytes
}

/// The file of a shard of the test set.
pub(super) fn test_shard_name(shard: usize) -> String {
    format!("test-{shard}.bin")
}

/// Test images by their numbers, which are in rising order.
pub async fn test_images(store: &dyn Store, numbers: &[usize]) -> Result<Vec<Picture>> {
    let mut pictures = Vec::new();
    for together in numbers.chunk_by(|a, b| a / TEST_SHARD == b / TEST_SHARD) {
        let path = format!(
            "{}/{}",
            installed(DataSet::Cifar10),
            test_shard_name(together[0] / TEST_SHARD)
        );
        let shard = read(&path, &store.read(&path).await?)?;
        for number in together {
            pictures.push(
                shard
                    .get(number % TEST_SHARD)
                    .ok_or_else(|| failure(&path, "it is cut short"))?
                    .clone(),
            );
        }
    }
    Ok(pictures)
}
