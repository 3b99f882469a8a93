//! Pictures in a folder for each class, loose or packed; CIFAR-10's own files; and one photo, in tiles.

use std::collections::HashSet;

use super::archive::{is_litter, is_packed, unpack};
use super::{Unfit, classes::Classes, fingerprint, skip};
use crate::data::split::{Files, Split};
use crate::data::{album, cifar, picture};
use crate::spec::{CLASSES, MAX_ARCHIVE_BYTES, Picture, Preview, SIDE, Shards, Skip, Skipped};
use crate::{Error, Result};

const NEEDED: usize = 5;
const MAX_PICTURES: usize = 100_000;
/// A photo is shrunk to this many tiles a side.
const TILES: usize = 10;

/// Pictures, shrunk as they come, each with its class's name and its file's.
#[derive(Default)]
pub struct Pile {
    pictures: Vec<(Picture, String, String)>,
    seen: HashSet<u64>,
    skipped: Vec<Skipped>,
}

impl Pile {
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        // What the person chose is wanted, even if it is hidden.
        if name.split_once('/').is_some_and(|(_, within)| is_litter(within)) {
            return Ok(());
        }
        if !is_packed(bytes) {
            return self.add_file(name, bytes);
        }
        let mut added = Ok(());
        let visit = |path: &str, content: Vec<u8>| {
            added = self.add_file(path, &content);
            added.is_ok()
        };
        unpack(name, bytes, MAX_ARCHIVE_BYTES, visit)
            .map_err(|cause| Error::Archive(name.into(), cause.to_string()))?;
        added
    }

    fn add_file(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        if path.to_lowercase().ends_with(".bin") {
            let named = |picture: Picture| (CLASSES[picture.label.unwrap_or(0)], picture);
            return cifar::read(path, bytes)?
                .into_iter()
                .map(named)
                .try_for_each(|(class, picture)| self.keep(picture, class, path));
        }
        match (picture::read(path, bytes), path.rsplit('/').nth(1).filter(|&folder| folder != "."))
        {
            (Ok(picture), Some(class)) => return self.keep(picture, class, path),
            (Ok(_), None) => skip(&mut self.skipped, Skip::NoFolder, || path.into()),
            (Err(_), _) => skip(&mut self.skipped, Skip::NotAPicture, || path.into()),
        }
        Ok(())
    }

    fn keep(&mut self, picture: Picture, class: &str, path: &str) -> Result<()> {
        if self.pictures.len() == MAX_PICTURES {
            return Err(Unfit::TooMany(MAX_PICTURES, "pictures").into());
        }
        if self.seen.insert(fingerprint([&picture.planes])) {
            self.pictures.push((picture, class.into(), path.into()));
        } else {
            skip(&mut self.skipped, Skip::Duplicate, || path.into());
        }
        Ok(())
    }

    pub fn cut(&self, preview: &mut Preview) -> Result<Files, Unfit> {
        preview.skipped = self.skipped.clone();
        // The order in which a folder or an archive lists its files must not matter.
        let mut sorted: Vec<_> = self.pictures.iter().collect();
        sorted.sort_by_key(|(picture, ..)| &picture.planes);
        let mut classes = Classes::default();
        let labels: Vec<usize> = sorted
            .iter()
            .map(|(_, class, path)| classes.enter(class, || path.clone()))
            .collect::<Result<_, _>>()?;
        let (names, places) = classes.settle(NEEDED, false, preview)?;
        let labelled = sorted.iter().zip(labels).map(|((picture, ..), label)| Picture {
            label: Some(places[label]),
            ..picture.clone()
        });
        let Shards { validation, test, .. } = Shards::cifar();
        let mut split = Split::by_class_within(
            labelled.collect(),
            |picture| picture.label.unwrap_or(0),
            [validation, test],
        );
        split.shuffle();
        Ok(album::files(split, names))
    }
}

/// The square at the centre of a photo, as a data set of tiles that all have one class.
pub fn tiles(name: &str, bytes: &[u8]) -> Result<Files> {
    let photo = picture::square(name, bytes, TILES * SIDE)?;
    let tile = |at: usize| {
        Picture::from_fn(Some(0), |colour, x, y| {
            photo.get_pixel((at % TILES * SIDE + x) as u32, (at / TILES * SIDE + y) as u32)[colour]
        })
    };
    let mut files = album::files(
        Split::by_class((0..TILES * TILES).map(tile).collect(), |_| 0),
        vec!["photo".into()],
    );
    files.shards.file = Some(name.into());
    Ok(files)
}
