//! Views whose code is downloaded apart from the page's, so that the page starts sooner.

use futures::future::LocalBoxFuture;
use leptos::{prelude::*, task::spawn_local};
use wasm_split_helpers::SplitLoaderError;

/// A view's function, once its code has come.
pub type Loaded = Result<fn() -> AnyView, SplitLoaderError>;

/// Stands for the view `module::name`. `scripts/build-page` cuts each module out into a file of its own.
macro_rules! apart {
    ($module:ident :: $name:ident) => {
        || {
            #[wasm_split_helpers::wasm_split($module, fallible)]
            fn $name() -> $crate::shell::apart::Loaded {
                Ok($module::$name)
            }
            $crate::shell::apart::show(|| Box::pin($name()))
        }
    };
}
pub(crate) use apart;

pub fn show(load: fn() -> LocalBoxFuture<'static, Loaded>) -> AnyView {
    let loaded = RwSignal::new(None::<Option<fn() -> AnyView>>);
    let fetch = move || {
        loaded.set(None);
        spawn_local(async move {
            loaded.try_set(Some(load().await.ok()));
        });
    };
    fetch();
    let failure = move || {
        view! { <p class="alert" role="alert">"This part of the page could not be loaded. " <button on:click=move |_| fetch()>"Try again"</button></p> }
    };
    let view = move || match loaded.get() {
        Some(Some(view)) => untrack(view),
        Some(None) => failure().into_any(),
        None => view! { <section aria-busy="true"><p>"Loading…"</p></section> }.into_any(),
    };
    view.into_any()
}
