//! The link to what is showing, as text, as a QR code, and as an iframe.

use lectern::spec::{Reply, Request};
use leptos::{html, prelude::*};
use web_sys::Url;

use super::Stage;
use crate::engine::{Latest, Role, pick};
use crate::host;
use crate::widgets::{paragraph, switch, when};

/// The parts that an embedded page can do without: their values of `data-part`, and their names.
const PARTS: [(&str, &str); 5] = [
    ("presets", "Hide the presets"),
    ("settings", "Hide the settings"),
    ("details", "Hide the drawers"),
    ("exports", "Hide the charts' buttons"),
    ("steps", "Hide the steps and the tour"),
];

fn address() -> Option<Url> {
    Url::new(&window().location().href().ok()?).ok()
}

/// With `?embed`, the page loses its frame, and the parts that `hide=` lists.
pub fn embed() -> Option<()> {
    let (pairs, root) = (address()?.search_params(), document().document_element()?);
    pairs.get("embed")?;
    root.set_attribute("data-embedded", &pairs.get("hide").unwrap_or_default().replace(',', " "))
        .ok()
}

/// The address at which another device finds this page, if there is one.
fn for_others() -> Option<Url> {
    let url = address()?;
    let name = url.hostname();
    let own = name.trim_end_matches('.').ends_with("localhost")
        || name.starts_with("127.")
        || name.starts_with("[::")
        || name == "0.0.0.0";
    if own {
        Url::new(&format!(
            "{}{}{}",
            Some(host::lan()).filter(|lan| !lan.is_empty())?,
            url.search(),
            url.hash()
        ))
        .ok()
    } else {
        Some(url)
    }
}

fn code(rows: Vec<String>) -> AnyView {
    let dark = rows
        .iter()
        .enumerate()
        .flat_map(|(y, row)| row.match_indices('#').map(move |(x, _)| format!("M{x} {y}h1v1h-1z")));
    let side = rows.len() + 8;
    view! { <svg class="qr" role="img" aria-label="QR code" viewBox=format!("-4 -4 {side} {side}")><path d={dark.collect::<String>()} /></svg> }.into_any()
}

fn sheet(stage: Stage) -> AnyView {
    let (with_text, hidden) = (RwSignal::new(false), RwSignal::new(Vec::new()));
    let link = move |embedded: bool| {
        stage.route.track();
        let url = for_others().or_else(address)?;
        if embedded {
            url.search_params().set("embed", "");
            url.search_params().set("hide", &hidden.read().join(","));
        }
        let route = stage.route.get();
        let pairs = web_sys::UrlSearchParams::new_with_str(&route.query).ok()?;
        if with_text.get() {
            pairs.set("text", &stage.typed.read());
        }
        url.set_hash(
            format!("#/{}?{}", route.place, crate::training::query(&pairs)).trim_end_matches('?'),
        );
        Some(url.href())
    };
    let qr = Latest::new(
        move || for_others().and(link(false)).map(|link| (Role::Scorer, Request::Qr(link))),
        pick!(Reply::Texts(rows) => rows),
    );
    let picture = move || match qr.fresh() {
        Some(rows) => code(rows),
        None if qr.is_busy() => ().into_any(),
        None if for_others().is_some() => paragraph("note", "This link is too long for a QR code."),
        None => paragraph(
            "note",
            "Only this computer can open this address, so it gets no QR code. To serve a classroom, start Lectern with “scripts/serve --lan”.",
        ),
    };
    let hide = move |(part, label): (&'static str, &'static str)| {
        switch(
            label,
            move || hidden.read().contains(&part),
            move |on| {
                hidden.write().retain(|&other| other != part);
                hidden.write().extend(on.then_some(part));
            },
        )
    };
    let frame = move || {
        link(true).map(|link| {
            format!(
                r#"<iframe src="{}" title="Lectern" width="100%" height="720"></iframe>"#,
                link.replace('&', "&amp;")
            )
        })
    };
    let typed = Signal::derive(move || {
        stage.route.read().place == "questions" && !stage.typed.read().is_empty()
    });
    view! {
        <h2>"Share this experiment"</h2>
        <p class="note">"The link holds the lab, the settings and the seed. Your files are never in it."</p>
        {picture}
        <label class="field wide"><span>"Link"</span><input readonly prop:value=move || link(false) on:focus={|event| event_target::<web_sys::HtmlInputElement>(&event).select()} /></label>
        {when(typed, move || switch("Add the question that I typed", move || with_text.get(), move |on| with_text.set(on)))}
        <label class="field wide"><span>"To embed it in slides or a course page"</span><input readonly prop:value=frame /></label>
        <div class="fields">{PARTS.map(hide).collect_view()}</div>
    }
    .into_any()
}

pub fn button(stage: Stage) -> AnyView {
    let (open, dialog) = (RwSignal::new(false), NodeRef::<html::Dialog>::new());
    view! {
        <button on:click=move |_| open.set(dialog.get().is_some_and(|dialog| dialog.show_modal().is_ok()))>"Share"</button>
        <dialog node_ref=dialog aria-label="Share" on:close=move |_| open.set(false)>
            {when(open.into(), move || sheet(stage))}
            <button on:click=move |_| dialog.get().iter().for_each(|dialog| dialog.close())>"Close"</button>
        </dialog>
    }
    .into_any()
}
