//! The browser's plumbing, which is in `web/js/`.

use js_sys::{Array, Map, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Worker};

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    #[wasm_bindgen(catch)]
    pub fn spawn(name: &str) -> Result<Worker, JsValue>;
    pub fn lan() -> String;
    #[wasm_bindgen(js_name = fetchFile)]
    pub fn fetch_file(url: &str) -> Promise;
    pub fn dropped(items: &Array) -> Promise;

    pub fn chosen(name: &str) -> String;
    pub fn choose(name: &str, value: &str);
    #[wasm_bindgen(js_name = stayAwake)]
    pub fn stay_awake(reason: &str, holds: bool);
    pub fn tour(place: &str);
    pub fn explain(wanted: bool);

    pub fn put(id: &str, record: &JsValue, files: &Map) -> Promise;
    pub fn remove(id: &str) -> Promise;
    pub fn entries() -> Promise;
    #[wasm_bindgen(js_name = filesOf)]
    pub fn files_of(id: &str) -> Promise;

    #[wasm_bindgen(js_name = saveFile)]
    pub fn save_file(name: &str, parts: &Array);
    #[wasm_bindgen(js_name = saveChart)]
    pub fn save_chart(chart: &Element, name: &str, format: &str);
    #[wasm_bindgen(js_name = saveMetrics)]
    pub fn save_metrics(name: &str, experiment: &JsValue, events: &Array);
    #[wasm_bindgen(js_name = saveLecture)]
    pub fn save_lecture(name: &str, runs: &Array) -> Promise;
    #[wasm_bindgen(js_name = openLecture)]
    pub fn open_lecture(file: &JsValue) -> Promise;
    pub fn snippet(name: &str) -> Promise;

    #[wasm_bindgen(js_name = offlineState)]
    pub fn offline_state(report: &JsValue) -> Promise;
    #[wasm_bindgen(js_name = prepareOffline)]
    pub fn prepare_offline(progress: &JsValue) -> Promise;
    #[wasm_bindgen(js_name = forgetOffline)]
    pub fn forget_offline() -> Promise;
}

/// A promise's value, or its error's message.
pub async fn wait<T: JsCast>(promise: Promise) -> Result<T, String> {
    let settled = JsFuture::from(promise).await;
    settled
        .map(JsCast::unchecked_into)
        .map_err(|error| field(&error, "message").as_string().unwrap_or_default())
}

/// A property, or `undefined`.
pub fn field(of: &JsValue, name: &str) -> JsValue {
    js_sys::Reflect::get(of, &name.into()).unwrap_or_default()
}

/// A value as `JSON.stringify` wants it.
pub fn plain(value: &impl serde::Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new()
        .serialize_maps_as_objects(true)
        .serialize_missing_as_null(true);
    value.serialize(&serializer).expect("plain data")
}

/// A name that no other tab will think of.
pub fn fresh_id() -> String {
    format!("{:x}-{:x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e12) as u64)
}
