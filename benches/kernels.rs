//! Times each workload natively, with the fused kernels and with burn's own operations in their place.
//!
//! `cargo bench --bench kernels`; add `--features webgpu` for the machine's GPU as well.

use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use lectern::data::Store;
use lectern::device::{self, Device};
use lectern::lab::trial::Trial;
use lectern::spec::{Workload, device::DeviceKind};

/// The one file that a workload needs.
struct ResNet164;

impl Store for ResNet164 {
    fn find<'a>(&'a self, _: &'a str) -> LocalBoxFuture<'a, Result<Option<Vec<u8>>, String>> {
        Box::pin(async {
            Ok(Some(include_bytes!("../static/models/resnet164.safetensors").into()))
        })
    }
}

/// The median of nine timings after three to warm up, in milliseconds. Inference has no plain form here.
async fn median(workload: Workload, plain: bool, device: &Device) -> lectern::Result<Option<f64>> {
    let mut trial = Trial::new(workload, &ResNet164, device).await?;
    match &mut trial {
        Trial::Training(drill, _) => drill.plain = plain,
        Trial::Answers(..) if plain => return Ok(None),
        Trial::Answers(..) => {}
    }
    let mut times = Vec::new();
    for _ in 0..12 {
        times.push(trial.run().await?);
    }
    times[3..].sort_unstable_by(f64::total_cmp);
    Ok(Some(times[7]))
}

async fn bench(kind: DeviceKind) -> lectern::Result<()> {
    let device = device::open(kind).await?;
    for (workload, name) in Workload::ALL {
        print!("{:7}{name:16}", kind.label());
        for (plain, form) in [(false, "fused"), (true, "plain")] {
            if let Some(ms) = median(workload, plain, &device).await? {
                print!("  {form} {ms:8.2} ms");
            }
        }
        println!();
    }
    Ok(())
}

fn main() {
    for kind in [DeviceKind::WebGpu, DeviceKind::Cpu] {
        block_on(bench(kind)).unwrap_or_else(|error| eprintln!("{}: {error}", kind.label()));
    }
}
