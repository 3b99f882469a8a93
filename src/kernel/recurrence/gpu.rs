//! The recurrence on a GPU: a workgroup for every few sequences, and a thread for each unit.
//!
//! Each value is a vector with a lane for each of those sequences, so a weight is read once for all of
//! them. The state lives in workgroup memory. W is too large for that, so it is read from its buffer,
//! laid out so that neighbouring threads read neighbouring numbers. Every thread reaches every barrier,
//! even at padding, as WGSL demands.

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::backend::{TensorMetadata, ops::FloatTensorOps};
use burn_cubecl::CubeBackend;
use cubecl::prelude::*;

use super::{Kernel, Saved, planes};
use crate::kernel::gpu::{buffer, empty, vector_size, writable};
use crate::model::{activation::FLAT, recurrent::Recurrence};
use crate::spec::{Activation, Cell};

type Lanes<N> = Vector<f32, N>;

/// The sequences of a workgroup. Four of them fill WebGPU's 16 KB of workgroup memory at 128 units.
fn lanes(width: usize) -> usize {
    if width <= 128 { 4 } else { 2 }
}

#[cube]
fn complement<N: Size>(x: Lanes<N>) -> Lanes<N> {
    Vector::new(1.0f32) - x
}

#[cube]
fn sigmoid<N: Size>(x: Lanes<N>) -> Lanes<N> {
    let one = Lanes::<N>::new(1.0f32);
    one / (one + (-x.min(Vector::new(FLAT)).max(Vector::new(-FLAT))).exp())
}

#[cube]
fn squash<N: Size>(x: Lanes<N>) -> Lanes<N> {
    let s = sigmoid::<N>(x + x);
    s - complement::<N>(s)
}

/// φ(x).
#[cube]
fn activate<N: Size>(x: Lanes<N>, #[comptime] phi: Activation) -> Lanes<N> {
    if comptime!(phi == Activation::Relu) {
        x.max(Vector::new(0.0f32))
    } else if comptime!(phi == Activation::Swish) {
        x * sigmoid::<N>(x)
    } else {
        squash::<N>(x)
    }
}

/// φ′(x), given y = φ(x).
#[cube]
fn slope<N: Size>(x: Lanes<N>, y: Lanes<N>, #[comptime] phi: Activation) -> Lanes<N> {
    let zero = Lanes::<N>::new(0.0f32);
    if comptime!(phi == Activation::Relu) {
        select_many(x.greater_than(&zero), Vector::new(1.0f32), zero)
    } else if comptime!(phi == Activation::Swish) {
        let s = sigmoid::<N>(x);
        s + y * complement::<N>(s)
    } else {
        complement::<N>(y * y)
    }
}

/// A number from each of `count` rows that lie `pitch` apart. Spare lanes repeat the last.
#[cube]
fn load<N: Size>(from: &[f32], at: usize, count: usize, #[comptime] pitch: usize) -> Lanes<N> {
    let mut lanes = Lanes::<N>::new(0.0f32);
    #[unroll]
    for lane in 0..lanes.vector_size() {
        lanes.insert(lane, from[at + (count - 1).min(lane) * pitch]);
    }
    lanes
}

#[cube]
fn store<N: Size>(
    to: &mut [f32],
    at: usize,
    count: usize,
    #[comptime] pitch: usize,
    lanes: Lanes<N>,
) {
    #[unroll]
    for lane in 0..lanes.vector_size() {
        if lane < count {
            to[at + lane * pitch] = lanes.extract(lane);
        }
    }
}

#[cube]
fn lengths_from<N: Size>(lengths: &[i32], row: usize, count: usize) -> Lanes<N> {
    let mut lanes = Lanes::<N>::new(0.0f32);
    #[unroll]
    for lane in 0..lanes.vector_size() {
        lanes.insert(lane, lengths[row + (count - 1).min(lane)] as f32);
    }
    lanes
}

