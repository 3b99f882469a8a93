//! A trained network that reads texts.

use std::rc::Rc;

use burn::tensor::Device;

use super::batches;
use super::net::{Net, entry, vocabulary_of};
use crate::data::{Part, corpus::Corpus};
use crate::data::{Store, encoder::Encoder, language};
use crate::device::read;
use crate::model::Pass;
use crate::spec::{CannotJudge, Judgement, Shards, Survey};
use crate::train::metrics::probability;
use crate::weights::{Params, Weights, WeightsError};
use crate::{Error, Result};

/// A model that scores texts.
pub struct Scorer {
    pub(super) net: Net,
    pub(super) encoder: Encoder,
    pub(super) params: Params,
    /// The names of its classes.
    pub classes: Vec<String>,
    threshold: f32,
}

impl Scorer {
    /// Loads a safetensors file that training wrote.
    pub fn from_file(bytes: &[u8], device: &Device) -> Result<Self> {
        let weights = Weights::from_file(bytes)?;
        let (net, vocabulary) = (Net::of(&weights)?, vocabulary_of(&weights)?);
        let classes: Vec<String> = entry(&weights, "classes", Some(Shards::sincerity()))?;
        let outputs = match classes.len() {
            0 | 1 => return Err(WeightsError::Metadata("classes").into()),
            2 => 1,
            more => more,
        };
        net.layout(&vocabulary, outputs).check(&weights)?;
        Ok(Self {
            net,
            encoder: Encoder { vocabulary: Rc::new(vocabulary), reading: net.reading() },
            classes,
            threshold: entry(&weights, "threshold", None)?,
            params: Params::new(weights, device),
        })
    }

    /// Loads a model from the store, such as [`SHIPPED`](crate::spec::SHIPPED).
    pub async fn load(path: &str, store: &dyn Store, device: &Device) -> Result<Self> {
        Self::from_file(&store.read(path).await?, device)
    }

    /// Scores texts, or says why not.
    pub async fn judge(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Judgement>> {
        let encode = |text: &str| {
            let encoded = self.encoder.encode(text);
            (encoded.pieces, encoded.cut)
        };
        let (questions, cuts): (Vec<_>, Vec<_>) =
            texts.iter().map(|text| encode(text.as_ref())).unzip();
        let class = (self.classes != Shards::sincerity()).then(|| self.classes[1].clone());
        let judge = |((text, logit), cut): ((&str, f32), _)| {
            let finite = logit.is_finite().then(|| probability(logit)).ok_or(CannotJudge::Overflow);
            let score = language::check(text, &self.encoder.vocabulary).and(finite);
            Judgement { score, threshold: self.threshold, cut, class: class.clone() }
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
        for rows in corpus.parts.rows(part).await?.chunks(96) {
            let questions: Vec<_> =
                rows.iter().map(|row| self.encoder.encode(&row.text).pieces).collect();
            let scores = self.logits(&questions).await?.into_iter().map(probability);
            answers.extend(scores.zip(rows.iter().map(|row| row.label == 1)));
            rest().await;
        }
        Ok(Survey { threshold: self.threshold, answers })
    }

    /// One logit for each question, in their order.
    pub(super) async fn logits(&self, questions: &[Vec<u32>]) -> Result<Vec<f32>> {
        if self.classes.len() > 2 {
            return Err(Error::NotBinary(self.classes.len()));
        }
        let mut logits = vec![0.0; questions.len()];
        for batch in batches::for_prediction(&questions.iter().map(Vec::len).collect::<Vec<_>>()) {
            let inputs: Vec<&[u32]> =
                batch.iter().map(|&index| questions[index].as_slice()).collect();
            let outputs =
                read(self.net.forward(&self.params, &inputs, &mut Pass::default())).await?;
            batch.iter().zip(outputs).for_each(|(&index, logit)| logits[index] = logit);
        }
        Ok(logits)
    }
}
