//! Where the person is, and what the labs have in common.

use js_sys::{Array, Map};
use leptos::{ev, prelude::*};
use wasm_bindgen::prelude::*;
use web_sys::UrlSearchParams;

use super::PAGES;
use crate::labs;
use crate::training::{self, Record, Trainer};

/// Changes to the address that come sooner than this after another make no step of their own in the history.
const TOGETHER_MS: f64 = 700.0;

/// The address after `#/`.
#[derive(Clone, Default, PartialEq)]
pub struct Route {
    pub place: &'static str,
    /// Says which experiment is set up there.
    pub query: String,
}

#[derive(Clone, Copy)]
pub struct Stage {
    pub route: RwSignal<Route>,
    pub trainers: RwSignal<Vec<Trainer>>,
    /// The question in the box.
    pub typed: RwSignal<String>,
    /// Whether each control has a sentence under it.
    pub explained: RwSignal<bool>,
    /// The lecture that is open, as pairs of a record and its files; and the one of them that is showing.
    pub lecture: RwSignal<(Array, u32), LocalStorage>,
    /// A stored experiment on its way to its place.
    arrival: StoredValue<Option<(Record, Map)>, LocalStorage>,
    rewritten_at: StoredValue<f64>,
}

fn href(place: &str, query: &str) -> String {
    format!("#/{place}{}{query}", if query.is_empty() { "" } else { "?" })
}

impl Stage {
    pub fn new() -> Self {
        let (route, trainers, typed, explained, rewritten_at) = Default::default();
        let (lecture, arrival) =
            (RwSignal::new_local((Array::new(), 0)), StoredValue::new_local(None));
        let stage = Self { route, trainers, typed, explained, lecture, arrival, rewritten_at };
        stage.read_address();
        window_event_listener(ev::hashchange, move |_| stage.read_address());
        stage
    }

    fn read_address(self) {
        let hash = window().location().hash().unwrap_or_default();
        let (path, query) = hash
            .trim_start_matches("#/")
            .split_once('?')
            .unwrap_or((hash.trim_start_matches("#/"), ""));
        let places = labs::steps().chain(&PAGES).map(|step| step.place);
        let place = places
            .filter(|place| path.starts_with(place))
            .max_by_key(|place| place.len())
            .unwrap_or_default();
        let Ok(pairs) = UrlSearchParams::new_with_str(query) else { return };
        pairs.get("text").into_iter().for_each(|text| self.typed.set(text));
        pairs.delete("text");
        self.route.set(Route { place, query: training::query(&pairs) });
    }

    fn trainer(self, place: &str) -> Option<Trainer> {
        self.trainers.read().iter().copied().find(|trainer| trainer.place == place)
    }

    /// The trainer of the place in view.
    pub fn active(self) -> Option<Trainer> {
        self.trainer(self.route.read().place)
    }

    /// The address of a place, with the experiment that is set up there.
    pub fn href(self, place: &str) -> String {
        href(place, &self.trainer(place).map(|trainer| trainer.query.get()).unwrap_or_default())
    }

    /// Puts a place's query into the address, if that place is in view.
    pub fn rewrite(self, place: &'static str, query: String) {
        let (route, now) = (self.route.get_untracked(), js_sys::Date::now());
        let Some(history) =
            window().history().ok().filter(|_| route.place == place && route.query != query)
        else {
            return;
        };
        let (url, last) =
            (href(place, &query), std::mem::replace(&mut *self.rewritten_at.write_value(), now));
        let _ = match now - last < TOGETHER_MS {
            true => history.replace_state_with_url(&JsValue::NULL, "", Some(&url)),
            false => history.push_state_with_url(&JsValue::NULL, "", Some(&url)),
        };
        self.route.set(Route { place, query });
    }

    /// Goes to a stored experiment's place, and shows it there. `pair` holds its record and its files.
    pub fn open(self, pair: &Array) -> Option<()> {
        let record = Record::read(pair.get(0))
            .filter(|record| labs::suits(&record.place, &record.experiment))?;
        let url = href(&record.place, &record.query);
        self.arrival.set_value(Some((record, pair.get(1).unchecked_into())));
        window().history().ok()?.push_state_with_url(&JsValue::NULL, "", Some(&url)).ok()?;
        self.read_address();
        Some(())
    }

    pub fn take_arrival(self, place: &str) -> Option<(Record, Map)> {
        self.arrival.write_value().take_if(|(record, _)| record.place == place)
    }
}
