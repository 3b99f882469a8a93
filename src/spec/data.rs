//! Data sets: their names, and which of them a store has.

use serde::{Deserialize, Serialize};

/// A data set that Lectern knows by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DataSet {
    /// Real questions, labelled by Quora.
    Quora,
    /// Built-in mild questions, model-written and model-labelled.
    Classroom,
    /// AG News's test file.
    News,
    /// Sentences from film reviews.
    Reviews,
    /// Real photos, from CIFAR-10's first training batch.
    Cifar10,
    /// Built-in drawn shapes.
    Shapes,
    /// Real acoustic emission from pencil-lead breaks.
    Acoustic,
    /// Built-in simulated acoustic emission.
    Simulated,
    /// The person's own texts, pictures or signals.
    Own,
    /// Tiles of the person's own photo, which have no labels.
    Photo,
}

impl DataSet {
    /// Its name in a spec and in the store, and the name that people know.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Quora => ("quora", "Quora's data"),
            Self::Classroom => ("classroom", "Classroom questions"),
            Self::News => ("news", "AG News"),
            Self::Reviews => ("reviews", "Film reviews"),
            Self::Cifar10 => ("cifar10", "CIFAR-10"),
            Self::Shapes => ("shapes", "Drawn shapes"),
            Self::Acoustic => ("acoustic", "Pencil-lead breaks"),
            Self::Simulated => ("simulated", "Simulated signals"),
            Self::Own => ("own", "Your own data"),
            Self::Photo => ("photo", "Your photo"),
        }
    }

    /// Its name in a spec.
    pub fn id(self) -> &'static str {
        self.names().0
    }

    /// The name that people know.
    pub fn label(self) -> &'static str {
        self.names().1
    }

    /// Whether it needs no file.
    pub fn is_built_in(self) -> bool {
        matches!(self, Self::Classroom | Self::Shapes | Self::Simulated)
    }

    /// The store's folder for it, where it was brought or fetched by the person and not installed.
    pub fn kept(self, subject: Subject) -> String {
        match self {
            Self::Own => format!("kept/own-{subject:?}").to_lowercase(),
            _ => format!("kept/{}", self.id()),
        }
    }
}

/// What a model learns about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Subject {
    Questions,
    Texts,
    Pictures,
    Signals,
}

impl Subject {
    /// Its data sets: the usual public one first, then other public ones, then the built-in one.
    pub fn sets(self) -> &'static [DataSet] {
        use DataSet::*;
        match self {
            Self::Questions => &[Quora, Classroom],
            Self::Texts => &[News, Reviews, Quora, Classroom],
            Self::Pictures => &[Cifar10, Shapes],
            Self::Signals => &[Acoustic, Simulated],
        }
    }

    /// The set that needs no file.
    pub fn built_in(self) -> DataSet {
        self.sets()[self.sets().len() - 1]
    }

    /// Questions are texts too, and their models can swap data.
    pub fn widened(self) -> Self {
        if self == Self::Questions { Self::Texts } else { self }
    }
}

/// The public data sets that are installed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Catalogue {
    pub quora: Option<Shards>,
    pub news: Option<Shards>,
    pub reviews: Option<Shards>,
    pub acoustic: Option<Shards>,
    /// CIFAR-10's first training batch and its test batch.
    pub cifar10: bool,
    /// The [`PUBLISHED`](super::PUBLISHED) networks.
    pub published: bool,
    /// Where a browser can get the files of the text sets.
    pub sources: Vec<Source>,
}

impl Catalogue {
    /// Marks a public set as installed.
    pub fn enter(&mut self, set: DataSet, shards: Shards) {
        match set {
            DataSet::Quora => self.quora = Some(shards),
            DataSet::News => self.news = Some(shards),
            DataSet::Reviews => self.reviews = Some(shards),
            DataSet::Acoustic => self.acoustic = Some(shards),
            _ => self.cifar10 |= set == DataSet::Cifar10,
        }
    }

    /// The parts of a set, if it is installed.
    pub fn shards(&self, set: DataSet) -> Option<Shards> {
        match set {
            DataSet::Quora => self.quora.clone(),
            DataSet::News => self.news.clone(),
            DataSet::Reviews => self.reviews.clone(),
            DataSet::Acoustic => self.acoustic.clone(),
            DataSet::Cifar10 => self.cifar10.then(Shards::cifar),
            _ => None,
        }
    }
}

/// A public file, pinned by its hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// `SET/NAME`.
    pub file: String,
    /// Its size.
    pub bytes: u64,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
    /// A URL. `URL#PATH` is a member of a `.tar.gz`.
    pub source: String,
}

impl Source {
    /// The name of its set.
    pub fn set(&self) -> &str {
        self.file.split('/').next().unwrap_or_default()
    }
}

/// The sizes of a set's parts, in rows, and its classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Shards {
    pub training: Vec<usize>,
    pub validation: usize,
    pub test: usize,
    #[serde(default = "Shards::sincerity")]
    pub classes: Vec<String>,
    /// The name of the person's file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

impl Shards {
    /// The classes of questions.
    pub fn sincerity() -> Vec<String> {
        vec!["sincere".into(), "insincere".into()]
    }

    /// CIFAR-10's first batch, in parts of 3 MB. A run is tested on the first of the test pictures,
    /// since all of them would take longer than training.
    pub fn cifar() -> Self {
        let classes = super::CLASSES.map(String::from).into();
        Self { training: vec![1000; 9], validation: 1000, test: 2000, classes, file: None }
    }

    /// What an experiment on them reports.
    pub fn summary(&self, set: DataSet) -> DataSummary {
        let Self { training, validation, test, classes, file } = self.clone();
        let name = file.unwrap_or_else(|| set.id().into());
        DataSummary { set, name, training: training.iter().sum(), validation, test, classes }
    }
}

/// The data that an experiment really uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataSummary {
    /// The set.
    pub set: DataSet,
    /// The set's name in a spec, or a file's name.
    pub name: String,
    /// Rows to learn from.
    pub training: usize,
    /// Rows that choose the checkpoint and the threshold.
    pub validation: usize,
    /// Rows that are only reported on.
    pub test: usize,
    /// The classes' names, in the order of their labels.
    pub classes: Vec<String>,
}
