//! The two networks that read word pieces, and what their files say of them.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::Result;
use crate::data::vocabulary::Vocabulary;
use crate::model::{Pass, question_net::EMBEDDING};
use crate::spec::{Cell, Network, Reading, Shards, TextNet};
use crate::weights::{Layout, Params, Weights, WeightsError};

const FORMAT: &str = "1";

#[derive(Clone, Copy)]
pub enum Net {
    Recurrent(Network),
    Cnn(TextNet),
}

/// The vocabulary in a file's metadata.
pub fn vocabulary_of(weights: &Weights) -> Result<Vocabulary, WeightsError> {
    let lines = weights.metadata.get("vocabulary").ok_or(WeightsError::Metadata("vocabulary"))?;
    Ok(Vocabulary::parse(lines))
}

/// A metadata entry that holds JSON or a bare name.
pub fn entry<T: DeserializeOwned>(
    weights: &Weights,
    key: &'static str,
    default: Option<T>,
) -> Result<T, WeightsError> {
    let parse = |text: &String| {
        serde_json::from_value(text.parse().unwrap_or(Value::from(text.as_str()))).ok()
    };
    weights.metadata.get(key).map_or(default, parse).ok_or(WeightsError::Metadata(key))
}

impl Net {
    pub fn reading(&self) -> Reading {
        if let Self::Recurrent(network) = self { network.reading } else { Reading::default() }
    }

    pub fn is_pretrained(&self) -> bool {
        matches!(
            self,
            Self::Recurrent(Network { pretrained: true, .. })
                | Self::Cnn(TextNet { pretrained: true, .. })
        )
    }

    pub fn layout(&self, vocabulary: &Vocabulary, outputs: usize) -> Layout {
        match self {
            Self::Recurrent(network) => network.layout(vocabulary.pieces().len(), outputs),
            Self::Cnn(net) => net.layout(vocabulary.pieces().len(), outputs),
        }
    }

    pub fn forward(&self, params: &Params, texts: &[&[u32]], pass: &mut Pass) -> Tensor<2> {
        match self {
            Self::Recurrent(network) => network.forward(params, texts, pass),
            Self::Cnn(net) => net.forward(params, texts, pass),
        }
    }

    /// The metadata of its file: what its tensors cannot say.
    pub fn describe(
        &self,
        vocabulary: &Vocabulary,
        classes: &[String],
        threshold: f32,
    ) -> BTreeMap<String, String> {
        fn json(value: impl Serialize) -> String {
            serde_json::to_string(&value).expect("plain data").trim_matches('"').into()
        }
        let mut entries = vec![
            ("format", FORMAT.into()),
            ("threshold", threshold.to_string()),
            ("vocabulary", vocabulary.to_lines()),
        ];
        entries.extend((classes != Shards::sincerity()).then(|| ("classes", json(classes))));
        if let Self::Recurrent(Network { cell, activation, reading, .. }) = self {
            entries.extend([
                ("cell", json(cell)),
                ("activation", json(activation)),
                ("expand_contractions", json(reading.expand_contractions)),
                ("remove_stop_words", json(reading.remove_stop_words)),
            ]);
        }
        entries.into_iter().map(|(key, value)| (key.into(), value)).collect()
    }

    /// The network that a file's tensors and metadata describe.
    pub fn of(weights: &Weights) -> Result<Self> {
        if weights.metadata.get("format").is_none_or(|format| format != FORMAT) {
            return Err(WeightsError::Metadata("format").into());
        }
        let vector = weights.shape::<2>(EMBEDDING)?[1] as u32;
        if let Ok([filters]) = weights.shape(&format!("conv{}.bias", TextNet::HEIGHTS[0])) {
            let net = TextNet { vector, filters: filters as u32, ..TextNet::default() };
            net.validate()?;
            return Ok(Self::Cnn(net));
        }
        let tensor = |depth, reverse, name| Network::default().layer(depth, reverse).tensor(name);
        let recurrent = |depth, reverse| tensor(depth, reverse, "recurrent.weight");
        let network = Network {
            cell: entry(weights, "cell", Some(Cell::LightGru))?,
            activation: entry(weights, "activation", None)?,
            reading: Reading {
                expand_contractions: entry(weights, "expand_contractions", Some(false))?,
                remove_stop_words: entry(weights, "remove_stop_words", Some(false))?,
            },
            vector,
            width: weights.shape::<2>(&recurrent(0, false))?[1] as u32,
            layers: (0..).take_while(|&depth| weights.has(&recurrent(depth, false))).count() as u32,
            bidirectional: weights.has(&recurrent(0, true)),
            batch_norm: weights.has(&tensor(0, false, "norm.weight")),
            ..Network::default()
        };
        network.validate()?;
        Ok(Self::Recurrent(network))
    }
}
