//! "Prepare for offline". The work is in `web/js/offline.js`.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use crate::host::{self, wait};
use crate::widgets::{alert, format::megabytes};

/// How things stand, as `offline.js` names it, and the bytes that go with that.
#[derive(Clone, Copy)]
pub struct Offline(RwSignal<(String, f64)>);

impl Offline {
    pub fn new() -> Self {
        let offline = Self(RwSignal::default());
        offline.refresh();
        offline
    }

    fn refresh(self) {
        let report =
            Closure::<dyn Fn(String, f64)>::new(move |state, bytes| self.0.set((state, bytes)));
        spawn_local(async move {
            if wait::<JsValue>(host::offline_state(report.as_ref())).await.is_err() {
                self.0.set(("blocked".into(), 0.0));
            }
        });
    }
}

/// A few words for the footer, once the site has been prepared.
pub fn badge() -> AnyView {
    let Offline(state) = expect_context();
    let words = move || match state.read().0.as_str() {
        "ready" | "waiting" => "Ready for offline use.",
        "outdated" => "Ready for offline use. A new release is out.",
        _ => "",
    };
    view! { <span data-testid="offline-badge">{words}</span> }.into_any()
}

pub fn view() -> AnyView {
    let (offline, progress, problem) =
        (expect_context::<Offline>(), RwSignal::new(None::<(f64, f64)>), RwSignal::new(None));
    let is = move |states: &[&str]| states.contains(&offline.0.read().0.as_str());
    let sentence = move || {
        let (state, size) = offline.0.with(|(state, bytes)| (state.clone(), megabytes(*bytes)));
        match (progress.get(), state.as_str()) {
            (Some((done, all)), _) => {
                format!("Fetching: {} of {}.", megabytes(done), megabytes(all))
            }
            (_, "unavailable") => "Offline use needs an https address.".into(),
            (_, "blocked") => "This browser does not let the page keep files.".into(),
            (_, "unprepared") => format!("Not prepared. The labs and their data take {size}."),
            (_, "ready") => format!("Ready: all {size} are in this browser."),
            (_, "waiting") => {
                "The new release is ready, and starts when you next open or reload the page.".into()
            }
            (_, "outdated") => format!("A new release is out. Preparing it takes {size}."),
            _ => String::new(),
        }
    };
    let prepare = move |_| {
        progress.set(Some((0.0, offline.0.read().1)));
        let report = Closure::<dyn Fn(f64, f64)>::new(move |done, all| {
            progress.try_set(Some((done, all)));
        });
        spawn_local(async move {
            let prepared = wait::<JsValue>(host::prepare_offline(report.as_ref())).await;
            problem.try_set(prepared.err().map(|cause| {
                format!("Not everything was fetched: {cause}. What has come is kept.")
            }));
            progress.try_set(None);
            offline.refresh();
        });
    };
    let forget = move |_| {
        spawn_local(async move {
            let _ = wait::<JsValue>(host::forget_offline()).await;
            offline.refresh();
        })
    };
    view! {
        <h2>"Offline"</h2>
        <div class="buttons">
            <button class="main" disabled=move || progress.read().is_some() || !is(&["unprepared", "outdated"]) on:click=prepare>"Prepare for offline"</button>
            <button disabled=move || !is(&["ready", "waiting", "outdated"]) on:click=forget>"Remove the offline copy"</button>
            <div class="progress">
                {move || progress.get().map(|(done, all)| view! { <progress aria-label="Fetched" max=all prop:value=done></progress> })}
                <span data-testid="offline">{sentence}</span>
            </div>
        </div>
        {alert(problem.into())}
        <p class="note">"A text set that this site lacks is kept too, once you have fetched it in its lab."</p>
    }
    .into_any()
}
