//! A photo from the camera. It is on only between the two clicks.

use js_sys::{JSON, Promise};
use leptos::{ev, html, prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, HtmlVideoElement};
use web_sys::{MediaStream, MediaStreamConstraints, MediaStreamTrack};

use super::files::Inbox;

async fn switch_on() -> Result<MediaStream, JsValue> {
    let wanted = MediaStreamConstraints::new();
    wanted.set_video(&JSON::parse(r#"{"facingMode": "environment"}"#)?);
    let asked = window().navigator().media_devices()?.get_user_media_with_constraints(&wanted)?;
    Ok(JsFuture::from(asked).await?.unchecked_into())
}

fn switch_off(stream: &MediaStream) {
    stream.get_tracks().iter().for_each(|track| track.unchecked_into::<MediaStreamTrack>().stop());
}

/// The frame that is showing, as a PNG file to come.
fn frame(video: &HtmlVideoElement) -> Option<Promise> {
    let canvas: HtmlCanvasElement = document().create_element("canvas").ok()?.unchecked_into();
    canvas.set_width(video.video_width());
    canvas.set_height(video.video_height());
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
    context.draw_image_with_html_video_element(video, 0.0, 0.0).ok()?;
    Some(Promise::new(&mut |resolve, _| drop(canvas.to_blob(&resolve))))
}

pub fn view(inbox: Inbox) -> AnyView {
    let (wanted, ready) = (RwSignal::new(false), RwSignal::new(false));
    let (stream, video) =
        (StoredValue::new_local(None::<MediaStream>), NodeRef::<html::Video>::new());
    let stop = move || {
        wanted.set(false);
        ready.set(false);
        stream.write_value().take().inspect(switch_off);
    };
    window_event_listener(ev::hashchange, move |_| stop());
    let start = move || {
        if !window().is_secure_context() {
            return inbox.problem.set(Some("The camera needs an https address.".into()));
        }
        wanted.set(true);
        spawn_local(async move {
            match (switch_on().await, video.get_untracked()) {
                (Ok(live), Some(video)) if wanted.get_untracked() => {
                    video.set_src_object(Some(&live));
                    stream.write_value().replace(live).inspect(switch_off);
                }
                (Ok(late), _) => switch_off(&late),
                (Err(_), _) => {
                    stop();
                    inbox.problem.set(Some("The camera could not be opened. Check that there is one, and that this page may use it.".into()));
                }
            }
        });
    };
    let shoot = move |_| {
        let Some(file) = video.get().and_then(|video| frame(&video)) else { return };
        stop();
        spawn_local(async move {
            if let Some(file) =
                JsFuture::from(file).await.ok().and_then(|file| file.dyn_into::<Blob>().ok())
            {
                inbox.photo("The camera's photo".into(), file);
            }
        });
    };
    view! {
        <video node_ref=video hidden=move || !wanted.get() autoplay playsinline prop:muted=true on:playing=move |_| ready.set(true)></video>
        <p class="buttons">
            {move || wanted.get().then(|| view! { <button disabled=move || !ready.get() on:click=shoot>"Take the photo"</button> })}
            <button on:click=move |_| if wanted.get() { stop() } else { start() }>
                {move || if wanted.get() { "Turn the camera off" } else { "Use the camera" }}
            </button>
        </p>
    }
    .into_any()
}
