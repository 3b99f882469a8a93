//! A place to drop files and folders on, or to pick them with.

use js_sys::Array;
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DragEvent, HtmlInputElement};

use crate::host::{self, wait};

/// Files, each with its path within what was given.
pub type Given = Vec<(String, Blob)>;

/// What the picker asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    File,
    Files,
    Folder,
}

pub fn drop_zone(
    label: &'static str,
    hint: &'static str,
    wanted: Wanted,
    take: impl Fn(Given) + Copy + 'static,
) -> AnyView {
    let open = move |items: Array| {
        spawn_local(async move {
            let pairs = wait::<Array>(host::dropped(&items)).await.unwrap_or_default();
            let pair = |pair: Array| Some((pair.get(0).as_string()?, pair.get(1).unchecked_into()));
            let given: Given =
                pairs.iter().filter_map(|each| pair(each.unchecked_into())).collect();
            if !given.is_empty() {
                take(given);
            }
        })
    };
    let pick = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        open(input.files().map(|files| Array::from(&files)).unwrap_or_default());
        input.set_value("");
    };
    let land = move |event: DragEvent| {
        event.prevent_default();
        event.stop_propagation();
        let Some(items) = event.data_transfer().map(|transfer| transfer.items()) else { return };
        // Only an entry can be a folder, but a file that a script made has none.
        let item = |item: web_sys::DataTransferItem| {
            item.webkit_get_as_entry()
                .ok()?
                .map(JsValue::from)
                .or(item.get_as_file().ok()?.map(JsValue::from))
        };
        open((0..items.length()).filter_map(|index| item(items.get(index)?)).collect());
    };
    let input = leptos::html::input()
        .r#type("file")
        .multiple(wanted != Wanted::File)
        .attr("webkitdirectory", wanted == Wanted::Folder)
        .on(leptos::ev::change, pick);
    view! { <label class="drop slight" on:drop=land>{label} <br /> <small>{hint}</small> {input}</label> }.into_any()
}
