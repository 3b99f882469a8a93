//! Drawn shapes: ten classes of picture that need no download.

use rand::RngExt;

use crate::random::stream;
use crate::spec::{Picture, SIDE};

/// The classes.
pub const NAMES: [&str; 10] = [
    "disc",
    "ring",
    "square",
    "frame",
    "triangle",
    "diamond",
    "plus",
    "cross",
    "two rows",
    "two columns",
];

/// Whether (x, y) is inside each shape, which fits the square from −1 to 1.
const SHAPES: [fn(f32, f32) -> bool; 10] = [
    |x, y| x.hypot(y) < 1.0,
    |x, y| (0.55..1.0).contains(&x.hypot(y)),
    |x, y| x.abs().max(y.abs()) < 0.9,
    |x, y| (0.5..0.9).contains(&x.abs().max(y.abs())),
    |x, y| y < 0.9 && 2.0 * x.abs() < y + 1.0,
    |x, y| x.abs() + y.abs() < 1.0,
    |x, y| x.abs().min(y.abs()) < 0.25 && x.abs().max(y.abs()) < 1.0,
    |x, y| (x.abs() - y.abs()).abs() < 0.35 && x.hypot(y) < 1.2,
    |x, y| x.abs() < 1.0 && (0.25..0.75).contains(&y.abs()),
    |x, y| y.abs() < 1.0 && (0.25..0.75).contains(&x.abs()),
];

/// The picture of this number in a named series: a light shape on a dark, noisy ground, or the reverse.
pub fn draw(series: &str, number: usize) -> Picture {
    let (mut rng, label) = (stream(0, series, number as u32), number % SHAPES.len());
    let radius = rng.random_range(7.0..12.0_f32);
    let [centre_x, centre_y] = [(); 2].map(|()| rng.random_range(radius..SIDE as f32 - radius));
    let mut colours =
        [20..110_u8, 140..230].map(|range| [(); 3].map(|()| rng.random_range(range.clone())));
    colours.rotate_left(rng.random_range(..2_usize));
    Picture::from_fn(Some(label), |colour, x, y| {
        let inside = SHAPES[label]((x as f32 - centre_x) / radius, (y as f32 - centre_y) / radius);
        colours[usize::from(inside)][colour] - 20 + rng.random_range(..40_u8)
    })
}
