//! Labelled rows, dealt into training, validation and test rows, and cut into files.

use rand::seq::SliceRandom;

use super::{INDEX, Part};
use crate::random::stream;
use crate::spec::Shards;

/// A data set, whole.
pub struct Split<T> {
    /// Is learnt from.
    pub training: Vec<T>,
    /// Chooses checkpoints and thresholds.
    pub validation: Vec<T>,
    /// Is only reported on.
    pub test: Vec<T>,
}

/// A data set as a store holds it.
pub struct Files {
    /// Its sizes and classes.
    pub shards: Shards,
    /// The names and bytes of its files.
    pub each: Vec<(String, Vec<u8>)>,
}

impl Files {
    /// The files with their paths in a folder, and last an index, which marks the set as whole.
    pub fn indexed(self, folder: String) -> impl Iterator<Item = (String, Vec<u8>)> {
        let index = (INDEX.into(), serde_json::to_vec(&self.shards).expect("plain data"));
        self.each
            .into_iter()
            .chain([index])
            .map(move |(name, bytes)| (format!("{folder}/{name}"), bytes))
    }
}

impl<T> Split<T> {
    /// With no rows yet.
    pub fn empty() -> Self {
        Self { training: Vec::new(), validation: Vec::new(), test: Vec::new() }
    }

    /// Splits 70 : 15 : 15 within each class. A set that is large gives no more than about 10,000 rows
    /// to validation, which is done many times, and 100,000 to the test.
    pub fn by_class(rows: Vec<T>, label: impl Fn(&T) -> usize) -> Self {
        Self::by_class_within(rows, label, [10_000, 100_000])
    }

    /// The same, with other limits for validation and test.
    pub fn by_class_within(rows: Vec<T>, label: impl Fn(&T) -> usize, most: [usize; 2]) -> Self {
        let (mut split, mut classes, all) =
            (Self::empty(), Vec::<Vec<T>>::new(), rows.len() as u64);
        for row in rows {
            classes.resize_with(classes.len().max(label(&row) + 1), Vec::new);
            classes[label(&row)].push(row);
        }
        for mut rows in classes {
            rows.shuffle(&mut stream(0, "split", 0));
            let count = rows.len() as u64;
            let held = |most: usize| {
                (count * 15).div_ceil(100).min((count * most as u64).div_ceil(all)) as usize
            };
            split.validation.extend(rows.drain(..held(most[0])));
            split.test.extend(rows.drain(..held(most[1]).min(rows.len())));
            split.training.extend(rows);
        }
        split
    }

    /// Mixes the training rows, so that any shard is a fair sample.
    pub fn shuffle(&mut self) {
        self.training.shuffle(&mut stream(0, "shards", 0));
    }

    /// The sizes of its parts, with this many training rows to a shard.
    pub fn shards(&self, classes: Vec<String>, shard: usize) -> Shards {
        let training = self.training.chunks(shard).map(<[T]>::len).collect();
        Shards {
            training,
            validation: self.validation.len(),
            test: self.test.len(),
            classes,
            file: None,
        }
    }

    /// A file for each part.
    pub(super) fn files(
        self,
        classes: Vec<String>,
        shard: usize,
        extension: &str,
        write: fn(&[T]) -> Vec<u8>,
    ) -> Files {
        let training = (0..).map(Part::Training).zip(self.training.chunks(shard));
        let parts =
            training.chain([(Part::Validation, &self.validation[..]), (Part::Test, &self.test)]);
        let each = parts.map(|(part, rows)| (part.file(extension), write(rows))).collect();
        Files { shards: self.shards(classes, shard), each }
    }
}
