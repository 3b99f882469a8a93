//! The worker that computes on WebGPU.

fn main() {
    lectern_worker::start(lectern::spec::device::DeviceKind::WebGpu);
}
