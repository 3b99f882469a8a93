//! The labs. A new one is a folder here and a line in [`LABS`].

mod activations;
mod questions;
mod resnet;

use lectern::spec::device::Work;
use leptos::prelude::AnyView;

pub struct Lab {
    /// What follows `#/` in the address.
    pub path: &'static str,
    pub name: &'static str,
    /// What its device is chosen for.
    pub work: Work,
    pub view: fn() -> AnyView,
}

#[rustfmt::skip]
pub static LABS: [Lab; 3] = [
    Lab { path: "questions", name: "Questions", work: Work::Recurrent, view: questions::lab },
    Lab { path: "activations", name: "Activations", work: Work::Recurrent, view: activations::lab },
    Lab { path: "resnet", name: "ResNet", work: Work::ResNet, view: resnet::lab },
];
