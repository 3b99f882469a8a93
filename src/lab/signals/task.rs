//! Sorting signals by their spectra, as a task for the training loop.

use std::future::ready;
use std::ops::Range;
use std::rc::Rc;

use burn::tensor::{Device, Tensor};
use rand::seq::SliceRandom;
use web_time::Instant;

use super::gather::{Example, Gatherer};
use super::suspects::Records;
use crate::data::signals::Recording;
use crate::device::{floats, read};
use crate::lab::Standard;
use crate::model::{Pass, cnn::Cnn};
use crate::random::stream;
use crate::spec::{BANDS, Metrics, Note, Review, Shift, SignalNet, Stream};
use crate::train::metrics::{Marks, guess, named};
use crate::train::{Rows, Task, Waiting};
use crate::weights::{Layout, Params, Weights};

/// Signals in a batch for prediction.
const BATCH: usize = 512;
/// The most training signals that the error is measured on. It is above any set that a stream builds.
const SAMPLE: usize = 2048;
/// The nearest-case classifier is timed on no more of the stream than this.
const BY_CASES: usize = 4096;

/// A CNN and its signals.
pub struct Signals {
    cnn: Cnn,
    recording: Rc<Recording>,
    batch: usize,
    seed: u32,
    /// The paper's whole system, if this is that.
    system: Option<System>,
    training: Vec<Example>,
    /// The signals that come after the training ones.
    later: Vec<Example>,
    standard: Option<Standard>,
    records: Records,
    /// An epoch, and its order of the training signals.
    order: (u32, Vec<usize>),
    current: Vec<usize>,
}

struct System {
    settings: Stream,
    gatherer: Gatherer,
    passed: bool,
    /// The nearest-case classifier's work on the stream, and the CNN's.
    shifts: [Shift; 2],
}

impl Signals {
    pub fn new(net: SignalNet, recording: Rc<Recording>, batch: usize, seed: u32) -> Self {
        let classes = recording.shards.classes.len();
        let system = |settings| System {
            settings,
            gatherer: Gatherer::new(settings, classes, seed),
            passed: false,
            shifts: Default::default(),
        };
        Self {
            cnn: Cnn::for_signals(net.filters as usize, classes),
            system: net.stream.map(system),
            recording,
            batch,
            seed,
            training: Vec::new(),
            later: Vec::new(),
            standard: None,
            records: Records::default(),
            order: (0, Vec::new()),
            current: Vec::new(),
        }
    }

    /// Signals with their real labels.
    fn examples(&self, numbers: Range<usize>) -> Vec<Example> {
        numbers
            .map(|number| self.recording.example(number))
            .map(|(spectrum, label)| Example { spectrum, label, truth: label })
            .collect()
    }

    /// The number of the first signal that is not for training.
    fn first_later(&self) -> usize {
        match &self.system {
            Some(system) if self.recording.is_endless() => system.gatherer.seen,
            _ => self.recording.shards.training[0],
        }
    }

    /// Without the system, a run chooses nothing on the later signals, so all of them are for the test.
    fn rows(&self, rows: Rows) -> &[Example] {
        let (validation, test) =
            self.later.split_at(if self.system.is_some() { self.later.len() / 2 } else { 0 });
        match rows {
            Rows::Validation if self.system.is_some() => validation,
            Rows::Test => test,
            _ => &self.training[..self.training.len().min(SAMPLE)],
        }
    }

    fn marks<'a>(&self, rows: Rows, logits: &'a [f32]) -> Marks<'a> {
        Marks(logits, self.rows(rows).iter().map(|example| example.label).collect())
    }

    fn logits<'a>(
        &self,
        params: &Params,
        examples: impl Iterator<Item = &'a Example>,
        pass: &Pass,
    ) -> Tensor<2> {
        let mut values =
            examples.map(|example| example.spectrum).collect::<Vec<_>>().into_flattened();
        self.standard.iter().for_each(|standard| standard.apply(&mut values));
        let shape = [values.len() / BANDS, BANDS, 1, 1];
        self.cnn.forward(params, floats(values, shape, params.device()), pass)
    }

    /// A step's examples. Epochs follow each other without a seam, so that every batch is full.
    fn draw(&mut self, step: u32) -> Vec<usize> {
        let (count, first) = (self.training.len() as u64, u64::from(step) * self.batch as u64);
        let mut example = |place: u64| {
            let epoch = (place / count) as u32;
            if self.order.0 != epoch || self.order.1.is_empty() {
                self.order = (epoch, (0..count as usize).collect());
                self.order.1.shuffle(&mut stream(self.seed, "signals", epoch));
            }
            self.order.1[(place % count) as usize]
        };
        let drawn: Vec<usize> = (first..first + self.batch as u64).map(&mut example).collect();
        let kept: Vec<usize> = drawn
            .iter()
            .copied()
            .filter(|&example| !self.records.is_skipped(example, step))
            .collect();
        if kept.is_empty() { drawn } else { kept }
    }
}

