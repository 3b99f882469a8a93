//! An experiment: the one value that a preset, a worker message and a spec file all carry.

use serde::{Deserialize, Serialize};

use super::{
    Autoencoder, Case, DataSet, Features, Network, SignalNet, SmallNet, Subject, TextNet, Training,
};

/// One or more runs that race on the same data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    /// Decides the starting weights, the order of the batches and the dropout masks.
    #[serde(default)]
    pub seed: u32,
    /// What to learn from. Without it: the public set where that is installed, else the built-in one.
    #[serde(default)]
    pub data: Option<DataSet>,
    /// The runs, in the order of their curves.
    pub runs: Vec<RunSpec>,
    /// The case base that a case-based controller starts from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Case>,
}

impl Experiment {
    /// These runs, with the presets' seed, on the usual data.
    pub fn of(runs: impl Into<Vec<RunSpec>>) -> Self {
        Self { seed: 1, data: None, runs: runs.into(), cases: Vec::new() }
    }

    /// What its runs learn about.
    pub fn subject(&self) -> Subject {
        self.runs.first().map_or(Subject::Questions, |run| run.model.subject())
    }
}

/// One model, and how to train it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunSpec {
    /// Names the curve and the result.
    pub name: String,
    /// What learns.
    pub model: Model,
    /// How it learns.
    #[serde(default)]
    pub training: Training,
}

/// What a run trains.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// A recurrent network that reads a question piece by piece.
    Recurrent(Network),
    /// Logistic regression on the TF-IDF of words and word pairs: the baseline to beat.
    TfIdf,
    /// A small convolutional network, with or without shortcuts.
    Resnet(SmallNet),
    /// Two convolutions on a signal's spectrum.
    SignalCnn(SignalNet),
    /// Two convolutions on a picture.
    Cnn,
    /// A sparse autoencoder on patches of pictures.
    Autoencoder(Autoencoder),
    /// A softmax classifier on features of a picture that stay as they are.
    Softmax(Features),
    /// A CNN on a text's word vectors.
    TextCnn(TextNet),
    /// The five nearest training texts by TF-IDF vote on a text's class.
    Knn,
    /// The same with an inverted index, votes weighted by similarity, and the number tuned on validation rows.
    KnnOptimised,
}

impl Model {
    /// What it learns about.
    pub fn subject(&self) -> Subject {
        match self {
            Self::Recurrent(_) | Self::TfIdf => Subject::Questions,
            Self::TextCnn(_) | Self::Knn | Self::KnnOptimised => Subject::Texts,
            Self::Resnet(_) | Self::Cnn | Self::Autoencoder(_) | Self::Softmax(_) => {
                Subject::Pictures
            }
            Self::SignalCnn(_) => Subject::Signals,
        }
    }
}

impl std::fmt::Display for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TfIdf => write!(f, "TF-IDF baseline"),
            Self::SignalCnn(_) => write!(f, "Signal CNN"),
            Self::Cnn => write!(f, "Small CNN"),
            Self::Autoencoder(net) if net.beta == 0.0 => write!(f, "Autoencoder, no sparsity"),
            Self::Autoencoder(_) => write!(f, "Sparse autoencoder"),
            Self::Softmax(Features::Pixels) => write!(f, "Raw pixels"),
            Self::Softmax(Features::Random(_)) => write!(f, "Random filters"),
            Self::Softmax(Features::Learnt(_)) => write!(f, "Learnt filters"),
            Self::Softmax(Features::Resnet) => write!(f, "ResNet's features"),
            Self::TextCnn(net) if net.pretrained => write!(f, "Text CNN, pretrained"),
            Self::TextCnn(_) => write!(f, "Text CNN"),
            Self::Knn => write!(f, "KNN"),
            Self::KnnOptimised => write!(f, "KNN, optimised"),
            Self::Recurrent(network) => {
                let norm = if network.batch_norm { ", batch norm" } else { "" };
                write!(f, "{}, {}{norm}", network.cell.label(), network.activation.label())
            }
            Self::Resnet(net) => write!(
                f,
                "{}, {} layers",
                if net.residual { "Residual" } else { "Plain" },
                net.depth()
            ),
        }
    }
}
