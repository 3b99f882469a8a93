//! Views whose code is downloaded apart from the page's, so that the page starts sooner.

use futures::future::LocalBoxFuture;
use leptos::{prelude::*, task::spawn_local};
use wasm_split_helpers::SplitLoaderError;

use crate::engine::Data;
use crate::widgets::disclose;

/// A view's function, once its code has come.
pub type Loaded<T> = Result<fn(T) -> AnyView, SplitLoaderError>;
type Load<T> = fn() -> LocalBoxFuture<'static, Loaded<T>>;

/// Stands for the view `module::name`, whose code `scripts/build-page` cuts out into the file `piece`.
/// The labs fill five pieces about evenly, and all else is in `rest`. More pieces would cost more than they
/// save, since each set of them that shares code makes another file.
macro_rules! apart {
    ($piece:ident: $module:ident :: $name:ident) => {
        || {
            #[wasm_split_helpers::wasm_split($piece, fallible)]
            fn $name() -> $crate::shell::apart::Loaded<()> {
                Ok(|()| $module::$name())
            }
            $crate::shell::apart::show(|| Box::pin($name()), ())
        }
    };
}
pub(crate) use apart;

/// A drawer that holds `module::name(given)`.
macro_rules! drawer {
    ($summary:literal, $module:ident :: $name:ident, $given:ident : $kind:ty) => {{
        #[wasm_split_helpers::wasm_split(rest, fallible)]
        fn $name() -> $crate::shell::apart::Loaded<$kind> {
            Ok($module::$name)
        }
        $crate::shell::apart::in_drawer($summary, || Box::pin($name()), $given)
    }};
}
pub(crate) use drawer;

/// The code is fetched once the first worker has come, so that a later loss of the network does no harm.
pub fn in_drawer<T: Copy + Send + Sync + 'static>(
    summary: &'static str,
    load: Load<T>,
    given: T,
) -> AnyView {
    let catalogue = expect_context::<Data>().catalogue;
    Effect::new(move || {
        if catalogue.get().is_some() {
            spawn_local(async move { drop(load().await) });
        }
    });
    disclose(summary, move || show(load, given))
}

pub fn show<T: Copy + Send + Sync + 'static>(load: Load<T>, given: T) -> AnyView {
    let loaded = RwSignal::new(None::<Option<fn(T) -> AnyView>>);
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
        Some(Some(view)) => untrack(|| view(given)),
        Some(None) => failure().into_any(),
        None => view! { <section aria-busy="true"><p>"Loading…"</p></section> }.into_any(),
    };
    view.into_any()
}