impl Task for Signals {
    fn layout(&self) -> Layout {
        self.cnn.layout()
    }

    fn prepare<'a>(&'a mut self, _: &'a Device) -> Waiting<'a, Option<Note>> {
        if let Some(System { gatherer, .. }) =
            self.system.as_mut().filter(|system| !system.gatherer.is_done(&self.recording))
        {
            for _ in 0..25 {
                if !gatherer.is_done(&self.recording) {
                    gatherer.take(&self.recording);
                }
            }
            return Box::pin(ready(Ok(Some(Note::Gathered(gatherer.gauges(&self.recording))))));
        }
        let first = self.first_later();
        self.training = self
            .system
            .as_ref()
            .map_or_else(|| self.examples(0..first), |system| system.gatherer.examples.clone());
        self.later = self.examples(first..first + self.recording.shards.test);
        let spectra: Vec<f32> = self.training.iter().flat_map(|example| example.spectrum).collect();
        (self.standard, self.records) =
            (Some(Standard::of(&spectra, BANDS)), Records::new(self.training.len()));
        Box::pin(ready(Ok(None)))
    }

    fn steps_per_epoch(&self) -> u32 {
        let size = self
            .system
            .as_ref()
            .map_or(self.recording.shards.training[0], |system| system.settings.size as usize);
        size.div_ceil(self.batch) as u32
    }

