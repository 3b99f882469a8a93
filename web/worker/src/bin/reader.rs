//! The worker that reads people's files.

fn main() {
    lectern_worker::start(lectern::spec::device::DeviceKind::Cpu, lectern_worker::reader::serve);
}
