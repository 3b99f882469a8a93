//! Simulated acoustic emission: plausible signals, and as many as are wanted.
//!
//! A source shakes a plate. A resonant sensor picks that up, and its amplifier adds noise. Each signal is
//! a function of its number alone.

use std::f32::consts::TAU;

use rand::RngExt;

use super::signals::{SAMPLES, Signal};
use crate::random::{Rng, stream};

/// The kinds of source.
pub const CLASSES: [&str; 4] = ["crack", "friction", "leak", "electrical spike"];
/// Samples in a microsecond.
const RATE: f32 = 10.0;

/// A damped resonance, as a two-pole filter.
struct Mode {
    feedback: [f32; 2],
    gain: f32,
    last: [f32; 2],
}

impl Mode {
    /// Rings at this many kilohertz, and fades by 1/e in this many microseconds.
    fn new(kilohertz: f32, fading: f32, gain: f32) -> Self {
        let (turn, kept) = (TAU * kilohertz / (1000.0 * RATE), (-1.0 / (fading * RATE)).exp());
        Self {
            feedback: [2.0 * kept * turn.cos(), -kept * kept],
            gain: gain * turn.sin(),
            last: [0.0; 2],
        }
    }

    fn next(&mut self, push: f32) -> f32 {
        let value =
            self.gain * push + self.feedback[0] * self.last[0] + self.feedback[1] * self.last[1];
        self.last = [value, self.last[0]];
        value
    }
}

fn start(number: usize) -> (Rng, usize) {
    let mut rng = stream(0, "simulator", number as u32);
    // Faults are not equally common, which is why a training set has to be balanced.
    let label = [0, 0, 0, 0, 1, 1, 1, 2, 2, 3][rng.random_range(..10_usize)];
    (rng, label)
}

/// The class of the signal of this number.
pub fn label(number: usize) -> usize {
    start(number).1
}

/// The signal of this number.
pub fn signal(number: usize) -> Signal {
    let (mut rng, label) = start(number);
    // The modes that each source excites, in kilohertz, and their fading in microseconds.
    let (typical, fading) = match label {
        0 => ([350.0, 500.0, 680.0], 6.0..25.0),
        1 => ([110.0, 170.0, 260.0], 3.0..12.0),
        2 => ([250.0, 450.0, 800.0], 0.8..3.0),
        _ => ([700.0, 1300.0, 2200.0], 0.1..0.8),
    };
    let mut modes = typical.map(|kilohertz: f32| {
        Mode::new(
            kilohertz * rng.random_range(0.8..1.2),
            rng.random_range(fading.clone()),
            rng.random_range(0.4..1.0),
        )
    });
    // A spike comes in through the cable, and hardly touches the sensor.
    let mut sensor =
        Mode::new(rng.random_range(280.0..340.0), 6.0, if label == 3 { 0.002 } else { 0.02 });
    let (onset, length) = (rng.random_range(100..350_usize), rng.random_range(150.0..600.0));
    let mut wave: Vec<f32> = (0..SAMPLES)
        .map(|time| {
            let (since, noise) = (time as f32 - onset as f32, rng.random::<f32>() - 0.5);
            let push = match label {
                // A crack or a spike is one blow. Rubbing swells and fades, and a leak never stops.
                0 | 3 => f32::from(time == onset),
                1 => noise * (since * (length - since)).max(0.0) / (length * length),
                _ => noise,
            };
            // The tiny constant keeps a faded mode clear of subnormal numbers, which are slow.
            let plate: f32 = modes.iter_mut().map(|mode| mode.next(push + 1e-12)).sum();
            plate + sensor.next(plate)
        })
        .collect();
    let peak = wave.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    let (gain, hiss) =
        (rng.random_range(-2.5..0.0_f32).exp() / peak, rng.random_range(0.002..0.02));
    wave.iter_mut().for_each(|value| *value = *value * gain + hiss * (rng.random::<f32>() - 0.5));
    Signal { wave, label }
}