    fn load_step(&mut self, step: u32) -> Waiting<'_, usize> {
        self.current = self.draw(step);
        Box::pin(ready(Ok(self.current.len())))
    }

    fn loss(&self, params: &Params, pass: &mut Pass) -> Tensor<1> {
        let examples = self.current.iter().map(|&example| &self.training[example]);
        let labels: Vec<usize> = examples.clone().map(|example| example.label).collect();
        pass.cross_entropy(self.logits(params, examples, pass), &labels)
    }

    fn load_rows(&mut self, rows: Rows) -> Waiting<'_, usize> {
        Box::pin(ready(Ok(self.rows(rows).len().div_ceil(BATCH))))
    }

    fn predict(&self, params: &Params, rows: Rows, batch: usize) -> Tensor<1> {
        self.logits(params, self.rows(rows).iter().skip(batch * BATCH).take(BATCH), &rows.pass())
            .flatten(0, 1)
    }

    fn losses(&self, outputs: &[f32]) -> Vec<f32> {
        let losses = self.marks(Rows::Sample, outputs).losses().into_iter().enumerate();
        losses
            .filter(|&(example, _)| !self.records.is_critical(example))
            .map(|(_, loss)| loss)
            .collect()
    }

    fn validate(&self, outputs: &[f32]) -> (f64, Metrics) {
        let accuracy = self.marks(Rows::Validation, outputs).accuracy();
        match self.system {
            Some(_) => (accuracy, named([("accuracy", accuracy)])),
            None => (0.0, named([("training_error", 1.0 - accuracy)])),
        }
    }

    fn test(&self, validation: &[f32], test: &[f32]) -> Metrics {
        let mut metrics = named([("accuracy", self.marks(Rows::Test, test).accuracy())]);
        let validated = self.marks(Rows::Validation, validation).accuracy();
        let Some(System { gatherer, passed, shifts, .. }) = &self.system else {
            metrics.insert("training_error".into(), 1.0 - validated);
            return metrics;
        };
        let (suspects, mislabelled) =
            (self.records.suspects(&self.training), gatherer.gauges(&self.recording).mislabelled);
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        metrics.extend(named([
            ("validation_accuracy", validated),
            ("took_over", (*passed).into()),
            ("critical", suspects.critical as f64),
            ("critical_precision", share(suspects.caught, suspects.critical)),
            ("critical_recall", share(suspects.caught, mislabelled)),
            ("mislabelled", share(mislabelled, self.training.len())),
            ("case_accuracy", share(shifts[0].right, shifts[0].signals)),
            ("stream_accuracy", share(shifts[1].right, shifts[1].signals)),
        ]));
        metrics
    }

    /// With each band's mean and 1 / deviation, which its input has to be standardised by.
    fn export(&self, weights: &Weights, _: &[f32]) -> Option<Weights> {
        let standard = serde_json::to_string(&self.standard.as_ref()?.0).ok()?;
        let metadata = [
            ("classes".into(), self.recording.shards.classes.join("\n")),
            ("standard".into(), standard),
        ];
        Some(Weights { metadata: metadata.into(), ..weights.clone() })
    }

    fn rounds(&self) -> u32 {
        if self.system.is_some() { Stream::ROUNDS } else { 1 }
    }

    fn blame(&mut self, steps: Range<u32>, sample: &[f32]) -> Option<Note> {
        self.system.as_ref()?;
        let (drawn, losses) = (
            steps.clone().flat_map(|step| self.draw(step)).collect(),
            self.marks(Rows::Sample, sample).losses(),
        );
        self.records.blame(
            drawn,
            &losses,
            (self.recording.shards.classes.len() as f32).ln(),
            steps.end,
        );
        Some(Note::Blamed(self.records.suspects(&self.training)))
    }

    fn review(&mut self, sample: &[f32], validation: &[f32]) -> Option<Review> {
        self.system.as_ref()?;
        let (guesses, accuracy) = (
            self.marks(Rows::Sample, sample).guesses(),
            self.marks(Rows::Validation, validation).accuracy(),
        );
        let cleared = self.records.clear(|example| guesses[example].0 == guesses[example].1);
        let system = self.system.as_mut()?;
        system.passed = accuracy >= system.settings.accuracy;
        Some(Review {
            cleared,
            accuracy: accuracy as f32,
            passed: system.passed,
            suspects: self.records.suspects(&self.training),
        })
    }

    /// A recording has only its test signals left to sort. The simulator goes on from those.
    fn operate<'a>(&'a mut self, params: &'a Params) -> Waiting<'a, Option<Note>> {
        Box::pin(async move {
            let Some(System { settings, shifts, gatherer, .. }) = &self.system else {
                return Ok(None);
            };
            let (mut shifts, first) = (shifts.clone(), self.first_later() + self.later.len() / 2);
            let all = if self.recording.is_endless() {
                settings.signals as usize
            } else {
                self.rows(Rows::Test).len()
            };
            let examples = self
                .examples(first + shifts[1].signals..first + all.min(shifts[1].signals + BATCH));
            if examples.is_empty() {
                return Ok(None);
            }
            let mut enter = |shift: usize, guesses: Vec<usize>, work, clock: Instant| {
                let right = guesses
                    .iter()
                    .zip(&examples)
                    .filter(|(guess, example)| **guess == example.truth)
                    .count();
                let Shift { signals, right: before, seconds, .. } = shifts[shift];
                shifts[shift] = Shift {
                    signals: signals + guesses.len(),
                    right: before + right,
                    work,
                    seconds: seconds + clock.elapsed().as_secs_f64(),
                };
            };
            if self.system.as_ref().is_some_and(|system| system.shifts[0].signals < BY_CASES) {
                let clock = Instant::now();
                let guesses =
                    examples.iter().map(|example| gatherer.cases.nearest(&example.spectrum).label);
                enter(0, guesses.collect(), gatherer.cases.work(), clock);
            }
            let clock = Instant::now();
            let logits = read(self.logits(params, examples.iter(), &Pass::default())).await?;
            let guesses = logits.chunks(logits.len() / examples.len()).map(guess);
            enter(1, guesses.collect(), self.cnn.work(), clock);
            self.system.iter_mut().for_each(|system| system.shifts = shifts.clone());
            Ok(Some(Note::Operated(shifts)))
        })
    }
}
