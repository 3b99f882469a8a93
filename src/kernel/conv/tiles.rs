//! Windows times filters on the CPU. With channels last, each row of a window is one run of numbers, so
//! nothing has to be gathered: small tiles of the result are summed in registers, straight from the maps.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::{Extras, Geometry};

/// A tile's size: as much as sixteen SIMD registers hold, with room to work.
const ROWS: usize = 4;
const COLUMNS: usize = if cfg!(target_family = "wasm") { 8 } else { 16 };
/// Windows are taken this many at a time, which stay in the cache while every filter meets them.
const STRETCH: usize = 128;

pub type Row = [f32; COLUMNS];
type Vectors<S> = [f32x8<S>; COLUMNS / 8];

/// The start of some numbers, filled up with zeros.
#[inline(always)]
fn first<const N: usize>(values: &[f32]) -> [f32; N] {
    #[cold]
    fn padded<const N: usize>(values: &[f32]) -> [f32; N] {
        std::array::from_fn(|i| values.get(i).copied().unwrap_or(0.0))
    }
    match values.first_chunk() {
        Some(whole) => *whole,
        None => padded(values),
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, row: &Row) -> Vectors<S> {
    let mut vectors = [f32x8::splat(simd, 0.0); COLUMNS / 8];
    for (vector, eight) in vectors.iter_mut().zip(row.chunks_exact(8)) {
        *vector = f32x8::from_slice(simd, eight);
    }
    vectors
}

#[inline(always)]
fn unload<S: Simd>(vectors: Vectors<S>) -> Row {
    let mut row = [0.0; COLUMNS];
    for (vector, eight) in vectors.iter().zip(row.chunks_exact_mut(8)) {
        vector.store_slice(eight);
    }
    row
}

/// Adds a ⊗ b to a tile.
#[inline(always)]
fn add_outer<S: Simd>(simd: S, tile: &mut [Vectors<S>; ROWS], a: [f32; ROWS], b: &Row) {
    let b = load(simd, b);
    for (row, a) in tile.iter_mut().zip(a) {
        for (sum, b) in row.iter_mut().zip(b) {
            *sum = b.mul_add(f32x8::splat(simd, a), *sum);
        }
    }
}

/// For each tile's worth of outputs, a panel that holds their weights side by side. A tap is `[inputs, outputs]`.
pub fn panels(taps: &[&[f32]], outputs: usize) -> Vec<Row> {
    let depth = taps.iter().map(|tap| tap.len() / outputs).sum::<usize>();
    let mut panels = Vec::with_capacity(outputs.div_ceil(COLUMNS) * depth);
    for column in (0..outputs).step_by(COLUMNS) {
        for tap in taps {
            panels.extend(tap.chunks_exact(outputs).map(|row| first(&row[column..])));
        }
    }
    panels
}

/// Padded maps, and every place of the window on them.
pub struct Windows<'a> {
    padded: Cow<'a, [f32]>,
    /// Where each window's first number is.
    starts: Vec<usize>,
    /// The distance between two lines of a window, and the length of each.
    pitch: usize,
    run: usize,
    lines: usize,
}

impl<'a> Windows<'a> {
    pub fn new(maps: Cow<'a, [f32]>, geometry: Geometry) -> Self {
        let Geometry { batch, from, to, window, padding, stride, spread, inputs, .. } = geometry;
        let full = [0, 1].map(|axis| {
            let filled = padding[axis] + (from[axis] - 1) * spread + 1;
            filled.max((to[axis] - 1) * stride + window[axis])
        });
        let at = |map: usize, y: usize, x: usize| ((map * full[0] + y) * full[1] + x) * inputs;
        let mut padded = maps;
        if full != from {
            let mut canvas = vec![0.0; at(batch, 0, 0)];
            let together = if spread == 1 { from[1] } else { 1 };
            for (line, pixels) in padded.chunks(from[1] * inputs).enumerate() {
                for (x, pixels) in pixels.chunks(together * inputs).enumerate() {
                    let y = line % from[0] * spread + padding[0];
                    let start = at(line / from[0], y, x * spread + padding[1]);
                    canvas[start..start + pixels.len()].copy_from_slice(pixels);
                }
            }
            padded = Cow::Owned(canvas);
        }
        let mut starts = Vec::with_capacity(geometry.windows());
        for map in 0..batch {
            for y in 0..to[0] {
                starts.extend((0..to[1]).map(|x| at(map, y * stride, x * stride)));
            }
        }
        // A window as wide as the map is a single run.
        let lines = if window[1] == full[1] { 1 } else { window[0] };
        Self { padded, starts, pitch: full[1] * inputs, run: geometry.depth() / lines, lines }
    }

