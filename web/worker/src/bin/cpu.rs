//! The worker that computes on the CPU.

fn main() {
    lectern_worker::start(lectern::spec::device::DeviceKind::Cpu);
}
