//! The convolution lab: filters that are learnt without labels, slid over pictures, and pooled.

mod features;
mod patches;
mod slide;

pub(super) use features::Extractor;
pub(super) use patches::Patches;
pub use slide::slide;

use burn::tensor::Tensor;

use crate::model::Pass;
use crate::spec::Pooling;

/// Pools square maps to the grid. What is left over at the far edges is dropped.
fn pool(maps: Tensor<4>, Pooling { grid, mean, .. }: Pooling) -> Tensor<4> {
    let (grid, window) = (grid as usize, maps.dims()[1] / grid as usize);
    let (pass, covered) =
        (Pass::default(), maps.narrow(1, 0, grid * window).narrow(2, 0, grid * window));
    if mean { pass.mean_pool(covered, [window; 2]) } else { pass.max_pool(covered, [window; 2]) }
}
