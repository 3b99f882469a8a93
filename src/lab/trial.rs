//! Trying a device out: whether it gets right answers, and how fast. It runs the code that the labs
//! run, on made-up data.

use std::sync::atomic::{AtomicU16, Ordering};

use burn::tensor::{Device, Tensor};
use rand::RngExt;
use web_time::Instant;

use super::resnet::{Classifier, input};
use crate::data::Store;
use crate::device::{floats, read};
use crate::kernel::is_cpu;
use crate::model::{Pass, cnn::Cnn, resnet::ResNet};
use crate::random::stream;
use crate::spec::device::Work;
use crate::spec::{
    Activation, BANDS, Cell, Network, NetworkId, Optimiser, Picture, STRETCH, Scaling,
};
use crate::spec::{Setup, SmallNet, TextNet, Training, Workload};
use crate::train::Learner;
use crate::weights::{Layout, Params};
use crate::{Error, Result};

const VOCABULARY: usize = 10_000;

/// Gives a batch's logits.
type Forward = Box<dyn Fn(&Params, &mut Pass) -> Tensor<2>>;

/// Training on one batch, again and again.
pub struct Drill {
    learner: Learner,
    training: Training,
    forward: Forward,
    /// Whether to leave out the fused kernels.
    pub plain: bool,
}

fn texts(count: u32, pieces: usize, vocabulary: usize) -> Vec<Vec<u32>> {
    let mut rng = stream(0, "drill", 0);
    (0..count)
        .map(|_| (0..pieces).map(|_| rng.random_range(..vocabulary as u32)).collect())
        .collect()
}

fn pictures(count: u32) -> Vec<Picture> {
    let mut rng = stream(0, "drill", 0);
    (0..count).map(|_| Picture::from_fn(None, |_, _, _| rng.random())).collect()
}

/// Adam, with nothing added.
fn steady(batch: u32) -> Training {
    Training { batch, step: 0.001, clip: 0.0, ..Training::default() }
}

impl Drill {
    fn new(layout: Layout, training: Training, device: &Device, forward: Forward) -> Self {
        Self {
            learner: Learner::new(&layout, layout.draw(0), training, 0, device),
            training,
            forward,
            plain: false,
        }
    }

    fn recurrent(
        network: Network,
        training: Training,
        vocabulary: usize,
        pieces: usize,
        device: &Device,
    ) -> Self {
        let texts = texts(training.batch, pieces, vocabulary);
        let forward = move |params: &Params, pass: &mut Pass| {
            network.forward(params, &texts.iter().map(Vec::as_slice).collect::<Vec<_>>(), pass)
        };
        Self::new(network.layout(vocabulary, 1), training, device, Box::new(forward))
    }

    fn text_cnn(
        net: TextNet,
        batch: u32,
        vocabulary: usize,
        pieces: usize,
        device: &Device,
    ) -> Self {
        let texts = texts(batch, pieces, vocabulary);
        let forward = move |params: &Params, pass: &mut Pass| {
            net.forward(params, &texts.iter().map(Vec::as_slice).collect::<Vec<_>>(), pass)
        };
        Self::new(net.layout(vocabulary, 4), steady(batch), device, Box::new(forward))
    }

    fn cnn(batch: u32, device: &Device) -> Self {
        let (cnn, pictures) = (Cnn::for_pictures(10), pictures(batch));
        let forward = move |params: &Params, pass: &mut Pass| {
            cnn.forward(params, input(&pictures, Scaling::Cifar, params.device()), pass)
        };
        Self::new(cnn.layout(), steady(batch), device, Box::new(forward))
    }

    fn resnet(net: SmallNet, batch: u32, device: &Device) -> Self {
        let (network, pictures) = (ResNet::small(net, 10), pictures(batch));
        let (layout, training) = (
            network.layout(),
            Training { optimiser: Optimiser::Momentum, step: 0.01, ..steady(batch) },
        );
        let forward = move |params: &Params, pass: &mut Pass| {
            network.forward(params, input(&pictures, Scaling::Cifar, params.device()), pass)
        };
        Self::new(layout, training, device, Box::new(forward))
    }

    fn signals(device: &Device) -> Self {
        let cnn = Cnn::for_signals(8, 6);
        let forward = move |params: &Params, pass: &mut Pass| {
            cnn.forward(
                params,
                floats(vec![0.5; 32 * BANDS], [32, BANDS, 1, 1], params.device()),
                pass,
            )
        };
        Self::new(cnn.layout(), steady(32), device, Box::new(forward))
    }

    /// Takes steps, then reads their losses.
    pub async fn steps(&mut self, count: usize) -> Result<Vec<f32>> {
        let mut step = |_| {
            self.learner.learn(self.training.step, |params, pass| {
                pass.plain = self.plain;
                let logits = (self.forward)(params, pass);
                let [batch, classes] = logits.dims();
                pass.cross_entropy(
                    logits,
                    &(0..batch).map(|row| row % classes.max(2)).collect::<Vec<_>>(),
                )
            })
        };
        let mut losses: Vec<_> = (0..count).map(&mut step).collect();
        read(if count == 1 { losses.remove(0) } else { Tensor::cat(losses, 0) }).await
    }
}

