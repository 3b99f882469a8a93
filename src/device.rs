//! Opening a device, and moving numbers to and from it.

pub use burn::tensor::Device;
use burn::tensor::{Int, Tensor, TensorData};

use crate::spec::device::DeviceKind;
use crate::{Error, Result};

/// Opens a device. WebGPU can be opened once in a program.
pub async fn open(kind: DeviceKind) -> Result<Device> {
    match kind {
        DeviceKind::Cpu => Ok(Device::flex()),
        #[cfg(feature = "webgpu")]
        DeviceKind::WebGpu => {
            #[cfg(target_family = "wasm")]
            run_constructors();
            let opened = Device::wgpu_options().init_async().await;
            opened.map_err(|error| Error::Device(error.to_string()))
        }
        #[cfg(not(feature = "webgpu"))]
        DeviceKind::WebGpu => Err(Error::Device("this build lacks the feature `webgpu`".into())),
    }
}

/// cubecl's compiler registers thousands of things in static constructors. Unless the program calls
/// those itself, the linker runs them all again before every export, and wasm-bindgen calls an export
/// for each JavaScript object that it touches. That costs milliseconds a dispatch.
#[cfg(all(target_family = "wasm", feature = "webgpu"))]
fn run_constructors() {
    unsafe extern "C" {
        fn __wasm_call_ctors();
    }
    // SAFETY: the linker defines this function, and `inventory`'s constructors may run more than once.
    unsafe { __wasm_call_ctors() }
}

/// Uploads numbers, given row by row.
pub fn floats<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// Uploads indices or counts, given row by row.
pub fn ints<const D: usize>(
    values: Vec<i32>,
    shape: [usize; D],
    device: &Device,
) -> Tensor<D, Int> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// Downloads a tensor, row by row. Every read is awaited, since a browser's GPU cannot block.
pub async fn read<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>> {
    let data = tensor.into_data_async().await;
    let data = data.map_err(|error| Error::Device(root_cause(&error.to_string()).into()))?;
    data.try_into_vec().map_err(|error| Error::Device(error.to_string()))
}

/// burn's errors are a chain of causes, a line each, and then a backtrace.
fn root_cause(chain: &str) -> &str {
    let causes = chain.split("Backtrace").next().unwrap_or_default();
    causes.trim().lines().last().unwrap_or_default().trim()
}
