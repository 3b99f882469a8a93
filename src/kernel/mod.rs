//! Fused kernels, for the CPU and for a GPU. Each has a plain definition in [`crate::model`], and is
//! tested against it.
//!
//! In each folder, `mod.rs` says what is computed and how gradients flow, and `cpu.rs` and `gpu.rs`
//! do the arithmetic.

pub mod batch_norm;
pub mod conv;
pub mod embedding;
#[cfg(feature = "webgpu")]
mod gpu;
mod lanes;
pub mod loss;
pub mod peaks;
pub mod pool;
pub mod recurrence;
pub mod update;

use std::sync::Arc;

use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, NodeGuard, Ops, OpsKind};
use burn::backend::{Autodiff, Backend, tensor::FloatTensor};
use burn::tensor::Device;

/// Whether this device is the processor.
pub fn is_cpu(device: &Device) -> bool {
    *device == Device::flex()
}

/// Enters a kernel's output into autodiff's graph. `rule` gets the output's gradient and which inputs
/// want one, and gives the gradients of those.
fn track<B: Backend, C: CheckpointStrategy, const N: usize>(
    inputs: [NodeGuard; N],
    output: FloatTensor<B>,
    rule: impl Fn(FloatTensor<B>, [bool; N]) -> [Option<FloatTensor<B>>; N] + Send + Sync + 'static,
) -> FloatTensor<Autodiff<B, C>> {
    match ByRule.prepare::<C>(inputs).compute_bound().stateful() {
        OpsKind::Tracked(prep) => prep.finish(Rule::<B, N>(Arc::new(rule)), output),
        OpsKind::UnTracked(prep) => prep.finish(output),
    }
}

type Derive<T, const N: usize> = dyn Fn(T, [bool; N]) -> [Option<T>; N] + Send + Sync;

#[derive(Clone)]
struct Rule<B: Backend, const N: usize>(Arc<Derive<FloatTensor<B>, N>>);

impl<B: Backend, const N: usize> std::fmt::Debug for Rule<B, N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a kernel's backward pass")
    }
}

#[derive(Debug)]
struct ByRule;

impl<B: Backend, const N: usize> Backward<B, N> for ByRule {
    type State = Rule<B, N>;

    fn backward(self, ops: Ops<Self::State, N>, grads: &mut Gradients, _: &mut Checkpointer) {
        let wanted = ops.parents.each_ref().map(Option::is_some);
        let found = ops.state.0(grads.consume::<B>(&ops.node), wanted);
        for (node, grad) in ops.parents.into_iter().zip(found) {
            if let Some((node, grad)) = node.zip(grad) {
                grads.register::<B>(node.id, grad);
            }
        }
    }
}
