//! The recurrence on the CPU: at each step, one matrix product for the whole batch, then one SIMD
//! pass over the gates.

use std::f32::consts::{LN_2, LOG2_E};
use std::ops::Range;

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::backend::{Flex, TensorMetadata};

use super::{Kernel, Saved, planes};
use crate::kernel::lanes::{Lanes, Span, dense, tensor};
use crate::model::{activation::FLAT, recurrent::Recurrence};
use crate::spec::{Activation, Cell};

const ONE: Lanes = Lanes::ONE;

/// eˣ = 2ᵏ eʳ to within f32's rounding, for |x| ≤ [`FLAT`]. The library's also handles overflow, and is never inlined.
#[inline(always)]
fn exp(x: Lanes) -> Lanes {
    // Adding this rounds to a whole number, and leaves k + 127 in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let rounded = x * LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * LN_2;
    let series = [120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
        .iter()
        .fold(Lanes::splat(1.0 / 720.0), |sum, factorial| sum * r + 1.0 / factorial);
    series * Lanes::from_bits(rounded.to_bits() << 23)
}

#[inline(always)]
fn sigmoid(x: Lanes) -> Lanes {
    ONE / (ONE + exp((-x).fast_clamp(Lanes::splat(-FLAT), Lanes::splat(FLAT))))
}

#[inline(always)]
fn tanh(x: Lanes) -> Lanes {
    sigmoid(x + x) * 2.0 - ONE
}

/// φ(x) and φ′(x).
#[inline(always)]
fn activate(phi: Activation, x: Lanes) -> (Lanes, Lanes) {
    match phi {
        Activation::Relu => {
            let slope = x.simd_gt(Lanes::ZERO) & ONE;
            (x * slope, slope)
        }
        Activation::Swish => {
            let s = sigmoid(x);
            (x * s, s + x * s * (ONE - s))
        }
        _ => {
            let y = tanh(x);
            (y, ONE - y * y)
        }
    }
}

/// The sizes of one call.
struct Batch<'a> {
    lengths: Vec<i32>,
    width: usize,
    stacked: usize,
    /// `[stacked, width]`.
    w: &'a [f32],
}

impl<'a> Batch<'a> {
    fn new(w: &'a FloatTensor<Flex>, lengths: &IntTensor<Flex>) -> Self {
        let [stacked, width] = w.shape().dims();
        let lengths = lengths.clone().into_data().iter().collect();
        Self { lengths, width, stacked, w: w.storage() }
    }

    /// Visits every unit of every sequence that is not padding at step `t`, with its place in a
    /// `[batch, width]` array, and that of each part in a `[batch, stacked]` one.
    #[inline(always)]
    fn units(&self, t: usize, mut visit: impl FnMut(Span, [Span; 4])) {
        for (row, _) in self.lengths.iter().enumerate().filter(|&(_, &length)| t < length as usize)
        {
            Span::each(
                self.width,
                #[inline(always)]
                |span| {
                    let parts =
                        [0, 1, 2, 3].map(|part| span.plus(row * self.stacked + part * self.width));
                    visit(span.plus(row * self.width), parts);
                },
            );
        }
    }

    /// The sequences from the first to the last that is not padding at step `t`. In a batch that is
    /// sorted by length, the products skip all padding.
    fn live(&self, t: usize) -> Range<usize> {
        let real = |&length: &i32| t < length as usize;
        let first = self.lengths.iter().position(real).unwrap_or(0);
        first..self.lengths.iter().rposition(real).map_or(0, |last| last + 1)
    }

    /// sums[:, parts] += h · wt[:, parts], where `wt` is W transposed.
    fn feed(&self, t: usize, sums: &mut [f32], h: &[f32], wt: &[f32], parts: Range<usize>) {
        let (rows, first) = (self.live(t), parts.start * self.width);
        add_product(
            (&mut sums[rows.start * self.stacked + first..], self.stacked),
            (&h[rows.start * self.width..], self.width),
            (&wt[first..], self.stacked),
            [rows.len(), self.width, parts.len() * self.width],
        );
    }

