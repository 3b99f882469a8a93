use burn::tensor::TensorData;
use futures::executor::block_on;
use lectern::device::Device;
use lectern::lab::{questions::Scorer, resnet::Classifier};
use lectern::spec::{Activation, Network};
use lectern::weights::Weights;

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

#[test]
fn a_file_that_does_not_fit_a_resnet_names_the_tensor() {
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
        (
            changed("resnet20", put("output.weight", &[100, 64])),
            "[100, 64], but the network needs [10, 64]",
        ),
        (changed("resnet20", put(conv, &[32, 31, 3, 3])), conv),
        (changed("resnet20", |weights| weights.values_mut(conv)[3] = f32::NAN), "NaN"),
        (changed("scorer", |_| ()), "is missing"),
    ] {
        let error = Classifier::from_file(&file, &Device::flex()).err().unwrap().to_string();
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
    let swish = Network::default().layout(50).draw(4);
    let relu = Network { activation: Activation::Relu, batch_norm: true, ..Network::default() }
        .layout(50)
        .draw(4);
    for name in ["embedding.weight", "cell.input.weight", "cell.recurrent.weight", "output.weight"]
    {
        assert_eq!(swish.values(name), relu.values(name));
        assert_ne!(swish.values(name), Network::default().layout(50).draw(5).values(name));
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