/// Zero in the lanes whose sequences have no word at step `t`.
#[cube]
fn unless_padding<N: Size>(x: Lanes<N>, t: usize, lengths: Lanes<N>) -> Lanes<N> {
    select_many(lengths.greater_than(&Vector::new(t as f32)), x, Vector::new(0.0f32))
}

/// Adds this unit's share of W · `state` to the sums of the parts in `from..to`.
#[cube]
fn feed_back<N: Size>(
    sum: &Sequence<RuntimeCell<Lanes<N>>>,
    state: &[Lanes<N>],
    wt: &[f32],
    #[comptime] from: usize,
    #[comptime] to: usize,
    #[comptime] width: usize,
) {
    let stacked = comptime!(sum.len() * width);
    for k in 0..width {
        let h = state[k];
        #[unroll]
        for part in from..to {
            let weight = wt[k * stacked + part * width + UNIT_POS_X as usize];
            sum.index(part).store(sum.index(part).read() + h * Vector::new(weight));
        }
    }
}

/// `sums` arrives holding U x. `wt` is W transposed.
#[cube(launch_unchecked)]
fn forward<N: Size>(
    wt: &[f32],
    lengths: &[i32],
    sums: &mut [f32],
    states: &mut [f32],
    history: &mut [f32],
    time: usize,
    rows: usize,
    #[comptime] recurrence: Recurrence,
    #[comptime] width: usize,
) {
    let cell = comptime!(recurrence.cell);
    let parts = comptime!(cell.parts().len());
    let stacked = comptime!(parts * width);
    let mut h = Lanes::<N>::new(0.0f32);
    let mut c = Lanes::<N>::new(0.0f32);
    let row = CUBE_POS_X as usize * h.vector_size();
    let count = rows - row;
    let unit = UNIT_POS_X as usize;
    let length = lengths_from::<N>(lengths, row, count);

    let mut shared = Shared::<[Lanes<N>]>::new_slice(width);
    let mut shared_reset = Shared::<[Lanes<N>]>::new_slice(width);
    for step in 0..time {
        let mut t = step;
        if comptime!(recurrence.reverse) {
            t = time - 1 - step;
        }
        let at = (t * rows + row) * width + unit;
        let first = (t * rows + row) * stacked + unit;
        shared[unit] = h;
        store::<N>(history, at, count, width, h);
        sync_cube();

        let mut sum = Sequence::<RuntimeCell<Lanes<N>>>::new();
        #[unroll]
        for part in 0..parts {
            sum.push(RuntimeCell::<Lanes<N>>::new(load::<N>(
                &*sums,
                first + part * width,
                count,
                stacked,
            )));
        }
        // A GRU's candidate has to wait for the reset gate.
        feed_back::<N>(
            &sum,
            &shared,
            wt,
            0usize,
            comptime!(if cell == Cell::Gru { 2 } else { parts }),
            width,
        );
        if comptime!(cell == Cell::Gru) {
            let reset_state = sigmoid::<N>(sum.index(1usize).read()) * h;
            shared_reset[unit] = reset_state;
            store::<N>(history, time * rows * width + at, count, width, reset_state);
            sync_cube();
            feed_back::<N>(&sum, &shared_reset, wt, 2usize, parts, width);
        }
        #[unroll]
        for part in 0..parts {
            store::<N>(sums, first + part * width, count, stacked, sum.index(part).read());
        }

        let candidate =
            activate::<N>(sum.index(comptime!(parts - 1)).read(), comptime!(recurrence.activation));
        let gate = sigmoid::<N>(sum.index(0usize).read());
        if comptime!(cell == Cell::Rnn) {
            h = candidate;
        } else if comptime!(cell == Cell::Lstm) {
            store::<N>(history, time * rows * width + at, count, width, c);
            c = gate * candidate + sigmoid::<N>(sum.index(1usize).read()) * c;
            h = sigmoid::<N>(sum.index(2usize).read()) * squash::<N>(c);
            c = unless_padding::<N>(c, t, length);
        } else {
            h = candidate + gate * (h - candidate);
        }
        h = unless_padding::<N>(h, t, length);
        store::<N>(states, at, count, width, h);
        if comptime!(cell != Cell::Gru) {
            sync_cube();
        }
    }
}

