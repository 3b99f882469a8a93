//! An experiment in the browser's storage, and back from it.
//!
//! A tab only ever writes under an id that it made up itself, so two tabs cannot overwrite each other.

use js_sys::{Array, Map};
use lectern::spec::{Progress, preset};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use super::{Milestone, Record, Status, Trainer};
use crate::engine::files;
use crate::host::{self, field, wait};

/// How the experiment that is showing stands with storage.
#[derive(Clone, Default, PartialEq)]
pub struct Shelved {
    /// The id that it is stored under.
    id: Option<String>,
    /// The entry that it was restored from, and when that was written. It goes once the run has moved on.
    source: Option<(String, f64)>,
    /// Whether it was finished before, and is only being shown.
    pub recorded: bool,
    /// Whether storage is full or blocked.
    pub refused: bool,
}

fn mark(entry: &JsValue) -> Option<(String, f64)> {
    field(entry, "id").as_string().zip(field(entry, "saved").as_f64())
}

/// Deletes an entry, unless another tab has written it since.
async fn retire(source: (String, f64)) {
    if wait::<Array>(host::entries())
        .await
        .unwrap_or_default()
        .iter()
        .any(|entry| mark(&entry).as_ref() == Some(&source))
    {
        let _ = wait::<JsValue>(host::remove(&source.0)).await;
    }
}

impl Trainer {
    /// The id of what this tab last showed here.
    fn session(self) -> (Option<web_sys::Storage>, String) {
        let path = window().location().pathname().unwrap_or_default();
        (window().session_storage().ok().flatten(), format!("lectern {path} {}", self.place))
    }

    pub(super) fn shelve(self) {
        let Some(mut record) = self.record.get_value() else { return };
        if record.experiment == *self.experiment.read_untracked() {
            record.query = self.query.get_untracked();
        }
        let (id, source) = {
            let mut shelved = self.shelved.write();
            (shelved.id.get_or_insert_with(host::fresh_id).clone(), shelved.source.take())
        };
        let (pair, (session, key)) = (record.with_files(), self.session());
        let stored = host::put(&id, &pair.get(0), pair.get(1).unchecked_ref());
        session.map(|session| session.set_item(&key, &id));
        spawn_local(async move {
            let refused = wait::<JsValue>(stored).await.is_err();
            if self.shelved.read_untracked().id == Some(id) {
                self.shelved.write().refused = refused;
            }
            if let Some(source) = source.filter(|_| !refused) {
                retire(source).await;
            }
        });
    }

    /// Deletes an unfinished experiment from storage.
    pub(super) fn unshelve(self) {
        let Shelved { id, source, .. } = self.shelved.get_untracked();
        let removed = id.map(|id| host::remove(&id));
        spawn_local(async move {
            if let Some(removed) = removed {
                let _ = wait::<JsValue>(removed).await;
            }
            if let Some(source) = source {
                retire(source).await;
            }
        });
    }

    /// Reopens what this tab showed before a reload or, failing that, the newest unfinished experiment.
    /// It must be the one that the address asks for, if that asks for any.
    pub(super) async fn restore(self, query: &str) -> Option<()> {
        let (session, key) = self.session();
        let own = session.and_then(|session| session.get_item(&key).ok()?);
        let fits = |entry: &JsValue, is_own: bool| {
            let (record, is) = (field(entry, "record"), |name: &str, value: &str, of: &JsValue| {
                field(of, name).as_string().as_deref() == Some(value)
            });
            let same = is("query", query, &record);
            is("place", self.place, &record)
                && if is_own {
                    same && field(entry, "id").as_string() == own
                } else {
                    (same || query.is_empty()) && field(&record, "finished").is_falsy()
                }
        };
        let entries = wait::<Array>(host::entries()).await.ok()?;
        let entry = [true, false]
            .into_iter()
            .find_map(|is_own| entries.iter().find(|entry| fits(entry, is_own)))?;
        let (source, record) = (mark(&entry)?, Record::read(field(&entry, "record"))?);
        let stored = wait(host::files_of(&source.0)).await.ok()?;
        self.show(record, &stored);
        self.shelved.write().source = Some(source);
        Some(())
    }

    /// Shows a stored experiment: as recorded if it is finished, or else paused at its checkpoints.
    pub(super) fn show(self, mut record: Record, stored: &Map) {
        self.clear();
        self.earlier.write().clear();
        files::keep_all(stored);
        let log = record.rewind();
        let name = web_sys::UrlSearchParams::new_with_str(&record.query)
            .ok()
            .and_then(|pairs| pairs.get("preset"));
        self.preset.set(
            preset::ALL
                .iter()
                .map(|preset| preset.0)
                .find(|known| Some(*known) == name.as_deref())
                .unwrap_or(self.first),
        );
        self.query.set(record.query.clone());
        self.experiment.set(record.experiment.clone());
        self.status.set(if record.finished { Status::Finished } else { Status::Paused });
        self.progress.set(Progress {
            share: if record.finished { 1.0 } else { log.share() },
            seconds_left: None,
        });
        self.shelved.write().recorded = record.finished;
        let ended: Vec<bool> = log.runs().iter().map(|run| run.outcome.is_some()).collect();
        self.log.set(Some(log));
        for made in &record.models {
            self.notify.run(Milestone::Model {
                run: made.run,
                step: made.step,
                path: made.path.clone(),
            });
            if ended.get(made.run) == Some(&true) {
                self.notify.run(Milestone::Ended { run: made.run, sound: true });
            }
        }
        self.record.set_value(Some(record));
    }
}
