//! Ready-made experiments, by name.

use super::{Activation, Cell, Controller, Experiment, Length, Model, Network, RunSpec, Training};

/// A preset's name, what it shows, and the experiment.
pub type Preset = (&'static str, &'static str, fn() -> Experiment);

/// Every preset.
pub const ALL: [Preset; 6] = [
    ("questions", "a Light GRU with swish", questions),
    ("questions-pretrained", "the same, from pretrained word vectors", questions_pretrained),
    ("questions-six", "the paper's six models, and a TF-IDF baseline", questions_six),
    ("relu-vs-swish", "twins that differ only in their activation", relu_vs_swish),
    ("dying-relu", "the twins at a step size that kills ReLU units", dying_relu),
    ("activation-by-batch-norm", "ReLU and swish, with and without batch norm", two_by_two),
];

/// The preset of this name.
pub fn named(name: &str) -> Option<Experiment> {
    ALL.iter().find(|preset| preset.0 == name).map(|preset| preset.2())
}

/// A run that is named after its cell, activation and batch norm, such as `light-gru-relu-bn`.
pub fn run(network: Network, training: Training) -> RunSpec {
    let suffix = if network.batch_norm { "-bn" } else { "" };
    let name = format!("{} {}{suffix}", network.cell.label(), network.activation.label());
    RunSpec {
        name: name.to_lowercase().replace(' ', "-"),
        model: Model::Recurrent(network),
        training,
    }
}

fn network(cell: Cell, activation: Activation, batch_norm: bool) -> Network {
    Network { cell, activation, batch_norm, ..Network::default() }
}

fn race(networks: impl IntoIterator<Item = Network>, training: Training) -> Experiment {
    let runs = networks.into_iter().map(|n| run(n, training)).collect();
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
    let training = Training { validations: 8, ..Training::default() };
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
    experiment.runs.push(RunSpec {
        name: "tf-idf".into(),
        model: Model::TfIdf,
        training: Training { step: 0.02, clip: 0.0, ..training },
    });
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
