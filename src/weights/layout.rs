//! The tensors that a network needs: to draw them at random, or to check a file against them.

use std::collections::HashSet;

use burn::tensor::TensorData;
use rand::RngExt;

use super::{Weights, WeightsError};
use crate::random::{Rng, stream};

/// One tensor of a network.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Slot {
    pub name: String,
    pub shape: Vec<usize>,
    pub init: Init,
}

/// How a tensor starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Init {
    /// This value throughout.
    Constant(f32),
    /// Evenly between minus and plus this bound.
    Uniform(f32),
    /// Square blocks, one under another, each with orthonormal rows.
    Orthogonal,
    /// This value throughout, and from then on measured instead of learnt.
    Statistic(f32),
}

impl Init {
    /// PyTorch's default for a layer with this many inputs to each output.
    pub fn linear(inputs: usize) -> Self {
        Self::Uniform(1.0 / (inputs as f32).sqrt())
    }
}

/// Every tensor of a network.
#[derive(Clone, Debug, Default)]
pub struct Layout(pub Vec<Slot>);

impl Layout {
    /// Adds a tensor.
    pub fn add(&mut self, name: impl Into<String>, shape: &[usize], init: Init) {
        self.0.push(Slot { name: name.into(), shape: shape.to_vec(), init });
    }

    /// Adds `NAME.weight` and `NAME.bias` for a dense layer, which starts as PyTorch's does.
    pub fn add_dense(&mut self, name: &str, inputs: usize, outputs: usize) {
        self.add(format!("{name}.weight"), &[outputs, inputs], Init::linear(inputs));
        self.add(format!("{name}.bias"), &[outputs], Init::linear(inputs));
    }

    /// The tensors that gradients change.
    pub fn learnt(&self) -> impl Iterator<Item = &Slot> {
        self.0.iter().filter(|slot| !matches!(slot.init, Init::Statistic(_)))
    }

    /// Starting weights. A tensor depends only on the seed, its name and its shape, so twins agree
    /// in every tensor that they share.
    pub fn draw(&self, seed: u32) -> Weights {
        let mut weights = Weights::default();
        for Slot { name, shape, init } in &self.0 {
            let count = shape.iter().product();
            let mut rng = stream(seed, name, 0);
            let values = match *init {
                Init::Constant(value) | Init::Statistic(value) => vec![value; count],
                Init::Uniform(bound) => uniform(&mut rng, count, bound),
                Init::Orthogonal => {
                    let mut values = uniform(&mut rng, count, 1.0);
                    let side = shape[1];
                    values.chunks_mut(side * side).for_each(|block| orthonormalise(block, side));
                    values
                }
            };
            weights.tensors.insert(name.clone(), TensorData::new(values, shape.clone()));
        }
        weights
    }

    /// Refuses weights that have a tensor too few, too many, or of the wrong shape.
    pub fn check(&self, weights: &Weights) -> Result<(), WeightsError> {
        for Slot { name, shape, .. } in &self.0 {
            weights.expect(name, shape)?;
        }
        let placed: HashSet<&String> = self.0.iter().map(|slot| &slot.name).collect();
        match weights.tensors.keys().find(|name| !placed.contains(name)) {
            Some(name) => Err(WeightsError::Leftover(name.clone())),
            None => Ok(()),
        }
    }
}

fn uniform(rng: &mut Rng, count: usize, bound: f32) -> Vec<f32> {
    (0..count).map(|_| (2.0 * rng.random::<f32>() - 1.0) * bound).collect()
}

/// Gram–Schmidt over the rows of a square matrix.
fn orthonormalise(matrix: &mut [f32], side: usize) {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    for index in 0..side {
        let (done, rest) = matrix.split_at_mut(index * side);
        let row = &mut rest[..side];
        for earlier in done.chunks(side) {
            let overlap = dot(row, earlier);
            row.iter_mut().zip(earlier).for_each(|(x, e)| *x -= overlap * e);
        }
        let length = dot(row, row).sqrt().max(f32::MIN_POSITIVE);
        row.iter_mut().for_each(|x| *x /= length);
    }
}
