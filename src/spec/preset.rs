//! Ready-made experiments, by name.

use super::{
    Activation, Autoencoder, Bank, CaseRule, Cell, Controller, DataSet, Experiment, Features,
};
use super::{
    Length, Model, Network, Optimiser, RunSpec, SignalNet, SmallNet, Stream, TextNet, Training,
};

/// A preset's name, what it shows, and the experiment.
pub type Preset = (&'static str, &'static str, fn() -> Experiment);

/// Every preset.
pub const ALL: [Preset; 18] = [
    ("questions", "a Light GRU with swish", questions),
    ("questions-pretrained", "the same, from pretrained word vectors", questions_pretrained),
    ("questions-six", "the paper's six models, and a TF-IDF baseline", questions_six),
    ("relu-vs-swish", "twins that differ only in their activation", relu_vs_swish),
    ("dying-relu", "the twins at a step size that kills ReLU units", dying_relu),
    ("activation-by-batch-norm", "ReLU and swish, with and without batch norm", two_by_two),
    ("questions-cnn", "a text CNN on the same questions", questions_cnn),
    ("cbr-race", "cases against a fixed step and two fair rivals, on real signals", cbr_race),
    ("cbr-rivals", "the same, with a cosine schedule and Adam too", cbr_rivals),
    ("cbr-pictures", "the same race, for a small CNN on pictures", cbr_pictures),
    ("cbr-system", "cases build the training set and steer, then the CNN takes over", cbr_system),
    ("autoencoder", "a sparse autoencoder learns filters from patches", autoencoder),
    (
        "pooled-features",
        "those filters against pixels, random filters and a small CNN",
        pooled_features,
    ),
    ("text-cnn", "a text CNN against nearest neighbours, on news", text_cnn),
    ("text-cnn-reviews", "the same on film reviews", text_cnn_reviews),
    ("own-pictures", "a small CNN against a new head on ResNet's features", own_pictures),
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
    Experiment::of(
        networks.into_iter().map(|n| run(Model::Recurrent(n), training)).collect::<Vec<_>>(),
    )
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
    Experiment::of([run(Model::Resnet(SmallNet::default()), training)])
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
    Experiment::of(runs)
}

fn named_run(name: &str, model: Model, training: Training) -> RunSpec {
    RunSpec { name: name.into(), model, training }
}

/// The name of a run in a race of step controllers, and the name that people know.
pub fn rival(training: &Training) -> (&'static str, &'static str) {
    match (training.controller, training.optimiser) {
        (Controller::Cases(rule), _) if rule.memory => ("cbr", "Cases"),
        (Controller::Cases(_), _) => ("no-memory", "No case memory"),
        (Controller::Grid, _) => ("best-fixed", "Best fixed step"),
        (Controller::Cosine, _) => ("cosine", "Cosine schedule"),
        (Controller::Fixed, Optimiser::Adam) => ("adam", "Adam"),
        (Controller::Fixed, _) => ("fixed", "Fixed step"),
    }
}

/// The paper's training: plain descent from h = 0.1, until the training set's loss is low enough.
fn descent(controller: Controller) -> Training {
    Training {
        optimiser: Optimiser::Sgd,
        step: 0.1,
        controller,
        batch: 32,
        length: Length::Steps(2000),
        target: 0.01,
        clip: 0.0,
        validations: 1,
        inspections: 0,
    }
}

/// The paper's two runs, then their fair rivals.
pub fn cbr_rivals() -> Experiment {
    let cases = |memory| descent(Controller::Cases(CaseRule { memory, ..CaseRule::default() }));
    let cosine = Training { step: 0.2, ..descent(Controller::Cosine) };
    let adam = Training { optimiser: Optimiser::Adam, step: 0.01, ..descent(Controller::Fixed) };
    let all = [
        descent(Controller::Fixed),
        cases(true),
        cases(false),
        descent(Controller::Grid),
        cosine,
        adam,
    ];
    let model = Model::SignalCnn(SignalNet::default());
    let runs = all.map(|training| named_run(rival(&training).0, model, training));
    // In a browser, this is the first seed whose iterations are all within a tenth of their medians.
    Experiment { seed: 4, ..Experiment::of(runs) }
}

fn cbr_race() -> Experiment {
    let mut experiment = cbr_rivals();
    experiment.runs.truncate(4);
    experiment
}

fn cbr_pictures() -> Experiment {
    let mut experiment = cbr_race();
    for run in &mut experiment.runs {
        (run.model, run.training.target) = (Model::Cnn, 1.0);
    }
    experiment
}

fn cbr_system() -> Experiment {
    // The paper rolls back at any rise, and it is rollbacks that find critical examples.
    let rule = CaseRule { tolerance: 1.02, ..CaseRule::default() };
    let training = Training {
        length: Length::Steps(1000),
        validations: 20,
        ..descent(Controller::Cases(rule))
    };
    let model =
        Model::SignalCnn(SignalNet { stream: Some(Stream::default()), ..SignalNet::default() });
    Experiment {
        data: Some(DataSet::Simulated),
        ..Experiment::of([named_run("system", model, training)])
    }
}

/// How an autoencoder is trained, by itself or for a classifier's filters.
pub fn autoencoder_training() -> Training {
    Training {
        step: 0.15,
        batch: 256,
        length: Length::Steps(2000),
        clip: 0.0,
        validations: 10,
        inspections: 40,
        ..Training::default()
    }
}

fn autoencoder() -> Experiment {
    Experiment::of([named_run(
        "autoencoder",
        Model::Autoencoder(Autoencoder::default()),
        autoencoder_training(),
    )])
}

fn classifier(name: &str, model: Model, step: f64, epochs: f64) -> RunSpec {
    let length = Length::Epochs(epochs);
    named_run(
        name,
        model,
        Training { step, length, clip: 0.0, validations: 6, ..Training::default() },
    )
}

fn pooled_features() -> Experiment {
    Experiment::of([
        classifier("learnt", Model::Softmax(Features::Learnt(Bank::default())), 0.002, 12.0),
        classifier("random", Model::Softmax(Features::Random(Bank::default())), 0.002, 12.0),
        classifier("pixels", Model::Softmax(Features::Pixels), 0.0002, 6.0),
        classifier("cnn", Model::Cnn, 0.004, 6.0),
    ])
}

fn own_pictures() -> Experiment {
    let run = |name, model| {
        named_run(name, model, Training { batch: 32, clip: 0.0, ..Training::default() })
    };
    Experiment::of([run("cnn", Model::Cnn), run("resnet-head", Model::Softmax(Features::Resnet))])
}

fn text_cnn() -> Experiment {
    let pretrained = TextNet {
        pretrained: true,
        vector: Network::PRETRAINED_SIZE,
        word_dropout: 0.4,
        ..TextNet::default()
    };
    let mut tuned = classifier("cnn-pretrained", Model::TextCnn(pretrained), 0.005, 4.0);
    tuned.training.batch = 32;
    Experiment::of([
        classifier("cnn", Model::TextCnn(TextNet::default()), 0.003, 4.0),
        tuned,
        named_run("knn", Model::Knn, Training::default()),
        named_run("knn-optimised", Model::KnnOptimised, Training::default()),
    ])
}

fn text_cnn_reviews() -> Experiment {
    Experiment { data: Some(DataSet::Reviews), ..text_cnn() }
}

fn questions_cnn() -> Experiment {
    let net = TextNet { vector: Network::PRETRAINED_SIZE, filters: 64, ..TextNet::default() };
    Experiment::of([run(Model::TextCnn(net), Training { step: 0.002, ..Training::default() })])
}
