//! The networks that train in a browser: He et al.'s CIFAR-10 design (2015), on smaller maps.

use super::{Block, Conv, Layer, ResNet};
use crate::spec::SmallNet;

impl ResNet {
    /// The shortcuts have no weights, so a plain network and its residual twin start from the same ones.
    pub fn small(net: SmallNet, classes: usize) -> Self {
        let conv = |name: &str, index: u32, outputs, size, stride| {
            let conv = Conv {
                name: format!("{name}conv{index}"),
                outputs,
                size,
                stride,
                bias: !net.batch_norm,
            };
            let norm = net.batch_norm.then(|| Layer::Norm(format!("{name}bn{index}")));
            [Layer::Conv(conv)].into_iter().chain(norm)
        };
        let block = |stage: u32, unit: u32| {
            let (name, width) =
                (format!("layer{}.{unit}.", stage + 1), (net.width as usize) << stage);
            let halves = stage > 0 && unit == 0;
            let first = conv(&name, 1, width, 3, if halves { 2 } else { 1 });
            Block {
                before: Vec::new(),
                body: first.chain([Layer::Relu]).chain(conv(&name, 2, width, 3, 1)).collect(),
                shortcut: net
                    .residual
                    .then(|| halves.then_some(Layer::Halve(width / 4)).into_iter().collect()),
                after: vec![Layer::Relu],
            }
        };
        let stride = net.stride as usize;
        Self {
            stem: conv("", 1, net.width as usize, (stride + 1).max(3), stride)
                .chain([Layer::Relu])
                .collect(),
            blocks: (0..3)
                .flat_map(|stage| (0..net.blocks).map(move |unit| block(stage, unit)))
                .collect(),
            head: Vec::new(),
            dropout: net.dropout,
            classifier: "linear".into(),
            classes,
        }
    }
}
