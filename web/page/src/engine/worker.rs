//! Workers, started when first needed and again after they die.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures::{StreamExt, channel::mpsc};
use js_sys::Array;
use lectern::spec::{Job, Reply, Request, WORKER, device::DeviceKind};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageEvent};

use super::files;
use crate::host;

/// What a worker is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Answers typed questions on the CPU, and never waits behind training.
    Scorer,
    /// Does the heavy work on this device.
    Heavy(DeviceKind),
    /// Takes some of a race's runs on another core, and is then ended.
    Lane(Job),
    /// Reads the person's files. The one numbered 0 stays.
    Reader(Job),
}

impl Role {
    /// A worker of this kind that nobody else has.
    pub fn fresh(kind: fn(Job) -> Self) -> Self {
        kind(next_job())
    }

    fn binary(self) -> &'static str {
        match self {
            Self::Scorer => "scorer",
            Self::Heavy(device) => device.id(),
            Self::Lane(_) => DeviceKind::Cpu.id(),
            Self::Reader(_) => "reader",
        }
    }
}

fn next_job() -> Job {
    LAST_JOB.set(LAST_JOB.get() + 1);
    LAST_JOB.get()
}

struct Worker {
    handle: Option<web_sys::Worker>,
    /// Messages that wait for the worker to listen. `None` once it does.
    waiting: Option<Vec<JsValue>>,
    jobs: HashMap<Job, mpsc::UnboundedSender<(Reply, JsValue)>>,
}

/// Is told which worker died, and why.
type Mourner = Rc<dyn Fn(Role, String)>;

/// Is told whether a download is silent.
type StallWatcher = Box<dyn Fn(bool)>;

thread_local! {
    static WORKERS: RefCell<HashMap<Role, Worker>> = RefCell::default();
    static LAST_JOB: Cell<Job> = const { Cell::new(WORKER) };
    static ON_DEATH: RefCell<Option<Mourner>> = RefCell::default();
    static ON_STALL: RefCell<Option<StallWatcher>> = RefCell::default();
}

/// A job's replies. Dropping it abandons them.
pub struct Call {
    pub job: Job,
    replies: mpsc::UnboundedReceiver<(Reply, JsValue)>,
    /// The last message, as it came: the job, the reply, and any blob.
    pub raw: Array,
}

impl Call {
    /// The next reply, `None` once the job is done, or why it failed.
    pub async fn next(&mut self) -> Result<Option<Reply>, String> {
        let Some((reply, raw)) = self.replies.next().await else { return Ok(None) };
        self.raw = raw.unchecked_into();
        match reply {
            Reply::Failed(cause) => Err(cause),
            Reply::Done => Ok(None),
            reply => Ok(Some(reply)),
        }
    }

    /// Waits for its end, and gives the files that it has sent.
    pub async fn files(mut self) -> Result<Vec<(String, Blob)>, String> {
        let mut sent = Vec::new();
        while let Some(reply) = self.next().await? {
            sent.extend(pick!(Reply::File { path, bytes } => (path, files::blob(&bytes)))(reply));
        }
        Ok(sent)
    }
}

impl Worker {
    fn post(&mut self, message: &JsValue) -> Option<()> {
        match &mut self.waiting {
            Some(waiting) => waiting.push(message.clone()),
            None => self.handle.as_ref()?.post_message(message).ok()?,
        }
        self.handle.as_ref().map(drop)
    }
}

/// Posts a message to every worker that is running.
pub(super) fn tell_all(message: &JsValue) {
    WORKERS.with_borrow_mut(|workers| {
        workers.values_mut().for_each(|worker| worker.post(message).unwrap_or(()))
    });
}

/// Starts a worker, unless it is running.
pub fn start(role: Role) {
    WORKERS.with_borrow_mut(|workers| {
        workers.entry(role).or_insert_with(|| Worker {
            handle: spawn(role),
            waiting: Some(files::all_messages()),
            jobs: HashMap::new(),
        });
    });
}

