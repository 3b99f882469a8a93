//! Times a training step with and without the fused recurrence, and ResNet-164, natively.
//!
//! `cargo bench --bench kernels`; add `--features webgpu` for the machine's GPU as well.

use std::time::Instant;

use futures::executor::block_on;
use lectern::device::{self, Device};
use lectern::lab::{resnet::Classifier, trial::Drill};
use lectern::spec::{Activation, Cell, Network, Picture, Setup, Training, device::DeviceKind};
use lectern::weights::Weights;

/// The median of nine timings after three to warm up, in milliseconds.
fn median(mut work: impl FnMut()) -> f64 {
    let mut time = |_| {
        let clock = Instant::now();
        work();
        clock.elapsed().as_secs_f64() * 1000.0
    };
    let mut times: Vec<f64> = (0..12).map(&mut time).collect::<Vec<_>>().split_off(3);
    times.sort_unstable_by(f64::total_cmp);
    times[4]
}

fn bench(name: &str, device: &Device) {
    for (cell, activation) in [
        (Cell::LightGru, Activation::Swish),
        (Cell::Gru, Activation::Tanh),
        (Cell::Lstm, Activation::Tanh),
    ] {
        for pieces in [32, 128] {
            let [fused, plain] = [false, true].map(|plain| {
                let network = Network { cell, activation, dropout: 0.0, ..Network::default() };
                let mut drill = Drill::new(network, Training::default(), 10_000, pieces, device);
                drill.plain = plain;
                median(|| drop(block_on(drill.steps(1)).expect("a working device")))
            });
            println!(
                "{name:7}{:10}{pieces:4} pieces: fused {fused:7.2} ms, plain {plain:7.2} ms",
                cell.label()
            );
        }
    }
    let weights = Weights::from_file(include_bytes!("../static/models/resnet164.safetensors"));
    let classifier =
        Classifier::new(weights.expect("shipped weights"), device).expect("shipped weights");
    for batch in [1, 32] {
        let pictures = vec![Picture { planes: vec![128; 3072], label: None }; batch];
        let ms = median(|| {
            drop(
                block_on(classifier.classify(&pictures, &Setup::default()))
                    .expect("a working device"),
            )
        });
        println!("{name:7}ResNet-164, batch {batch}: {ms:.2} ms");
    }
}

fn main() {
    for kind in [DeviceKind::WebGpu, DeviceKind::Cpu] {
        match block_on(device::open(kind)) {
            Ok(device) => bench(kind.label(), &device),
            Err(error) => eprintln!("{}: {error}", kind.label()),
        }
    }
}
