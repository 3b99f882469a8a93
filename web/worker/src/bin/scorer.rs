//! The worker that loads first, and only answers what is quick.

fn main() {
    lectern_worker::start(lectern::spec::device::DeviceKind::Cpu, lectern_worker::quick::serve);
}
