//! Ways to choose a picture: CIFAR-10's test images, or a file.

use js_sys::Uint8Array;
use lectern::spec::device::DeviceKind;
use lectern::spec::{CLASSES, MAX_PICTURE_BYTES, Picture, Reply, Request, SIDE};
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DragEvent, File, FileList, HtmlInputElement};

use crate::engine::{Data, Latest, Role, ask};
use crate::widgets::{format::count, pixels};

pub fn draw(picture: &Picture, label: String) -> AnyView {
    let plane = |colour: usize, at: usize| picture.planes[colour * SIDE * SIDE + at];
    pixels(
        label,
        SIDE,
        (0..SIDE * SIDE).map(|at| [plane(0, at), plane(1, at), plane(2, at), 255]).collect(),
    )
}

fn pictures(reply: Reply) -> Option<Vec<Picture>> {
    if let Reply::Pictures(pictures) = reply { Some(pictures) } else { None }
}

/// The test images, a shard at a time.
pub fn gallery(chosen: RwSignal<Option<Picture>>) -> AnyView {
    let (data, shard) = (expect_context::<Data>().0, RwSignal::new(0));
    let sizes = Memo::new(move |_| data.get().and_then(|catalogue| catalogue.cifar10));
    let latest = Latest::new(
        move || sizes.get().map(|_| (Role::Scorer, Request::TestImages { shard: shard.get() })),
        pictures,
    );
    let first = move || sizes.get().unwrap_or_default().iter().take(shard.get()).sum::<usize>();
    let thumbnail = move |(index, picture): (usize, Picture)| {
        let name = format!(
            "Test image {}: {}",
            untrack(first) + index + 1,
            picture.label.map_or("", |label| CLASSES[label])
        );
        let (canvas, picture) = (draw(&picture, name), StoredValue::new(Some(picture)));
        let pressed = move || (*chosen.read() == *picture.read_value()).to_string();
        view! { <button aria-pressed=pressed on:click=move |_| chosen.set(picture.get_value())>{canvas}</button> }
    };
    let turn = move |forward: bool| {
        let shards = sizes.get().map_or(1, |sizes| sizes.len());
        shard.set((shard.get() + if forward { 1 } else { shards - 1 }) % shards);
    };
    let body = move || {
        match sizes.get() {
        Some(sizes) => view! {
            <div class="gallery">{move || latest.get().unwrap_or_default().into_iter().enumerate().map(thumbnail).collect_view()}</div>
            <p class="buttons">
                <button on:click=move |_| turn(false)>"Previous"</button>
                <button on:click=move |_| turn(true)>"Next"</button>
                <span class="note">"Test images from " {move || count(first() + 1)} ", of " {count(sizes.iter().sum())}</span>
            </p>
        }
        .into_any(),
        None if data.is_busy() => view! { <p class="note">"Loading…"</p> }.into_any(),
        None => view! { <p class="note">"CIFAR-10's test images are not installed on this site. Your own photos work."</p> }.into_any(),
    }
    };
    (data.failure(), latest.failure(), body).into_any()
}

async fn open(file: File) -> Result<Option<Picture>, String> {
    if file.size() > MAX_PICTURE_BYTES as f64 {
        return Err(format!(
            "{} is over the limit of {} MB.",
            file.name(),
            MAX_PICTURE_BYTES / 1_000_000
        ));
    }
    let bytes = JsFuture::from(file.array_buffer())
        .await
        .map_err(|_| format!("{} is not a file that can be read.", file.name()))?;
    let request = Request::Decode { name: file.name(), file: Uint8Array::new(&bytes).to_vec() };
    Ok(ask(Role::Heavy(DeviceKind::Cpu), &request)
        .await?
        .and_then(pictures)
        .and_then(|mut pictures| pictures.pop()))
}

/// A file picker. A file that is dropped anywhere on the page counts too, while this lab is in view.
pub fn drop_zone(chosen: RwSignal<Option<Picture>>) -> AnyView {
    let (problem, zone) = (RwSignal::new(None::<String>), NodeRef::<leptos::html::Label>::new());
    // Counts choices, so that a photo that is slow to read cannot replace a later one.
    let turn = StoredValue::new(0_u32);
    Effect::new(move || {
        chosen.track();
        *turn.write_value() += 1;
        problem.set(None);
    });
    let take = move |files: Option<FileList>| {
        let Some(file) = files.and_then(|files| files.get(0)) else { return };
        *turn.write_value() += 1;
        let mine = turn.get_value();
        spawn_local(async move {
            match open(file).await {
                _ if turn.get_value() != mine => {}
                Ok(picture) => chosen.set(picture),
                Err(cause) => problem.set(Some(cause)),
            }
        });
    };
    let has_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
    };
    // Left to itself, the browser would open the file in place of the page.
    window_event_listener(leptos::ev::dragover, move |event| {
        has_files(&event).then(|| event.prevent_default()).unwrap_or(())
    });
    window_event_listener(leptos::ev::drop, move |event| {
        if has_files(&event) {
            event.prevent_default();
            take(
                zone.get_untracked()
                    .and_then(|zone| zone.offset_parent())
                    .and(event.data_transfer())
                    .and_then(|transfer| transfer.files()),
            );
        }
    });
    let pick = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        take(input.files());
        input.set_value("");
    };
    view! {
        <label class="drop" node_ref=zone>"Drop a photo here, or choose one" <input type="file" accept="image/*" on:change=pick /></label>
        {move || problem.get().map(|problem| view! { <p class="alert" role="alert">{problem}</p> })}
    }
    .into_any()
}
