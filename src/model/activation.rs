//! The activation functions.

use std::f32::consts::FRAC_1_SQRT_2;

use burn::tensor::{Tensor, activation};

use crate::spec::Activation;

/// Past this distance from zero, σ, tanh and erf are flat to within 10⁻¹³. Arguments are clamped
/// to it, because some GPUs return NaN for a large one.
pub const FLAT: f32 = 30.0;

/// The slope of leaky ReLU below zero.
const LEAK: f64 = 0.1;

/// σ(x) = 1 / (1 + e⁻ˣ)
pub fn sigmoid<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    activation::sigmoid(x.clamp(-FLAT, FLAT))
}

/// The hyperbolic tangent.
pub fn tanh<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    x.clamp(-FLAT, FLAT).tanh()
}

/// x σ(β x) (Ramachandran et al., 2017). It is x / 2 at β = 0, and nears ReLU as β grows.
pub fn swish<const D: usize>(x: Tensor<D>, beta: f32) -> Tensor<D> {
    x.clone() * sigmoid(x * beta)
}

/// x Φ(x) (Hendrycks and Gimpel, 2016).
fn gelu<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    let erf = (x.clone() * FRAC_1_SQRT_2).clamp(-FLAT, FLAT).erf();
    x * (erf + 1.0) * 0.5
}

impl Activation {
    /// φ(x), element by element.
    pub fn apply<const D: usize>(self, x: Tensor<D>) -> Tensor<D> {
        match self {
            Self::Relu => activation::relu(x),
            Self::Swish => swish(x, 1.0),
            Self::Tanh => tanh(x),
            Self::Sigmoid => sigmoid(x),
            Self::LeakyRelu => x.clone() * LEAK + activation::relu(x) * (1.0 - LEAK),
            Self::Gelu => gelu(x),
        }
    }
}

/// f(x) and, by autodiff, f′(x), for an `f` that works element by element.
pub fn with_slope<const D: usize>(
    x: Tensor<D>,
    f: impl FnOnce(Tensor<D>) -> Tensor<D>,
) -> (Tensor<D>, Tensor<D>) {
    let x = x.without_autodiff().autodiff().require_grad();
    let y = f(x.clone());
    let slope = x.grad(&y.clone().sum().backward());
    (y.without_autodiff(), slope.expect("f depends on x"))
}
