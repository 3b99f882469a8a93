//! The protocol between the page and a worker.
//!
//! The page posts `(job, Request)` with a job number that it never uses again. The worker posts any
//! number of `(job, Reply)`, and always ends the job with [`Reply::Done`] or [`Reply::Failed`]. The
//! page drops replies to jobs that it has abandoned, so nothing stale lands on newer work.
//!
//! Files go beside the requests, as blobs: see `web/js/files.js`. A request names them by path.

use serde::{Deserialize, Serialize};

use super::device::Work;
use super::{
    Activation, Catalogue, Classification, Columns, DataSet, Event, Experiment, Explanation,
};
use super::{Facts, Judgement, Look, Picture, Preview, Setup, Sighting, Slid, Slide, Source};
use super::{Specimen, Subject, Survey, Workload};

/// Ties replies to their request.
pub type Job = u32;

/// The job that stands for the worker itself: `Done` once it listens, `Failed` if it dies.
pub const WORKER: Job = 0;

/// Names a model of texts by its file's path in the store.
pub type ModelId = String;

/// The scorer that Lectern ships.
pub const SHIPPED: &str = "models/scorer.safetensors";

/// Something for a worker to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Request {
    /// Check the device against known answers.
    Check,
    /// Time a short piece of this work. Replies [`Reply::Timed`].
    Time(Work),
    /// Do one step of a workload. Replies [`Reply::Timed`].
    Bench(Workload),
    /// The experiment that a link's preset and pairs make. Replies [`Reply::Opened`].
    Open { preset: String, pairs: Vec<(String, String)> },
    /// The pairs for a link to an experiment. Replies [`Reply::Linked`].
    Link { preset: String, experiment: Experiment },
    /// Replies [`Reply::Texts`] with the rows of a QR code, `#` for dark, unless the text is too long for one.
    Qr(String),
    /// Replies [`Reply::Catalogue`].
    Catalogue,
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
    /// How a text CNN reads a text. Replies [`Reply::Read`].
    Read { model: ModelId, text: String },
    /// Replies [`Reply::Slid`].
    Slide(Slide),
    /// The training signal of this number in each class. Replies [`Reply::Specimens`].
    Specimens { data: DataSet, number: usize },
    /// Some of a set's validation pictures. Replies [`Reply::Pictures`].
    Samples(DataSet),
    /// Trains these of an experiment's runs, each from the start or from the checkpoint at a path.
    /// Replies [`Reply::Event`], [`Reply::Progress`] and [`Reply::Saved`] until they end. It starts paused.
    Train { experiment: Experiment, runs: Vec<(usize, Option<String>)> },
    /// Steer the training of another job.
    Steer(Job, Command),
    /// CIFAR-10's test images of these numbers, in rising order. Replies [`Reply::Pictures`].
    TestImages(Vec<usize>),
    /// Crop and shrink a picture file. Replies [`Reply::Pictures`].
    Decode { name: String, path: String },
    /// Turn any checkpoint of a ResNet into safetensors. Replies [`Reply::File`].
    Import(String),
    /// Check that a file is a model of texts. Replies [`Reply::Texts`] with its classes.
    Classes(ModelId),
    /// Read one of a person's files, after any that this worker was given before.
    Add { subject: Subject, name: String, path: String },
    /// Make those files a data set. Replies [`Reply::Previewed`], then [`Reply::File`] for each of its files.
    Cut { subject: Subject, columns: Columns },
    /// Make a photo a data set. Replies [`Reply::File`] for each of its files.
    Tile { name: String, path: String },
    /// Make a public set of its files, which lie at `kept/source/` and their names. Replies [`Reply::File`] for each.
    Install { set: DataSet, sources: Vec<Source> },
    /// Score the table that was added. Replies [`Reply::Previewed`], then [`Reply::Progress`] and a
    /// [`Reply::File`] for each piece of the table with its scores.
    ScoreTable { model: ModelId, threshold: Option<f32>, columns: Columns },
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
    Opened(Experiment),
    Linked(Vec<(String, String)>),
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
    Read(Sighting),
    Slid(Slid),
    Specimens(Vec<Specimen>),
    Previewed(Preview),
    File {
        path: String,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    /// A checkpoint from which a run can go on.
    Saved {
        run: usize,
        step: u32,
        #[serde(with = "serde_bytes")]
        file: Vec<u8>,
    },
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
