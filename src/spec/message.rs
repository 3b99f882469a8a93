//! The protocol between the page and a worker.
//!
//! The page posts `(job, Request)` with a job number that it never uses again. The worker posts any
//! number of `(job, Reply)`, and always ends the job with [`Reply::Done`] or [`Reply::Failed`]. The
//! page drops replies to jobs that it has abandoned, so nothing stale lands on newer work.

use serde::{Deserialize, Serialize};

use super::device::Work;
use super::{Activation, Classification, DataSet, Event, Experiment, Explanation};
use super::{Facts, Judgement, Look, Picture, Setup, Survey};

/// Ties replies to their request.
pub type Job = u32;

/// The job that stands for the worker itself: `Done` once it listens, `Failed` if it dies.
pub const WORKER: Job = 0;

/// Names a question model in a worker.
pub type ModelId = u32;

/// The scorer that Lectern ships.
pub const SHIPPED: ModelId = 0;

/// Something for a worker to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Request {
    /// Check the device against known answers.
    Check,
    /// Time a short piece of this work. Replies [`Reply::Timed`].
    Time(Work),
    /// Replies [`Reply::Catalogue`].
    Catalogue,
    /// Keep a trained model's file for scoring, or free it.
    Keep {
        model: ModelId,
        #[serde(with = "serde_bytes")]
        file: Option<Vec<u8>>,
    },
    /// Replies [`Reply::Judged`].
    Score { model: ModelId, texts: Vec<String> },
    /// Replies [`Reply::Explained`]. Without a unit, the one whose state moves most is shown.
    Explain { model: ModelId, text: String, unit: Option<usize> },
    /// Score the validation rows. Replies [`Reply::Surveyed`].
    Survey { model: ModelId, data: DataSet },
    /// The text of these validation rows. Replies [`Reply::Texts`].
    Reveal { data: DataSet, rows: Vec<usize> },
    /// Replies [`Reply::Curves`], with swish as x σ(β x).
    Curves { beta: f32 },
    /// Replies [`Reply::Event`] and [`Reply::Progress`] until every run ends. It starts paused.
    Train(Experiment),
    /// Steer the training of another job.
    Steer(Job, Command),
    /// CIFAR-10's test images of these numbers, in rising order. Replies [`Reply::Pictures`].
    TestImages(Vec<usize>),
    /// Crop and shrink a picture file. Replies [`Reply::Pictures`].
    Decode {
        name: String,
        #[serde(with = "serde_bytes")]
        file: Vec<u8>,
    },
    /// Turn any checkpoint of a ResNet into safetensors. Replies [`Reply::Imported`].
    Import(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Keep a ResNet's safetensors file as [`NetworkId::Own`](super::NetworkId::Own), or free it.
    Own {
        id: u32,
        #[serde(with = "serde_bytes")]
        file: Option<Vec<u8>>,
    },
    /// Time one picture, once the network is warm. Replies [`Reply::Classified`].
    Classify { setup: Setup, picture: Picture },
    /// Replies [`Reply::Looked`], with the maps of the block that is `open`.
    Look { setup: Setup, picture: Picture, open: Option<usize> },
    /// Classify one shard of the test images. Replies [`Reply::Guesses`].
    Evaluate { setup: Setup, shard: usize },
}

/// The training buttons.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Go on until told otherwise.
    Run,
    /// Wait.
    Pause,
    /// Take one step in each run, then wait.
    Step,
    /// End the job and free its memory.
    Stop,
}

/// A worker's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Reply {
    /// Milliseconds for one piece of the work.
    Timed(f64),
    Catalogue(Catalogue),
    Judged(Vec<Judgement>),
    Explained(Option<Explanation>),
    Surveyed(Survey),
    Texts(Vec<String>),
    Curves(Vec<Curve>),
    Event(Event),
    Progress(Progress),
    /// Training has obeyed a pause or finished a single step.
    Waiting,
    Pictures(Vec<Picture>),
    Imported(#[serde(with = "serde_bytes")] Vec<u8>),
    Classified {
        facts: Facts,
        answer: Classification,
        ms: f64,
    },
    Looked(Look),
    /// Each image's class, and the network's guess.
    Guesses(Vec<(usize, usize)>),
    Done,
    Failed(String),
}

/// How far an experiment has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1.
    pub share: f64,
    /// An estimate, once there is enough to go on.
    pub seconds_left: Option<f64>,
}

/// The public data sets that are installed, and their shards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Catalogue {
    /// Quora's questions.
    pub quora: Option<QuestionShards>,
    /// CIFAR-10's first training batch and its test batch.
    pub cifar10: bool,
    /// The [`PUBLISHED`](super::PUBLISHED) networks.
    pub published: bool,
}

/// The sizes of a question set's parts, in rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct QuestionShards {
    pub training: Vec<usize>,
    pub validation: usize,
    pub test: usize,
}

/// An activation and its derivative, sampled evenly from −[`Curve::REACH`] to [`Curve::REACH`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Curve {
    pub activation: Activation,
    pub values: Vec<f32>,
    pub slopes: Vec<f32>,
}

impl Curve {
    /// How far from zero the samples go.
    pub const REACH: f64 = 5.0;
    /// The number of samples. The middle one is at zero.
    pub const SAMPLES: usize = 201;

    /// Where a sample is taken.
    pub fn x(index: usize) -> f64 {
        (2.0 * index as f64 / (Self::SAMPLES - 1) as f64 - 1.0) * Self::REACH
    }
}
