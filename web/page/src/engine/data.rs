//! The data sets that can be trained on: those that the site has, and those that the person has brought.

use js_sys::{Array, Map};
use lectern::spec::{Catalogue, DataSet, Reply, Request, Source, Subject};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;
use web_sys::Blob;

use super::{Latest, Role, call, files};
use crate::host::{self, field, wait};

/// Before a folder's path, this makes the id of a data set in storage.
pub const STORED: &str = "data:";

#[derive(Clone, Copy)]
pub struct Data {
    pub catalogue: Latest<Catalogue>,
    /// The folders of the sets that were brought. `None` until storage has been read.
    brought: RwSignal<Option<Vec<String>>>,
}

impl Data {
    pub fn new() -> Self {
        let catalogue = Latest::new(
            || Some((Role::Scorer, Request::Catalogue)),
            pick!(Reply::Catalogue(catalogue) => catalogue),
        );
        let data = Self { catalogue, brought: RwSignal::new(None) };
        spawn_local(async move {
            let mut folders = Vec::new();
            for entry in wait::<Array>(host::entries()).await.unwrap_or_default() {
                let id = field(&entry, "id").as_string().unwrap_or_default();
                if let Some(folder) = id.strip_prefix(STORED)
                    && let Ok(stored) = wait(host::files_of(&id)).await
                {
                    files::keep_all(&stored);
                    folders.push(folder.into());
                }
            }
            data.brought.write().get_or_insert_default().extend(folders);
        });
        data
    }

    /// Whether storage has been read.
    pub fn is_restored(self) -> bool {
        self.brought.read().is_some()
    }

    pub fn has(self, set: DataSet, subject: Subject) -> bool {
        let brought =
            self.brought.read().iter().flatten().any(|folder| *folder == set.kept(subject));
        brought
            || set.is_built_in()
            || self.catalogue.get().is_some_and(|catalogue| catalogue.shards(set).is_some())
    }

    /// The subject's usual public set if it is here, else its built-in one, once that is known.
    pub fn best(self, subject: Subject) -> Option<DataSet> {
        self.catalogue.get().filter(|_| self.is_restored())?;
        Some(
            Some(subject.sets()[0])
                .filter(|&set| self.has(set, subject))
                .unwrap_or(subject.built_in()),
        )
    }

    /// Where a public set's files can be fetched from.
    pub fn sources(self, set: DataSet) -> Vec<Source> {
        let all = self.catalogue.get().unwrap_or_default().sources;
        all.into_iter().filter(|source| source.set() == set.id()).collect()
    }

    /// Takes these files as the set in a folder. It can be used even if it cannot be stored, which is the error.
    pub async fn bring(self, folder: String, set: Vec<(String, Blob)>) -> Result<(), String> {
        self.forget(&folder);
        let (id, stored) = (format!("{STORED}{folder}"), Map::new());
        for (path, file) in set {
            stored.set(&path.as_str().into(), &file);
            files::keep(&path, file);
        }
        self.brought.write().get_or_insert_default().push(folder);
        wait::<JsValue>(host::remove(&id)).await?;
        wait::<JsValue>(host::put(&id, &JsValue::NULL, &stored)).await.map(drop)
    }

    pub fn forget(self, folder: &str) {
        files::forget(folder);
        self.brought.write().iter_mut().for_each(|folders| folders.retain(|other| other != folder));
    }

    /// Downloads a public set from its pinned source, and brings it.
    pub async fn fetch(self, set: DataSet) -> Result<(), String> {
        let sources = untrack(|| self.sources(set));
        for Source { file, source, .. } in &sources {
            let found = wait::<Blob>(host::fetch_file(source)).await;
            let found = found.and_then(|found| {
                found.is_truthy().then_some(found).ok_or("there is no such file".into())
            });
            files::keep(
                &format!("kept/source/{file}"),
                found.map_err(|cause| format!("{file} could not be loaded: {cause}."))?,
            );
        }
        let cut = call(Role::Reader(0), &Request::Install { set, sources }).files().await;
        files::forget("kept/source");
        // It can be fetched again, so it is no loss if it cannot be stored.
        let _ = self.bring(set.kept(Subject::Texts), cut?).await;
        Ok(())
    }
}
