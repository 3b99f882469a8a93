//! The two kinds of model that learn from questions.

use std::rc::Rc;

use burn::tensor::{Tensor, TensorData};

use super::scorer::{describe, vocabulary_of};
use crate::Result;
use crate::data::terms::{Bag, Terms};
use crate::data::{Part, corpus::Corpus};
use crate::data::{Store, encoder::Encoder};
use crate::lab::activations::inspect;
use crate::model::question_net::{EMBEDDING, OUTPUT_BIAS};
use crate::model::{Pass, tf_idf};
use crate::spec::{Inside, Network};
use crate::train::metrics::{Answers, probability};
use crate::weights::{Layout, Params, Weights};

const WORD_VECTORS: &str = "models/word-vectors.safetensors";

/// A model that gives a text one logit.
pub trait Reader {
    /// A text, prepared for it.
    type Input;

    fn encode(&self, text: &str) -> Self::Input;
    fn length(input: &Self::Input) -> usize;
    fn layout(&self) -> Layout;
    fn logits(&self, params: &Params, inputs: &[&Self::Input], pass: &mut Pass) -> Tensor<1>;

    /// Replaces random starting weights with any that it has been given.
    fn adjust(&mut self, _start: &mut Weights) {}

    /// See [`Task::export`](crate::train::Task::export).
    fn export(&self, _weights: &Weights, _validation: &Answers) -> Option<Weights> {
        None
    }

    /// See [`Task::inspect`](crate::train::Task::inspect).
    async fn inspect(&self, _params: &Params, _sample: &[Self::Input]) -> Result<Option<Inside>> {
        Ok(None)
    }
}

/// A recurrent network.
pub struct Recurrent {
    network: Network,
    encoder: Encoder,
    pretrained: Option<TensorData>,
}

impl Recurrent {
    /// Pretrained vectors bring their own vocabulary; otherwise it is the corpus's.
    pub async fn new(network: Network, corpus: &Corpus, store: &dyn Store) -> Result<Self> {
        let (mut vocabulary, mut pretrained) = (corpus.vocabulary.clone(), None);
        if network.pretrained {
            let mut file = Weights::from_file(&store.read(WORD_VECTORS).await?)?;
            vocabulary = Rc::new(vocabulary_of(&file)?);
            file.expect(EMBEDDING, &[vocabulary.pieces().len(), network.vector as usize])?;
            pretrained = file.tensors.remove(EMBEDDING);
        }
        Ok(Self { network, encoder: Encoder { vocabulary, reading: network.reading }, pretrained })
    }
}

impl Reader for Recurrent {
    type Input = Vec<u32>;

    fn encode(&self, text: &str) -> Vec<u32> {
        self.encoder.encode(text).pieces
    }

    fn length(pieces: &Vec<u32>) -> usize {
        pieces.len()
    }

    fn layout(&self) -> Layout {
        self.network.layout(self.encoder.vocabulary.pieces().len())
    }

    fn logits(&self, params: &Params, questions: &[&Vec<u32>], pass: &mut Pass) -> Tensor<1> {
        let questions: Vec<&[u32]> = questions.iter().map(|pieces| pieces.as_slice()).collect();
        self.network.forward(params, &questions, pass)
    }

    fn adjust(&mut self, start: &mut Weights) {
        start.tensors.extend(self.pretrained.take().map(|vectors| (EMBEDDING.into(), vectors)));
    }

    fn export(&self, weights: &Weights, validation: &Answers) -> Option<Weights> {
        let (mut model, shift) = (weights.clone(), validation.calibration());
        model.values_mut(OUTPUT_BIAS)[0] += shift;
        let threshold = probability(validation.best_threshold() + shift);
        model.metadata = describe(&self.network, &self.encoder.vocabulary, threshold);
        Some(model)
    }

    async fn inspect(&self, params: &Params, sample: &[Vec<u32>]) -> Result<Option<Inside>> {
        inspect(&self.network, params, sample.iter().flatten().copied()).await
    }
}

/// The baseline.
pub struct TfIdf(Terms);

impl TfIdf {
    /// Counts terms over all training rows.
    pub async fn new(corpus: &Corpus) -> Result<Self> {
        let mut shards = Vec::new();
        for shard in 0..corpus.shards.training.len() {
            shards.push(corpus.rows(Part::Training(shard)).await?);
        }
        Ok(Self(Terms::learn(
            shards.iter().flat_map(|rows| rows.iter()).map(|row| row.text.as_str()),
        )))
    }
}

impl Reader for TfIdf {
    type Input = Bag;

    fn encode(&self, text: &str) -> Bag {
        self.0.bag(text)
    }

    fn length(bag: &Bag) -> usize {
        bag.terms.len()
    }

    fn layout(&self) -> Layout {
        tf_idf::layout(self.0.count())
    }

    fn logits(&self, params: &Params, bags: &[&Bag], _: &mut Pass) -> Tensor<1> {
        tf_idf::forward(params, bags)
    }
}
