//! CIFAR-10's binary form (Krizhevsky, 2009): records of a label byte and three colour planes.

use super::picture::PictureError;
use super::store::{Store, failure};
pub use crate::spec::TEST_SHARD;
use crate::spec::{CLASSES, Picture, SIDE};
use crate::{Error, Result};

/// The bytes of one record.
pub const RECORD: usize = 1 + 3 * SIDE * SIDE;

/// Reads every record of a `.bin` file.
pub fn read(name: &str, bytes: &[u8]) -> Result<Vec<Picture>> {
    let refuse = |error| Err(Error::Picture(name.into(), error));
    if bytes.is_empty() || !bytes.len().is_multiple_of(RECORD) {
        return refuse(PictureError::CifarSize(bytes.len()));
    }
    let picture = |record: &[u8]| match usize::from(record[0]) {
        label if label < CLASSES.len() => {
            Ok(Picture { planes: record[1..].to_vec(), label: Some(label) })
        }
        label => Err(Error::Picture(name.into(), PictureError::CifarLabel(label))),
    };
    bytes.chunks(RECORD).map(picture).collect()
}

/// Where a shard of the test set is in the store.
pub fn test_shard_path(shard: usize) -> String {
    format!("data/shards/cifar10/test-{shard}.bin")
}

/// Test images by their numbers, which are in rising order.
pub async fn test_images(store: &dyn Store, numbers: &[usize]) -> Result<Vec<Picture>> {
    let mut pictures = Vec::new();
    for together in numbers.chunk_by(|a, b| a / TEST_SHARD == b / TEST_SHARD) {
        let path = test_shard_path(together[0] / TEST_SHARD);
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
