//! The frame around the labs: the address, the header, and the pages that are no lab.

pub mod apart;
mod benchmark;
mod home;
mod kept;
mod lecture;
mod offline;
mod present;
mod share;
mod stage;

use lectern::spec::device::Work;
use leptos::{ev, prelude::*};

pub use stage::Stage;

use crate::engine::{self, Data, Devices};
use crate::labs::{self, LABS, Lab, Step};
use crate::widgets::{DevicePicker, alert};
use crate::{host, training};

/// These are built anew at each visit.
static PAGES: [Step; 3] = [
    Step { place: "", name: "Home", view: home::view },
    Step { place: "kept", name: "Kept and offline", view: apart::apart!(rest: kept::view) },
    Step {
        place: "benchmark",
        name: "Benchmark this device",
        view: apart::apart!(rest: benchmark::view),
    },
];

pub fn app() -> AnyView {
    let stage = Stage::new();
    provide_context(stage);
    provide_context(labs::Learnt::default());
    let work = Memo::new(move |_| match stage.route.read().place {
        "" | "questions" | "activations" => Work::Recurrent,
        "resnet" => Work::ResNet,
        _ => stage.active().map_or(Work::Cnn, |trainer| training::work(&trainer.experiment.read())),
    });
    provide_context(Devices::new(work.into()));
    provide_context(Data::new());
    provide_context(offline::Offline::new());
    share::embed();
    lecture::restore(stage);
    // Left to itself, the browser would open a dropped file in place of the page.
    let keep_page = |event: ev::DragEvent| {
        if event
            .data_transfer()
            .is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
        {
            event.prevent_default();
        }
    };
    window_event_listener(ev::dragover, keep_page);
    window_event_listener(ev::drop, keep_page);
    let stalled = RwSignal::new(None);
    engine::on_stall(move |silent| {
        stalled.set(silent.then(|| "A download has been silent for 15 s. Trying again…".into()))
    });

    let place = Memo::new(move |_| stage.route.read().place);
    let lab = Memo::new(move |_| {
        LABS.iter().position(|lab| lab.steps.iter().any(|step| step.place == place.get()))
    });
    Effect::new(move || {
        let name = lab
            .get()
            .map(|lab| LABS[lab].name)
            .or(PAGES.iter().find(|page| page.place == place.get()).map(|page| page.name));
        document().set_title(&format!("{} · Lectern", name.unwrap_or_default()));
    });
    let lab_link = move |(index, this): (usize, &'static Lab)| {
        view! { <a href=move || stage.href(this.steps[0].place) aria-current=move || (lab.get() == Some(index)).then_some("page")>{this.name}</a> }
    };
    let step_link = move |step: &'static Step| {
        view! { <li><a href=move || stage.href(step.place) aria-current=move || (place.get() == step.place).then_some("step")>{step.name}</a></li> }
    };
    let guide = move || {
        let steps = Some(LABS[lab.get()?].steps).filter(|steps| steps.len() > 1);
        let explained = stage.explained;
        Some(view! {
            <div class="guide" data-part="steps">
                {steps.map(|steps| view! { <ol aria-label="Steps">{steps.iter().map(step_link).collect_view()}</ol> })}
                <button on:click=move |_| host::tour(place.get())>"Take the tour"</button>
                <button aria-pressed=move || explained.get().to_string() on:click=move |_| { explained.set(!explained.get()); host::explain(explained.get()) }>"Explain the controls"</button>
            </div>
        })
    };
    // A lab's step is built at its first visit and then only hidden, so that its training goes on.
    let room = move |step: &'static Step| {
        let visited = Memo::new(move |before| before == Some(&true) || place.get() == step.place);
        view! { <div hidden=move || place.get() != step.place>{move || visited.get().then(|| untrack(step.view))}</div> }
    };
    let page =
        move || PAGES.iter().find(|page| page.place == place.get()).map(|page| untrack(page.view));
    view! {
        <header>
            <a class="brand" href="#/"><img src="icon.svg" alt="" />"Lectern"</a>
            <nav aria-label="Labs">{LABS.iter().enumerate().map(lab_link).collect_view()}</nav>
            <div class="tools">{share::button(stage)} {present::tools(stage)}</div>
            <DevicePicker work=work.into() />
        </header>
        <main>{lecture::bar(stage)} {alert(stalled.into())} {guide} {page} {labs::steps().map(room).collect_view()}</main>
        <footer>
            <span>"Everything runs in this tab. Nothing that you type or drop leaves your device."</span>
            {PAGES[1..].iter().map(|page| view! { <a href=format!("#/{}", page.place)>{page.name}</a> }).collect_view()}
            {offline::badge()}
            {present::choices()}
        </footer>
    }
    .into_any()
}
