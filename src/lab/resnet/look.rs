//! One picture's way through a network.

use burn::tensor::Tensor;

use super::Classifier;
use crate::Result;
use crate::device::read;
use crate::spec::{CLASSES, Classification, Look, Maps, Picture, Setup};

/// How many of a block's feature maps are shown.
const CHANNELS: usize = 16;

impl Classifier {
    /// Classifies a picture, measures every block, and keeps the maps of the one that is `open`.
    pub async fn look(&self, picture: Picture, setup: &Setup, open: Option<usize>) -> Result<Look> {
        let (mut sizes, mut kept) = (Vec::new(), None);
        let maps = self.features(
            &[picture],
            setup,
            Some(&mut |block, shortcut, correction| {
                sizes.extend(
                    shortcut
                        .into_iter()
                        .flat_map(|shortcut| [&correction, shortcut])
                        .map(|x| x.clone().square().sum()),
                );
                if open == Some(block) {
                    kept = Some((shortcut.cloned(), correction.clone()));
                }
                correction
            }),
        );

        // The class activation map (Zhou et al., 2016): the dense layer before the average, not after it.
        let by_place = self.logits(maps.flatten(0, 2)).await?;
        let of_class =
            |class: usize| by_place.iter().skip(class).step_by(CLASSES.len()).copied().collect();
        let evidence: Vec<Vec<f32>> = (0..CLASSES.len()).map(of_class).collect();
        let logits = evidence
            .iter()
            .map(|places| places.iter().sum::<f32>() / places.len() as f32)
            .collect();

        let mut additions = vec![None; self.network.blocks.len()];
        if !sizes.is_empty() {
            let ratio = |sizes: &[f32]| {
                Some((sizes[0] / sizes[1]).sqrt()).filter(|ratio| ratio.is_finite())
            };
            additions = read(Tensor::cat(sizes, 0)).await?.chunks(2).map(ratio).collect();
        }
        let opened = match kept {
            Some((shortcut, correction)) => Some(shade(shortcut, correction).await?),
            None => None,
        };
        Ok(Look {
            facts: self.facts.clone(),
            answer: Classification { logits },
            evidence,
            additions,
            opened,
        })
    }
}

/// The first channels of both, on one scale. A square root brings out the small values.
async fn shade(shortcut: Option<Tensor<4>>, correction: Tensor<4>) -> Result<(Option<Maps>, Maps)> {
    let [_, side, _, channels] = correction.dims();
    let first = |maps: Tensor<4>| maps.narrow(3, 0, channels.min(CHANNELS)).permute([0, 3, 1, 2]);
    let values =
        read(Tensor::cat([correction].into_iter().chain(shortcut).map(first).collect(), 0)).await?;
    let most = values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
    let shade =
        |value: &f32| (128.0 + 127.0 * (value.abs() / most).sqrt().copysign(*value)).round() as u8;
    let mut sets = values
        .chunks(channels.min(CHANNELS) * side * side)
        .map(|set| Maps { side, shades: set.iter().map(shade).collect() });
    let correction = sets.next().expect("a block has channels");
    Ok((sets.next(), correction))
}
