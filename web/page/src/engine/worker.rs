//! Workers, started when first needed and again after they die.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures::{StreamExt, channel::mpsc};
use js_sys::Array;
use lectern::spec::{Job, Reply, Request, WORKER, device::DeviceKind};
use wasm_bindgen::prelude::*;
use web_sys::MessageEvent;

/// What a worker is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Answers typed questions on the CPU, and never waits behind training.
    Scorer,
    /// Does the heavy work on this device.
    Heavy(DeviceKind),
}

struct Worker {
    handle: Option<web_sys::Worker>,
    /// Messages that wait for the worker to listen. `None` once it does.
    waiting: Option<Vec<JsValue>>,
    jobs: HashMap<Job, mpsc::UnboundedSender<Reply>>,
}

/// Is told which worker died, and why.
type Mourner = Rc<dyn Fn(Role, String)>;

thread_local! {
    static WORKERS: RefCell<HashMap<Role, Worker>> = RefCell::default();
    static LAST_JOB: Cell<Job> = const { Cell::new(WORKER) };
    static ON_DEATH: RefCell<Option<Mourner>> = RefCell::default();
}

/// A job's replies. Dropping it abandons them.
pub struct Call {
    pub job: Job,
    replies: mpsc::UnboundedReceiver<Reply>,
}

impl Call {
    /// The next reply, `None` once the job is done, or why it failed.
    pub async fn next(&mut self) -> Result<Option<Reply>, String> {
        match self.replies.next().await {
            Some(Reply::Failed(cause)) => Err(cause),
            Some(Reply::Done) | None => Ok(None),
            reply => Ok(reply),
        }
    }
}

/// Starts a worker, unless it is running.
pub fn start(role: Role) {
    WORKERS.with_borrow_mut(|workers| {
        workers.entry(role).or_insert_with(|| Worker {
            handle: spawn(role),
            waiting: Some(Vec::new()),
            jobs: HashMap::new(),
        });
    });
}

/// Starts a job.
pub fn call(role: Role, request: &Request) -> Call {
    let job = LAST_JOB.get() + 1;
    LAST_JOB.set(job);
    let (sender, replies) = mpsc::unbounded();
    let message = Array::of2(
        &job.into(),
        &serde_wasm_bindgen::to_value(request).expect("requests are plain data"),
    );
    start(role);
    let posted = with(role, |worker| {
        worker.jobs.insert(job, sender);
        match &mut worker.waiting {
            Some(waiting) => waiting.push(message.into()),
            None => worker.handle.as_ref()?.post_message(&message).ok()?,
        }
        worker.handle.as_ref().map(drop)
    });
    if posted.is_none() {
        bury(role, "this browser does not let the page start a worker");
    }
    Call { job, replies }
}

/// Starts a job, and waits for its one reply.
pub async fn ask(role: Role, request: &Request) -> Result<Option<Reply>, String> {
    call(role, request).next().await
}

/// Starts a job whose end nobody waits for.
pub fn tell(role: Role, request: &Request) {
    call(role, request);
}

/// Sets what to do when a worker dies, beyond failing its jobs.
pub fn on_death(notify: impl Fn(Role, String) + 'static) {
    ON_DEATH.set(Some(Rc::new(notify)));
}

fn with<T>(role: Role, change: impl FnOnce(&mut Worker) -> Option<T>) -> Option<T> {
    WORKERS.with_borrow_mut(|workers| change(workers.get_mut(&role)?))
}

fn spawn(role: Role) -> Option<web_sys::Worker> {
    let device = if let Role::Heavy(device) = role { device } else { DeviceKind::Cpu };
    let handle = web_sys::Worker::new(&format!("worker.js?{}", device.id())).ok()?;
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
    match serde_wasm_bindgen::from_value(message) {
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
                sender?.unbounded_send(reply).ok()
            });
        }
    }
}

fn bury(role: Role, cause: &str) {
    let Some(worker) = WORKERS.with_borrow_mut(|workers| workers.remove(&role)) else {
        return;
    };
    if let Some(handle) = worker.handle {
        handle.set_onmessage(None);
        handle.set_onerror(None);
        handle.terminate();
    }
    for sender in worker.jobs.into_values() {
        let _ = sender.unbounded_send(Reply::Failed(format!(
            "The engine stopped: {}.",
            cause.trim_end_matches('.')
        )));
    }
    if let Some(notify) = ON_DEATH.with_borrow(Clone::clone) {
        notify(role, cause.into());
    }
}
