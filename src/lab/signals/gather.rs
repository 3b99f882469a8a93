//! The paper's first mode: from a handful of labelled signals, a nearest-case classifier builds the training set.

use rand::RngExt;

use crate::data::signals::{Recording, Spectrum};
use crate::random::stream;
use crate::spec::{BANDS, Gauges, Stream};

/// Spectra that are closer than this, in the root mean square of their logs, are near copies.
const NEAR_COPY: f32 = 0.08;
/// A label is trusted when its case is nearer than this, against the nearest case of any other class.
const SURE: f32 = 0.8;
/// An endless stream is given up on after this many signals for each one that is wanted.
const PATIENCE: usize = 20;

/// A signal and what is known of it.
#[derive(Clone)]
pub struct Example {
    pub spectrum: Spectrum,
    /// The label that it is trained with.
    pub label: usize,
    /// Its real class, which only serves to report on the system.
    pub truth: usize,
}

/// A nearest-case classifier. It compares the shapes of spectra, whatever their loudness.
#[derive(Default)]
pub struct Cases(Vec<(Spectrum, usize)>);

/// Neighbouring bands are averaged, or a ragged spectrum would be nearer to any smooth one than to its like.
fn shape(spectrum: &Spectrum) -> Spectrum {
    let mean = |bands: &[f32]| bands.iter().sum::<f32>() / bands.len() as f32;
    let loudness = mean(spectrum);
    std::array::from_fn(|band| {
        mean(&spectrum[band.saturating_sub(3)..BANDS.min(band + 4)]) - loudness
    })
}

/// What the classifier makes of a signal.
#[derive(Clone, Copy)]
pub struct Nearest {
    pub label: usize,
    distance: f32,
    /// The distance of the nearest case that has another label.
    rival: f32,
}

impl Cases {
    pub fn nearest(&self, spectrum: &Spectrum) -> Nearest {
        let shape = shape(spectrum);
        let distance = |(case, label): &(Spectrum, usize)| {
            // Eight sums side by side, so that they can be SIMD lanes.
            let mut sums = [0.0; 8];
            for (a, b) in case.as_chunks::<8>().0.iter().zip(shape.as_chunks::<8>().0) {
                (0..8).for_each(|lane| sums[lane] += (a[lane] - b[lane]).powi(2));
            }
            (*label, (sums.iter().sum::<f32>() / BANDS as f32).sqrt())
        };
        let none = Nearest { label: 0, distance: f32::INFINITY, rival: f32::INFINITY };
        self.0.iter().map(distance).fold(none, |best, (label, distance)| {
            match (distance < best.distance, label == best.label) {
                (true, true) => Nearest { distance, ..best },
                (true, false) => Nearest { label, distance, rival: best.distance },
                (false, true) => best,
                (false, false) => Nearest { rival: best.rival.min(distance), ..best },
            }
        })
    }

    /// The multiplications that one answer takes.
    pub fn work(&self) -> usize {
        self.0.len() * BANDS
    }
}

/// The training set in the making.
pub struct Gatherer {
    settings: Stream,
    seed: u32,
    /// The classifier, which grows with the set.
    pub cases: Cases,
    /// The set. Label noise is in these labels, but not in the classifier's.
    pub examples: Vec<Example>,
    /// Signals that have come in.
    pub seen: usize,
    counts: Vec<usize>,
    /// The signals of each class that have come with their label.
    given: Vec<usize>,
    copies: usize,
}

impl Gatherer {
    pub fn new(settings: Stream, classes: usize, seed: u32) -> Self {
        let (cases, examples, counts) = (Cases::default(), Vec::new(), vec![0; classes]);
        Self { settings, seed, cases, examples, seen: 0, given: counts.clone(), counts, copies: 0 }
    }

    fn wanted(&self, recording: &Recording) -> usize {
        let size = self.settings.size as usize;
        if recording.is_endless() { size } else { size.min(recording.shards.training[0]) }
    }

    /// Whether the set is whole, or the stream has no more to give.
    pub fn is_done(&self, recording: &Recording) -> bool {
        let wanted = self.wanted(recording);
        let supply =
            if recording.is_endless() { PATIENCE * wanted } else { recording.shards.training[0] };
        self.examples.len() == wanted || self.seen == supply
    }

    /// Takes the next signal. It is kept if its label is sure, unless its class already has its share.
    pub fn take(&mut self, recording: &Recording) {
        let ((spectrum, truth), classes) = (recording.example(self.seen), self.counts.len());
        let mut rng = stream(self.seed, "label noise", self.seen as u32);
        self.seen += 1;
        let nearest = self.cases.nearest(&spectrum);
        let handful = |count: &usize| *count >= self.settings.labelled as usize;
        let by_expert = !handful(&self.given[truth]);
        // Until each class has had its handful, the classifier would only be guessing.
        let sure = self.given.iter().all(handful) && nearest.distance <= SURE * nearest.rival;
        let label = if by_expert { truth } else { nearest.label };
        if !(by_expert || sure) || self.counts[label] >= self.wanted(recording).div_ceil(classes) {
            return;
        }
        self.given[truth] += usize::from(by_expert);
        self.counts[label] += 1;
        self.copies += usize::from(nearest.distance < NEAR_COPY);
        self.cases.0.push((shape(&spectrum), label));
        let spoilt = !by_expert && rng.random_bool(self.settings.noise);
        let label = if spoilt { (label + rng.random_range(1..classes)) % classes } else { label };
        self.examples.push(Example { spectrum, label, truth });
    }

    pub fn gauges(&self, recording: &Recording) -> Gauges {
        let [least, most] = [self.counts.iter().min(), self.counts.iter().max()]
            .map(|count| *count.unwrap_or(&0) as f32);
        Gauges {
            seen: self.seen,
            counts: self.counts.clone(),
            wanted: self.wanted(recording),
            variety: 1.0 - self.copies as f32 / self.examples.len().max(1) as f32,
            balance: least / most.max(1.0),
            mislabelled: self
                .examples
                .iter()
                .filter(|example| example.label != example.truth)
                .count(),
        }
    }
}