    /// dh += d_sums[:, parts] · W[parts, :]
    fn feed_back(&self, t: usize, dh: &mut [f32], d_sums: &[f32], parts: Range<usize>) {
        let (rows, first) = (self.live(t), parts.start * self.width);
        add_product(
            (&mut dh[rows.start * self.width..], self.width),
            (&d_sums[rows.start * self.stacked + first..], self.stacked),
            (&self.w[first * self.width..], self.width),
            [rows.len(), parts.len() * self.width, self.width],
        );
    }
}

/// out += a · b, for `[m, k] · [k, n]`. Each matrix comes with the distance between its rows.
fn add_product(
    out: (&mut [f32], usize),
    a: (&[f32], usize),
    b: (&[f32], usize),
    [m, k, n]: [usize; 3],
) {
    if m == 0 {
        return;
    }
    assert!(out.0.len() >= (m - 1) * out.1 + n);
    assert!(a.0.len() >= (m - 1) * a.1 + k && b.0.len() >= (k - 1) * b.1 + n);
    let [out_rows, a_rows, b_rows] = [out.1, a.1, b.1].map(|stride| stride as isize);
    let (out, a, b) = (out.0.as_mut_ptr(), a.0.as_ptr(), b.0.as_ptr());
    // SAFETY: the assertions keep every element inside its slice, and `out` is borrowed alone.
    #[rustfmt::skip]
    unsafe {
        gemm::gemm(
            m, n, k, out, 1, out_rows, true, a, 1, a_rows, b, 1, b_rows,
            1.0, 1.0, false, false, false, gemm::Parallelism::None,
        );
    };
}

impl Kernel for Flex {
    fn forward(
        ux: FloatTensor<Self>,
        w: FloatTensor<Self>,
        lengths: IntTensor<Self>,
        recurrence: Recurrence,
    ) -> (FloatTensor<Self>, Saved<Self>) {
        let Recurrence { cell, activation: phi, .. } = recurrence;
        let [time, rows, stacked] = ux.shape().dims();
        let (wt, w, mut all_sums) = (dense(w.transpose(0, 1)), dense(w), dense(ux));
        let (batch, wt) = (Batch::new(&w, &lengths), wt.storage());
        let size = rows * batch.width;

        let mut states = vec![0.0; time * size];
        let mut history = vec![0.0; planes(cell) * time * size];
        let (mut state, mut memory) = (vec![0.0; size], vec![0.0; size]);
        for t in recurrence.order(time) {
            let sums = &mut all_sums.storage_mut::<f32>()[t * rows * stacked..][..rows * stacked];
            history[t * size..][..size].copy_from_slice(&state);
            let second_plane = (time + t) * size..(time + t + 1) * size;
            if cell == Cell::Gru {
                let reset_state = &mut history[second_plane];
                batch.feed(t, sums, &state, wt, 0..2);
                batch.units(
                    t,
                    #[inline(always)]
                    |unit, [_, r, ..]| {
                        unit.store(reset_state, sigmoid(r.load(sums)) * unit.load(&state));
                    },
                );
                batch.feed(t, sums, reset_state, wt, 2..3);
            } else {
                if cell == Cell::Lstm {
                    history[second_plane].copy_from_slice(&memory);
                }
                batch.feed(t, sums, &state, wt, 0..cell.parts().len());
            }

            let (output, last) = (&mut states[t * size..][..size], cell.parts().len() - 1);
            batch.units(
                t,
                #[inline(always)]
                |unit, parts| {
                    let gate = |part: usize| sigmoid(parts[part].load(sums));
                    let (candidate, _) = activate(phi, parts[last].load(sums));
                    let h = match cell {
                        Cell::Rnn => candidate,
                        Cell::Gru | Cell::LightGru => {
                            candidate + gate(0) * (unit.load(&state) - candidate)
                        }
                        Cell::Lstm => {
                            let c = gate(0) * candidate + gate(1) * unit.load(&memory);
                            unit.store(&mut memory, c);
                            gate(2) * tanh(c)
                        }
                    };
                    unit.store(&mut state, h);
                    unit.store(output, h);
                },
            );
        }
        let states = tensor(states, [time, rows, batch.width]);
        let history = tensor(history, [planes(cell), time * rows, batch.width]);
        (states, Saved { recurrence, w, lengths, sums: all_sums, history })
    }

