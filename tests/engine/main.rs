//! The parts of the engine that do not depend on the device.

mod albums;
mod cases;
mod links;
mod pictures;
mod spec;
mod tables;
mod text;
mod training;
mod weights;

#[allow(dead_code)]
#[path = "../devices/support.rs"]
mod support;
