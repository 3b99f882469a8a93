//! How a scorer came to its answer: word by word from outside, and step by step from inside.

use burn::tensor::Tensor;

use super::{Scorer, net::Net};
use crate::Result;
use crate::data::{encoder::Encoded, language, vocabulary::UNKNOWN};
use crate::device::read;
use crate::model::activation::sigmoid;
use crate::model::{Pass, cell::Step, sequences::Lengths};
use crate::spec::{CellStep, Explanation, Network, WordEffect};
use crate::train::metrics::probability;

impl Scorer {
    /// Explains a text, if it can be judged. Without a `unit`, the one whose state moves most is shown.
    pub async fn explain(&self, text: &str, unit: Option<usize>) -> Result<Option<Explanation>> {
        let encoded = self.encoder.encode(text);
        if encoded.words.is_empty() || language::check(text, &self.encoder.vocabulary).is_err() {
            return Ok(None);
        }
        let words = self.word_effects(&encoded).await?;
        let (network, (unit, steps)) = match self.net {
            Net::Recurrent(network) => {
                (Some(network), self.cell_steps(network, &encoded, unit).await?)
            }
            Net::Cnn(_) => Default::default(),
        };
        let finite = words.iter().all(|word| (word.push + word.without).is_finite());
        Ok(finite.then_some(Explanation { network, words, steps, unit }))
    }

    /// Scores the question up to each word, and with each word left out.
    async fn word_effects(
        &self,
        Encoded { pieces, words, .. }: &Encoded,
    ) -> Result<Vec<WordEffect>> {
        // Before its first word, a question says no more than one unknown piece does.
        let beginnings = [vec![UNKNOWN]]
            .into_iter()
            .chain(words.iter().map(|(_, place)| pieces[..place.end].to_vec()));
        let gapped = words.iter().map(|(_, place)| match words.len() {
            1 => vec![UNKNOWN],
            _ => [&pieces[..place.start], &pieces[place.end..]].concat(),
        });
        let logits = self.logits(&beginnings.chain(gapped).collect::<Vec<_>>()).await?;
        let (so_far, without) = logits.split_at(words.len() + 1);
        let effect = |(index, (word, _)): (usize, &(String, _))| WordEffect {
            word: word.clone(),
            so_far: probability(so_far[index + 1]),
            without: probability(without[index]),
            push: so_far[index + 1] - so_far[index],
        };
        Ok(words.iter().enumerate().map(effect).collect())
    }

    /// Follows the first layer's plain definition, which keeps every step's numbers.
    async fn cell_steps(
        &self,
        network: Network,
        encoded: &Encoded,
        unit: Option<usize>,
    ) -> Result<(usize, Vec<CellStep>)> {
        let question = [encoded.pieces.as_slice()];
        let (layer, lengths) = (network.layer(0, false), Lengths::of(&question));
        let x = Network::embed(&self.params, &question, &lengths, &Pass::default());
        let ux = layer.forward(&self.params, x, &lengths, &mut Pass::default()).inputs;
        let steps = layer.recurrence.unroll(
            ux.clone(),
            self.params.get(&layer.tensor("recurrent.weight")),
            &lengths,
        );
        let by_step = |pick: fn(&Step) -> &Tensor<2>| {
            Tensor::cat(steps.iter().map(pick).cloned().collect(), 0)
        };

        let (width, parts) = (network.width as usize, network.cell.parts().len());
        let (sums, gates) = (by_step(|step| &step.sums), (parts - 1) * width);
        let squashed = read(sigmoid(sums.clone())).await?;
        let activated = read(network.activation.apply(sums.clone())).await?;
        let (ux, sums) = (read(ux).await?, read(sums).await?);
        let states = read(by_step(|step| &step.state.h)).await?;
        let memories = read(by_step(|step| &step.state.c)).await?;

        let travel = |unit: usize| {
            let path = || states.iter().skip(unit).step_by(width);
            path().zip(path().skip(1)).map(|(a, b)| (a - b).abs()).sum::<f32>()
        };
        let liveliest = (0..width).max_by(|&a, &b| travel(a).total_cmp(&travel(b)));
        let unit = unit.filter(|&unit| unit < width).or(liveliest).unwrap_or(0);

        let step = |t: usize, word: usize| {
            let row = t * parts * width;
            let value = |column: usize| {
                if column < gates { squashed[row + column] } else { activated[row + column] }
            };
            let shade = |column: usize| {
                if column < gates { value(column) } else { value(column).tanh().midpoint(1.0) }
            };
            let columns = || (0..parts).map(|part| part * width + unit);
            CellStep {
                piece: self.encoder.vocabulary.pieces()[encoded.pieces[t] as usize].clone(),
                word,
                shades: (0..parts * width)
                    .map(|column| (shade(column) * 255.0).round() as u8)
                    .collect(),
                inputs: columns().map(|column| ux[row + column]).collect(),
                feedback: columns().map(|column| sums[row + column] - ux[row + column]).collect(),
                values: columns().map(value).collect(),
                state: states[t * width + unit],
                memory: memories[t * width + unit],
            }
        };
        let places = encoded
            .words
            .iter()
            .enumerate()
            .flat_map(|(word, (_, place))| place.clone().map(move |t| (t, word)));
        Ok((unit, places.map(|(t, word)| step(t, word)).collect()))
    }
}
