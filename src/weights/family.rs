//! Works out which ResNet some tensors are. Families differ in ways that change the answer without
//! any error, and file names lie, so everything is taken from the tensors' names and shapes.

use super::{Weights, WeightsError};
use crate::model::resnet::{Block, Conv, Layer, ResNet};
use crate::spec::{CLASSES, Family, SmallNet};

/// The metadata entry in which a network that Lectern trained keeps its settings.
pub const SMALL_NET: &str = "small_net";

/// The network that fits these weights exactly, and its family.
pub fn recognise(weights: &Weights) -> Result<(ResNet, Family), WeightsError> {
    let (network, family) = match weights.metadata.get(SMALL_NET) {
        Some(json) => {
            let net =
                serde_json::from_str::<SmallNet>(json).ok().filter(|net| net.validate().is_ok());
            (
                ResNet::small(net.ok_or(WeightsError::Metadata(SMALL_NET))?, CLASSES.len()),
                Family::Lectern,
            )
        }
        None => {
            let reader = Reader::new(weights)?;
            (reader.network()?, reader.family)
        }
    };
    network.layout().check(weights)?;
    Ok((network, family))
}

struct Reader<'a> {
    weights: &'a Weights,
    family: Family,
    classifier: &'static str,
    pre_activation: bool,
}

impl<'a> Reader<'a> {
    fn new(weights: &'a Weights) -> Result<Self, WeightsError> {
        let families =
            [("output", Family::Pytorchcv), ("fc", Family::Bearpaw), ("linear", Family::Akamaster)];
        let found = families.into_iter().find(|(name, _)| weights.has(&format!("{name}.weight")));
        let (classifier, family) = found.ok_or(WeightsError::NoFamily)?;
        let [classes, _] = weights.shape(&format!("{classifier}.weight"))?;
        if classes != CLASSES.len() {
            return Err(WeightsError::Classes(classes));
        }
        // Only a post-activation network normalises straight after its first convolution.
        let stem_norm =
            |name: &String| name.starts_with("bn1.") || name.starts_with("features.init_block.bn.");
        Ok(Self {
            weights,
            family,
            classifier,
            pre_activation: !weights.tensors.keys().any(stem_norm),
        })
    }

    /// Of two spellings, this family's.
    fn name<T>(&self, pytorchcv: T, others: T) -> T {
        if self.family == Family::Pytorchcv { pytorchcv } else { others }
    }

    fn has(&self, layer: &str) -> bool {
        self.weights.has(&format!("{layer}.weight"))
    }

    fn conv(&self, name: String, size: usize, stride: usize) -> Result<Layer, WeightsError> {
        let [outputs, ..] = self.weights.shape::<4>(&format!("{name}.weight"))?;
        Ok(Layer::Conv(Conv { name, outputs, size, stride, bias: false }))
    }

    /// Batch norm and ReLU. Network slimming drops channels between the two.
    fn activate(&self, norm: String, mask: Option<String>) -> Vec<Layer> {
        let mut layers = vec![Layer::Norm(norm), Layer::Relu];
        if let Some(mask) = mask.filter(|mask| self.weights.has(mask)) {
            let kept = (0..).zip(self.weights.values(&mask)).filter(|(_, mark)| **mark != 0.0);
            layers.insert(1, Layer::Select(mask, kept.map(|(channel, _)| channel).collect()));
        }
        layers
    }

    fn network(&self) -> Result<ResNet, WeightsError> {
        let (mut stem, mut head) = (Vec::new(), Vec::new());
        if self.pre_activation {
            stem.push(self.conv(self.name("features.init_block", "conv1").into(), 3, 1)?);
            head = self.activate(
                self.name("features.post_activ.bn", "bn").into(),
                Some("select.indexes".into()),
            );
        } else {
            stem.push(self.conv(self.name("features.init_block.conv", "conv1").into(), 3, 1)?);
            stem.extend(self.activate(self.name("features.init_block.bn", "bn1").into(), None));
        }
        let (mut blocks, mut channels) = (Vec::new(), outputs(&stem));
        for stage in 1..=3 {
            for unit in 0.. {
                let name = self.name(
                    format!("features.stage{stage}.unit{}", unit + 1),
                    format!("layer{stage}.{unit}"),
                );
                let inside = format!("{name}.");
                if unit > 0
                    && self
                        .weights
                        .tensors
                        .range(inside.clone()..)
                        .next()
                        .is_none_or(|(next, _)| !next.starts_with(&inside))
                {
                    break;
                }
                let block =
                    self.block(&name, channels, if stage > 1 && unit == 0 { 2 } else { 1 })?;
                channels = outputs(&block.body);
                blocks.push(block);
            }
        }
        Ok(ResNet {
            stem,
            blocks,
            head,
            dropout: 0.0,
            classifier: self.classifier.into(),
            classes: CLASSES.len(),
        })
    }

    fn block(&self, name: &str, inputs: usize, stride: usize) -> Result<Block, WeightsError> {
        let part = |kind: &str, index: usize| {
            self.name(format!("{name}.body.conv{index}.{kind}"), format!("{name}.{kind}{index}"))
        };
        // A bottleneck strides on its 3×3.
        let plan: &[_] = if self.has(&part("conv", 3)) {
            &[(1, 1), (3, stride), (1, 1)]
        } else {
            &[(3, stride), (3, 1)]
        };
        let mut block = Block::default();
        for (index, &(size, stride)) in (1..).zip(plan) {
            let conv = [self.conv(part("conv", index), size, stride)?];
            let activation = self.activate(
                part("bn", index),
                (index == 1).then(|| format!("{name}.select.indexes")),
            );
            block.body.extend(
                if self.pre_activation {
                    [&activation[..], &conv]
                } else {
                    [&conv[..], &activation]
                }
                .concat(),
            );
        }
        if !self.pre_activation {
            // The last ReLU comes after the sum.
            block.after.extend(block.body.pop());
        }

        let outputs = outputs(&block.body);
        let projection = match (self.family, self.pre_activation) {
            (Family::Pytorchcv, true) => ["identity_conv", ""],
            (Family::Pytorchcv, false) => ["identity_conv.conv", "identity_conv.bn"],
            (Family::Akamaster, _) => ["shortcut.0", "shortcut.1"],
            _ => ["downsample.0", "downsample.1"],
        };
        let [conv, norm] = projection.map(|part| format!("{name}.{part}"));
        let padding = outputs.checked_sub(inputs).filter(|added| added.is_multiple_of(2));
        block.shortcut = Some(match padding {
            Some(0) if stride == 1 && !self.has(&conv) => Vec::new(),
            Some(added) if stride == 2 && self.family == Family::Akamaster && !self.has(&conv) => {
                vec![Layer::Halve(added / 2)]
            }
            _ => {
                // Only pytorchcv projects the activated input. The others project the raw one.
                if self.family == Family::Pytorchcv && self.pre_activation {
                    let first_conv =
                        block.body.iter().position(|layer| layer.as_conv().is_some()).unwrap_or(0);
                    block.before = block.body.drain(..first_conv).collect();
                }
                let conv = Layer::Conv(Conv { name: conv, outputs, size: 1, stride, bias: false });
                [conv]
                    .into_iter()
                    .chain((!self.pre_activation).then_some(Layer::Norm(norm)))
                    .collect()
            }
        });
        Ok(block)
    }
}

/// The channels of the last convolution.
fn outputs(layers: &[Layer]) -> usize {
    layers.iter().rev().find_map(Layer::as_conv).map_or(0, |conv| conv.outputs)
}
