//! `#/kept`: what this browser holds, lectures, and offline use.

use js_sys::{Array, Date};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use super::{Stage, lecture, offline};
use crate::engine::{Data, data};
use crate::host::{self, field, wait};
use crate::labs::LABS;
use crate::widgets::{Given, Wanted, alert, drop_zone, format::megabytes, table};

/// A stored entry's record and its files, as a pair.
async fn load(entry: &JsValue) -> Result<Array, String> {
    let files: JsValue =
        wait(host::files_of(&field(entry, "id").as_string().unwrap_or_default())).await?;
    Ok(Array::of2(&field(entry, "record"), &files))
}

pub fn view() -> AnyView {
    let (stage, installed) = (expect_context::<Stage>(), expect_context::<Data>());
    let (entries, problem) = (RwSignal::new_local(Vec::<JsValue>::new()), RwSignal::new(None));
    // The entries of the lecture to be, in order.
    let picked = RwSignal::new_local(Vec::<JsValue>::new());
    let attempt = move |work: std::pin::Pin<Box<dyn Future<Output = Result<(), String>>>>| {
        spawn_local(async move {
            let done = work.await;
            let listed = wait::<Array>(host::entries())
                .await
                .map_err(|_| "This browser does not let the page keep anything.".to_string());
            problem.try_set(done.err().or(listed.as_ref().err().cloned()));
            entries.try_set(listed.unwrap_or_default().to_vec());
        })
    };
    attempt(Box::pin(async { Ok(()) }));

    let row = move |entry: JsValue| {
        let (id, record) =
            (field(&entry, "id").as_string().unwrap_or_default(), field(&entry, "record"));
        let (place, query) = [field(&record, "place"), field(&record, "query")]
            .map(|text| text.as_string().unwrap_or_default())
            .into();
        let step = LABS
            .iter()
            .flat_map(|lab| lab.steps.iter().map(move |step| (lab, step)))
            .find(|(_, step)| step.place == place);
        let what = match step {
            Some((lab, step)) if lab.steps.len() > 1 => format!("{}: {}", lab.name, step.name),
            Some((lab, _)) => lab.name.into(),
            None if id == lecture::STORED => "The open lecture".into(),
            None => format!("Data: {}", id.rsplit('/').next().unwrap_or_default()),
        };
        let state = step
            .map(|_| if field(&record, "finished").is_truthy() { "finished" } else { "paused" });
        let when = String::from(
            Date::new(&field(&entry, "saved")).to_locale_string("default", &JsValue::UNDEFINED),
        );
        let size = megabytes(field(&entry, "bytes").as_f64().unwrap_or(0.0));
        let (entry, id) = (StoredValue::new_local(entry), StoredValue::new(id));
        let order =
            move || picked.read().iter().position(|other| field(other, "id") == *id.read_value());
        let pick = move |_| match order() {
            Some(at) => drop(picked.write().remove(at)),
            None => picked.write().push(entry.get_value()),
        };
        let open = move |_| {
            let entry = entry.get_value();
            attempt(Box::pin(async move {
                stage.open(&load(&entry).await?).ok_or("This release cannot read that run.".into())
            }))
        };
        let delete = move |_| {
            let id = id.get_value();
            picked.write().retain(|other| field(other, "id") != id);
            id.strip_prefix(data::STORED).inspect(|folder| installed.forget(folder));
            attempt(Box::pin(async move { wait::<JsValue>(host::remove(&id)).await.map(drop) }))
        };
        let for_runs = step.map(|_| {
            let label = move || order().map_or("Add to a lecture".into(), |at| format!("Run {} of the lecture", at + 1));
            view! { <button on:click=open>"Open"</button> <button aria-pressed=move || order().is_some().to_string() on:click=pick>{label}</button> }
        });
        view! {
            <tr>
                <th scope="row">{what} <small class="query" translate="no">{query}</small></th>
                <td>{state} <small translate="no">{when}</small></td>
                <td>{size}</td>
                <td><div class="buttons">{for_runs} <button on:click=delete>"Delete"</button></div></td>
            </tr>
        }
    };
    let save = move |_| {
        let chosen = picked.get();
        attempt(Box::pin(async move {
            let runs = Array::new();
            for entry in &chosen {
                runs.push(&load(entry).await?.into());
            }
            wait::<JsValue>(host::save_lecture("lecture.lectern", &runs)).await.map(drop)
        }))
    };
    let list = move || match entries.get() {
        none if none.is_empty() => {
            view! { <p>"Nothing is kept yet. Each run appears here by itself."</p> }.into_any()
        }
        all => table(
            "Kept",
            &["What", "When", "Size", "Actions"],
            all.into_iter().map(row).collect_view().into_any(),
        ),
    };
    let take = move |mut given: Given| attempt(Box::pin(lecture::open(stage, given.remove(0).1)));
    view! {
        <section>
            <h1>"Kept in this browser"</h1>
            <p class="lead">"Runs, their models and your data stay here until you delete them."</p>
            {alert(problem.into())}
            {list}
            <h2>"Lectures"</h2>
            <p>"Add runs in the order in which you will show them. In the hall each opens at once, as recorded, and can be run live."</p>
            <p><button disabled=move || picked.read().is_empty() on:click=save>"Save the lecture"</button></p>
            {drop_zone("Drop a lecture, or choose one", "A .lectern file", Wanted::File, take)}
        </section>
        <section>{offline::view()}</section>
    }
    .into_any()
}
