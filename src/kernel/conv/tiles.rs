//! The convolution's arithmetic. With channels last, each row of a window is one run of numbers, so
//! nothing has to be gathered: small tiles of the result are summed in registers, straight from the maps.

use std::borrow::Cow;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

/// A tile's size: as much as sixteen SIMD registers hold, with room to work.
const ROWS: usize = 4;
const COLUMNS: usize = if cfg!(target_family = "wasm") { 8 } else { 16 };
/// The weights' gradient is summed over this many windows at a time, which stay in the cache.
const STRETCH: usize = 128;

type Row = [f32; COLUMNS];

/// Adds the sum of a ⊗ b over the terms to `start`.
#[inline(always)]
fn add_outer<'a, S: Simd>(
    simd: S,
    start: &mut [Row; ROWS],
    terms: impl Iterator<Item = ([f32; ROWS], &'a Row)>,
) {
    let mut tile = [[f32x8::splat(simd, 0.0); COLUMNS / 8]; ROWS];
    for (a, b) in terms {
        for (row, a) in tile.iter_mut().zip(a) {
            for (sum, b) in row.iter_mut().zip(b.chunks_exact(8)) {
                *sum = f32x8::from_slice(simd, b).mul_add(f32x8::splat(simd, a), *sum);
            }
        }
    }
    for (sum, start) in tile.as_flattened().iter().zip(start.as_flattened_mut().chunks_exact_mut(8))
    {
        (*sum + f32x8::from_slice(simd, start)).store_slice(start);
    }
}

/// The start of some numbers, filled up with zeros.
#[inline(always)]
fn row(values: &[f32]) -> Row {
    values
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|i| values.get(i).copied().unwrap_or(0.0)))
}

/// Padded maps, and every place of the kernel on them.
pub struct Windows<'a> {
    padded: Cow<'a, [f32]>,
    /// Where each window's first number is.
    starts: Vec<usize>,
    /// The distance between two rows of a map.
    pitch: usize,
    size: usize,
    channels: usize,
}

impl<'a> Windows<'a> {
    /// Lays square maps out on a square of side `room`, their pixels `spread` apart, and pads that.
    pub fn new(
        maps: &'a [f32],
        [batch, side, channels]: [usize; 3],
        size: usize,
        stride: usize,
        spread: usize,
        room: usize,
    ) -> Self {
        let (margin, full) = (size / 2, room + size - 1);
        let at = |map: usize, y: usize, x: usize| ((map * full + y) * full + x) * channels;
        let mut padded = Cow::Borrowed(maps);
        if full > side {
            let mut canvas = vec![0.0; at(batch, 0, 0)];
            let run = if spread == 1 { side } else { 1 };
            for (line, pixels) in maps.chunks(side * channels).enumerate() {
                for (x, pixels) in pixels.chunks(run * channels).enumerate() {
                    let start = at(line / side, line % side * spread + margin, x * spread + margin);
                    canvas[start..start + pixels.len()].copy_from_slice(pixels);
                }
            }
            padded = Cow::Owned(canvas);
        }
        let mut starts = Vec::with_capacity(batch * room * room);
        for (map, y) in (0..batch).flat_map(|map| (0..room).step_by(stride).map(move |y| (map, y)))
        {
            starts.extend((0..room).step_by(stride).map(|x| at(map, y, x)));
        }
        Self { padded, starts, pitch: full * channels, size, channels }
    }

    /// `[windows, outputs]`: the bias, plus each window times `weight(output, tap, channel)`.
    pub fn convolve(&self, bias: &[f32], weight: impl Fn(usize, usize, usize) -> f32) -> Vec<f32> {
        let (outputs, run, taps) = (bias.len(), self.size * self.channels, self.size * self.size);
        let mut panels = vec![[0.0; COLUMNS]; outputs.div_ceil(COLUMNS) * self.size * run];
        for (output, tap) in (0..outputs).flat_map(|output| (0..taps).map(move |tap| (output, tap)))
        {
            let rows =
                &mut panels[(output / COLUMNS * taps + tap) * self.channels..][..self.channels];
            rows.iter_mut()
                .enumerate()
                .for_each(|(channel, row)| row[output % COLUMNS] = weight(output, tap, channel));
        }

        let (padded, mut result) = (&*self.padded, vec![0.0; self.starts.len() * outputs]);
        dispatch!(Level::new(), simd => {
            for (starts, result) in
                self.starts.chunks(ROWS).zip(result.chunks_mut(ROWS * outputs))
            {
                let starts: [usize; ROWS] =
                    std::array::from_fn(|i| starts[i.min(starts.len() - 1)]);
                for (first, panel) in (0..).step_by(COLUMNS).zip(panels.chunks(self.size * run))
                {
                    let mut tile = [row(&bias[first..]); ROWS];
                    for (line, weights) in panel.chunks_exact(run).enumerate() {
                        let line = |i: usize| &padded[starts[i] + line * self.pitch..][..run];
                        let (a, b, c, d) = (line(0), line(1), line(2), line(3));
                        add_outer(simd, &mut tile, (0..run).map(|k| ([a[k], b[k], c[k], d[k]], &weights[k])));
                    }
                    for (result, sums) in result.chunks_exact_mut(outputs).zip(tile) {
                        match result[first..].first_chunk_mut() {
                            Some(whole) => *whole = sums,
                            None => result[first..].copy_from_slice(&sums[..outputs - first]),
                        }
                    }
                }
            }
        });
        result
    }

    /// `[outputs, channels, size, size]`: each window times its row of `errors`, summed over the windows.
    pub fn correlate(&self, errors: &[f32], outputs: usize) -> Vec<f32> {
        let (run, padded) = (self.size * self.channels, &*self.padded);
        let tiles_a_line = run.div_ceil(ROWS);
        let mut tiles =
            vec![[[0.0; COLUMNS]; ROWS]; outputs.div_ceil(COLUMNS) * self.size * tiles_a_line];
        let mut rows = Vec::with_capacity(STRETCH);
        dispatch!(Level::new(), simd => {
            for (starts, errors) in
                self.starts.chunks(STRETCH).zip(errors.chunks(STRETCH * outputs))
            {
                for (first, panel) in
                    (0..).step_by(COLUMNS).zip(tiles.chunks_mut(self.size * tiles_a_line))
                {
                    rows.clear();
                    rows.extend(errors.chunks(outputs).map(|errors| row(&errors[first..])));
                    for (index, total) in panel.iter_mut().enumerate() {
                        let from = &padded[index / tiles_a_line * self.pitch + index % tiles_a_line * ROWS..];
                        // A line's last tile may reach past it. Those sums are dropped below.
                        let four = |&start: &usize| from[start..].first_chunk().copied().unwrap_or_else(|| last(&from[start..]));
                        add_outer(simd, total, starts.iter().map(four).zip(&rows));
                    }
                }
            }
        });
        let mut result = Vec::with_capacity(outputs * self.size * run);
        for (output, channel) in
            (0..outputs).flat_map(|output| (0..self.channels).map(move |channel| (output, channel)))
        {
            for line in tiles[output / COLUMNS * self.size * tiles_a_line..]
                .chunks(tiles_a_line)
                .take(self.size)
            {
                result.extend(
                    (0..self.size).map(|x| {
                        line.as_flattened()[x * self.channels + channel][output % COLUMNS]
                    }),
                );
            }
        }
        result
    }
}

#[cold]
fn last(values: &[f32]) -> [f32; ROWS] {
    std::array::from_fn(|i| values.get(i).copied().unwrap_or(0.0))
}
