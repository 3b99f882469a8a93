use burn::tensor::TensorData;
use futures::executor::block_on;
use lectern::device::Device;
use lectern::lab::{resnet::Classifier, texts::Scorer};
use lectern::spec::{Activation, Network};
use lectern::{random::stream, weights::Weights};
use rand::RngExt;

use crate::support::{assert_close, store};

fn changed(name: &str, change: impl FnOnce(&mut Weights)) -> Vec<u8> {
    let mut weights =
        Weights::from_file(&block_on(store().read(&format!("models/{name}.safetensors"))).unwrap())
            .unwrap();
    change(&mut weights);
    weights.to_file().unwrap()
}

fn put(name: &str, shape: &[usize]) -> impl FnOnce(&mut Weights) {
    move |weights| {
        drop(weights.tensors.insert(name.into(), TensorData::zeros::<f32, _>(shape.to_vec())))
    }
}

fn open(file: Vec<u8>) -> lectern::Result<Classifier> {
    Classifier::new(Weights::from_checkpoint(file)?, &Device::flex())
}

const CHECKPOINTS: [&[u8]; 3] = [
    include_bytes!("../fixtures/checkpoints/pre-bottleneck.pth.zip"),
    include_bytes!("../fixtures/checkpoints/post-basic.pt"),
    include_bytes!("../fixtures/checkpoints/pre-basic.safetensors"),
];

/// A small zip whose directory says that it unpacks to 2 GB.
fn bomb() -> Vec<u8> {
    let mut file = CHECKPOINTS[0].to_vec();
    let entry = file.windows(4).rposition(|mark| mark == b"PK\x01\x02").unwrap();
    file[entry + 24..entry + 28].copy_from_slice(&2_000_000_000_u32.to_le_bytes());
    file
}

#[test]
fn damaged_checkpoints_never_panic() {
    let mut rng = stream(4, "checkpoints", 0);
    for whole in CHECKPOINTS {
        for _ in 0..60 {
            assert!(open(whole[..rng.random_range(..whole.len() - 30)].to_vec()).is_err());
            let mut file = whole.to_vec();
            file[rng.random_range(..6000_usize)] = rng.random();
            assert!(
                open(file).into_iter().all(|classifier| matches!(classifier.facts.depth, 10 | 14))
            );
        }
    }
}

#[test]
fn a_pickle_that_asks_to_run_a_command_is_only_data() {
    let folder = tempfile::tempdir().unwrap();
    let pickle = format!("cos\nmkdir\n(V{}\ntR.", folder.path().join("ran").display());
    assert!(open(pickle.into_bytes()).is_err());
    assert!(!folder.path().join("ran").exists());
}

#[test]
fn a_file_that_does_not_fit_a_resnet_names_the_cause() {
    let conv = "features.stage2.unit2.body.conv1.conv.weight";
    for (file, cause) in [
        (changed("resnet20", |_| ())[..5000].to_vec(), "not a whole safetensors file"),
        (
            changed("resnet20", |weights| drop(weights.tensors.remove("output.bias"))),
            "“output.bias” is missing",
        ),
        (
            changed("resnet20", |weights| drop(weights.tensors.remove(conv))),
            "features.stage2.unit2",
        ),
        (changed("resnet20", put("extra", &[1])), "“extra” has no place"),
        (changed("resnet20", put("output.weight", &[100, 64])), "has 100 classes"),
        (changed("resnet20", put(conv, &[32, 31, 3, 3])), conv),
        (changed("resnet20", |weights| weights.values_mut(conv)[3] = f32::NAN), "NaN"),
        (changed("resnet20", put("output.weight", &[1000, 64])), "has 1000 classes"),
        (
            changed("resnet20", |weights| {
                weights.values_mut("features.post_activ.bn.running_var")[0] = -1.0
            }),
            "NaN",
        ),
        (changed("resnet20", put("ema.output.weight", &[10, 64])), "several networks"),
        (changed("resnet20", put("output.bias", &[0])), "has the shape [0]"),
        (changed("word-vectors", |_| ()), "no ResNet"),
        (CHECKPOINTS[1][..9000].to_vec(), "cut short"),
        (b"Dear class, here are my weights".to_vec(), "not a checkpoint"),
        (bomb(), "over the limit of 200 MB"),
    ] {
        let error = open(file).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_that_does_not_fit_a_scorer_names_the_cause() {
    let set = |key: &'static str, value: &'static str| {
        changed("scorer", |weights| drop(weights.metadata.insert(key.into(), value.into())))
    };
    for (file, cause) in [
        (set("format", "2"), "“format”"),
        (set("activation", "mish"), "“activation”"),
        (set("threshold", "high"), "“threshold”"),
        (set("vocabulary", "[UNK]\na"), "“embedding.weight” has the shape"),
        (set("cell", "lstm"), "“cell.input.weight” has the shape"),
    ] {
        let error = Scorer::from_file(&file, &Device::flex()).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn twins_start_from_the_same_weights_with_orthogonal_recurrence() {
    let swish = Network::default().layout(50, 1).draw(4);
    let relu = Network { activation: Activation::Relu, batch_norm: true, ..Network::default() }
        .layout(50, 1)
        .draw(4);
    for name in ["embedding.weight", "cell.input.weight", "cell.recurrent.weight", "output.weight"]
    {
        assert_eq!(swish.values(name), relu.values(name));
        assert_ne!(swish.values(name), Network::default().layout(50, 1).draw(5).values(name));
    }
    let rows: Vec<&[f32]> = swish.values("cell.recurrent.weight").chunks(64).collect();
    let dot = |a: usize, b: usize| rows[a].iter().zip(rows[b]).map(|(a, b)| a * b).sum::<f32>();
    assert_close(
        &[dot(0, 0), dot(0, 63), dot(127, 127), dot(64, 127)],
        &[1.0, 0.0, 1.0, 0.0],
        1e-3,
        "dot products",
    );
}
