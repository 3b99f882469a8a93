//! Fused kernels. Each has a plain definition elsewhere, and is tested against it.

pub mod adam;
pub mod batch_norm;
pub mod conv;
mod lanes;
pub mod recurrence;

use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::autodiff::ops::{Backward, NodeGuard, OpsKind};
use burn::backend::{Autodiff, Backend, tensor::FloatTensor};
use burn::tensor::Device;
#[cfg(feature = "webgpu")]
use burn_cubecl::{kernel::into_contiguous, tensor::CubeTensor};

/// Whether this device runs the kernels that exist only for the CPU.
pub fn is_cpu(device: &Device) -> bool {
    *device == Device::flex()
}

/// Enters a kernel's output into autodiff's graph, with what its backward pass needs.
fn track<B: Backend, Back: Backward<B, N>, C: CheckpointStrategy, const N: usize>(
    back: Back,
    inputs: [NodeGuard; N],
    saved: Back::State,
    output: FloatTensor<B>,
) -> FloatTensor<Autodiff<B, C>> {
    match back.prepare::<C>(inputs).compute_bound().stateful() {
        OpsKind::Tracked(prep) => prep.finish(saved, output),
        OpsKind::UnTracked(prep) => prep.finish(output),
    }
}

/// The tensor, stored row by row in a buffer that a kernel may overwrite.
#[cfg(feature = "webgpu")]
fn writable(tensor: CubeTensor) -> CubeTensor {
    let tensor = into_contiguous(tensor);
    if tensor.can_mut() { tensor } else { tensor.copy() }
}
