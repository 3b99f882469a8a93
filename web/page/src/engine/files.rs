//! The files under `kept/`: models, checkpoints and data that the person made or brought. The page
//! holds them as blobs, and every worker gets each, so a worker that is started anew lacks nothing.

use std::cell::RefCell;
use std::collections::BTreeMap;

use js_sys::{Array, Map, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::worker;
use crate::host;

thread_local! {
    static KEPT: RefCell<BTreeMap<String, Blob>> = RefCell::default();
}

fn message(path: &str, file: Option<&Blob>) -> JsValue {
    let message = Object::new();
    let _ = Reflect::set(&message, &"path".into(), &path.into());
    let _ = file.map(|file| Reflect::set(&message, &"file".into(), file));
    message.into()
}

/// The messages that give a new worker every file.
pub(super) fn all_messages() -> Vec<JsValue> {
    KEPT.with_borrow(|kept| kept.iter().map(|(path, file)| message(path, Some(file))).collect())
}

pub fn blob(bytes: &[u8]) -> Blob {
    Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)))
        .expect("bytes make a blob")
}

pub fn keep(path: &str, file: Blob) {
    worker::tell_all(&message(path, Some(&file)));
    KEPT.with_borrow_mut(|kept| kept.insert(path.into(), file));
}

/// Keeps a file at a new path, and gives that.
pub fn keep_new(file: Blob) -> String {
    let path = format!("kept/{}", host::fresh_id());
    keep(&path, file);
    path
}

/// Keeps a map of files by path, as storage has them.
pub fn keep_all(files: &Map) {
    files.for_each(&mut |file, path| {
        keep(&path.as_string().unwrap_or_default(), file.unchecked_into())
    });
}

pub fn get(path: &str) -> Option<Blob> {
    KEPT.with_borrow(|kept| kept.get(path).cloned())
}

/// These files by path, as storage wants them.
pub fn map<'a>(paths: impl Iterator<Item = &'a String>) -> Map {
    let files = Map::new();
    for (path, file) in paths.filter_map(|path| Some((path, get(path)?))) {
        files.set(&path.into(), &file);
    }
    files
}

/// Drops a file, or all in a folder.
pub fn forget(path: &str) {
    let within = |other: &String, _: &mut Blob| {
        other.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let gone: Vec<_> = KEPT.with_borrow_mut(|kept| kept.extract_if(.., within).collect());
    gone.iter().for_each(|(path, _)| worker::tell_all(&message(path, None)));
}
