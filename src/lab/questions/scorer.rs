//! A trained question network, and its file.

use std::collections::BTreeMap;
use std::rc::Rc;

use burn::tensor::Device;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::batches;
use crate::Result;
use crate::data::{Part, corpus::Corpus};
use crate::data::{Store, encoder::Encoder, language, vocabulary::Vocabulary};
use crate::device::read;
use crate::model::{Pass, question_net::EMBEDDING};
use crate::spec::{CannotJudge, Cell, Judgement, Network, Reading, Survey};
use crate::train::metrics::probability;
use crate::weights::{Params, Weights, WeightsError};

const FORMAT: &str = "1";

/// A model that scores questions.
pub struct Scorer {
    pub(super) network: Network,
    pub(super) encoder: Encoder,
    pub(super) params: Params,
    threshold: f32,
}

/// The metadata of a scorer's file: what its tensors cannot say.
pub(super) fn describe(
    network: &Network,
    vocabulary: &Vocabulary,
    threshold: f32,
) -> BTreeMap<String, String> {
    fn name(value: impl Serialize) -> String {
        serde_json::to_string(&value).expect("a plain enum").replace('"', "")
    }
    let entries = [
        ("format", FORMAT.into()),
        ("cell", name(network.cell)),
        ("activation", name(network.activation)),
        ("expand_contractions", network.reading.expand_contractions.to_string()),
        ("remove_stop_words", network.reading.remove_stop_words.to_string()),
        ("threshold", threshold.to_string()),
        ("vocabulary", vocabulary.to_lines()),
    ];
    entries.map(|(key, value)| (key.into(), value)).into()
}

/// The vocabulary in a file's metadata.
pub(super) fn vocabulary_of(weights: &Weights) -> Result<Vocabulary, WeightsError> {
    let lines = weights.metadata.get("vocabulary").ok_or(WeightsError::Metadata("vocabulary"))?;
    Ok(Vocabulary::parse(lines))
}

/// A metadata entry that holds a number, a truth value or a name.
fn entry<T: DeserializeOwned>(
    weights: &Weights,
    key: &'static str,
    default: Option<T>,
) -> Result<T, WeightsError> {
    let parse = |text: &String| {
        serde_json::from_value(text.parse().unwrap_or(Value::from(text.as_str()))).ok()
    };
    weights.metadata.get(key).map_or(default, parse).ok_or(WeightsError::Metadata(key))
}

/// The network that a file's tensors and metadata describe.
fn network_of(weights: &Weights) -> Result<Network> {
    if weights.metadata.get("format").is_none_or(|format| format != FORMAT) {
        return Err(WeightsError::Metadata("format").into());
    }
    let mut network = Network {
        cell: entry(weights, "cell", Some(Cell::LightGru))?,
        activation: entry(weights, "activation", None)?,
        reading: Reading {
            expand_contractions: entry(weights, "expand_contractions", Some(false))?,
            remove_stop_words: entry(weights, "remove_stop_words", Some(false))?,
        },
        ..Network::default()
    };
    let recurrent =
        |depth, reverse| Network::default().layer(depth, reverse).tensor("recurrent.weight");
    network.vector = weights.shape::<2>(EMBEDDING)?[1] as u32;
    network.width = weights.shape::<2>(&recurrent(0, false))?[1] as u32;
    network.layers =
        (0..).take_while(|&depth| weights.has(&recurrent(depth, false))).count() as u32;
    network.bidirectional = weights.has(&recurrent(0, true));
    network.batch_norm = weights.has(&network.layer(0, false).tensor("norm.weight"));
    network.validate()?;
    Ok(network)
}

impl Scorer {
    /// Loads a safetensors file that training wrote.
    pub fn from_file(bytes: &[u8], device: &Device) -> Result<Self> {
        let weights = Weights::from_file(bytes)?;
        let (network, vocabulary) = (network_of(&weights)?, vocabulary_of(&weights)?);
        network.layout(vocabulary.pieces().len()).check(&weights)?;
        Ok(Self {
            network,
            encoder: Encoder { vocabulary: Rc::new(vocabulary), reading: network.reading },
            threshold: entry(&weights, "threshold", None)?,
            params: Params::new(weights, device),
        })
    }

    /// Loads the scorer that Lectern ships.
    pub async fn shipped(store: &dyn Store, device: &Device) -> Result<Self> {
        Self::from_file(&store.read("models/scorer.safetensors").await?, device)
    }

    /// Scores texts, or says why not.
    pub async fn judge(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Judgement>> {
        let encode = |text: &str| {
            let encoded = self.encoder.encode(text);
            (encoded.pieces, encoded.cut)
        };
        let (questions, cuts): (Vec<_>, Vec<_>) =
            texts.iter().map(|text| encode(text.as_ref())).unzip();
        let judge = |((text, logit), cut): ((&str, f32), _)| {
            let finite = logit.is_finite().then(|| probability(logit)).ok_or(CannotJudge::Overflow);
            let score = language::check(text, &self.encoder.vocabulary).and(finite);
            Judgement { score, threshold: self.threshold, cut }
        };
        Ok(texts
            .iter()
            .map(AsRef::as_ref)
            .zip(self.logits(&questions).await?)
            .zip(cuts)
            .map(judge)
            .collect())
    }

    /// Scores every row of one part of a corpus, refusing none. It awaits `rest` every few
    /// milliseconds, so that other work can be let in.
    pub async fn survey(
        &self,
        corpus: &Corpus,
        part: Part,
        rest: impl AsyncFn(),
    ) -> Result<Survey> {
        let mut answers = Vec::new();
        for rows in corpus.rows(part).await?.chunks(96) {
            let questions: Vec<_> =
                rows.iter().map(|row| self.encoder.encode(&row.text).pieces).collect();
            let scores = self.logits(&questions).await?.into_iter().map(probability);
            answers.extend(scores.zip(rows.iter().map(|row| row.insincere)));
            rest().await;
        }
        Ok(Survey { threshold: self.threshold, answers })
    }

    /// One logit for each question, in their order.
    pub(super) async fn logits(&self, questions: &[Vec<u32>]) -> Result<Vec<f32>> {
        let mut logits = vec![0.0; questions.len()];
        for batch in batches::for_prediction(&questions.iter().map(Vec::len).collect::<Vec<_>>()) {
            let inputs: Vec<&[u32]> =
                batch.iter().map(|&index| questions[index].as_slice()).collect();
            let outputs =
                read(self.network.forward(&self.params, &inputs, &mut Pass::default())).await?;
            batch.iter().zip(outputs).for_each(|(&index, logit)| logits[index] = logit);
        }
        Ok(logits)
    }
}
