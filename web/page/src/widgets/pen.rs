//! One colour for one thing, in every lab. Each also has its own dashes, so colour is never alone.

use lectern::spec::{Activation, Cell, Model};
use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Pen {
    /// A colour of the style sheet.
    colour: &'static str,
    dashes: &'static str,
}

impl Pen {
    pub const INK: Self = Self { colour: "ink", dashes: "none" };
    pub const MARK: Self = Self { colour: "accent", dashes: "none" };
    pub const FAINT: Self = Self { colour: "grey", dashes: "1 6" };

    pub fn activation(activation: Activation) -> Self {
        let (colour, dashes) = match activation {
            Activation::Swish => ("blue", "none"),
            Activation::Relu => ("red", "9 6"),
            Activation::Tanh => ("green", "14 6 1 6"),
            Activation::Sigmoid => ("purple", "1 6"),
            Activation::LeakyRelu => ("gold", "4 6"),
            Activation::Gelu => ("sky", "18 7"),
        };
        Self { colour, dashes }
    }

    /// A Light GRU is drawn as its activation is. The paper's other models have pens of their own.
    pub fn model(model: &Model) -> Self {
        let network = match model {
            Model::Recurrent(network) => network,
            Model::TfIdf => return Self::FAINT,
            Model::Resnet(net) => {
                let (colour, dashes) = match (net.residual, net.blocks > 1) {
                    (true, true) => ("green", "none"),
                    (true, false) => ("sky", "18 7"),
                    (false, true) => ("purple", "9 6"),
                    (false, false) => ("gold", "4 6"),
                };
                return Self { colour, dashes };
            }
        };
        let (colour, dashes) = match (network.cell, network.activation, network.batch_norm) {
            (Cell::Lstm, Activation::Tanh, _) => ("gold", "4 6"),
            (Cell::Gru, Activation::Swish, _) | (Cell::LightGru, Activation::Swish, true) => {
                ("sky", "18 7")
            }
            (Cell::Lstm, Activation::Swish, _) => ("purple", "9 5 1 5 1 5"),
            (Cell::LightGru, Activation::Relu, true) => ("brown", "9 6 1 6"),
            (_, activation, _) => return Self::activation(activation),
        };
        Self { colour, dashes }
    }

    pub fn css(self) -> String {
        format!("color: var(--{}); stroke-dasharray: {}", self.colour, self.dashes)
    }

    /// A stroke of it, for a legend.
    pub fn sample(self) -> AnyView {
        view! { <svg class="sample" aria-hidden="true"><path d="M2 6H38" style=self.css() /></svg> }
            .into_any()
    }
}
