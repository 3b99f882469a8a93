//! Fused kernels. Each has a plain definition elsewhere, and is tested against it on both devices.

pub mod adam;
mod lanes;
pub mod recurrence;

#[cfg(feature = "webgpu")]
use burn_cubecl::{kernel::into_contiguous, tensor::CubeTensor};

/// The tensor, stored row by row in a buffer that a kernel may overwrite.
#[cfg(feature = "webgpu")]
fn writable(tensor: CubeTensor) -> CubeTensor {
    let tensor = into_contiguous(tensor);
    if tensor.can_mut() { tensor } else { tensor.copy() }
}
