//! A person's own files, whether picked, dropped or pasted: photos and checkpoints.

use js_sys::Uint8Array;
use lectern::spec::device::DeviceKind;
use lectern::spec::{MAX_CHECKPOINT_BYTES, MAX_PICTURE_BYTES, Reply, Request};
use leptos::{ev, html, prelude::*, task::spawn_local};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DataTransfer, DragEvent, FileList, HtmlInputElement};

use super::{Desk, camera, pictures};
use crate::engine::{Role, ask};

const CHECKPOINTS: [&str; 6] = [".safetensors", ".pth", ".pt", ".th", ".tar", ".zip"];

/// Reads files, and says what was wrong with the last.
#[derive(Clone, Copy)]
pub struct Inbox {
    desk: Desk,
    pub problem: RwSignal<Option<String>>,
    /// Counts choices of picture, so that a photo that is slow to read cannot replace a later one.
    turn: StoredValue<u32>,
}

async fn send(
    name: &str,
    file: Blob,
    limit: usize,
    request: impl FnOnce(Vec<u8>) -> Request,
) -> Result<Option<Reply>, String> {
    if file.size() > limit as f64 {
        return Err(format!("{name} is over the limit of {} MB.", limit / 1_000_000));
    }
    let bytes = JsFuture::from(file.array_buffer())
        .await
        .map_err(|_| format!("{name} is not a file that can be read."))?;
    ask(Role::Heavy(DeviceKind::Cpu), &request(Uint8Array::new(&bytes).to_vec())).await
}

impl Inbox {
    pub fn photo(self, name: String, file: Blob) {
        *self.turn.write_value() += 1;
        let mine = self.turn.get_value();
        spawn_local(async move {
            match send(&name, file, MAX_PICTURE_BYTES, |file| Request::Decode {
                name: name.clone(),
                file,
            })
            .await
            {
                _ if self.turn.get_value() != mine => {}
                Ok(reply) => self
                    .desk
                    .picture
                    .set(reply.and_then(pictures).and_then(|mut pictures| pictures.pop())),
                Err(cause) => self.problem.set(Some(cause)),
            }
        });
    }

    fn checkpoint(self, name: String, file: Blob) {
        self.problem.set(None);
        spawn_local(async move {
            match send("It", file, MAX_CHECKPOINT_BYTES, Request::Import).await {
                Ok(Some(Reply::Imported(file))) => self.desk.networks.add(name, file, true),
                failed => self
                    .problem
                    .set(failed.err().map(|cause| format!("{name} was not loaded. {cause}"))),
            }
        });
    }

    fn take(self, files: Option<FileList>, checkpoint: Option<bool>) {
        for file in files.iter().flat_map(|files| (0..).map_while(|index| files.get(index))) {
            let named_so =
                || CHECKPOINTS.iter().any(|ending| file.name().to_lowercase().ends_with(ending));
            let open =
                if checkpoint.unwrap_or_else(named_so) { Self::checkpoint } else { Self::photo };
            open(self, file.name(), file.into());
        }
    }
}

pub fn view(desk: Desk) -> AnyView {
    let (inbox, zone) = (
        Inbox { desk, problem: RwSignal::new(None), turn: StoredValue::new(0) },
        NodeRef::<html::Label>::new(),
    );
    Effect::new(move || {
        desk.picture.track();
        *inbox.turn.write_value() += 1;
        inbox.problem.set(None);
    });
    // A file counts wherever on the page it lands, as long as this lab is in view.
    let receive = move |transfer: Option<DataTransfer>| {
        let in_view = zone.get_untracked().and_then(|zone| zone.offset_parent());
        inbox.take(in_view.and(transfer).and_then(|transfer| transfer.files()), None);
    };
    // Left to itself, the browser would open a dropped file in place of the page.
    let keep_page = |event: &DragEvent| {
        if event
            .data_transfer()
            .is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
        {
            event.prevent_default();
        }
    };
    window_event_listener(ev::dragover, move |event| keep_page(&event));
    window_event_listener(ev::drop, move |event| {
        keep_page(&event);
        receive(event.data_transfer());
    });
    window_event_listener(ev::paste, move |event| receive(event.clipboard_data()));
    let pick = move |checkpoint: bool| {
        move |event| {
            let input = event_target::<HtmlInputElement>(&event);
            inbox.take(input.files(), Some(checkpoint));
            input.set_value("");
        }
    };
    view! {
        <label class="drop" node_ref=zone>"Drop a photo here, paste one, or choose one" <input type="file" accept="image/*" on:change=pick(false) /></label>
        {camera::view(inbox)}
        <label class="drop slight">
            "Bring your own checkpoint" <br /> <small>"A CIFAR-10 ResNet: .safetensors, .pth, .pt, .th, .pth.tar or .pth.zip"</small>
            <input type="file" on:change=pick(true) />
        </label>
        {move || inbox.problem.get().map(|problem| view! { <p class="alert" role="alert">{problem}</p> })}
    }
    .into_any()
}
