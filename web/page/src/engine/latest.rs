//! A worker's answer to a request that keeps changing.

use lectern::spec::{Reply, Request};
use leptos::{prelude::*, task::spawn_local};

use super::{Role, ask};

/// One request is in flight at a time, and only the newest waits behind it. So fast typing builds no
/// queue, and the last answer is always for the last request.
pub struct Latest<T> {
    answer: RwSignal<Option<Result<T, String>>>,
    busy: RwSignal<bool>,
    again: Trigger,
}

impl<T> Copy for Latest<T> {}

impl<T> Clone for Latest<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Clone + Send + Sync + 'static> Latest<T> {
    /// Asks anew whenever a signal that `wanted` reads changes. `pick` unwraps the reply.
    pub fn new(
        wanted: impl Fn() -> Option<(Role, Request)> + 'static,
        pick: fn(Reply) -> Option<T>,
    ) -> Self {
        let latest =
            Self { answer: RwSignal::new(None), busy: RwSignal::new(false), again: Trigger::new() };
        // `Some(None)` is the wish for no answer at all.
        let next = StoredValue::new(None::<Option<(Role, Request)>>);
        Effect::new(move || {
            latest.again.track();
            next.set_value(Some(wanted()));
            if latest.busy.get_untracked() {
                return;
            }
            latest.busy.set(true);
            spawn_local(async move {
                while let Some(wish) = next.try_update_value(Option::take).flatten() {
                    let answer = match wish {
                        Some((role, request)) => {
                            ask(role, &request).await.map(|reply| reply.and_then(pick)).transpose()
                        }
                        None => None,
                    };
                    latest.answer.try_set(answer);
                }
                latest.busy.try_set(false);
            });
        });
        latest
    }

    /// The last answer. While [`Self::is_busy`], it belongs to an earlier request.
    pub fn get(self) -> Option<T> {
        self.answer.read().as_ref()?.as_ref().ok().cloned()
    }

    /// The answer to the request as it stands, once that has come.
    pub fn fresh(self) -> Option<T> {
        self.get().filter(|_| !self.is_busy())
    }

    pub fn is_busy(self) -> bool {
        self.busy.get()
    }

    /// Shows a failure, with a button to try again.
    pub fn failure(self) -> AnyView {
        let cause = Memo::new(move |_| self.answer.read().as_ref()?.as_ref().err().cloned());
        let alert = move |cause: String| {
            view! {
                <p class="alert" role="alert">
                    {cause} " " <button on:click=move |_| self.again.notify()>"Try again"</button>
                </p>
            }
        };
        (move || cause.get().map(alert)).into_any()
    }
}
