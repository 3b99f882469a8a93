//! A trained ResNet: pictures in, logits out.

use burn::tensor::{Device, Tensor};

use super::input;
use crate::Result;
use crate::data::Store;
use crate::device::read;
use crate::model::Pass;
use crate::model::resnet::{Block, Layer, Probe, ResNet};
use crate::spec::{
    CLASSES, Classification, Facts, Family, NetworkId, Picture, Scaling, Setup, Shortcut,
};
use crate::weights::{Params, Weights, WeightsError, family::recognise};

/// A ResNet on a device.
pub struct Classifier {
    /// What it is.
    pub facts: Facts,
    pub(super) network: ResNet,
    pub(super) params: Params,
}

impl Classifier {
    /// Takes weights of any family that Lectern knows.
    pub fn new(mut weights: Weights, device: &Device) -> Result<Self> {
        let (mut network, family) = recognise(&weights)?;
        let facts = facts(&network, family);
        network.freeze(&mut weights);
        // A negative variance shows only now.
        weights.check_finite()?;
        Ok(Self { facts, network, params: Params::new(weights, device) })
    }

    /// Loads a shipped or published network.
    pub async fn load(network: &NetworkId, store: &dyn Store, device: &Device) -> Result<Self> {
        Self::new(Weights::from_file(&store.read(&network.path()).await?)?, device)
    }

    /// How many pictures go through at once. On the CPU, one picture's feature maps fit in the cache.
    pub fn best_batch(&self) -> usize {
        if crate::kernel::is_cpu(self.params.device()) { 1 } else { 32 }
    }

    /// Classifies one or more pictures. Of `setup`, it uses the scaling and the blocks that are off.
    pub async fn classify(
        &self,
        pictures: &[Picture],
        setup: &Setup,
    ) -> Result<Vec<Classification>> {
        let logits = self.logits(self.pooled_with(pictures, setup)).await?;
        Ok(logits
            .chunks(CLASSES.len())
            .map(|logits| Classification { logits: logits.to_vec() })
            .collect())
    }

    /// What the last layer gets: `[pictures, channels]`.
    pub fn pooled(&self, pictures: &[Picture]) -> Tensor<2> {
        self.pooled_with(pictures, &Setup::default())
    }

    fn pooled_with(&self, pictures: &[Picture], setup: &Setup) -> Tensor<2> {
        let pool = |batch| ResNet::pool(self.features(batch, setup, None));
        let mut pooled: Vec<_> = pictures.chunks(self.best_batch()).map(pool).collect();
        if pooled.len() == 1 { pooled.remove(0) } else { Tensor::cat(pooled, 0) }
    }

    /// The last feature maps. `probe` sees each correction before it is switched off.
    pub(super) fn features(
        &self,
        pictures: &[Picture],
        setup: &Setup,
        mut probe: Option<&mut Probe>,
    ) -> Tensor<4> {
        let input =
            input(pictures, setup.scaling.unwrap_or(self.facts.scaling), self.params.device());
        let meddles = probe.is_some() || !setup.off.is_empty();
        let mut meddle = |block, shortcut: Option<&Tensor<4>>, mut correction: Tensor<4>| {
            if let Some(probe) = &mut probe {
                correction = probe(block, shortcut, correction);
            }
            if shortcut.is_some() && setup.off.contains(&block) {
                correction.zeros_like()
            } else {
                correction
            }
        };
        self.network.features(
            &self.params,
            input,
            &mut Pass::default(),
            meddles.then_some(&mut meddle),
        )
    }

    /// Reads ten logits for each row of features.
    pub(super) async fn logits(&self, features: Tensor<2>) -> Result<Vec<f32>> {
        let logits =
            read(Pass::default().dense(&self.params, &self.network.classifier, features)).await?;
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err(WeightsError::Overflow.into());
        }
        Ok(logits)
    }
}

fn facts(network: &ResNet, family: Family) -> Facts {
    fn convs(block: &Block) -> impl Iterator<Item = &crate::model::resnet::Conv> {
        block.body.iter().filter_map(Layer::as_conv)
    }
    let stages: Vec<&[Block]> =
        network.blocks.chunk_by(|_, next| convs(next).all(|conv| conv.stride == 1)).collect();
    let shrinking = &stages[1][0];
    Facts {
        family,
        depth: network.convs().count() + 1,
        parameters: network
            .layout()
            .learnt()
            .map(|slot| slot.shape.iter().product::<usize>())
            .sum(),
        stages: stages
            .iter()
            .map(|stage| {
                (stage.len(), stage.iter().flat_map(convs).last().map_or(0, |conv| conv.outputs))
            })
            .collect(),
        bottleneck: convs(shrinking).count() == 3,
        pre_activation: !network.head.is_empty(),
        shortcut: match shrinking.shortcut.as_deref() {
            None => Shortcut::None,
            Some([Layer::Halve(_)]) => Shortcut::Zeros,
            Some([_]) if shrinking.before.is_empty() => Shortcut::Raw,
            Some([_]) => Shortcut::Activated,
            Some(_) => Shortcut::Normalised,
        },
        scaling: if family == Family::Akamaster { Scaling::Imagenet } else { Scaling::Cifar },
    }
}
