//! The recurrence on a GPU: a workgroup for each sequence, and a thread for each unit.
//!
//! The state lives in workgroup memory. W is too large for that, so it is read from its buffer, laid
//! out so that neighbouring threads read neighbouring numbers. Every thread reaches every barrier,
//! even at padding, as WGSL demands.

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::backend::{TensorMetadata, ops::FloatTensorOps};

use burn_cubecl::CubeBackend;
use burn_cubecl::kernel::into_contiguous;
use cubecl::prelude::*;

use super::{Kernel, Saved, planes};
use crate::kernel::gpu::{empty, writable};
use crate::model::{activation::FLAT, recurrent::Recurrence};
use crate::spec::{Activation, Cell};

#[cube]
fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x.clamp(-FLAT, FLAT)).exp())
}

#[cube]
fn squash(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// φ(x).
#[cube]
fn activate(x: f32, #[comptime] phi: Activation) -> f32 {
    if comptime!(phi == Activation::Relu) {
        x.max(0.0)
    } else if comptime!(phi == Activation::Swish) {
        x * sigmoid(x)
    } else {
        squash(x)
    }
}

/// φ′(x), given y = φ(x).
#[cube]
fn slope(x: f32, y: f32, #[comptime] phi: Activation) -> f32 {
    if comptime!(phi == Activation::Relu) {
        select(x > 0.0, 1.0f32, 0.0f32)
    } else if comptime!(phi == Activation::Swish) {
        let s = sigmoid(x);
        s + y * (1.0 - s)
    } else {
        1.0 - y * y
    }
}

/// Σ over k in `from..to` of vector[k] · matrix[k, column], for a matrix with `columns` columns.
#[cube]
fn dot(
    vector: &[f32],
    matrix: &[f32],
    column: usize,
    #[comptime] columns: usize,
    #[comptime] from: usize,
    #[comptime] to: usize,
) -> f32 {
    let mut sum = 0.0f32;
    for k in from..to {
        sum += vector[k] * matrix[k * columns + column];
    }
    sum
}

/// `sums` arrives holding U x. `wt` is W transposed.
#[cube(launch_unchecked)]
fn forward(
    wt: &[f32],
    lengths: &[i32],
    sums: &mut [f32],
    states: &mut [f32],
    history: &mut [f32],
    time: usize,
    #[comptime] recurrence: Recurrence,
    #[comptime] width: usize,
) {
    let cell = comptime!(recurrence.cell);
    let parts = comptime!(cell.parts().len());
    let stacked = comptime!(parts * width);
    let row = CUBE_POS_X as usize;
    let rows = CUBE_COUNT_X as usize;
    let unit = UNIT_POS_X as usize;
    let length = lengths[row] as usize;

    let mut shared = Shared::<[f32]>::new_slice(width);
    let mut shared_reset = Shared::<[f32]>::new_slice(width);
    let mut sum = Array::<f32>::new(parts);
    let mut h = 0.0f32;
    let mut c = 0.0f32;
    for step in 0..time {
        let mut t = step;
        if comptime!(recurrence.reverse) {
            t = time - 1 - step;
        }
        let at = (t * rows + row) * width + unit;
        let first = (t * rows + row) * stacked + unit;
        shared[unit] = h;
        history[at] = h;
        sync_cube();

        #[unroll]
        for part in 0..parts {
            sum[part] = sums[first + part * width];
        }
        if t < length {
            // A GRU's candidate has to wait for the reset gate.
            #[unroll]
            for part in 0..comptime!(if cell == Cell::Gru { 2 } else { parts }) {
                sum[part] += dot(&shared, wt, part * width + unit, stacked, 0usize, width);
            }
        }
        if comptime!(cell == Cell::Gru) {
            let reset_state = sigmoid(sum[1]) * h;
            shared_reset[unit] = reset_state;
            history[time * rows * width + at] = reset_state;
            sync_cube();
            if t < length {
                sum[2] += dot(&shared_reset, wt, 2 * width + unit, stacked, 0usize, width);
            }
        }
        #[unroll]
        for part in 0..parts {
            sums[first + part * width] = sum[part];
        }

        let candidate = activate(sum[parts - 1], comptime!(recurrence.activation));
        if comptime!(cell == Cell::Rnn) {
            h = candidate;
        } else if comptime!(cell == Cell::Lstm) {
            history[time * rows * width + at] = c;
            c = sigmoid(sum[0]) * candidate + sigmoid(sum[1]) * c;
            h = sigmoid(sum[2]) * squash(c);
        } else {
            h = candidate + sigmoid(sum[0]) * (h - candidate);
        }
        if t >= length {
            h = 0.0;
            c = 0.0;
        }
        states[at] = h;
        sync_cube();
    }
}

#[cube(launch_unchecked)]
fn backward(
    w: &[f32],
    lengths: &[i32],
    sums: &[f32],
    history: &[f32],
    grad: &[f32],
    d_sums: &mut [f32],
    time: usize,
    #[comptime] recurrence: Recurrence,
    #[comptime] width: usize,
) {
    let cell = comptime!(recurrence.cell);
    let phi = comptime!(recurrence.activation);
    let parts = comptime!(cell.parts().len());
    let stacked = comptime!(parts * width);
    let last = comptime!(stacked - width);
    let row = CUBE_POS_X as usize;
    let rows = CUBE_COUNT_X as usize;
    let unit = UNIT_POS_X as usize;
    let length = lengths[row] as usize;

    // This step's gradient of the sums, and what later steps send back to h and c.
    let mut shared = Shared::<[f32]>::new_slice(stacked);
    let mut dh = 0.0f32;
    let mut dc = 0.0f32;
    for step in 0..time {
        let mut t = time - 1 - step;
        if comptime!(recurrence.reverse) {
            t = step;
        }
        let at = (t * rows + row) * width + unit;
        let first = (t * rows + row) * stacked + unit;
        dh += grad[at];
        if t >= length {
            dh = 0.0;
            dc = 0.0;
        }

        let candidate = activate(sums[first + last], phi);
        let mut d_candidate = dh;
        if comptime!(cell == Cell::Rnn) {
            dh = 0.0;
        } else if comptime!(cell == Cell::Lstm) {
            let i = sigmoid(sums[first]);
            let f = sigmoid(sums[first + width]);
            let o = sigmoid(sums[first + 2 * width]);
            let old = history[time * rows * width + at];
            let squashed = squash(i * candidate + f * old);
            dc += dh * o * (1.0 - squashed * squashed);
            shared[unit] = dc * candidate * i * (1.0 - i);
            shared[width + unit] = dc * old * f * (1.0 - f);
            shared[2 * width + unit] = dh * squashed * o * (1.0 - o);
            d_candidate = dc * i;
            dc *= f;
            dh = 0.0;
        } else {
            let z = sigmoid(sums[first]);
            shared[unit] = dh * (history[at] - candidate) * z * (1.0 - z);
            d_candidate = dh * (1.0 - z);
            dh *= z;
        }
        shared[last + unit] = d_candidate * slope(sums[first + last], candidate, phi);
        sync_cube();

        if comptime!(cell == Cell::Gru) {
            let mut d_reset = 0.0f32;
            if t < length {
                d_reset = dot(&shared, w, unit, width, last, stacked);
            }
            let r = sigmoid(sums[first + width]);
            shared[width + unit] = d_reset * history[at] * r * (1.0 - r);
            dh += d_reset * r;
            sync_cube();
        }
        if t < length {
            let direct = comptime!(if cell == Cell::Gru { last } else { stacked });
            dh += dot(&shared, w, unit, width, 0usize, direct);
        }
        #[unroll]
        for part in 0..parts {
            d_sums[first + part * width] = shared[part * width + unit];
        }
        sync_cube();
    }
}

impl Kernel for CubeBackend {
    fn forward(
        ux: FloatTensor<Self>,
        w: FloatTensor<Self>,
        lengths: IntTensor<Self>,
        recurrence: Recurrence,
    ) -> (FloatTensor<Self>, Saved<Self>) {
        let [time, rows, _] = ux.shape().dims();
        let [_, width] = w.shape().dims();
        let wt = into_contiguous(Self::float_transpose(w.clone()));
        let sums = writable(ux);
        let states = empty(&sums, [time, rows, width]);
        let history = empty(&sums, [planes(recurrence.cell), time * rows, width]);
        // SAFETY: every buffer is contiguous, and has the shape that the kernel indexes it by.
        unsafe {
            forward::launch_unchecked(
                &sums.client,
                CubeCount::Static(rows as u32, 1, 1),
                CubeDim::new_1d(width as u32),
                wt.into_buffer_arg(),
                lengths.clone().into_buffer_arg(),
                sums.clone().into_buffer_arg(),
                states.clone().into_buffer_arg(),
                history.clone().into_buffer_arg(),
                time,
                recurrence,
                width,
            );
        }
        (states, Saved { recurrence, w, lengths, sums, history })
    }

    fn backward(grad: FloatTensor<Self>, saved: &Saved<Self>) -> FloatTensor<Self> {
        let [time, rows, width] = grad.shape().dims();
        let d_sums = empty(&grad, saved.sums.shape());
        // SAFETY: as in the forward pass.
        unsafe {
            backward::launch_unchecked(
                &d_sums.client,
                CubeCount::Static(rows as u32, 1, 1),
                CubeDim::new_1d(width as u32),
                into_contiguous(saved.w.clone()).into_buffer_arg(),
                saved.lengths.clone().into_buffer_arg(),
                saved.sums.clone().into_buffer_arg(),
                saved.history.clone().into_buffer_arg(),
                into_contiguous(grad).into_buffer_arg(),
                d_sums.clone().into_buffer_arg(),
                time,
                saved.recurrence,
                width,
            );
        }
        d_sums
    }
}
