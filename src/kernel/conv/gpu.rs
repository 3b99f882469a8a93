//! The convolution on a GPU. Each thread sums a tile of the result in registers, and reads its
//! channels as vectors of four where they come in fours. Nothing is shared, so nothing waits.

use burn_cubecl::{CubeBackend, tensor::CubeTensor};
use cubecl::prelude::*;

use super::{Extras, Geometry, Kernel};
use crate::kernel::gpu::{buffer, empty, grid, shares, total, vector_size};

/// A [`Geometry`], with its channels counted in vectors.
#[derive(CubeType, CubeLaunch)]
struct Plan {
    windows: usize,
    from_down: usize,
    from_across: usize,
    to_down: usize,
    to_across: usize,
    height: usize,
    width: usize,
    pad_down: usize,
    pad_across: usize,
    stride: usize,
    spread: usize,
    inputs: usize,
    outputs: usize,
}

fn plan(geometry: Geometry) -> PlanLaunch {
    let Geometry { from, to, window, padding, stride, spread, inputs, outputs, .. } = geometry;
    let [inputs, outputs] = [inputs, outputs].map(|count| count / vector_size(count));
    PlanLaunch::new(
        geometry.windows(),
        from[0],
        from[1],
        to[0],
        to[1],
        window[0],
        window[1],
        padding[0],
        padding[1],
        stride,
        spread,
        inputs,
        outputs,
    )
}

/// The input pixel under one tap of a window, counted from 1. Padding gives 0.
#[cube]
fn pixel(plan: &Plan, map: usize, y: usize, x: usize, #[comptime] spread: bool) -> usize {
    // Above or left of the map, these wrap around to far beyond it.
    let mut down = y - plan.pad_down;
    let mut across = x - plan.pad_across;
    let mut inside = true;
    if spread {
        inside = down % plan.spread + across % plan.spread == 0;
        down /= plan.spread;
        across /= plan.spread;
    }
    inside = inside && down < plan.from_down && across < plan.from_across;
    select(inside, (map * plan.from_down + down) * plan.from_across + across + 1, 0usize)
}

/// The shape of a thread's work, which the shader is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Tile {
    /// Windows, or vectors of inputs.
    rows: usize,
    /// Vectors of outputs.
    columns: usize,
    /// The numbers in a vector of inputs.
    lanes: usize,
    /// Whether each window is the pixel of its own number, as in a dense layer. Then none is padding.
    pointwise: bool,
    spread: bool,
    turned: bool,
    activates: bool,
    relu: bool,
}

