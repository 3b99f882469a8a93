//! A recurrent layer: a cell, run along every sequence of a batch in one direction.

use burn::tensor::Tensor;

use super::batch_norm::BatchNorm;
use super::cell::{State, Step};
use super::{Pass, sequences::Lengths};
use crate::kernel;
use crate::spec::{Activation, Cell};
use crate::weights::{Init, Layout, Params};

/// A cell and the direction in which it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Recurrence {
    pub cell: Cell,
    pub activation: Activation,
    pub reverse: bool,
}

impl Recurrence {
    /// The steps in the order of reading.
    pub fn order(self, time: usize) -> impl DoubleEndedIterator<Item = usize> {
        (0..time).map(move |step| if self.reverse { time - 1 - step } else { step })
    }

    /// Every step, from a zero state, by position in the sequence. The state is zero at padding.
    ///
    /// `ux` is `[time, batch, parts × width]`, and `w` is `[parts × width, width]`.
    pub fn unroll(self, ux: Tensor<3>, w: Tensor<2>, lengths: &Lengths) -> Vec<Step> {
        let [time, batch, _] = ux.dims();
        let device = ux.device().without_autodiff();
        let mask = lengths.mask(&device);
        let at = |all: &Tensor<3>, t: usize| all.clone().narrow(0, t, 1).squeeze_dim::<2>(0);

        let zeros = Tensor::zeros([batch, w.dims()[1]], &device);
        let mut state = State { h: zeros.clone(), c: zeros };
        let mut steps = Vec::with_capacity(time);
        for t in self.order(time) {
            let step = self.cell.step(at(&ux, t), state, w.clone().transpose(), self.activation);
            state = State { h: step.state.h * at(&mask, t), c: step.state.c * at(&mask, t) };
            steps.push(Step { state: state.clone(), sums: step.sums });
        }
        if self.reverse {
            steps.reverse();
        }
        steps
    }
}

/// A recurrence with its weights.
pub struct Layer {
    /// The start of its tensors' names.
    pub name: String,
    /// What it computes.
    pub recurrence: Recurrence,
    /// Whether batch norm takes the place of the bias.
    pub batch_norm: bool,
}

/// A layer's output, and the stages on the way. All are `[time, batch, …]`.
pub struct Trace {
    /// U x after batch norm, or with the bias added.
    pub inputs: Tensor<3>,
    /// What went into each σ and φ. For looking at only: no gradient flows back through it.
    pub sums: Tensor<3>,
    /// h.
    pub states: Tensor<3>,
}

impl Layer {
    /// The full name of one of its tensors.
    pub fn tensor(&self, name: &str) -> String {
        format!("{}.{name}", self.name)
    }

    /// Adds this layer's tensors.
    pub fn layout(&self, layout: &mut Layout, inputs: usize, width: usize) {
        let stacked = self.recurrence.cell.parts().len() * width;
        layout.add(self.tensor("input.weight"), &[stacked, inputs], Init::linear(inputs));
        layout.add(self.tensor("recurrent.weight"), &[stacked, width], Init::Orthogonal);
        if self.batch_norm {
            BatchNorm(self.tensor("norm")).layout(layout, stacked);
        } else {
            layout.add(self.tensor("input.bias"), &[stacked], Init::Constant(0.0));
        }
    }

    /// Runs over `x`, which is `[time, batch, inputs]`.
    pub fn forward(
        &self,
        params: &Params,
        x: Tensor<3>,
        lengths: &Lengths,
        pass: &mut Pass,
    ) -> Trace {
        // U x does not depend on the state, so one product serves every step.
        let [time, batch, inputs] = x.dims();
        let u = params.get::<2>(&self.tensor("input.weight"));
        let x = x.reshape([time * batch, inputs]);
        let ux = if self.batch_norm {
            BatchNorm(self.tensor("norm")).forward(params, pass.linear(x, u, None), lengths, pass)
        } else {
            pass.dense(params, &self.tensor("input"), x)
        };
        let ux = ux.reshape([time as i32, batch as i32, -1]);

        let w = params.get::<2>(&self.tensor("recurrent.weight"));
        let (states, sums) =
            if !pass.plain && kernel::recurrence::covers(self.recurrence, w.dims()[1]) {
                kernel::recurrence::run(self.recurrence, ux.clone(), w, lengths)
            } else {
                let steps = self.recurrence.unroll(ux.clone(), w, lengths).into_iter();
                let (states, sums) =
                    steps.map(|step| (step.state.h, step.sums.without_autodiff())).unzip();
                (Tensor::stack(states, 0), Tensor::stack(sums, 0))
            };
        Trace { inputs: ux, sums, states }
    }
}
