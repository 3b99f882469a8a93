//! One training step: loss, gradient, clipping, update.

use std::f64::consts::PI;

use burn::tensor::{Device, Tensor};

use crate::kernel::adam;
use crate::model::Pass;
use crate::random::stream;
use crate::spec::{Controller, Optimiser, Training};
use crate::weights::{Layout, Params, Weights};

const MOMENTUM: f32 = 0.9;

/// The whole state of training. A clone is an exact snapshot.
#[derive(Clone)]
pub struct Learner {
    /// The weights, and batch norm's running statistics.
    pub params: Params,
    /// Steps taken.
    pub step: u32,
    /// The optimiser's memory of each learnt tensor, in the order of `learnt`.
    moments: Vec<Vec<Tensor<1>>>,
    learnt: Vec<String>,
    training: Training,
    seed: u32,
}

impl Learner {
    /// Starts from these weights.
    pub fn new(
        layout: &Layout,
        weights: Weights,
        training: Training,
        seed: u32,
        device: &Device,
    ) -> Self {
        let params = Params::new(weights, device);
        let learnt: Vec<String> = layout.learnt().map(|slot| slot.name.clone()).collect();
        let count = match training.optimiser {
            Optimiser::Sgd => 0,
            Optimiser::Momentum => 1,
            Optimiser::Adam => 2,
        };
        let zeros = |name: &String| (0..count).map(|_| params.flat(name).zeros_like()).collect();
        Self {
            moments: learnt.iter().map(zeros).collect(),
            params,
            step: 0,
            learnt,
            training,
            seed,
        }
    }

    /// Takes one of a run's `steps` steps, and gives the loss before it. Nothing is read back.
    pub fn learn(
        &mut self,
        steps: u32,
        loss: impl FnOnce(&Params, &mut Pass) -> Tensor<1>,
    ) -> Tensor<1> {
        let mut pass = Pass::training(stream(self.seed, "dropout", self.step));
        let (loss, grads) = {
            let tracked = self.params.tracking(&self.learnt);
            let loss = loss(&tracked, &mut pass);
            let mut all = loss.backward();
            let grad = |name: &String| {
                tracked.flat(name).grad_remove(&mut all).expect("the loss uses every weight")
            };
            (loss.without_autodiff(), self.learnt.iter().map(grad).collect::<Vec<_>>())
        };
        for (name, value) in pass.statistics {
            self.params.update(&name, |_| value);
        }

        let scale = self.clipping(&grads);
        let size = self.step_size(steps);
        self.step += 1;
        for ((name, moments), grad) in self.learnt.iter().zip(&mut self.moments).zip(grads) {
            self.params.update(name, |weight| match self.training.optimiser {
                Optimiser::Sgd => weight - grad * (scale.clone() * size),
                Optimiser::Momentum => {
                    let velocity = moments.remove(0) * MOMENTUM + grad * scale.clone();
                    moments.push(velocity.clone());
                    weight - velocity * size
                }
                Optimiser::Adam => {
                    let state = [weight, moments.remove(0), moments.remove(0)];
                    let [weight, m, v] = adam::update(state, grad, scale.clone(), size, self.step);
                    moments.extend([m, v]);
                    weight
                }
            });
        }
        loss
    }

    /// Frees the optimiser's memory. No step may follow.
    pub fn retire(&mut self) {
        self.moments = Vec::new();
    }

    /// The factor, at most 1, that shortens the gradient of all tensors together to the limit.
    fn clipping(&self, grads: &[Tensor<1>]) -> Tensor<1> {
        if self.training.clip == 0.0 {
            return Tensor::ones([1], self.params.device());
        }
        let squares = grads.iter().map(|grad| grad.clone().square().sum()).reduce(Tensor::add);
        let length = squares.expect("a model has weights").sqrt();
        ((length + 1e-6).recip() * self.training.clip).clamp_max(1.0)
    }

    fn step_size(&self, steps: u32) -> f64 {
        let done = f64::from(self.step) / f64::from(steps);
        match self.training.controller {
            Controller::Fixed => self.training.step,
            Controller::Cosine => self.training.step * (1.0 + (PI * done).cos()) / 2.0,
        }
    }
}
