//! The pieces of work that Lectern is timed on.

use serde::{Deserialize, Serialize};

/// One training step, or one batch of answers. `docs/speed.md` gives their sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Workload {
    GruTrain,
    #[serde(rename = "gru-train-128")]
    LongGruTrain,
    LstmTrain,
    #[serde(rename = "lstm-train-128")]
    LongLstmTrain,
    CnnTrain,
    TextCnnTrain,
    Resnet20Train,
    #[serde(rename = "resnet164-1")]
    OnePicture,
    #[serde(rename = "resnet164-32")]
    ManyPictures,
}

impl Workload {
    /// Every workload, and its name.
    pub const ALL: [(Self, &str); 9] = [
        (Self::GruTrain, "gru-train"),
        (Self::LongGruTrain, "gru-train-128"),
        (Self::LstmTrain, "lstm-train"),
        (Self::LongLstmTrain, "lstm-train-128"),
        (Self::CnnTrain, "cnn-train"),
        (Self::TextCnnTrain, "text-cnn-train"),
        (Self::Resnet20Train, "resnet20-train"),
        (Self::OnePicture, "resnet164-1"),
        (Self::ManyPictures, "resnet164-32"),
    ];
}
