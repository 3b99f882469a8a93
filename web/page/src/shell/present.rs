//! Presenting: large type, keys, language and theme.

use lectern::spec::Command;
use leptos::{ev, html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::{Stage, lecture};
use crate::widgets::{choose, row, table};
use crate::{host, labs};

const KEYS: [(&str, &str); 7] = [
    ("R", "Run, or pause"),
    ("S", "Take one step"),
    ("Z", "Reset, and keep the seed"),
    ("N", "Next: the lecture's next run, or else the next lab"),
    ("B", "Back: the one before"),
    ("P", "Present, with large type and thick lines"),
    ("?", "Show these keys"),
];

/// Goes on or back, through the lecture if one is open and else through the labs.
fn turn(stage: Stage, by: i32) {
    if stage.lecture.read().0.length() > 0 {
        return lecture::turn(stage, by);
    }
    let here = labs::steps()
        .position(|step| step.place == stage.route.read().place)
        .map_or(-1, |at| at as i32);
    let next = labs::steps().nth((here + by).rem_euclid(labs::steps().count() as i32) as usize);
    next.map(|step| window().location().set_hash(&stage.href(step.place)));
}

pub fn tools(stage: Stage) -> AnyView {
    let (presenting, sheet) = (RwSignal::new(false), NodeRef::<html::Dialog>::new());
    Effect::new(move || {
        document()
            .document_element()
            .map(|root| root.toggle_attribute_with_force("data-presenting", presenting.get()));
        host::stay_awake("presenting", presenting.get());
    });
    let show_keys = move || drop(sheet.get().map(|sheet| sheet.show_modal()));
    window_event_listener(ev::keydown, move |event| {
        let writing =
            "textarea, select, dialog, input:not([type=range], [type=checkbox], [type=radio])";
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        if event.ctrl_key()
            || event.meta_key()
            || event.alt_key()
            || target
                .is_some_and(|target| target.closest(writing).is_ok_and(|found| found.is_some()))
        {
            return;
        }
        // On a keyboard of another alphabet, a key counts by where it is.
        let key =
            if event.key().is_ascii() { event.key() } else { event.code().replace("Key", "") };
        match (key.to_uppercase().as_str(), stage.active()) {
            ("R", Some(trainer)) => trainer.toggle(),
            ("S", Some(trainer)) => trainer.press(Command::Step),
            ("Z", Some(trainer)) => trainer.reset(),
            ("N", _) => turn(stage, 1),
            ("B", _) => turn(stage, -1),
            ("P", _) => presenting.set(!presenting.get()),
            ("?", _) => show_keys(),
            _ => {}
        }
    });
    let rows =
        KEYS.map(|(key, does)| row(view! { <kbd translate="no">{key}</kbd> }, vec![does.into()]));
    view! {
        <button aria-pressed=move || presenting.get().to_string() on:click=move |_| presenting.set(!presenting.get())>"Present"</button>
        <button class="keys" on:click=move |_| show_keys()>"Keys"</button>
        <dialog node_ref=sheet aria-label="Keys">
            {table("Keys", &["Key", "What it does"], rows.collect_view().into_any())}
            <button on:click=move |_| sheet.get().iter().for_each(|sheet| sheet.close())>"Close"</button>
        </dialog>
    }
    .into_any()
}

/// Language and theme. Each follows the browser until the person picks one.
pub fn choices() -> AnyView {
    let choice = |label: &'static str, name: &'static str, options: [(&'static str, &str); 2]| {
        let now = RwSignal::new(host::chosen(name));
        let options = [("", "Automatic")]
            .into_iter()
            .chain(options)
            .map(|(value, text)| (value.to_string(), text.into()));
        choose(
            label,
            options.collect(),
            move || now.get(),
            move |value| {
                host::choose(name, &value);
                now.set(value);
            },
        )
    };
    let language = choice("Language", "language", [("en", "English"), ("ru", "Русский")]);
    view! { <div class="fields">{language} {choice("Theme", "theme", [("light", "Light"), ("dark", "Dark")])}</div> }.into_any()
}
