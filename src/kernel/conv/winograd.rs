//! A 3 × 3 convolution on the CPU with half the multiplications: Winograd's F(4, 3), across the maps
//! (Lavin and Gray, 2016). It is an identity, and differs from the direct sum only in its rounding.
//!
//! Each four pixels of a line, with their two neighbours, are mixed into six planes, and so is each line
//! of a filter. Every plane then needs only a window of three, down the map, and the six results mix
//! back into four pixels. A plane is `[map, four, line, channel]`, so such a window is one run of numbers.

use std::array::from_fn;

use super::tiles::{Windows, panels};
use super::{Extras, Geometry};
use crate::kernel::lanes::{Lanes, Span};
use crate::model::Sweep;

const PIXELS: [[f32; 6]; 6] = [
    [4.0, 0.0, -5.0, 0.0, 1.0, 0.0],
    [0.0, -4.0, -4.0, 1.0, 1.0, 0.0],
    [0.0, 4.0, -4.0, -1.0, 1.0, 0.0],
    [0.0, -2.0, -1.0, 2.0, 1.0, 0.0],
    [0.0, 2.0, -1.0, -2.0, 1.0, 0.0],
    [0.0, 4.0, 0.0, -5.0, 0.0, 1.0],
];
const WEIGHTS: [[f32; 3]; 6] = [
    [1.0 / 4.0, 0.0, 0.0],
    [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
    [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
    [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
    [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
    [0.0, 0.0, 1.0],
];
const RESULTS: [[f32; 6]; 4] = [
    [1.0, 1.0, 1.0, 1.0, 1.0, 0.0],
    [0.0, 1.0, -1.0, 2.0, -2.0, 0.0],
    [0.0, 1.0, 1.0, 4.0, 4.0, 0.0],
    [0.0, 1.0, -1.0, 8.0, -8.0, 1.0],
];
/// Maps are taken in groups of about this many pixels, whose planes stay in the cache.
const GROUP: usize = 512;

pub fn suits(
    Geometry { from, window, padding, stride, spread, inputs, outputs, .. }: Geometry,
) -> bool {
    let plain = (window, padding, stride, spread) == ([3, 3], [1, 1], 1, 1);
    plain && from[1].is_multiple_of(4) && inputs.min(outputs) >= 8
}

/// A matrix times a vector. With a constant matrix, the compiler drops its zeros and ones.
#[inline(always)]
fn mix<const I: usize, const O: usize>(
    matrix: impl Fn(usize, usize) -> f32,
    x: impl Fn(usize) -> Lanes,
) -> [Lanes; O] {
    let (mut inputs, mut sums) = ([Lanes::ZERO; I], [Lanes::splat(-0.0); O]);
    for (column, input) in inputs.iter_mut().enumerate() {
        *input = x(column);
    }
    for (row, sum) in sums.iter_mut().enumerate() {
        for (column, &input) in inputs.iter().enumerate() {
            if matrix(row, column) != 0.0 {
                *sum += input * matrix(row, column);
            }
        }
    }
    sums
}

/// Some maps of a batch, and the planes that they make.
#[derive(Clone, Copy)]
struct Group {
    first: usize,
    maps: usize,
    down: usize,
    across: usize,
}

impl Group {
    fn all(Geometry { batch, from: [down, across], .. }: Geometry) -> impl Iterator<Item = Self> {
        let size = GROUP.div_ceil(down * across);
        (0..batch).step_by(size).map(move |first| Self {
            first,
            maps: size.min(batch - first),
            down,
            across,
        })
    }

    /// The pixels in a plane that has `border` more lines above and below.
    fn plane(self, border: usize) -> usize {
        self.maps * self.across / 4 * (self.down + 2 * border)
    }

    /// Visits each line's first pixel in the batch, and its first in a plane.
    #[inline(always)]
    fn lines(self, border: usize, mut visit: impl FnMut(usize, usize)) {
        for (map, y) in (0..self.maps).flat_map(|map| (0..self.down).map(move |y| (map, y))) {
            let in_plane = map * self.across / 4 * (self.down + 2 * border) + y + border;
            visit(((self.first + map) * self.down + y) * self.across, in_plane);
        }
    }

    /// Visits each four pixels: the first number of their first, and their first number in a plane.
    #[inline(always)]
    fn fours(self, channels: usize, mut visit: impl FnMut(usize, usize, Span)) {
        self.lines(
            0,
            #[inline(always)]
            |pixel, in_plane| {
                for four in 0..self.across / 4 {
                    let (at, in_plane) =
                        ((pixel + 4 * four) * channels, (in_plane + four * self.down) * channels);
                    Span::each(
                        channels,
                        #[inline(always)]
                        |span| visit(at, in_plane, span),
                    );
                }
            },
        );
    }

    /// Mixes the maps into `planes`, and gives each plane's windows.
    fn windows<'a>(
        self,
        x: &[f32],
        channels: usize,
        planes: &'a mut Vec<f32>,
    ) -> impl Iterator<Item = Windows<'a>> + use<'a> {
        let (size, mut line) = (self.plane(1) * channels, vec![0.0; (self.across + 2) * channels]);
        // The borders stay zero from one group to the next, unless the last is smaller.
        if planes.len() != 6 * size {
            *planes = vec![0.0; 6 * size];
        }
        self.lines(1, |pixel, in_plane| {
            line[channels..][..self.across * channels]
                .copy_from_slice(&x[pixel * channels..][..self.across * channels]);
            for four in 0..self.across / 4 {
                let (six, at) =
                    (&line[4 * four * channels..], (in_plane + four * (self.down + 2)) * channels);
                Span::each(
                    channels,
                    #[inline(always)]
                    |span| {
                        let mixed = mix::<6, 6>(
                            |i, j| PIXELS[i][j],
                            #[inline(always)]
                            |j| span.plus(j * channels).load(six),
                        );
                        for (plane, lanes) in mixed.into_iter().enumerate() {
                            span.plus(plane * size + at).store(planes, lanes);
                        }
                    },
                );
            }
        });
        let columns = [self.maps * self.across / 4, self.down + 2, 1, channels];
        let geometry = Geometry::new(columns, [3, 1, channels, 1], Sweep::VALID);
        planes.chunks(size).map(move |plane| Windows::new(plane.into(), geometry))
    }
}

/// As [`Windows::multiply`] on the maps' own windows.
pub fn slide(
    x: &[f32],
    taps: &[&[f32]],
    after: &Extras<&[f32]>,
    geometry: Geometry,
    result: &mut [f32],
) {
    let Geometry { inputs, outputs, .. } = geometry;
    let (tap, mut weights) = (inputs * outputs, vec![0.0; 18 * inputs * outputs]);
    for (line, three) in taps.chunks(3).enumerate() {
        Span::each(
            tap,
            #[inline(always)]
            |span| {
                let mixed = mix::<3, 6>(
                    |i, j| WEIGHTS[i][j],
                    #[inline(always)]
                    |j| span.load(three[j]),
                );
                for (plane, lanes) in mixed.into_iter().enumerate() {
                    span.plus((3 * plane + line) * tap).store(&mut weights, lanes);
                }
            },
        );
    }
    let panels: Vec<_> = weights.chunks(3 * tap).map(|plane| panels(&[plane], outputs)).collect();

    let (mut planes, mut products) = (Vec::new(), Vec::new());
    for group in Group::all(geometry) {
        let size = group.plane(0) * outputs;
        products.resize(6 * size, 0.0);
        for ((windows, panels), products) in
            group.windows(x, inputs, &mut planes).zip(&panels).zip(products.chunks_mut(size))
        {
            windows.multiply(panels, &Extras::bias(None), products);
        }
        group.fours(
            outputs,
            #[inline(always)]
            |at, in_plane, span| {
                let four = mix::<6, 4>(
                    |i, j| RESULTS[i][j],
                    #[inline(always)]
                    |j| span.plus(j * size + in_plane).load(&products),
                );
                let bias = after.bias.map_or(Lanes::ZERO, |bias| span.load(bias));
                for (pixel, mut sum) in four.into_iter().enumerate() {
                    let span = span.plus(at + pixel * outputs);
                    sum += after.shortcut.map_or(bias, |shortcut| bias + span.load(shortcut));
                    span.store(result, if after.relu { sum.fast_max(Lanes::ZERO) } else { sum });
                }
            },
        );
    }
}

/// As [`Windows::correlate`]. The errors and the gradient go through the same mixes, transposed.
pub fn correlate(x: &[f32], errors: &[f32], geometry: Geometry, result: &mut [f32]) {
    let Geometry { inputs, outputs, .. } = geometry;
    let (tap, mut planes, mut mixed) = (inputs * outputs, Vec::new(), Vec::new());
    let mut sums: [Vec<f32>; 6] = from_fn(|_| vec![0.0; 3 * tap + outputs]);
    for group in Group::all(geometry) {
        let size = group.plane(0) * outputs;
        mixed.resize(6 * size, 0.0);
        group.fours(
            outputs,
            #[inline(always)]
            |at, in_plane, span| {
                let six = mix::<4, 6>(
                    |i, j| RESULTS[j][i],
                    #[inline(always)]
                    |j| span.plus(at + j * outputs).load(errors),
                );
                for (plane, lanes) in six.into_iter().enumerate() {
                    span.plus(plane * size + in_plane).store(&mut mixed, lanes);
                }
            },
        );
        for ((windows, errors), sums) in
            group.windows(x, inputs, &mut planes).zip(mixed.chunks(size)).zip(&mut sums)
        {
            windows.correlate(errors, sums);
        }
    }
    for line in 0..3 {
        Span::each(
            tap,
            #[inline(always)]
            |span| {
                let three = mix::<6, 3>(
                    |i, j| WEIGHTS[j][i],
                    #[inline(always)]
                    |j| span.plus(line * tap).load(&sums[j]),
                );
                for (column, lanes) in three.into_iter().enumerate() {
                    span.plus((3 * line + column) * tap).store(result, lanes);
                }
            },
        );
    }
    // Plane 1 takes each error once, so its sum is the bias's gradient.
    result[9 * tap..].copy_from_slice(&sums[1][3 * tap..]);
}
