//! The site's files and the person's own, as the engine's store. `web/js/files.js` does the fetching.

use futures::future::LocalBoxFuture;
use js_sys::Uint8Array;
use lectern::data::Store;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = files)]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn find(path: &str) -> Result<JsValue, JsValue>;
    fn prefetch(paths: Vec<String>);
}

pub struct Site;

impl Store for Site {
    fn find<'a>(&'a self, path: &'a str) -> LocalBoxFuture<'a, Result<Option<Vec<u8>>, String>> {
        Box::pin(async move {
            match find(path).await {
                Ok(found) => Ok(found.dyn_ref().map(Uint8Array::to_vec)),
                Err(error) => Err(error.unchecked_into::<js_sys::Error>().message().into()),
            }
        })
    }

    fn prefetch(&self, paths: Vec<String>) {
        prefetch(paths);
    }
}
