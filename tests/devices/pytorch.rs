//! The fixtures come from `tests/fixtures/make.py`.

use std::collections::BTreeMap;

use burn::tensor::Tensor;
use lectern::device::{Device, floats, read};
use lectern::lab::texts::Scorer;
use lectern::model::{Pass, activation::with_slope, sequences::Lengths};
use lectern::random::stream;
use lectern::spec::{Activation, Controller, Network, Training};
use lectern::train::Learner;
use lectern::weights::{Params, Weights};

use crate::support::{assert_close, store};

const QUESTIONS: [&[u32]; 3] = [&[1, 2, 3, 4, 5], &[6], &[2, 2, 0]];

fn fixture(part: &str) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(include_str!("../fixtures/pytorch.json")).unwrap()
        [part]
        .take()
}

pub fn numbers(name: &str) -> Vec<f32> {
    serde_json::from_value(fixture("numbers")[name].take()).unwrap()
}

pub fn under(all: &Weights, prefix: &str) -> Weights {
    let strip = |(name, data): (&String, &_)| {
        Some((name.strip_prefix(prefix)?.to_string(), Clone::clone(data)))
    };
    Weights { tensors: all.tensors.iter().filter_map(strip).collect(), ..Weights::default() }
}

fn cases() -> Vec<(Network, Training, Weights)> {
    let all = Weights::from_file(include_bytes!("../fixtures/networks.safetensors")).unwrap();
    let specs: Vec<(Network, Training)> = serde_json::from_str(&all.metadata["cases"]).unwrap();
    assert_eq!(specs.len(), 31);
    (0..)
        .zip(specs)
        .map(|(index, (network, training))| (network, training, under(&all, &format!("{index}/"))))
        .collect()
}

fn loss(network: &Network, params: &Params, pass: &mut Pass) -> Tensor<1> {
    let logits = network.forward(params, &QUESTIONS, pass);
    pass.cross_entropy(logits, &[1, 0, 1])
}

/// Checks the gradient of each expected tensor, and gives the loss.
pub async fn assert_gradients(
    params: &Params,
    loss: impl FnOnce(&Params) -> Tensor<1>,
    expected: &Weights,
    what: &str,
) -> f32 {
    let names: Vec<String> = expected.tensors.keys().cloned().collect();
    let tracked = params.tracking(&names);
    let loss = loss(&tracked);
    let all = loss.backward();
    for name in &names {
        let grad = read(tracked.flat(name).grad(&all).unwrap()).await.unwrap();
        assert_close(&grad, expected.values(name), 1e-4, &format!("{what}, gradient of {name}"));
    }
    read(loss).await.unwrap()[0]
}

pub async fn every_cell_and_switch_matches_pytorch_in_outputs_and_gradients(device: &Device) {
    for (network, _, case) in cases() {
        let (start, grads) = (under(&case, "start/"), under(&case, "grad/"));
        network.layout(7, 1).check(&start).unwrap();
        let params = Params::new(start, device);
        for plain in [false, true] {
            let what = format!("{network:?}, plain: {plain}");
            let logits =
                network.forward(&params, &QUESTIONS, &mut Pass { plain, ..Pass::default() });
            assert_close(&read(logits).await.unwrap(), case.values("logits"), 1e-4, &what);

            let lengths = Lengths::of(&QUESTIONS[..1]);
            let x = Network::embed(&params, &QUESTIONS[..1], &lengths, &Pass::default());
            let trace = network.layer(0, false).forward(
                &params,
                x,
                &lengths,
                &mut Pass { plain, ..Pass::default() },
            );
            assert_close(&read(trace.states).await.unwrap(), case.values("states"), 1e-4, &what);

            let mut pass = Pass { plain, ..Pass::training(stream(0, "", 0)) };
            assert_gradients(&params, |params| loss(&network, params, &mut pass), &grads, &what)
                .await;
        }
    }
}

/// Covers the optimisers, clipping and batch norm's running statistics.
pub async fn training_steps_match_pytorch(device: &Device) {
    for (network, training, case) in cases() {
        let mut learner =
            Learner::new(&network.layout(7, 1), under(&case, "start/"), training, 0, device);
        for cosine in [1.0, 0.75, 0.25] {
            let share = if training.controller == Controller::Cosine { cosine } else { 1.0 };
            learner.learn(training.step * share, |params, pass| loss(&network, params, pass));
        }
        let (found, expected) = (learner.params.read().await.unwrap(), under(&case, "end/"));
        for name in expected.tensors.keys() {
            assert_close(
                found.values(name),
                expected.values(name),
                1e-4,
                &format!("{network:?}, {training:?}, {name}"),
            );
        }
    }
}

pub async fn activations_and_loss_match_pytorch_out_to_ten_thousand(device: &Device) {
    let xs = numbers("x");
    for activation in Activation::ALL {
        let name: String = serde_json::from_value(serde_json::json!(activation)).unwrap();
        let (values, slopes) =
            with_slope(floats(xs.clone(), [xs.len()], device), |x| activation.apply(x));
        assert_close(&read(values).await.unwrap(), &numbers(&name), 1e-4, &name);
        assert_close(&read(slopes).await.unwrap(), &numbers(&format!("{name}'")), 1e-4, &name);
    }
    for (label, name) in [(0, "loss0"), (1, "loss1")] {
        let (values, slopes) = (numbers(name), numbers(&format!("{name}'")));
        for (index, &x) in xs.iter().enumerate() {
            let loss = |x: Tensor<1>| Pass::default().cross_entropy(x.unsqueeze(), &[label]);
            let (value, slope) = with_slope(floats(vec![x], [1], device), loss);
            let found = read(Tensor::cat(vec![value, slope], 0)).await.unwrap();
            assert_close(&found, &[values[index], slopes[index]], 1e-4, &format!("{name} at {x}"));
        }
    }
}

pub async fn shipped_scorer_matches_pytorch(device: &Device) {
    let known: BTreeMap<String, f32> = serde_json::from_value(fixture("scores")).unwrap();
    let (texts, expected): (Vec<_>, Vec<_>) = known.into_iter().unzip();
    let judgements = Scorer::load(lectern::spec::SHIPPED, &*store(), device)
        .await
        .unwrap()
        .judge(&texts)
        .await
        .unwrap();
    let scores: Vec<f32> = judgements.iter().map(|judgement| judgement.score.unwrap()).collect();
    assert_close(&scores, &expected, 1e-4, "scores");
}
