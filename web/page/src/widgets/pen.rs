//! One colour for one thing, in every lab. Each also has its own dashes, so colour is never alone.

use lectern::spec::{Activation, Cell, Controller, Features, Model, Optimiser, Training};
use leptos::prelude::*;

/// A value of `data-pen`, by which the style sheet gives it its colour and dashes.
#[derive(Clone, Copy, PartialEq)]
pub struct Pen(&'static str);

impl Pen {
    pub const INK: Self = Self("ink");
    pub const MARK: Self = Self("accent");
    pub const FAINT: Self = Self("grey");
    pub const BLUE: Self = Self("blue");
    pub const RED: Self = Self("red");
    pub const GREEN: Self = Self("green");
    pub const PURPLE: Self = Self("purple");
    pub const GOLD: Self = Self("gold");
    pub const SKY: Self = Self("sky");
    const BROWN: Self = Self("brown");

    pub fn activation(activation: Activation) -> Self {
        match activation {
            Activation::Swish => Self::BLUE,
            Activation::Relu => Self::RED,
            Activation::Tanh => Self::GREEN,
            Activation::Sigmoid => Self::PURPLE,
            Activation::LeakyRelu => Self::GOLD,
            Activation::Gelu => Self::SKY,
        }
    }

    /// For runs that differ only in how their step is set.
    pub fn rival(training: &Training) -> Self {
        match (training.controller, training.optimiser) {
            (Controller::Cases(rule), _) if rule.memory => Self::BLUE,
            (Controller::Cases(_), _) => Self::SKY,
            (Controller::Grid, _) => Self::GREEN,
            (Controller::Cosine, _) => Self::GOLD,
            (Controller::Fixed, Optimiser::Adam) => Self::PURPLE,
            (Controller::Fixed, _) => Self::RED,
        }
    }

    /// A Light GRU is drawn as its activation is. The other models have pens of their own.
    pub fn model(model: &Model) -> Self {
        match *model {
            Model::Recurrent(network) => {
                match (network.cell, network.activation, network.batch_norm) {
                    (Cell::Lstm, Activation::Tanh, _) => Self::GOLD,
                    (Cell::Gru, Activation::Swish, _)
                    | (Cell::LightGru, Activation::Swish, true) => Self::SKY,
                    (Cell::Lstm, Activation::Swish, _) => Self::PURPLE,
                    (Cell::LightGru, Activation::Relu, true) => Self::BROWN,
                    (_, activation, _) => Self::activation(activation),
                }
            }
            Model::Resnet(net) => match (net.residual, net.blocks > 1) {
                (true, true) => Self::GREEN,
                (true, false) => Self::SKY,
                (false, true) => Self::PURPLE,
                (false, false) => Self::GOLD,
            },
            Model::TfIdf | Model::Knn | Model::Softmax(Features::Pixels) => Self::FAINT,
            Model::KnnOptimised | Model::Softmax(Features::Random(_)) => Self::GOLD,
            Model::Cnn | Model::SignalCnn(_) => Self::RED,
            Model::TextCnn(net) if !net.pretrained => Self::RED,
            Model::Autoencoder(net) if net.beta == 0.0 => Self::RED,
            Model::Softmax(Features::Resnet) => Self::GREEN,
            Model::TextCnn(_) | Model::Autoencoder(_) | Model::Softmax(Features::Learnt(_)) => {
                Self::BLUE
            }
        }
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    /// A stroke of it, for a legend.
    pub fn sample(self) -> AnyView {
        self.sample_of("M2 6H38", "line")
    }

    pub(super) fn sample_of(self, path: &'static str, form: &'static str) -> AnyView {
        view! { <svg class="sample" data-pen=self.0 aria-hidden="true"><path class=form d=path /></svg> }.into_any()
    }
}
