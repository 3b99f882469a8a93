//! Eight numbers at a time, for the CPU's kernels.

use burn::backend::{Flex, tensor::FloatTensor};
use burn::tensor::TensorData;
pub use wide::f32x8 as Lanes;

const LANES: usize = 8;

/// A tensor on the CPU.
pub type Flat = FloatTensor<Flex>;

/// A run of up to eight neighbours in a row.
#[derive(Clone, Copy)]
pub struct Span {
    start: usize,
    count: usize,
}

impl Span {
    /// Visits the spans that cover `0..length`. Only the last may be short. Mark `visit` as
    /// `#[inline(always)]`.
    #[inline(always)]
    pub fn each(length: usize, mut visit: impl FnMut(Self)) {
        // Two calls, so that the compiler can drop the short case from the loop.
        let (whole, count) = (length - length % LANES, length % LANES);
        for start in (0..whole).step_by(LANES) {
            visit(Self { start, count: LANES });
        }
        if count > 0 {
            visit(Self { start: whole, count });
        }
    }

    /// The same span, further along.
    #[inline(always)]
    pub fn plus(self, offset: usize) -> Self {
        Self { start: self.start + offset, ..self }
    }

    /// Its numbers, filled up with zeros.
    #[inline(always)]
    pub fn load(self, from: &[f32]) -> Lanes {
        let from = &from[self.start..self.start + self.count];
        Lanes::from_array(from.try_into().unwrap_or_else(|_| padded(from)))
    }

    /// Overwrites its numbers.
    #[inline(always)]
    pub fn store(self, to: &mut [f32], lanes: Lanes) {
        let to = &mut to[self.start..self.start + self.count];
        match <&mut [f32; LANES]>::try_from(&mut *to) {
            Ok(whole) => *whole = lanes.to_array(),
            Err(_) => to.copy_from_slice(&lanes.to_array()[..self.count]),
        }
    }
}

#[cold]
fn padded(short: &[f32]) -> [f32; LANES] {
    std::array::from_fn(|lane| short.get(lane).copied().unwrap_or(0.0))
}

/// The tensor, stored row by row. One that already is stays unshared, to be changed in place.
pub fn dense(tensor: Flat) -> Flat {
    let packed = tensor.to_contiguous();
    drop(tensor);
    packed
}

/// Wraps numbers that are stored row by row.
pub fn tensor<const D: usize>(values: Vec<f32>, shape: [usize; D]) -> Flat {
    Flat::from_data(TensorData::new(values, shape))
}
