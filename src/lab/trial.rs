//! Trying a device out: whether it gets right answers, and how fast.

use burn::tensor::{Device, Tensor};
use rand::RngExt;
use web_time::Instant;

use crate::device::{floats, read};
use crate::model::loss::binary_cross_entropy;
use crate::random::stream;
use crate::spec::{Network, Training};
use crate::train::Learner;
use crate::{Error, Result};

/// Training on made-up questions, with the code that the labs run.
pub struct Drill {
    network: Network,
    learner: Learner,
    questions: Vec<Vec<u32>>,
    /// Whether to leave out the fused recurrence.
    pub plain: bool,
}

impl Drill {
    /// One batch of questions of `pieces` pieces each, from a vocabulary of this size.
    pub fn new(
        network: Network,
        training: Training,
        vocabulary: u32,
        pieces: usize,
        device: &Device,
    ) -> Self {
        let layout = network.layout(vocabulary as usize);
        let mut rng = stream(0, "drill", 0);
        let mut question = |_| (0..pieces).map(|_| rng.random_range(..vocabulary)).collect();
        Self {
            network,
            learner: Learner::new(&layout, layout.draw(0), training, 0, device),
            questions: (0..training.batch).map(&mut question).collect(),
            plain: false,
        }
    }

    /// The size of the default experiment's steps.
    pub fn typical(device: &Device) -> Self {
        Self::new(Network::default(), Training::default(), 10_000, 16, device)
    }

    /// Takes steps, then reads their losses.
    pub async fn steps(&mut self, count: usize) -> Result<Vec<f32>> {
        let questions: Vec<&[u32]> = self.questions.iter().map(Vec::as_slice).collect();
        let targets: Vec<f32> = (0..questions.len()).map(|index| (index % 2) as f32).collect();
        let mut step = |_| {
            self.learner.learn(u32::MAX, |params, pass| {
                pass.plain = self.plain;
                let targets = floats(targets.clone(), [questions.len()], params.device());
                binary_cross_entropy(self.network.forward(params, &questions, pass), targets)
            })
        };
        read(Tensor::cat((0..count).map(&mut step).collect(), 0)).await
    }
}

/// Refuses a device on which a few training steps end elsewhere than on the CPU.
pub async fn check(device: &Device) -> Result<()> {
    let losses = async |device: &Device| {
        let training = Training { batch: 4, step: 0.01, ..Training::default() };
        Drill::new(Network::default(), training, 32, 8, device).steps(3).await
    };
    let (found, known) = (losses(device).await?, losses(&Device::flex()).await?);
    if found.iter().zip(&known).all(|(found, known)| (found - known).abs() < 1e-3) {
        return Ok(());
    }
    Err(Error::Device(format!("it computed {found:?} where the answer is {known:?}")))
}

/// The work's result, and the best of a few timings in milliseconds. The first call only warms up, and
/// slow work is timed once.
pub async fn time<T>(mut work: impl AsyncFnMut() -> Result<T>) -> Result<(T, f64)> {
    let result = work().await?;
    let (begun, mut best) = (Instant::now(), f64::INFINITY);
    for _ in 0..5 {
        let clock = Instant::now();
        work().await?;
        best = best.min(clock.elapsed().as_secs_f64() * 1000.0);
        if begun.elapsed().as_millis() > 100 {
            break;
        }
    }
    Ok((result, best))
}
