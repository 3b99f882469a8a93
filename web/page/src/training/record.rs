//! An experiment as it is stored: what the engine reported, and the files that it made.

use js_sys::Array;
use lectern::spec::device::DeviceKind;
use lectern::spec::{Event, Experiment};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::Log;
use crate::engine::files;
use crate::host;

const FORMAT: u32 = 1;

/// A model or a checkpoint of one run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Made {
    pub run: usize,
    pub step: u32,
    pub path: String,
}

/// docs/files.md describes this format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    format: u32,
    /// What follows `#/` in the address, and what follows the `?` after that.
    pub place: String,
    pub query: String,
    pub experiment: Experiment,
    /// It is run once for each of this many seeds, counting up from its own.
    pub seeds: u32,
    pub device: Option<DeviceKind>,
    pub finished: bool,
    /// Pairs of the count of seeds before, and an event as the worker sent it.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub events: Array,
    /// The newest of each run.
    pub models: Vec<Made>,
    pub checkpoints: Vec<Made>,
}

impl Record {
    pub fn new(place: &str, query: String, experiment: Experiment, seeds: u32) -> Self {
        let (models, checkpoints) = Default::default();
        Self {
            format: FORMAT,
            place: place.into(),
            query,
            experiment,
            seeds,
            device: None,
            finished: false,
            events: Array::new(),
            models,
            checkpoints,
        }
    }

    /// A stored record, unless it is not one that this release reads.
    pub fn read(stored: JsValue) -> Option<Self> {
        let record: Self = serde_wasm_bindgen::from_value(stored).ok()?;
        let known = |made: &Made| made.run < record.experiment.runs.len();
        let sound = record.experiment.validate().is_ok()
            && record.models.iter().chain(&record.checkpoints).all(known);
        (record.format == FORMAT && sound).then_some(record)
    }

    /// The pair that a lecture holds for it: itself and its files.
    pub fn with_files(&self) -> Array {
        Array::of2(
            &host::plain(self),
            &files::map(self.models.iter().chain(&self.checkpoints).map(|made| &made.path)),
        )
    }

    fn decoded(&self) -> impl Iterator<Item = (JsValue, usize, Event)> {
        self.events.iter().filter_map(|pair| {
            let (seed, event) = serde_wasm_bindgen::from_value(pair.clone()).ok()?;
            Some((pair, seed, event))
        })
    }

    /// Drops what each unfinished run reported after its last checkpoint, and gives the log of the rest.
    pub fn rewind(&mut self) -> Log {
        let ended = |(_, seed, event)| {
            if let Event::Ended { run, .. } = event { Some((seed, run)) } else { None }
        };
        let ended: Vec<_> = self.decoded().filter_map(ended).collect();
        let (mut log, kept) = (Log::new(self), Array::new());
        for (pair, seed, event) in self.decoded() {
            let stands = event.place().is_none_or(|(run, step)| {
                ended.contains(&(seed, run))
                    || self.checkpoints.iter().any(|made| made.run == run && step <= made.step)
            });
            if stands {
                kept.push(&pair);
                log.record(seed, event);
            }
        }
        self.events = kept;
        log
    }
}

/// Makes a file the newest of its run, and frees the one before it.
pub fn replace(all: &mut Vec<Made>, run: usize, new: Option<Made>) {
    all.extract_if(.., |made| made.run == run).for_each(|old| files::forget(&old.path));
    all.extend(new);
}