/// Σ over k in `from..to` of d[k] · W[k, unit]. Where units come in vectors, each thread sums a part of
/// the range for a whole vector of them, and the threads then swap their parts through `partial`.
#[cube]
fn send_back<N: Size, U: Size>(
    d: &[Lanes<N>],
    w: &[Vector<f32, U>],
    partial: &mut [Lanes<N>],
    #[comptime] from: usize,
    #[comptime] to: usize,
    #[comptime] width: usize,
) -> Lanes<N> {
    let size = Vector::<f32, U>::new(0.0f32).vector_size();
    let vectors = comptime!(width / size);
    let span = comptime!((to - from) / size);
    let column = UNIT_POS_X as usize % vectors;
    let part = UNIT_POS_X as usize / vectors;
    let mut sums = Sequence::<RuntimeCell<Lanes<N>>>::new();
    #[unroll]
    for _ in 0..size {
        sums.push(RuntimeCell::<Lanes<N>>::new(Vector::new(0.0f32)));
    }
    sync_cube();
    for offset in 0..span {
        let k = from + part * span + offset;
        let error = d[k];
        let weights = w[k * vectors + column];
        #[unroll]
        for i in 0..size {
            sums.index(i).store(sums.index(i).read() + error * Vector::new(weights.extract(i)));
        }
    }
    #[unroll]
    for i in 0..size {
        partial[part * width + column * size + i] = sums.index(i).read();
    }
    sync_cube();
    let mut total = Lanes::<N>::new(0.0f32);
    #[unroll]
    for part in 0..size {
        total += partial[part * width + UNIT_POS_X as usize];
    }
    total
}

#[cube(launch_unchecked)]
fn backward<N: Size, U: Size>(
    w: &[Vector<f32, U>],
    lengths: &[i32],
    sums: &[f32],
    history: &[f32],
    grad: &[f32],
    d_sums: &mut [f32],
    time: usize,
    rows: usize,
    #[comptime] recurrence: Recurrence,
    #[comptime] width: usize,
) {
    let cell = comptime!(recurrence.cell);
    let phi = comptime!(recurrence.activation);
    let parts = comptime!(cell.parts().len());
    let stacked = comptime!(parts * width);
    let last = comptime!(stacked - width);
    // What later steps send back to h and c.
    let mut dh = Lanes::<N>::new(0.0f32);
    let mut dc = Lanes::<N>::new(0.0f32);
    let row = CUBE_POS_X as usize * dh.vector_size();
    let count = rows - row;
    let unit = UNIT_POS_X as usize;
    let length = lengths_from::<N>(lengths, row, count);

    // This step's gradient of the sums.
    let mut d = Shared::<[Lanes<N>]>::new_slice(stacked);
    let mut partial = Shared::<[Lanes<N>]>::new_slice(comptime!(vector_size(width) * width));
    for step in 0..time {
        let mut t = time - 1 - step;
        if comptime!(recurrence.reverse) {
            t = step;
        }
        let at = (t * rows + row) * width + unit;
        let first = (t * rows + row) * stacked + unit;
        dh = unless_padding::<N>(dh + load::<N>(grad, at, count, width), t, length);

        let sum = load::<N>(sums, first + last, count, stacked);
        let candidate = activate::<N>(sum, phi);
        let mut d_candidate = dh;
        let mut h = Lanes::<N>::new(0.0f32);
        if comptime!(cell == Cell::Rnn) {
            dh = Vector::new(0.0f32);
        } else if comptime!(cell == Cell::Lstm) {
            let i = sigmoid::<N>(load::<N>(sums, first, count, stacked));
            let f = sigmoid::<N>(load::<N>(sums, first + width, count, stacked));
            let o = sigmoid::<N>(load::<N>(sums, first + 2 * width, count, stacked));
            let old = load::<N>(history, time * rows * width + at, count, width);
            let squashed = squash::<N>(i * candidate + f * old);
            dc = unless_padding::<N>(dc, t, length) + dh * o * complement::<N>(squashed * squashed);
            d[unit] = dc * candidate * i * complement::<N>(i);
            d[width + unit] = dc * old * f * complement::<N>(f);
            d[2 * width + unit] = dh * squashed * o * complement::<N>(o);
            d_candidate = dc * i;
            dc *= f;
            dh = Vector::new(0.0f32);
        } else {
            let z = sigmoid::<N>(load::<N>(sums, first, count, stacked));
            h = load::<N>(history, at, count, width);
            d[unit] = dh * (h - candidate) * z * complement::<N>(z);
            d_candidate = dh * complement::<N>(z);
            dh *= z;
        }
        d[last + unit] = d_candidate * slope::<N>(sum, candidate, phi);

        if comptime!(cell == Cell::Gru) {
            let d_reset = send_back::<N, U>(&d, w, &mut partial, last, stacked, width);
            let r = sigmoid::<N>(load::<N>(sums, first + width, count, stacked));
            d[width + unit] = d_reset * h * r * complement::<N>(r);
            dh += d_reset * r;
        }
        let direct = comptime!(if cell == Cell::Gru { last } else { stacked });
        dh += send_back::<N, U>(&d, w, &mut partial, 0usize, direct, width);
        #[unroll]
        for part in 0..parts {
            store::<N>(d_sums, first + part * width, count, stacked, d[part * width + unit]);
        }
    }
}