#[cube(launch_unchecked)]
fn slide<I: Size, O: Size>(
    x: &[Vector<f32, I>],
    filters: &[Vector<f32, O>],
    before: ComptimeOption<&[Vector<f32, I>]>,
    bias: ComptimeOption<&[Vector<f32, O>]>,
    shortcut: ComptimeOption<&[Vector<f32, O>]>,
    y: &mut [Vector<f32, O>],
    plan: &Plan,
    #[comptime] tile: Tile,
) {
    let rows = comptime!(tile.rows);
    let columns = comptime!(tile.columns);
    let lanes = comptime!(tile.lanes);
    let first = ABSOLUTE_POS / (plan.outputs / columns) * rows;
    let column = ABSOLUTE_POS % (plan.outputs / columns) * columns;
    if first >= plan.windows {
        terminate!();
    }

    let mut sums = Sequence::<RuntimeCell<Vector<f32, O>>>::new();
    let mut maps = Sequence::<usize>::new();
    let mut tops = Sequence::<usize>::new();
    let mut lefts = Sequence::<usize>::new();
    #[unroll]
    for row in 0..rows {
        let window = (first + row).min(plan.windows - 1);
        if comptime!(tile.pointwise) {
            maps.push(window);
        } else {
            maps.push(window / (plan.to_down * plan.to_across));
            tops.push(window / plan.to_across % plan.to_down * plan.stride);
            lefts.push(window % plan.to_across * plan.stride);
        }
        #[unroll]
        for _ in 0..columns {
            sums.push(RuntimeCell::<Vector<f32, O>>::new(Vector::new(0.0f32)));
        }
    }

    let mut taps = 1usize;
    if comptime!(!tile.pointwise) {
        taps = plan.height * plan.width;
    }
    for tap in 0..taps {
        let mut starts = Sequence::<usize>::new();
        let mut masks = Sequence::<f32>::new();
        #[unroll]
        for row in 0..rows {
            if comptime!(tile.pointwise) {
                starts.push(maps[row] * plan.inputs);
            } else {
                let down = tops[row] + tap / plan.width;
                let at = pixel(
                    plan,
                    maps[row],
                    down,
                    lefts[row] + tap % plan.width,
                    comptime!(tile.spread),
                );
                starts.push((at.max(1) - 1) * plan.inputs);
                masks.push(select(at > 0, 1.0f32, 0.0f32));
            }
        }
        let mut bank = tap;
        if comptime!(tile.turned) {
            bank = taps - 1 - tap;
        }
        for input in 0..plan.inputs {
            let mut weights = Sequence::<Vector<f32, O>>::new();
            #[unroll]
            for i in 0..comptime!(lanes * columns) {
                let line = (bank * plan.inputs + input) * lanes + comptime!(i / columns);
                weights.push(filters[line * plan.outputs + column + comptime!(i % columns)]);
            }
            let mut scale = Vector::<f32, I>::new(1.0f32);
            let mut shift = Vector::<f32, I>::new(0.0f32);
            #[comptime]
            if let ComptimeOption::Some(before) = before {
                scale = before[input];
                shift = before[plan.inputs + input];
            }
            #[unroll]
            for row in 0..rows {
                let mut values = x[starts[row] + input];
                if comptime!(tile.activates) {
                    values = (values * scale + shift).max(Vector::new(0.0f32));
                }
                if comptime!(!tile.pointwise) {
                    values *= Vector::new(masks[row]);
                }
                #[unroll]
                for i in 0..comptime!(lanes * columns) {
                    let sum = sums.index(comptime!(row * columns + i % columns));
                    sum.store(
                        sum.read()
                            + weights[i] * Vector::new(values.extract(comptime!(i / columns))),
                    );
                }
            }
        }
    }

    #[unroll]
    for i in 0..comptime!(rows * columns) {
        let window = first + comptime!(i / columns);
        if window < plan.windows {
            let output = column + comptime!(i % columns);
            let at = window * plan.outputs + output;
            let mut sum = sums.index(i).read();
            #[comptime]
            if let ComptimeOption::Some(bias) = bias {
                sum += bias[output];
            }
            #[comptime]
            if let ComptimeOption::Some(shortcut) = shortcut {
                sum += shortcut[at];
            }
            if comptime!(tile.relu) {
                sum = sum.max(Vector::new(0.0f32));
            }
            y[at] = sum;
        }
    }
}

/// A thread sums one tile of the filters' gradient over one `share` of the windows.
#[cube(launch_unchecked)]
fn correlate<I: Size, O: Size>(
    x: &[Vector<f32, I>],
    errors: &[Vector<f32, O>],
    shares: &mut [Vector<f32, O>],
    plan: &Plan,
    share: usize,
    #[comptime] tile: Tile,
) {
    let columns = comptime!(tile.columns);
    let lanes = comptime!(tile.lanes);
    let rows = comptime!(tile.rows);
    let tiles_down = plan.height * plan.width * plan.inputs / rows;
    let column = ABSOLUTE_POS % (plan.outputs / columns) * columns;
    let line = ABSOLUTE_POS / (plan.outputs / columns) % tiles_down * rows;
    let number = ABSOLUTE_POS / (plan.outputs / columns) / tiles_down;
    if number * share >= plan.windows {
        terminate!();
    }
    let down = line / plan.inputs / plan.width;
    let across = line / plan.inputs % plan.width;
    let input = line % plan.inputs;

    // The last of the tile's lines sums the errors alone.
    let lines = comptime!(rows * lanes);
    let mut sums = Sequence::<RuntimeCell<Vector<f32, O>>>::new();
    #[unroll]
    for _ in 0..comptime!((lines + 1) * columns) {
        sums.push(RuntimeCell::<Vector<f32, O>>::new(Vector::new(0.0f32)));
    }
    let start = number * share;
    let mut map = start / (plan.to_down * plan.to_across);
    let mut top = start / plan.to_across % plan.to_down;
    let mut left = start % plan.to_across;
    for window in start..plan.windows.min(start + share) {
        let mut at = window + 1;
        if comptime!(!tile.pointwise) {
            at = pixel(plan, map, top * plan.stride + down, left * plan.stride + across, false);
        }
        let mask = Vector::<f32, I>::new(select(at > 0, 1.0f32, 0.0f32));
        let mut values = Sequence::<Vector<f32, I>>::new();
        #[unroll]
        for row in 0..rows {
            values.push(x[(at.max(1) - 1) * plan.inputs + input + row] * mask);
        }
        #[unroll]
        for j in 0..columns {
            let error = errors[window * plan.outputs + column + j];
            #[unroll]
            for i in 0..lines {
                let value = values[comptime!(i / lanes)].extract(comptime!(i % lanes));
                let sum = sums.index(comptime!(i * columns + j));
                sum.store(sum.read() + error * Vector::new(value));
            }
            let sum = sums.index(comptime!(lines * columns + j));
            sum.store(sum.read() + error);
        }
        // Counting is far cheaper than dividing.
        left = select(left + 1 == plan.to_across, 0usize, left + 1);
        top += select(left == 0, 1usize, 0usize);
        map += select(top == plan.to_down, 1usize, 0usize);
        top = select(top == plan.to_down, 0usize, top);
    }

    let depth = tiles_down * lines;
    let corner = number * (depth + 1) * plan.outputs + column;
    #[unroll]
    for j in 0..columns {
        #[unroll]
        for i in 0..lines {
            shares[corner + (line * lanes + i) * plan.outputs + j] =
                sums.index(comptime!(i * columns + j)).read();
        }
        if line == 0 {
            shares[corner + depth * plan.outputs + j] =
                sums.index(comptime!(lines * columns + j)).read();
        }
    }
}