/// Starts a job.
pub fn call(role: Role, request: &Request) -> Call {
    let (job, (sender, replies)) = (next_job(), mpsc::unbounded());
    let message = Array::of2(&job.into(), &host::plain(request));
    start(role);
    let posted = with(role, |worker| {
        worker.jobs.insert(job, sender);
        worker.post(&message)
    });
    if posted.is_none() {
        bury(role, "this browser does not let the page start a worker");
    }
    Call { job, replies, raw: Array::new() }
}

/// Starts a job, and waits for its one reply.
pub async fn ask(role: Role, request: &Request) -> Result<Option<Reply>, String> {
    call(role, request).next().await
}

/// Starts a job whose end nobody waits for, if the worker is running.
pub fn tell(role: Role, request: &Request) {
    with(role, |worker| worker.post(&Array::of2(&next_job().into(), &host::plain(request))));
}

/// Sets what to do when a worker's download goes silent, and when that is over.
pub fn on_stall(notify: impl Fn(bool) + 'static) {
    ON_STALL.set(Some(Box::new(notify)));
}

/// Sets what to do when a worker dies, beyond failing its jobs.
pub fn on_death(notify: impl Fn(Role, String) + 'static) {
    ON_DEATH.set(Some(Rc::new(notify)));
}

fn with<T>(role: Role, change: impl FnOnce(&mut Worker) -> Option<T>) -> Option<T> {
    WORKERS.with_borrow_mut(|workers| change(workers.get_mut(&role)?))
}

fn spawn(role: Role) -> Option<web_sys::Worker> {
    let handle = host::spawn(role.binary()).ok()?;
    let receive = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
        receive(role, message.data())
    });
    handle.set_onmessage(Some(receive.into_js_value().unchecked_ref()));
    let fail = Closure::<dyn Fn()>::new(move || {
        bury(role, "it could not be loaded, or ran out of memory")
    });
    handle.set_onerror(Some(fail.into_js_value().unchecked_ref()));
    Some(handle)
}

fn receive(role: Role, message: JsValue) {
    if let Some(stalled) = host::field(&message, "stalled").as_bool() {
        return ON_STALL.with_borrow(|notify| notify.iter().for_each(|notify| notify(stalled)));
    }
    match serde_wasm_bindgen::from_value(message.clone()) {
        Err(_) => bury(role, "it is from another release. Reload the page"),
        Ok((WORKER, Reply::Failed(cause))) => bury(role, &cause),
        Ok((WORKER, _)) => {
            with(role, |worker| {
                let handle = worker.handle.as_ref()?;
                worker
                    .waiting
                    .take()?
                    .iter()
                    .try_for_each(|message| handle.post_message(message))
                    .ok()
            });
        }
        Ok((job, reply)) => {
            with(role, |worker| {
                let last = matches!(reply, Reply::Done | Reply::Failed(_));
                let sender =
                    if last { worker.jobs.remove(&job) } else { worker.jobs.get(&job).cloned() };
                sender?.unbounded_send((reply, message)).ok()
            });
        }
    }
}

/// Ends a worker, and gives those who wait for its jobs.
fn end(role: Role) -> Option<HashMap<Job, mpsc::UnboundedSender<(Reply, JsValue)>>> {
    let worker = WORKERS.with_borrow_mut(|workers| workers.remove(&role))?;
    if let Some(handle) = worker.handle {
        handle.set_onmessage(None);
        handle.set_onerror(None);
        handle.terminate();
    }
    Some(worker.jobs)
}

/// Ends a worker that is no longer needed.
pub fn stop(role: Role) {
    end(role);
}

fn bury(role: Role, cause: &str) {
    let Some(jobs) = end(role) else { return };
    let failure = Reply::Failed(format!("The engine stopped: {}.", cause.trim_end_matches('.')));
    jobs.into_values()
        .for_each(|sender| drop(sender.unbounded_send((failure.clone(), JsValue::UNDEFINED))));
    if let Some(notify) = ON_DEATH.with_borrow(Clone::clone) {
        notify(role, cause.into());
    }
}
