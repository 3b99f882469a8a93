//! Lectern's engine in a web worker. The protocol is in [`lectern::spec::Request`].
//!
//! Each binary serves some of the requests, and so holds only the code for those.

pub mod heavy;
pub mod quick;
pub mod reader;
mod shelf;
mod site;
mod state;
mod training;

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use js_sys::{Array, Promise, Uint8Array};
use lectern::spec::{Event, Job, Reply, Request, WORKER, device::DeviceKind};
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageChannel, MessageEvent};

pub use state::State;

/// A job under way.
pub type Served<'a> = LocalBoxFuture<'a, lectern::Result<()>>;

/// Does one job.
pub type Serve = fn(&State, Job, Request) -> Served<'_>;

/// Opens the device, then serves requests for the life of the worker.
pub fn start(kind: DeviceKind, serve: Serve) {
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        die(panic.payload_as_str().unwrap_or("an internal error"));
    }));
    if log::set_logger(&FatalErrors).is_ok() {
        log::set_max_level(log::LevelFilter::Error);
    }
    spawn_local(async move {
        match lectern::device::open(kind).await {
            Ok(device) => listen(Rc::new(State::new(device)), serve),
            Err(error) => die(&error.to_string()),
        }
    });
}

fn listen(state: Rc<State>, serve: Serve) {
    let receive = move |message: MessageEvent| {
        let (job, request) =
            serde_wasm_bindgen::from_value(message.data()).expect("a request from the page");
        let state = state.clone();
        spawn_local(async move {
            match serve(&state, job, request).await {
                Ok(()) => post(job, &Reply::Done),
                Err(lectern::Error::Device(cause)) => die(&cause),
                Err(error) => post(job, &Reply::Failed(error.to_string())),
            }
        });
    };
    let receive = Closure::<dyn Fn(MessageEvent)>::new(receive).into_js_value();
    scope().set_onmessage(Some(receive.unchecked_ref()));
    post(WORKER, &Reply::Done);
}

fn refuse() -> lectern::Result<()> {
    Err(lectern::Error::Device("this work is for another worker".into()))
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn message(job: Job, reply: &Reply) -> Array {
    // With maps as objects, an event is what the command prints as JSON.
    let reply = reply.serialize(&Serializer::new().serialize_maps_as_objects(true));
    Array::of2(&job.into(), &reply.expect("replies are plain data"))
}

fn post(job: Job, reply: &Reply) {
    scope().post_message(&message(job, reply)).expect("replies can be cloned");
}

/// Posts a model or a checkpoint as a blob after its reply, which the page then never has to copy.
fn post_apart(job: Job, mut reply: Reply) {
    let (Reply::Saved { file, .. } | Reply::Event(Event::Improved { model: file, .. })) =
        &mut reply
    else {
        return post(job, &reply);
    };
    let file = std::mem::take(file);
    // SAFETY: the blob copies the bytes at once, and nothing allocates before it has.
    let view = unsafe { Uint8Array::view(&file) };
    let blob = Blob::new_with_u8_array_sequence(&Array::of1(&view));
    let message = message(job, &reply);
    message.push(&blob.expect("bytes make a blob"));
    scope().post_message(&message).expect("replies can be cloned");
}

/// Tells the page to trust nothing more from this worker.
fn die(cause: &str) {
    post(WORKER, &Reply::Failed(cause.into()));
}

/// Lets waiting messages in. The CPU device never really waits, so a loop on it has to call this.
/// A timer would do too, but browsers slow timers down in hidden tabs.
async fn breathe() {
    let channel = MessageChannel::new().expect("workers have message channels");
    let echo = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    channel.port2().post_message(&JsValue::NULL).expect("null can be cloned");
    let _ = JsFuture::from(echo).await;
    channel.port1().close();
}

/// cubecl only logs a shader that failed to compile, and carries on with wrong numbers.
struct FatalErrors;

impl log::Log for FatalErrors {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.level() == log::Level::Error
    }

    fn log(&self, record: &log::Record) {
        console_log::log(record);
        die(record.args().to_string().lines().next().unwrap_or_default());
    }

    fn flush(&self) {}
}
