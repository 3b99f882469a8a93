//! A table in, and the same table out with scores.

use js_sys::Array;
use lectern::spec::{Columns, ModelId, Reply, Request, Subject};
use leptos::prelude::*;

use super::Reading;
use crate::engine::files;
use crate::host;
use crate::widgets::{Given, Wanted, drop_zone};

/// `scorer` gives the model, and the person's threshold if they have set one.
pub fn bulk(scorer: impl Fn() -> (ModelId, Option<f32>) + Copy + Send + Sync + 'static) -> AnyView {
    let (reading, pieces, name) = (
        Reading::new(Subject::Questions),
        RwSignal::new_local(Array::new()),
        StoredValue::new(String::new()),
    );
    let score = move |columns: Columns| {
        let (model, threshold) = untrack(scorer);
        pieces.set(Array::new());
        reading.ask(Request::ScoreTable { model, threshold, columns }, move |reply| {
            if let Reply::File { bytes, .. } = reply {
                pieces.write().push(&files::blob(&bytes));
            }
        });
    };
    let take = move |given: Given| {
        name.set_value(format!("{}-scored.csv", given[0].0.split('.').next().unwrap_or_default()));
        pieces.set(Array::new());
        reading.add(given, move || score(Columns::default()));
    };
    let ready = move || {
        !reading.busy.get() && reading.problem.read().is_none() && pieces.read().length() > 0
    };
    let save = move |_| host::save_file(&name.get_value(), &pieces.get());
    view! {
        {drop_zone("Drop a table of questions, or choose one", "CSV, TSV, JSON Lines, xlsx, or a question on each line of a .txt file", Wanted::File, take)}
        {reading.view(false, score)}
        {move || ready().then(|| view! { <p><button class="main" on:click=save>"Download it with scores"</button></p> })}
    }
    .into_any()
}
