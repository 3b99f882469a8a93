//! Long short-term memory (Hochreiter and Schmidhuber, 1997), with a forget gate.
//!
//! ```text
//! i, f, o = σ(U x + W h)    g = φ(U x + W h)    c′ = i ∘ g + f ∘ c    h′ = o ∘ tanh(c′)
//! ```

use burn::tensor::Tensor;

use super::{State, Step, split};
use crate::model::activation::{sigmoid, tanh};
use crate::spec::Activation;

pub fn step(ux: Tensor<2>, State { h, c }: State, w: Tensor<2>, phi: Activation) -> Step {
    let sums = ux + h.matmul(w);
    let [input, forget, output, candidate] = split(&sums);
    let c = sigmoid(input) * phi.apply(candidate) + sigmoid(forget) * c;
    let h = sigmoid(output) * tanh(c.clone());
    Step { state: State { h, c }, sums }
}
