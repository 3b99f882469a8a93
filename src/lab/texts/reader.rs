//! The two kinds of model that learn from texts by gradient descent.

use std::rc::Rc;

use burn::tensor::{Tensor, TensorData};

use super::net::{Net, vocabulary_of};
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

/// A model that gives a text logits.
pub trait Reader {
    /// A text, prepared for it.
    type Input;

    fn encode(&self, text: &str) -> Self::Input;
    fn length(input: &Self::Input) -> usize;
    fn layout(&self, outputs: usize) -> Layout;
    fn logits(&self, params: &Params, inputs: &[&Self::Input], pass: &mut Pass) -> Tensor<2>;

    /// Replaces random starting weights with any that it has been given.
    fn adjust(&mut self, _start: &mut Weights) {}

    /// See [`Task::export`](crate::train::Task::export).
    fn export(
        &self,
        _weights: &Weights,
        _validation: Option<Answers>,
        _classes: &[String],
    ) -> Option<Weights> {
        None
    }

    /// See [`Task::inspect`](crate::train::Task::inspect).
    async fn inspect(&self, _params: &Params, _sample: &[Self::Input]) -> Result<Option<Inside>> {
        Ok(None)
    }
}

/// A network that reads word pieces.
pub struct Neural {
    net: Net,
    encoder: Encoder,
    pretrained: Option<TensorData>,
}

impl Neural {
    /// Pretrained vectors bring their own vocabulary; otherwise it is the corpus's.
    pub async fn new(net: Net, corpus: &Corpus, store: &dyn Store) -> Result<Self> {
        let (mut vocabulary, mut pretrained) = (corpus.vocabulary.clone(), None);
        if net.is_pretrained() {
            let mut file = Weights::from_file(&store.read(WORD_VECTORS).await?)?;
            vocabulary = Rc::new(vocabulary_of(&file)?);
            file.expect(
                EMBEDDING,
                &[vocabulary.pieces().len(), Network::PRETRAINED_SIZE as usize],
            )?;
            pretrained = file.tensors.remove(EMBEDDING);
        }
        Ok(Self { net, encoder: Encoder { vocabulary, reading: net.reading() }, pretrained })
    }
}

impl Reader for Neural {
    type Input = Vec<u32>;

    fn encode(&self, text: &str) -> Vec<u32> {
        self.encoder.encode(text).pieces
    }

    fn length(pieces: &Vec<u32>) -> usize {
        pieces.len()
    }

    fn layout(&self, outputs: usize) -> Layout {
        self.net.layout(&self.encoder.vocabulary, outputs)
    }

    fn logits(&self, params: &Params, questions: &[&Vec<u32>], pass: &mut Pass) -> Tensor<2> {
        let questions: Vec<&[u32]> = questions.iter().map(|pieces| pieces.as_slice()).collect();
        self.net.forward(params, &questions, pass)
    }

    fn adjust(&mut self, start: &mut Weights) {
        start.tensors.extend(self.pretrained.take().map(|vectors| (EMBEDDING.into(), vectors)));
    }

    fn export(
        &self,
        weights: &Weights,
        validation: Option<Answers>,
        classes: &[String],
    ) -> Option<Weights> {
        let (mut model, mut threshold) = (weights.clone(), 0.5);
        if let Some(validation) = validation {
            let shift = validation.calibration();
            model.values_mut(OUTPUT_BIAS)[0] += shift;
            threshold = probability(validation.best_threshold() + shift);
        }
        model.metadata = self.net.describe(&self.encoder.vocabulary, classes, threshold);
        Some(model)
    }

    async fn inspect(&self, params: &Params, sample: &[Vec<u32>]) -> Result<Option<Inside>> {
        let Net::Recurrent(network) = &self.net else { return Ok(None) };
        inspect(network, params, sample.iter().flatten().copied()).await
    }
}

/// The baseline.
pub struct TfIdf(Terms);

impl TfIdf {
    /// Counts terms over the training rows: of a large set, over the first 131,072.
    pub async fn new(corpus: &Corpus) -> Result<Self> {
        let mut shards = Vec::new();
        for shard in 0..corpus.parts.shards.training.len().min(16) {
            shards.push(corpus.parts.rows(Part::Training(shard)).await?);
        }
        Ok(Self(Terms::learn(
            shards.iter().flat_map(|rows| rows.iter()).map(|row| row.text.as_str()),
            true,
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

    fn layout(&self, outputs: usize) -> Layout {
        tf_idf::layout(self.0.count(), outputs)
    }

    fn logits(&self, params: &Params, bags: &[&Bag], pass: &mut Pass) -> Tensor<2> {
        tf_idf::forward(params, bags, pass)
    }
}
