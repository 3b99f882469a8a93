//! The plain recurrent network (Elman, 1990): h′ = φ(U x + W h).
//!
//! With no gate to carry it, a gradient is multiplied by W and φ′ at every step back in time, so it
//! tends to vanish or to explode.

use burn::tensor::Tensor;

use super::{State, Step};
use crate::spec::Activation;

pub fn step(ux: Tensor<2>, State { h, c }: State, w: Tensor<2>, phi: Activation) -> Step {
    let sums = ux + h.matmul(w);
    let h = phi.apply(sums.clone());
    Step { state: State { h, c }, sums }
}
