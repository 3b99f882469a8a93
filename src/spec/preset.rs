//! Ready-made experiments, by name.

use super::{
    Activation, Cell, Controller, Experiment, Length, Model, Network, Optimiser, RunSpec, SmallNet,
    Training,
};

/// A preset's name, what it shows, and the experiment.
pub type Preset = (&'static str, &'static str, fn() -> Experiment);

/// Every preset.
pub const ALL: [Preset; 8] = [
    ("questions", "a Light GRU with swish", questions),
    ("questions-pretrained", "the same, from pretrained word vectors", questions_pretrained),
    ("questions-six", "the paper's six models, and a TF-IDF baseline", questions_six),
    ("relu-vs-swish", "twins that differ only in their activation", relu_vs_swish),
    ("dying-relu", "the twins at a step size that kills ReLU units", dying_relu),
    ("activation-by-batch-norm", "ReLU and swish, with and without batch norm", two_by_two),
    ("resnet-small", "a ResNet of 8 layers", resnet_small),
    ("plain-vs-residual", "shallow and deep nets, with and without shortcuts", plain_vs_residual),
];

/// The preset of this name.
pub fn named(name: &str) -> Option<Experiment> {
    ALL.iter().find(|preset| preset.0 == name).map(|preset| preset.2())
}

/// A run that is named after its model, such as `light-gru-relu-bn` or `plain-8`.
pub fn run(model: Model, training: Training) -> RunSpec {
    let name = model
        .to_string()
        .to_lowercase()
        .replace("batch norm", "bn")
        .replace(" layers", "")
        .replace(" baseline", "");
    RunSpec { name: name.replace(',', "").replace(' ', "-"), model, training }
}

fn network(cell: Cell, activation: Activation, batch_norm: bool) -> Network {
    Network { cell, activation, batch_norm, ..Network::default() }
}

fn race(networks: impl IntoIterator<Item = Network>, training: Training) -> Experiment {
    let runs = networks.into_iter().map(|n| run(Model::Recurrent(n), training)).collect();
    Experiment { seed: 1, data: None, runs }
}

/// A Light GRU with swish, from random weights.
pub fn questions() -> Experiment {
    race([Network::default()], Training::default())
}

fn questions_pretrained() -> Experiment {
    race([Network { pretrained: true, ..Network::default() }], Training::default())
}

/// The rows of the paper's table, in its order, then the baseline.
pub fn questions_six() -> Experiment {
    let training = Training { validations: 6, ..Training::default() };
    let mut experiment = race(
        [
            network(Cell::Gru, Activation::Tanh, false),
            network(Cell::Lstm, Activation::Tanh, false),
            network(Cell::LightGru, Activation::Relu, true),
            network(Cell::Gru, Activation::Swish, false),
            network(Cell::Lstm, Activation::Swish, false),
            network(Cell::LightGru, Activation::Swish, false),
        ],
        training,
    );
    experiment.runs.push(run(Model::TfIdf, Training { step: 0.02, clip: 0.0, ..training }));
    experiment
}

/// Short runs with a steady step, looked into often.
fn watched() -> Training {
    Training {
        controller: Controller::Fixed,
        length: Length::Steps(300),
        validations: 2,
        inspections: 20,
        ..Training::default()
    }
}

fn twins(batch_norm: bool) -> [Network; 2] {
    [Activation::Relu, Activation::Swish].map(|phi| network(Cell::LightGru, phi, batch_norm))
}

fn relu_vs_swish() -> Experiment {
    race(twins(false), watched())
}

fn dying_relu() -> Experiment {
    race(twins(false), Training { optimiser: Optimiser::Momentum, step: 1.0, ..watched() })
}

fn two_by_two() -> Experiment {
    race([twins(false), twins(true)].concat(), watched())
}

fn resnet_small() -> Experiment {
    let training = Training {
        step: 0.01,
        batch: 32,
        length: Length::Epochs(6.0),
        validations: 6,
        inspections: 4,
        ..Training::default()
    };
    Experiment {
        seed: 1,
        data: None,
        runs: vec![run(Model::Resnet(SmallNet::default()), training)],
    }
}

fn plain_vs_residual() -> Experiment {
    let training = Training {
        optimiser: Optimiser::Momentum,
        step: 0.05,
        batch: 32,
        length: Length::Steps(250),
        validations: 3,
        inspections: 3,
        ..Training::default()
    };
    let net = |(blocks, residual)| {
        Model::Resnet(SmallNet { blocks, residual, stride: 4, ..SmallNet::default() })
    };
    let runs = [(1, false), (1, true), (5, false), (5, true)].map(|kind| run(net(kind), training));
    Experiment { seed: 1, data: None, runs: runs.into() }
}
