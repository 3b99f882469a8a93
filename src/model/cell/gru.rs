//! The gated recurrent unit (Cho et al., 2014).
//!
//! ```text
//! z, r = σ(U x + W h)    n = φ(U x + W (r ∘ h))    h′ = z ∘ h + (1 − z) ∘ n
//! ```
//!
//! The reset comes before the product, as in the paper. PyTorch's `nn.GRU` resets after it.

use burn::tensor::Tensor;

use super::{State, Step, blend, split};
use crate::model::activation::sigmoid;
use crate::spec::Activation;

pub fn step(ux: Tensor<2>, State { h, c }: State, w: Tensor<2>, phi: Activation) -> Step {
    let [ux_z, ux_r, ux_n] = split(&ux);
    let [w_z, w_r, w_n] = split(&w);
    let update = ux_z + h.clone().matmul(w_z);
    let reset = ux_r + h.clone().matmul(w_r);
    let candidate = ux_n + (sigmoid(reset.clone()) * h.clone()).matmul(w_n);
    let h = blend(sigmoid(update.clone()), h, phi.apply(candidate.clone()));
    let sums = Tensor::cat(vec![update, reset, candidate], 1);
    Step { state: State { h, c }, sums }
}