/// A workload, set up.
pub enum Trial {
    /// Training steps, this many at a time.
    Training(Box<Drill>, usize),
    /// Answers to these pictures.
    Answers(Box<Classifier>, Vec<Picture>),
}

impl Trial {
    /// Sets a workload up.
    pub async fn new(workload: Workload, store: &dyn Store, device: &Device) -> Result<Self> {
        let recurrent = |cell, pieces| {
            let network =
                Network { cell, activation: Activation::Tanh, dropout: 0.0, ..Network::default() };
            Drill::recurrent(network, steady(64), VOCABULARY, pieces, device)
        };
        let drill = match workload {
            Workload::GruTrain => recurrent(Cell::Gru, 32),
            Workload::LongGruTrain => recurrent(Cell::Gru, 128),
            Workload::LstmTrain => recurrent(Cell::Lstm, 32),
            Workload::LongLstmTrain => recurrent(Cell::Lstm, 128),
            Workload::CnnTrain => Drill::cnn(32, device),
            Workload::TextCnnTrain => Drill::text_cnn(
                TextNet { dropout: 0.0, word_dropout: 0.0, ..TextNet::default() },
                64,
                VOCABULARY,
                56,
                device,
            ),
            Workload::Resnet20Train => {
                Drill::resnet(SmallNet { blocks: 3, stride: 1, ..SmallNet::default() }, 32, device)
            }
            Workload::OnePicture | Workload::ManyPictures => {
                let classifier = Classifier::load(&NetworkId::default(), store, device).await?;
                return Ok(Self::Answers(
                    classifier.into(),
                    pictures(if workload == Workload::OnePicture { 1 } else { 32 }),
                ));
            }
        };
        Ok(Self::Training(drill.into(), 1))
    }

    /// Sets up a piece of a lab's work. Training reads its losses back only now and then, so this does too.
    pub async fn typical(work: Work, store: &dyn Store, device: &Device) -> Result<Self> {
        Ok(match work {
            Work::Recurrent => Self::Training(
                Drill::recurrent(Network::default(), Training::default(), VOCABULARY, 16, device)
                    .into(),
                4,
            ),
            Work::Cnn => Self::Training(Drill::cnn(32, device).into(), 4),
            Work::Signals => Self::Training(Drill::signals(device).into(), STRETCH as usize),
            Work::ResNet => Self::new(Workload::OnePicture, store, device).await?,
        })
    }

    /// Does the work once, and gives the milliseconds that it took.
    pub async fn run(&mut self) -> Result<f64> {
        let clock = Instant::now();
        match self {
            Self::Training(drill, count) => drop(drill.steps(*count).await?),
            Self::Answers(classifier, pictures) => {
                drop(classifier.classify(pictures, &Setup::default()).await?)
            }
        }
        Ok(clock.elapsed().as_secs_f64() * 1000.0)
    }
}

/// Refuses a device on which a few training steps, of networks that use every kernel, end elsewhere than on the CPU.
pub async fn check(device: &Device) -> Result<()> {
    let losses = async |device: &Device| {
        let drills = [
            Drill::recurrent(
                Network::default(),
                Training { batch: 4, step: 0.01, ..Training::default() },
                32,
                8,
                device,
            ),
            Drill::text_cnn(
                TextNet { vector: 8, filters: 8, ..TextNet::default() },
                4,
                32,
                8,
                device,
            ),
            Drill::resnet(SmallNet { width: 8, stride: 4, ..SmallNet::default() }, 4, device),
        ];
        let mut losses = Vec::new();
        for mut drill in drills {
            losses.extend(drill.steps(2).await?);
        }
        Ok::<_, Error>(losses)
    };
    let (found, known) = (losses(device).await?, losses(&Device::flex()).await?);
    if found.iter().zip(&known).all(|(found, known)| (found - known).abs() < 2e-3) {
        return Ok(());
    }
    Err(Error::Device(format!("it computed {found:?} where the answer is {known:?}")))
}

/// Refuses a GPU that gets one small sum wrong. It is quick enough to follow every slice of training.
pub async fn spot_check(device: &Device) -> Result<()> {
    // Another number each time, so that a buffer's old content cannot pass.
    static TURN: AtomicU16 = AtomicU16::new(0);
    let x = f32::from(TURN.fetch_add(1, Ordering::Relaxed));
    if is_cpu(device) || read(floats(vec![x; 4], [4], device) + 1.0).await? == [x + 1.0; 4] {
        return Ok(());
    }
    Err(Error::Device("it has begun to give wrong answers".into()))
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