/// The vectors of a row of channels that a thread takes, and the threads that the row then needs.
fn pairs(channels: usize) -> (usize, usize) {
    let vectors = channels / vector_size(channels);
    if vectors.is_multiple_of(2) { (2, vectors / 2) } else { (1, vectors) }
}

fn is_pointwise(Geometry { window, padding, stride, spread, .. }: Geometry) -> bool {
    (window, padding, stride, spread) == ([1, 1], [0, 0], 1, 1)
}

impl Kernel for CubeBackend {
    fn slide(
        x: CubeTensor,
        filters: CubeTensor,
        extras: Extras<CubeTensor>,
        geometry: Geometry,
    ) -> CubeTensor {
        let Geometry { inputs, outputs, spread, turned, .. } = geometry;
        let (columns, across) = pairs(outputs);
        // Taller tiles read less, but leave fewer threads.
        let rows = if geometry.windows() * across >= 8192 { 8 } else { 4 };
        let (lanes, pointwise, spread) = (vector_size(inputs), is_pointwise(geometry), spread > 1);
        let tile = Tile {
            rows,
            columns,
            lanes,
            pointwise,
            spread,
            turned: turned && !pointwise,
            activates: extras.before.is_some(),
            relu: extras.relu,
        };
        let y = empty(&x, geometry.result());
        let (groups, group) = grid(&y, geometry.windows().div_ceil(rows) * across);
        let Extras { before, bias, shortcut, .. } = extras.map(|extra| buffer(&extra));
        // SAFETY: every buffer is contiguous and has the size that `geometry` gives it. Windows are
        // clamped to the last, and pixels outside a map to the first.
        unsafe {
            slide::launch_unchecked(
                &y.client,
                groups,
                group,
                lanes,
                vector_size(outputs),
                buffer(&x),
                buffer(&filters),
                before.into(),
                bias.into(),
                shortcut.into(),
                buffer(&y),
                plan(geometry),
                tile,
            );
        }
        y
    }

    fn correlate(x: CubeTensor, errors: CubeTensor, geometry: Geometry) -> CubeTensor {
        let Geometry { inputs, outputs, window, .. } = geometry;
        let ((rows, down), (columns, across)) = (pairs(inputs), pairs(outputs));
        let lanes = vector_size(inputs);
        let tile = Tile {
            rows,
            columns,
            lanes,
            pointwise: is_pointwise(geometry),
            spread: false,
            turned: false,
            activates: false,
            relu: false,
        };
        let tiles = window[0] * window[1] * down * across;
        let (share, count) = shares(geometry.windows(), tiles);
        let sums = empty(&x, [count, geometry.depth() + 1, outputs]);
        let (groups, group) = grid(&x, count * tiles);
        // SAFETY: as in `slide`. The tiles cover `sums` exactly.
        unsafe {
            correlate::launch_unchecked(
                &x.client,
                groups,
                group,
                lanes,
                vector_size(outputs),
                buffer(&x),
                buffer(&errors),
                buffer(&sums),
                plan(geometry),
                share,
                tile,
            );
        }
        total(sums)
    }
}
