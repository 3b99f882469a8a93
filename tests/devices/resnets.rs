//! The fixtures come from `tests/fixtures/make_resnets.py`.

use burn::tensor::Tensor;
use lectern::device::{Device, floats, read};
use lectern::lab::resnet::{Classifier, input};
use lectern::model::{Pass, activation::with_slope, resnet::ResNet};
use lectern::spec::{DEPTHS, NetworkId, Picture, Scaling, Setup, Shortcut, SmallNet};
use lectern::weights::{Params, Weights};

use crate::pytorch::{assert_gradients, numbers, under};
use crate::support::{assert_close, store};

const PRE_BOTTLENECK: &[u8] = include_bytes!("../fixtures/checkpoints/pre-bottleneck.pth.zip");

fn pictures() -> Vec<Picture> {
    let pixels: Vec<u8> =
        (0..2 * 3072_u32).map(|i| ((i % 32) * 5 + (i / 32).pow(2) / 7) as u8).collect();
    pixels.chunks(3072).map(|planes| Picture { planes: planes.to_vec(), label: None }).collect()
}

async fn logits(classifier: &Classifier, setup: &Setup) -> Vec<f32> {
    classifier
        .classify(&pictures(), setup)
        .await
        .unwrap()
        .into_iter()
        .flat_map(|answer| answer.logits)
        .collect()
}

pub async fn shipped_resnets_match_pytorch(device: &Device) {
    for depth in DEPTHS {
        let classifier =
            Classifier::load(&NetworkId::Shipped(depth), &*store(), device).await.unwrap();
        let name = format!("resnet{depth}");
        assert_eq!(classifier.facts.depth, depth as usize);
        assert_close(&logits(&classifier, &Setup::default()).await, &numbers(&name), 1e-3, &name);
    }
}

pub async fn checkpoints_of_every_layout_and_format_match_pytorchcv(device: &Device) {
    macro_rules! file {
        ($name:literal) => {
            ($name, &include_bytes!(concat!("../fixtures/checkpoints/", $name))[..])
        };
    }
    for ((name, file), expected) in [
        (file!("pre-bottleneck.pth.zip"), (14, true, Shortcut::Activated)),
        (file!("post-bottleneck.pth.zip"), (14, false, Shortcut::Normalised)),
        (file!("pre-basic.safetensors"), (10, true, Shortcut::Activated)),
        (file!("post-basic.pt"), (10, false, Shortcut::Normalised)),
        (file!("bearpaw-post.pth.tar"), (14, false, Shortcut::Normalised)),
    ] {
        let classifier =
            Classifier::new(Weights::from_checkpoint(file.to_vec()).unwrap(), device).unwrap();
        let facts = &classifier.facts;
        assert_eq!((facts.depth, facts.pre_activation, facts.shortcut), expected, "{name}");
        assert_close(&logits(&classifier, &Setup::default()).await, &numbers(name), 1e-3, name);
    }
}

pub async fn a_look_agrees_with_the_answer_and_a_block_switches_off(device: &Device) {
    let mut weights = Weights::from_checkpoint(PRE_BOTTLENECK.to_vec()).unwrap();
    let classifier = Classifier::new(weights.clone(), device).unwrap();
    let off = Setup { off: vec![2], ..Setup::default() };
    let look = classifier.look(pictures().remove(0), &off, Some(2)).await.unwrap();
    assert_eq!((look.facts.stages, look.evidence[9].len()), (vec![(1, 8), (2, 12), (1, 16)], 64));
    assert!(look.additions.iter().all(|share| share.unwrap() > 0.0));
    let (shortcut, correction) = look.opened.unwrap();
    assert_eq!([shortcut.unwrap().shades.len(), correction.shades.len()], [12 * 16 * 16; 2]);

    // Switching a block off is the same as zeroing its last convolution.
    weights.values_mut("features.stage2.unit2.body.conv3.conv.weight").fill(0.0);
    let expected = logits(&Classifier::new(weights, device).unwrap(), &Setup::default()).await;
    assert_close(&logits(&classifier, &off).await, &expected, 1e-4, "classify");
    assert_close(&look.answer.logits, &expected[..10], 1e-4, "look");
    assert_ne!(logits(&classifier, &Setup { scaling: Some(Scaling::Unit), ..off }).await, expected);
}

pub async fn small_nets_match_pytorch_in_loss_gradients_and_statistics(device: &Device) {
    let all = Weights::from_file(include_bytes!("../fixtures/small-nets.safetensors")).unwrap();
    for (index, (residual, batch_norm, stride)) in
        [(true, true, 4), (false, false, 2)].into_iter().enumerate()
    {
        let network = ResNet::small(
            SmallNet { blocks: 1, width: 2, stride, residual, batch_norm, ..SmallNet::default() },
            10,
        );
        let case = under(&all, &format!("{index}/"));
        network.layout().check(&under(&case, "start/")).unwrap();
        let params = Params::new(under(&case, "start/"), device);
        let mut pass = Pass { training: true, ..Pass::default() };
        let loss = |params: &Params| {
            Pass::default().cross_entropy(
                network.forward(params, input(&pictures(), Scaling::Cifar, device), &mut pass),
                &[3, 7],
            )
        };
        let loss = assert_gradients(&params, loss, &under(&case, "grad/"), "a small net").await;
        assert_close(&[loss], case.values("loss"), 1e-4, "loss");
        assert_eq!(pass.statistics.len(), under(&case, "end/").tensors.len());
        for (name, value) in pass.statistics {
            assert_close(
                &read(value).await.unwrap(),
                case.values(&format!("end/{name}")),
                1e-4,
                &name,
            );
        }
    }
}

pub async fn cross_entropy_is_sound_out_to_ten_thousand(device: &Device) {
    let logits = floats(vec![10_000.0, -10_000.0, 0.0, -10_000.0], [4], device);
    let (loss, slope) =
        with_slope(logits, |logits| Pass::default().cross_entropy(logits.reshape([2, 2]), &[1, 0]));
    assert_close(
        &read(Tensor::cat(vec![loss, slope], 0)).await.unwrap(),
        &[10_000.0, 0.5, -0.5, 0.0, 0.0],
        1e-4,
        "loss",
    );
}
