//! The Light GRU (Ravanelli et al., 2018): a GRU without the reset gate.
//!
//! ```text
//! z = σ(U x + W h)    n = φ(U x + W h)    h′ = z ∘ h + (1 − z) ∘ n
//! ```

use burn::tensor::Tensor;

use super::{State, Step, blend, split};
use crate::model::activation::sigmoid;
use crate::spec::Activation;

pub fn step(ux: Tensor<2>, State { h, c }: State, w: Tensor<2>, phi: Activation) -> Step {
    let sums = ux + h.clone().matmul(w);
    let [update, candidate] = split(&sums);
    let h = blend(sigmoid(update), h, phi.apply(candidate));
    Step { state: State { h, c }, sums }
}
