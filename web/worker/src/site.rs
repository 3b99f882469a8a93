//! The site's files, as the engine's store.

use std::cell::RefCell;
use std::collections::HashMap;

use futures::future::{FutureExt, LocalBoxFuture, Shared};
use js_sys::Uint8Array;
use lectern::data::Store;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{RequestCache, RequestInit, Response};

type Found = Result<Option<Vec<u8>>, String>;

/// Fetches paths relative to the worker's own script, which lies at the site's root.
#[derive(Default)]
pub struct Site {
    /// Downloads that were started ahead of need, until they are asked for.
    ahead: RefCell<HashMap<String, Shared<LocalBoxFuture<'static, Found>>>>,
}

async fn download(path: String) -> Found {
    let fetch = async {
        // Always ask the host whether the browser's copy is current: data can be installed at any time.
        let options = RequestInit::new();
        options.set_cache(RequestCache::NoCache);
        let response: Response =
            JsFuture::from(crate::scope().fetch_with_str_and_init(&path, &options))
                .await?
                .unchecked_into();
        let bytes = JsFuture::from(response.array_buffer()?).await?;
        Ok::<_, JsValue>((response, bytes))
    };
    let (response, bytes) = fetch.await.map_err(|_| "the network failed. Try again".to_string())?;
    // Some hosts answer for every missing file with their front page.
    let is_page = response
        .headers()
        .get("content-type")
        .ok()
        .flatten()
        .is_some_and(|kind| kind.starts_with("text/html"));
    match response.status() {
        200 if !is_page => Ok(Some(Uint8Array::new(&bytes).to_vec())),
        200 | 403 | 404 => Ok(None),
        status => Err(format!("the host answered {status}. Try again")),
    }
}

impl Store for Site {
    fn find<'a>(&'a self, path: &'a str) -> LocalBoxFuture<'a, Found> {
        let started = self.ahead.borrow_mut().remove(path);
        Box::pin(async move {
            if let Some(started) = started
                && let Ok(found) = started.await
            {
                return Ok(found);
            }
            download(path.into()).await
        })
    }

    fn prefetch(&self, paths: Vec<String>) {
        let mut ahead = self.ahead.borrow_mut();
        let queue = |path: String| {
            ahead
                .entry(path.clone())
                .or_insert_with(|| download(path).boxed_local().shared())
                .clone()
        };
        let queue: Vec<_> = paths.into_iter().map(queue).collect();
        // One at a time, so that on a slow line the first is not held up by the rest.
        spawn_local(async move {
            for download in queue {
                let _ = download.await;
            }
        });
    }
}
