//! How a text CNN reads a text: its word matrix, and the phrases at which its filters fire.

use super::{Scorer, net::Net};
use crate::device::read;
use crate::lab::shades;
use crate::model::question_net::OUTPUT;
use crate::model::{Pass, Sweep};
use crate::spec::{Classification, Phrase, Sighting, TextNet};
use crate::{Error, Result};

/// The most phrases that are named.
const PHRASES: usize = 5;

impl Scorer {
    /// Reads a text, unless it has no words.
    pub async fn sight(&self, text: &str) -> Result<Option<Sighting>> {
        let Net::Cnn(net) = self.net else { return Err(Error::NotACnn) };
        let (encoded, mut pass) = (self.encoder.encode(text), Pass::default());
        if encoded.words.is_empty() {
            return Ok(None);
        }
        let (pieces, filters) = (encoded.pieces.as_slice(), net.filters as usize);
        let mut logits = read(net.forward(&self.params, &[pieces], &mut pass)).await?;
        let mut weights = read(self.params.flat(&format!("{OUTPUT}.weight")).clone()).await?;
        if logits.len() == 1 {
            logits.insert(0, 0.0);
            weights.splice(..0, vec![0.0; weights.len()]);
        }
        let (features, answer) = (weights.len() / logits.len(), Classification { logits });
        let lead = |feature: usize| {
            let all = weights.iter().skip(feature).step_by(features);
            weights[answer.class() * features + feature]
                - all.clone().sum::<f32>() / all.len() as f32
        };

        let x = TextNet::embed(&self.params, &[pieces], &pass);
        let mut phrases: Vec<(Phrase, f32)> = Vec::new();
        for (group, height) in TextNet::HEIGHTS.into_iter().enumerate() {
            let bank = self
                .params
                .get::<3>(&format!("conv{height}.weight"))
                .swap_dims(1, 2)
                .unsqueeze_dim(3);
            let bias = self.params.get(&format!("conv{height}.bias"));
            let maps =
                read(pass.convolve(x.clone().unsqueeze_dim(2), bank, Some(bias), Sweep::VALID))
                    .await?;
            for filter in 0..filters {
                let places = maps
                    .iter()
                    .skip(filter)
                    .step_by(filters)
                    .take(TextNet::windows(pieces.len(), height));
                let answers: Vec<f32> = places.map(|sum| sum.max(0.0)).collect();
                let start = (0..answers.len())
                    .max_by(|&a, &b| answers[a].total_cmp(&answers[b]))
                    .unwrap_or(0);
                let push = answers[start] * lead(group * filters + filter);
                match phrases
                    .iter_mut()
                    .find(|(phrase, _)| (phrase.start, phrase.height) == (start, height))
                {
                    Some((phrase, strongest)) if push > *strongest => {
                        (phrase.push, phrase.answers, *strongest) =
                            (phrase.push + push, answers, push)
                    }
                    Some((phrase, _)) => phrase.push += push,
                    None => phrases.push((Phrase { start, height, push, answers }, push)),
                }
            }
        }
        phrases.sort_by(|a, b| b.0.push.total_cmp(&a.0.push));
        Ok(Some(Sighting {
            classes: self.classes.iter().cloned().zip(answer.probabilities()).collect(),
            pieces: pieces
                .iter()
                .map(|&piece| self.encoder.vocabulary.pieces()[piece as usize].clone())
                .collect(),
            matrix: shades(&read(x.narrow(1, 0, pieces.len())).await?).collect(),
            phrases: phrases
                .into_iter()
                .map(|(phrase, _)| phrase)
                .filter(|phrase| phrase.push > 0.0)
                .take(PHRASES)
                .collect(),
        }))
    }
}
