//! A lecture: runs that were made at home, in order.

use js_sys::{Array, Map};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::Stage;
use crate::host::{self, field, wait};
use crate::training::Record;

/// The id under which the open lecture is stored. Its record is the list of its runs' records.
pub const STORED: &str = "lecture";

/// Takes up the lecture that was open before, without going to it.
pub fn restore(stage: Stage) {
    spawn_local(async move {
        let entries = wait::<Array>(host::entries()).await.unwrap_or_default();
        if let Some(entry) = entries.iter().find(|entry| field(entry, "id") == STORED)
            && let Ok(files) = wait::<Map>(host::files_of(STORED)).await
        {
            let runs = Array::from(&field(&entry, "record"));
            stage.lecture.set((runs.iter().map(|record| Array::of2(&record, &files)).collect(), 0));
        }
    });
}

/// Reads a lecture file, and goes to its first run.
pub async fn open(stage: Stage, file: Blob) -> Result<(), String> {
    let runs: Array = wait(host::open_lecture(&file)).await?;
    let (records, files) = (Array::new(), Map::new());
    for pair in runs.iter() {
        records.push(&field(&pair, "0"));
        field(&pair, "1")
            .unchecked_into::<Map>()
            .for_each(&mut |file, path| drop(files.set(&path, &file)));
    }
    if records.length() == 0 || records.iter().any(|record| Record::read(record).is_none()) {
        return Err("This lecture holds a run that this release cannot read.".into());
    }
    stage.lecture.set((runs, 0));
    turn(stage, 0);
    // The file itself is still there, so it is no loss if it cannot be stored.
    let _ = wait::<JsValue>(host::remove(STORED)).await;
    let _ = wait::<JsValue>(host::put(STORED, &records, &files)).await;
    Ok(())
}

pub fn turn(stage: Stage, by: i32) {
    let (runs, at) = stage.lecture.get_untracked();
    let at = at.saturating_add_signed(by).min(runs.length() - 1);
    stage.lecture.write().1 = at;
    stage.open(runs.get(at).unchecked_ref());
}

pub fn bar(stage: Stage) -> AnyView {
    let place = Memo::new(move |_| stage.lecture.with(|(runs, at)| (*at + 1, runs.length())));
    let close = move |_| {
        stage.lecture.set((Array::new(), 0));
        spawn_local(async { drop(wait::<JsValue>(host::remove(STORED)).await) });
    };
    let bar = move || {
        view! {
            <div class="buttons finding" role="group" aria-label="Lecture">
                <button on:click=move |_| turn(stage, 0)>{move || format!("Lecture: run {} of {}", place.get().0, place.get().1)}</button>
                <button disabled=move || place.get().0 == 1 on:click=move |_| turn(stage, -1)>"Previous run"</button>
                <button disabled=move || place.get().0 == place.get().1 on:click=move |_| turn(stage, 1)>"Next run"</button>
                <button on:click=close>"Close the lecture"</button>
            </div>
        }
        .into_any()
    };
    crate::widgets::when(Signal::derive(move || place.get().1 > 0), bar)
}