/// A workgroup for each vector of sequences.
fn groups(rows: usize, width: usize) -> (CubeCount, CubeDim) {
    (CubeCount::Static(rows.div_ceil(lanes(width)) as u32, 1, 1), CubeDim::new_1d(width as u32))
}

impl Kernel for CubeBackend {
    fn forward(
        ux: FloatTensor<Self>,
        w: FloatTensor<Self>,
        lengths: IntTensor<Self>,
        recurrence: Recurrence,
    ) -> (FloatTensor<Self>, Saved<Self>) {
        let ([time, rows, _], [_, width]) = (ux.shape().dims(), w.shape().dims());
        let (wt, sums) = (Self::float_transpose(w.clone()), writable(ux));
        let states = empty(&sums, [time, rows, width]);
        let history = empty(&sums, [planes(recurrence.cell), time * rows, width]);
        let (groups, group) = groups(rows, width);
        // SAFETY: every buffer is contiguous, and has the shape that the kernel indexes it by. Lanes
        // past the last sequence read that one, and write nothing.
        unsafe {
            forward::launch_unchecked(
                &sums.client,
                groups,
                group,
                lanes(width),
                buffer(&wt),
                buffer(&lengths),
                buffer(&sums),
                buffer(&states),
                buffer(&history),
                time,
                rows,
                recurrence,
                width,
            );
        }
        (states, Saved { recurrence, w, lengths, sums, history })
    }

    fn backward(grad: FloatTensor<Self>, saved: &Saved<Self>) -> FloatTensor<Self> {
        let [time, rows, width] = grad.shape().dims();
        let (d_sums, (groups, group)) = (empty(&grad, saved.sums.shape()), groups(rows, width));
        // SAFETY: as in the forward pass.
        unsafe {
            backward::launch_unchecked(
                &d_sums.client,
                groups,
                group,
                lanes(width),
                vector_size(width),
                buffer(&saved.w),
                buffer(&saved.lengths),
                buffer(&saved.sums),
                buffer(&saved.history),
                buffer(&grad),
                buffer(&d_sums),
                time,
                rows,
                saved.recurrence,
                width,
            );
        }
        d_sums
    }
}
