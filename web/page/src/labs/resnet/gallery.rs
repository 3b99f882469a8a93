//! CIFAR-10's test images, to pick from.

use lectern::spec::{CLASSES, Picture, Request, TEST_IMAGES, TEST_SHARD};
use leptos::prelude::*;

use super::{Desk, draw, pictures};
use crate::engine::{Data, Latest, Role};
use crate::widgets::format::count;

/// Buttons for the test images of these numbers, which are in rising order.
pub fn thumbnails(desk: Desk, numbers: Signal<Vec<usize>>) -> AnyView {
    let latest =
        Latest::new(move || Some((Role::Scorer, Request::TestImages(numbers.get()))), pictures);
    let thumbnail = move |(number, picture): (usize, Picture)| {
        let name = format!(
            "Test image {}: {}",
            number + 1,
            picture.label.map_or("", |label| CLASSES[label])
        );
        let (canvas, picture) = (draw(&picture, name), StoredValue::new(Some(picture)));
        let pressed = move || (*desk.picture.read() == *picture.read_value()).to_string();
        view! { <button aria-pressed=pressed on:click=move |_| desk.picture.set(picture.get_value())>{canvas}</button> }
    };
    let all = move || {
        numbers
            .get_untracked()
            .into_iter()
            .zip(latest.fresh().unwrap_or_default())
            .map(thumbnail)
            .collect_view()
    };
    view! { {latest.failure()} <div class="gallery">{all}</div> }.into_any()
}

pub fn view(desk: Desk) -> AnyView {
    let (data, first) = (expect_context::<Data>().catalogue, RwSignal::new(0));
    let installed = Memo::new(move |_| data.get().map(|catalogue| catalogue.cifar10));
    let turn = move |by: usize| first.set((first.get() + by) % TEST_IMAGES);
    let body = move || {
        match installed.get() {
        None => ().into_any(),
        Some(false) => view! { <p class="note">"CIFAR-10's test images are not installed on this site. Your own photos work."</p> }.into_any(),
        Some(true) => view! {
            <div class="shelf">{thumbnails(desk, Signal::derive(move || (first.get()..).take(TEST_SHARD).collect()))}</div>
            <p class="buttons">
                <button on:click=move |_| turn(TEST_IMAGES - TEST_SHARD)>"Previous"</button>
                <button on:click=move |_| turn(TEST_SHARD)>"Next"</button>
                <span class="note">"Test images from " {move || count(first.get() + 1)} ", of " {count(TEST_IMAGES)}</span>
            </p>
        }
        .into_any(),
    }
    };
    (data.failure(), body).into_any()
}
