//! Recurrent cells. A cell defines one step, and [`super::recurrent`] runs it along a sequence.
//!
//! Every gate has its own U and W. They are stacked, candidate last, so that one product serves all.

mod gru;
mod light_gru;
mod lstm;
mod rnn;

use burn::tensor::Tensor;

use crate::spec::{Activation, Cell};

/// What a cell carries from one step to the next.
#[derive(Clone)]
pub struct State {
    /// `[batch, width]`: the output.
    pub h: Tensor<2>,
    /// `[batch, width]`: the LSTM's memory. Other cells pass it on unchanged.
    pub c: Tensor<2>,
}

/// What one step gives.
pub struct Step {
    /// The new state.
    pub state: State,
    /// `[batch, parts × width]`: what went into each gate's σ, and into the candidate's φ.
    pub sums: Tensor<2>,
}

impl Cell {
    /// One step. `ux` is `[batch, parts × width]`, this step's U x; `w` is `[width, parts × width]`.
    pub fn step(self, ux: Tensor<2>, state: State, w: Tensor<2>, phi: Activation) -> Step {
        match self {
            Self::Gru => gru::step(ux, state, w, phi),
            Self::Lstm => lstm::step(ux, state, w, phi),
            Self::LightGru => light_gru::step(ux, state, w, phi),
            Self::Rnn => rnn::step(ux, state, w, phi),
        }
    }
}

/// Cuts stacked columns into `N` equal parts.
fn split<const N: usize>(stacked: &Tensor<2>) -> [Tensor<2>; N] {
    let width = stacked.dims()[1] / N;
    std::array::from_fn(|part| stacked.clone().narrow(1, part * width, width))
}

/// z ∘ old + (1 − z) ∘ new
fn blend(z: Tensor<2>, old: Tensor<2>, new: Tensor<2>) -> Tensor<2> {
    z.clone() * old + (1.0 - z) * new
}