    fn backward(grad: FloatTensor<Self>, saved: &Saved<Self>) -> FloatTensor<Self> {
        let Recurrence { cell, activation: phi, .. } = saved.recurrence;
        let [time, rows, stacked] = saved.sums.shape().dims();
        let (batch, grad) = (Batch::new(&saved.w, &saved.lengths), dense(grad));
        let (size, last) = (rows * batch.width, cell.parts().len() - 1);

        let mut all_d_sums = vec![0.0; time * rows * stacked];
        // The gradients that later steps send back to h and c, and a GRU's gradient of r ∘ h.
        let (mut d_state, mut d_memory, mut d_reset) =
            (vec![0.0; size], vec![0.0; size], vec![0.0; size]);
        for t in saved.recurrence.order(time).rev() {
            let d_sums = &mut all_d_sums[t * rows * stacked..][..rows * stacked];
            let sums = &saved.sums.storage::<f32>()[t * rows * stacked..];
            let grad = &grad.storage::<f32>()[t * size..];
            let history = &saved.history.storage::<f32>()[t * size..];

            batch.units(
                t,
                #[inline(always)]
                |unit, parts| {
                    let gate = |part: usize| sigmoid(parts[part].load(sums));
                    let (candidate, slope) = activate(phi, parts[last].load(sums));
                    let dh = unit.load(&d_state) + unit.load(grad);
                    let (d_candidate, carried) = match cell {
                        Cell::Rnn => (dh, Lanes::ZERO),
                        Cell::Gru | Cell::LightGru => {
                            let z = gate(0);
                            parts[0].store(
                                d_sums,
                                dh * (unit.load(history) - candidate) * z * (ONE - z),
                            );
                            (dh * (ONE - z), dh * z)
                        }
                        Cell::Lstm => {
                            let (i, f, o) = (gate(0), gate(1), gate(2));
                            let old = unit.plus(time * size).load(history);
                            let squashed = tanh(i * candidate + f * old);
                            let dc = unit.load(&d_memory) + dh * o * (ONE - squashed * squashed);
                            parts[0].store(d_sums, dc * candidate * i * (ONE - i));
                            parts[1].store(d_sums, dc * old * f * (ONE - f));
                            parts[2].store(d_sums, dh * squashed * o * (ONE - o));
                            unit.store(&mut d_memory, dc * f);
                            (dc * i, Lanes::ZERO)
                        }
                    };
                    parts[last].store(d_sums, d_candidate * slope);
                    unit.store(&mut d_state, carried);
                },
            );

            if cell == Cell::Gru {
                d_reset.fill(0.0);
                batch.feed_back(t, &mut d_reset, d_sums, 2..3);
                batch.units(
                    t,
                    #[inline(always)]
                    |unit, [_, reset, ..]| {
                        let (r, d) = (sigmoid(reset.load(sums)), unit.load(&d_reset));
                        reset.store(d_sums, d * unit.load(history) * r * (ONE - r));
                        let dh = unit.load(&d_state) + d * r;
                        unit.store(&mut d_state, dh);
                    },
                );
                batch.feed_back(t, &mut d_state, d_sums, 0..2);
            } else {
                batch.feed_back(t, &mut d_state, d_sums, 0..last + 1);
            }
        }
        tensor(all_d_sums, [time, rows, stacked])
    }
}
