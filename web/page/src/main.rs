//! Lectern's page. It draws, and talks to workers; it never computes with a network itself.

mod engine;
mod host;
mod labs;
mod own;
mod shell;
mod training;
mod widgets;

use leptos::prelude::*;

fn main() {
    console_error_panic_hook::set_once();
    engine::start(engine::Role::Scorer);
    if let Some(notice) = document().get_element_by_id("starting") {
        notice.remove();
    }
    mount_to_body(shell::app);
}
