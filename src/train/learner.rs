//! One training step: loss, gradient, clipping, update.

use burn::tensor::{Device, Tensor};

use crate::kernel::update;
use crate::model::Pass;
use crate::random::stream;
use crate::spec::{Controller, Optimiser, Training};
use crate::weights::{Layout, Params, Weights};

const MOMENTUM: f32 = 0.9;
/// The usual length of the gradient: a running mean.
const USUAL: &str = "usual_length";

/// The whole state of training. A clone is an exact snapshot.
#[derive(Clone)]
pub struct Learner {
    /// The weights, and batch norm's running statistics.
    pub params: Params,
    /// The optimiser's memory. `m.NAME` and `v.NAME` belong to the tensor `NAME`.
    pub memory: Params,
    /// The steps that these weights have been through.
    pub updates: u32,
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
        let (params, mut memory) =
            (Params::new(weights, device), Params::new(Weights::default(), device));
        let learnt: Vec<String> = layout.learnt().map(|slot| slot.name.clone()).collect();
        let moments = if training.optimiser == Optimiser::Adam { &["m", "v"][..] } else { &["v"] };
        for (name, moment) in learnt.iter().flat_map(|name| moments.iter().map(move |m| (name, m)))
        {
            memory.put(format!("{moment}.{name}"), params.flat(name).zeros_like());
        }
        memory.put(USUAL.into(), Tensor::ones([1], device));
        Self { params, memory, updates: 0, learnt, training, seed }
    }

    /// Takes a step of this size, and gives the loss before it. Nothing is read back.
    pub fn learn(
        &mut self,
        size: f64,
        loss: impl FnOnce(&Params, &mut Pass) -> Tensor<1>,
    ) -> Tensor<1> {
        let mut pass = Pass::training(stream(self.seed, "dropout", self.updates));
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

        let scale = self.restraint(&grads);
        self.updates += 1;
        for (name, grad) in self.learnt.iter().zip(grads) {
            let ([m, v], memory) =
                (["m", "v"].map(|moment| format!("{moment}.{name}")), &mut self.memory);
            self.params.update(name, |weight| {
                let (weight, new_v) = if self.training.optimiser == Optimiser::Adam {
                    let state = [weight, memory.take(&m), memory.take(&v)];
                    let [weight, new_m, new_v] =
                        update::adam(state, grad, scale.clone(), size, self.updates);
                    memory.put(m, new_m);
                    (weight, new_v)
                } else {
                    let momentum =
                        if self.training.optimiser == Optimiser::Sgd { 0.0 } else { MOMENTUM };
                    update::descend([weight, memory.take(&v)], grad, scale.clone(), size, momentum)
                        .into()
                };
                memory.put(v, new_v);
                weight
            });
        }
        loss
    }

    /// Frees the optimiser's memory. No step may follow.
    pub fn retire(&mut self) {
        self.memory = Params::new(Weights::default(), self.params.device());
    }

    /// The factor, at most 1, that shortens the gradient of all tensors together.
    ///
    /// Clipping sets a fixed limit. The case-based controller, which only looks up after a stretch, also
    /// brakes within it: a gradient that is longer than usual is cut to the usual length.
    fn restraint(&mut self, grads: &[Tensor<1>]) -> Tensor<1> {
        let (clip, brakes) =
            (self.training.clip, matches!(self.training.controller, Controller::Cases(_)));
        if clip == 0.0 && !brakes {
            return self.memory.flat(USUAL).clone();
        }
        let length = update::length(grads) + 1e-6;
        if !brakes {
            return (length.recip() * clip).clamp_max(1.0);
        }
        let usual = if self.updates == 0 { length.clone() } else { self.memory.take(USUAL) };
        self.memory.put(USUAL.into(), usual.clone() * 0.9 + length.clone() * 0.1);
        let limit = if clip > 0.0 { usual.clamp_max(clip) } else { usual };
        (limit / length).clamp_max(1.0)
    }
}