    /// Fills `[windows, outputs]` with each window times each filter, and the extras that come after that.
    pub fn multiply(&self, panels: &[Row], extras: &Extras<&[f32]>, result: &mut [f32]) {
        let Self { ref starts, pitch, run, lines, .. } = *self;
        let (padded, outputs) = (&*self.padded, result.len() / starts.len());
        let Extras { bias, shortcut, .. } = *extras;
        dispatch!(Level::new(), simd => {
            for (stretch, starts) in starts.chunks(STRETCH).enumerate() {
                for (index, panel) in panels.chunks(lines * run).enumerate() {
                    let column = index * COLUMNS;
                    let bias = load(simd, &bias.map_or([0.0; COLUMNS], |bias| first(&bias[column..])));
                    let mut at = stretch * STRETCH * outputs + column;
                    for starts in starts.chunks(ROWS) {
                        let mut tile = [bias; ROWS];
                        for line in 0..lines {
                            let window = |i: usize| &padded[starts[i.min(starts.len() - 1)] + line * pitch..][..run];
                            let (a, b, c, d) = (window(0), window(1), window(2), window(3));
                            let weights = &panel[line * run..][..run];
                            for k in 0..run {
                                add_outer(simd, &mut tile, [a[k], b[k], c[k], d[k]], &weights[k]);
                            }
                        }
                        for (row, mut sums) in tile.into_iter().enumerate() {
                            if row < starts.len() {
                                if let Some(shortcut) = shortcut {
                                    for (sum, passed) in sums.iter_mut().zip(load(simd, &first(&shortcut[at..]))) {
                                        *sum += passed;
                                    }
                                }
                                if extras.relu {
                                    for sum in &mut sums {
                                        *sum = sum.max(f32x8::splat(simd, 0.0));
                                    }
                                }
                                let to = &mut result[at..at + outputs - column];
                                match to.first_chunk_mut() {
                                    Some(whole) => *whole = unload(sums),
                                    None => to.copy_from_slice(&unload(sums)[..outputs - column]),
                                }
                                at += outputs;
                            }
                        }
                    }
                }
            }
        });
    }

    /// Adds each window times its errors to `[depth + 1, outputs]`, and the errors alone to its last row.
    pub fn correlate(&self, errors: &[f32], result: &mut [f32]) {
        let Self { ref starts, pitch, run, lines, .. } = *self;
        let (padded, outputs) = (&*self.padded, errors.len() / starts.len());
        let tiles_a_line = run.div_ceil(ROWS);
        let mut add = |row: usize, column: usize, sums: Row| {
            let totals = &mut result[row * outputs + column..(row + 1) * outputs];
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        };
        let mut rows: Vec<Row> = Vec::with_capacity(STRETCH);
        dispatch!(Level::new(), simd => {
            let zero = load(simd, &[0.0; COLUMNS]);
            for (starts, errors) in starts.chunks(STRETCH).zip(errors.chunks(STRETCH * outputs)) {
                for column in (0..outputs).step_by(COLUMNS) {
                    rows.clear();
                    rows.extend(errors.chunks_exact(outputs).map(|errors| first(&errors[column..])));
                    for index in 0..lines * tiles_a_line {
                        let (line, offset) = (index / tiles_a_line, index % tiles_a_line * ROWS);
                        let (from, mut tile) = (&padded[line * pitch + offset..], [zero; ROWS]);
                        for (&start, errors) in starts.iter().zip(&rows) {
                            add_outer(simd, &mut tile, first(&from[start..]), errors);
                        }
                        // A line's last tile may reach past it.
                        for (row, sums) in tile.into_iter().enumerate() {
                            if offset + row < run {
                                add(line * run + offset + row, column, unload(sums));
                            }
                        }
                    }
                    let mut sums = zero;
                    for errors in &rows {
                        for (sum, error) in sums.iter_mut().zip(load(simd, errors)) {
                            *sum += error;
                        }
                    }
                    add(lines * run, column, unload(sums));
                }
            }
        });
    }
}
