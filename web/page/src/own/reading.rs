//! Files on their way through a reader's worker.

use futures::future::{AbortHandle, abortable};
use lectern::spec::{
    Columns, MAX_ARCHIVE_BYTES, MAX_TABLE_BYTES, Preview, Reply, Request, Subject,
};
use leptos::{prelude::*, task::spawn_local};

use super::preview;
use crate::engine::{Role, ask, call, files, stop};
use crate::widgets::{Given, alert};

/// Each set of files gets a new worker, which is ended afterwards. That is the only way to get its memory back.
#[derive(Clone, Copy)]
pub struct Reading {
    subject: Subject,
    role: StoredValue<Role>,
    task: StoredValue<Option<AbortHandle>>,
    pub busy: RwSignal<bool>,
    pub share: RwSignal<f64>,
    pub preview: RwSignal<Option<Preview>>,
    pub problem: RwSignal<Option<String>>,
}

impl Reading {
    pub fn new(subject: Subject) -> Self {
        let (task, busy, share, preview, problem) = Default::default();
        let reading = Self {
            subject,
            role: StoredValue::new(Role::fresh(Role::Reader)),
            task,
            busy,
            share,
            preview,
            problem,
        };
        on_cleanup(move || reading.abandon());
        reading
    }

    fn abandon(self) {
        self.task.try_get_value().flatten().inspect(AbortHandle::abort);
        self.role.try_get_value().into_iter().for_each(stop);
    }

    /// Forgets the files.
    pub fn close(self) {
        self.abandon();
        self.preview.set(None);
        self.problem.set(None);
        self.busy.set(false);
    }

    /// Does some work in place of any that is under way.
    fn work(self, work: impl Future<Output = Result<(), String>> + 'static) {
        let (task, handle) = abortable(work);
        self.task.write_value().replace(handle).inspect(AbortHandle::abort);
        self.busy.set(true);
        self.problem.set(None);
        spawn_local(async move {
            if let Ok(Err(cause)) = task.await {
                self.problem.try_set(Some(cause));
                self.busy.try_set(false);
            }
        });
    }

    /// Reads files in place of any before, then calls `then`.
    pub fn add(self, given: Given, then: impl FnOnce() + 'static) {
        self.close();
        let (subject, role, count) = (self.subject, self.role.get_value(), given.len());
        let limit = if subject == Subject::Pictures { MAX_ARCHIVE_BYTES } else { MAX_TABLE_BYTES };
        self.work(async move {
            for (index, (name, file)) in given.into_iter().enumerate() {
                self.share.set(index as f64 / count as f64);
                if file.size() > limit as f64 {
                    return Err(format!("{name} is over the limit of {} MB.", limit / 1_000_000));
                }
                let path = files::keep_new(file);
                let added = ask(role, &Request::Add { subject, name, path: path.clone() }).await;
                files::forget(&path);
                added?;
            }
            self.task.set_value(None);
            then();
            Ok(())
        });
    }

    /// Asks something about the files. Previews and progress are shown, and other replies go to `receive`.
    pub fn ask(self, request: Request, mut receive: impl FnMut(Reply) + 'static) {
        let mut job = call(self.role.get_value(), &request);
        self.work(async move {
            while let Some(reply) = job.next().await? {
                match reply {
                    Reply::Previewed(preview) => self.preview.set(Some(preview)),
                    Reply::Progress(progress) => self.share.set(progress.share),
                    other => receive(other),
                }
            }
            self.busy.set(false);
            self.preview.get_untracked().and_then(|preview| preview.refusal).map_or(Ok(()), Err)
        });
    }

    /// Progress, the preview, and whatever went wrong. `pick` hears of a change of columns.
    pub fn view(
        self,
        with_labels: bool,
        pick: impl Fn(Columns) + Copy + Send + Sync + 'static,
    ) -> AnyView {
        let progress = move || {
            self.busy.get().then(|| view! { <progress aria-label="Reading" max="1" prop:value=self.share></progress> })
        };
        let preview =
            move || self.preview.get().map(|preview| preview::view(preview, with_labels, pick));
        (progress, preview, alert(self.problem.into())).into_any()
    }
}
