//! The worker for heavy work on the CPU, .

fn main() {
    lectern_worker::start(lectern::spec::device::DeviceKind::Cpu, lectern_worker::heavy::serve);
}
