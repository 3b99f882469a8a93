//! Lectern's page. It draws, and talks to workers; it never computes with a network itself.

mod engine;
mod labs;
mod training;
mod widgets;

use leptos::prelude::*;

use engine::{Devices, Role};
use labs::{LABS, Lab};
use widgets::DevicePicker;

fn main() {
    console_error_panic_hook::set_once();
    engine::start(Role::Scorer);
    mount_to_body(App);
    if let Some(notice) = document().get_element_by_id("starting") {
        notice.remove();
    }
}

/// The lab that the address names, or else the first.
fn routed() -> &'static str {
    let hash = window().location().hash().unwrap_or_default();
    let path = hash.trim_start_matches("#/").split(['?', '/']).next();
    LABS.iter().find(|lab| Some(lab.path) == path).unwrap_or(&LABS[0]).path
}

#[component]
fn App() -> impl IntoView {
    let route = RwSignal::new(routed());
    window_event_listener(leptos::ev::hashchange, move |_| route.set(routed()));
    let lab = move || LABS.iter().find(|lab| lab.path == route.get()).unwrap_or(&LABS[0]);
    Effect::new(move || document().set_title(&format!("{} · Lectern", lab().name)));
    let work = Signal::derive(move || lab().work);
    provide_context(Devices::new(work));
    provide_context(engine::Data::new());

    let link = move |lab: &'static Lab| {
        let current = move || (route.get() == lab.path).then_some("page");
        view! { <a href=format!("#/{}", lab.path) aria-current=current>{lab.name}</a> }
    };
    // A lab is built at its first visit and then only hidden, so that its training goes on.
    let room = move |lab: &'static Lab| {
        let visited = Memo::new(move |before| before == Some(&true) || route.get() == lab.path);
        view! { <div hidden=move || route.get() != lab.path>{move || visited.get().then(|| untrack(lab.view))}</div> }
    };
    view! {
        <header>
            <a class="brand" href="#/"><img src="icon.svg" alt="" />"Lectern"</a>
            <nav aria-label="Labs">{LABS.iter().map(link).collect_view()}</nav>
            <DevicePicker work />
        </header>
        <main>{LABS.iter().map(room).collect_view()}</main>
        <footer>"Everything runs in this tab. Nothing that you type or drop leaves your device."</footer>
    }
}
