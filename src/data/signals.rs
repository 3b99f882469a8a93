//! Sets of labelled signals, and their spectra.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use burn::tensor::TensorData;
use rustfft::{Fft, FftPlanner, num_complex::Complex};

use super::split::{Files, Split};
use super::store::failure;
use super::{Located, Store, simulator};
use crate::Result;
use crate::spec::{BANDS, DataSet, Shards, Specimen, Subject};
use crate::weights::Weights;

/// The samples in a recorded or simulated signal, which are 0.1 µs apart.
pub const SAMPLES: usize = 1024;
const FILE: &str = "signals.safetensors";

/// A labelled waveform.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Signal {
    pub wave: Vec<f32>,
    pub label: usize,
}

/// What a network sees of a signal.
pub type Spectrum = [f32; BANDS];

/// Turns waveforms of one length into spectra.
pub struct Analyser {
    fft: Arc<dyn Fft<f32>>,
    /// How many of the FFT's bins make a band.
    bins: usize,
    /// Added before the log is taken, so that silence does not count for everything.
    floor: f32,
    buffers: RefCell<[Vec<Complex<f32>>; 2]>,
}

impl Analyser {
    fn new(length: usize, bins: usize, floor: f32) -> Self {
        let fft = FftPlanner::new().plan_fft_forward(length);
        let buffers = [length, fft.get_inplace_scratch_len()].map(|size| vec![Complex::ZERO; size]);
        Self { fft, bins, floor, buffers: buffers.into() }
    }

    /// For acoustic emission: the lowest bins, which reach 1.25 MHz.
    fn acoustic() -> Self {
        Self::new(SAMPLES, 1, 0.01)
    }

    /// For signals of an unknown kind: all frequencies, and a floor that goes with their loudness.
    fn suited_to(signals: &[Signal]) -> Self {
        let (length, count) = (signals[0].wave.len(), signals.len() as f64);
        let energy =
            |signal: &Signal| signal.wave.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>();
        let typical = signals.iter().map(|signal| energy(signal).sqrt()).sum::<f64>() / count;
        let bins = length.div_ceil(2 * BANDS);
        Self::new(2 * BANDS * bins, bins, (0.01 * typical as f32).max(1e-30))
    }

    /// log(|FFT| + floor), band by band.
    pub fn spectrum(&self, wave: &[f32]) -> Spectrum {
        let [buffer, scratch] = &mut *self.buffers.borrow_mut();
        buffer.fill(Complex::ZERO);
        buffer.iter_mut().zip(wave).for_each(|(slot, &sample)| slot.re = sample);
        self.fft.process_with_scratch(buffer, scratch);
        std::array::from_fn(|band| {
            let sizes =
                buffer[band * self.bins..][..self.bins].iter().map(|bin| bin.norm_sqr().sqrt());
            (sizes.sum::<f32>() / self.bins as f32 + self.floor).ln()
        })
    }
}

/// A set of signals, in the order in which they arrive.
pub struct Recording {
    /// Which set it is.
    pub set: DataSet,
    /// Its sizes and classes. The signals after the training ones count as its test rows.
    pub shards: Shards,
    /// Makes its spectra.
    pub analyser: Analyser,
    /// Empty for the simulator, which never runs out.
    signals: Vec<Signal>,
}

impl Recording {
    /// Opens a named set or, without a name, the best one that the store has.
    pub async fn open(data: Option<DataSet>, store: Rc<dyn Store>) -> Result<Self> {
        let Located { set, files } = store.locate(Subject::Signals, data).await?;
        let Some((folder, shards)) = files else {
            let classes = simulator::CLASSES.map(String::from).into();
            let shards =
                Shards { training: vec![400], validation: 0, test: 1000, classes, file: None };
            return Ok(Self { set, shards, analyser: Analyser::acoustic(), signals: Vec::new() });
        };
        let path = format!("{folder}/{FILE}");
        let file =
            Weights::from_file(&store.read(&path).await?).map_err(|cause| failure(&path, cause))?;
        let [count, length] = file.shape("waves")?;
        file.expect("labels", &[shards.training[0] + shards.test])?;
        file.expect("labels", &[count])?;
        let signal =
            |(wave, &label): (&[f32], &f32)| Signal { wave: wave.into(), label: label as usize };
        let signals: Vec<_> =
            file.values("waves").chunks(length).zip(file.values("labels")).map(signal).collect();
        let training = &signals[..shards.training[0]];
        let analyser =
            if set == DataSet::Own { Analyser::suited_to(training) } else { Analyser::acoustic() };
        Ok(Self { set, shards, analyser, signals })
    }

    /// Whether there is no end to its signals.
    pub fn is_endless(&self) -> bool {
        self.signals.is_empty()
    }

    /// The spectrum and label of the signal of this number.
    pub fn example(&self, number: usize) -> (Spectrum, usize) {
        let signal = self.signal(number);
        (self.analyser.spectrum(&signal.wave), signal.label)
    }

    fn signal(&self, number: usize) -> Signal {
        self.signals.get(number).cloned().unwrap_or_else(|| simulator::signal(number))
    }

    /// The training signal of this number in each class.
    pub fn specimens(&self, number: usize) -> Vec<Specimen> {
        let label = |at: usize| {
            self.signals.get(at).map_or_else(|| simulator::label(at), |signal| signal.label)
        };
        let specimen = |(class, name): (usize, &String)| {
            let members = (0..self.shards.training[0]).filter(|&at| label(at) == class);
            let wave = self.signal(members.clone().nth(number % members.count().max(1))?).wave;
            let spectrum = self.analyser.spectrum(&wave).into();
            let wave = wave.iter().copied().step_by(wave.len().div_ceil(SAMPLES)).collect();
            Some(Specimen { class: name.clone(), wave, spectrum })
        };
        self.shards.classes.iter().enumerate().filter_map(specimen).collect()
    }
}

/// The file from which [`Recording::open`] gets these signals back. They must be of one length.
pub fn files(mut split: Split<Signal>, classes: Vec<String>) -> Files {
    split.test.append(&mut split.validation);
    let shards = split.shards(classes, usize::MAX);
    let signals = || split.training.iter().chain(&split.test);
    let (count, length) = (signals().count(), split.training[0].wave.len());
    let waves = TensorData::new(
        signals().flat_map(|signal| signal.wave.iter().copied()).collect(),
        [count, length],
    );
    let labels = TensorData::new(signals().map(|signal| signal.label as f32).collect(), [count]);
    let file = Weights {
        tensors: [("waves".into(), waves), ("labels".into(), labels)].into(),
        ..Weights::default()
    };
    Files { shards, each: vec![(FILE.into(), file.to_file().expect("tensors of f32"))] }
}
