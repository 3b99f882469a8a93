//! The worker for heavy work on WebGPU.

fn main() {
    lectern_worker::start(lectern::spec::device::DeviceKind::WebGpu, lectern_worker::heavy::serve);
}
