//! A person's own files, whether picked, dropped or pasted: photos and checkpoints.

use lectern::spec::{MAX_CHECKPOINT_BYTES, MAX_PICTURE_BYTES, Reply, Request};
use leptos::{ev, html, prelude::*, task::spawn_local};

use web_sys::{Blob, DataTransfer, FileList, HtmlInputElement};

use super::{Desk, camera, pictures};
use crate::engine::{Role, ask, files};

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
    request: impl FnOnce(String) -> Request,
) -> Result<Option<Reply>, String> {
    if file.size() > limit as f64 {
        return Err(format!("{name} is over the limit of {} MB.", limit / 1_000_000));
    }
    let path = files::keep_new(file);
    let reply = ask(Role::Reader(0), &request(path.clone())).await;
    files::forget(&path);
    reply
}

impl Inbox {
    pub fn photo(self, name: String, file: Blob) {
        *self.turn.write_value() += 1;
        let mine = self.turn.get_value();
        spawn_local(async move {
            match send(&name, file, MAX_PICTURE_BYTES, |path| Request::Decode {
                name: name.clone(),
                path,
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
                Ok(Some(Reply::File { bytes, .. })) => {
                    self.desk.networks.add(name, files::keep_new(files::blob(&bytes)), true)
                }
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
    window_event_listener(ev::drop, move |event| receive(event.data_transfer()));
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
