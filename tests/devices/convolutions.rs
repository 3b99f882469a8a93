//! The CBR and convolution labs' networks against PyTorch, and their kernels against the plain definitions.

use burn::tensor::Tensor;
use lectern::device::{Device, floats, read};
use lectern::lab::convolution::slide;
use lectern::model::{Pass, Sweep, autoencoder::divergence, cnn::Cnn, resnet::ResNet};
use lectern::random::stream;
use lectern::spec::{Autoencoder, Picture, Pooling, Slide, SmallNet, TextNet};
use lectern::weights::{Init, Layout, Params, Weights};
use rand::RngExt;

use crate::pytorch::{assert_gradients, under};
use crate::support::assert_close;

fn wave<const D: usize>(shape: [usize; D], params: &Params) -> Tensor<D> {
    floats(
        (0..shape.iter().product()).map(|at: usize| (at as f32 * 0.7).sin()).collect(),
        shape,
        params.device(),
    )
}

pub async fn cnns_and_the_autoencoder_match_pytorch_in_outputs_and_gradients(device: &Device) {
    let all = Weights::from_file(include_bytes!("../fixtures/convolutions.safetensors")).unwrap();
    let text = TextNet { vector: 4, filters: 5, ..TextNet::default() };
    let coder = Autoencoder {
        patch: 2,
        units: 5,
        rho: 0.05,
        beta: 3.0,
        decay: 0.01,
        ..Autoencoder::default()
    };
    let run = |name: &str, params: &Params| {
        let mut pass = Pass::default();
        let logits = match name {
            "signals" => {
                Cnn::for_signals(3, 3).forward(params, wave([2, 128, 1, 1], params), &pass)
            }
            "pictures" => Cnn::for_pictures(3).forward(params, wave([2, 32, 32, 3], params), &pass),
            "resnet" => {
                let net = SmallNet { blocks: 1, width: 4, stride: 2, ..SmallNet::default() };
                ResNet::small(net, 3).forward(params, wave([2, 32, 32, 3], params), &mut pass)
            }
            "softmax" => pass.dense(params, "output", wave([2, 20], params)),
            "texts" => {
                text.forward(params, &[&[1, 2, 3, 4, 5, 6, 1], &[6], &[2, 2, 0, 5]], &mut pass)
            }
            _ => {
                let coding = Autoencoder::forward(params, wave([6, 12], params), &pass);
                return (coding.outputs.clone(), coder.loss(params, &coding));
            }
        };
        (logits.clone(), pass.cross_entropy(logits.clone(), &[2, 0, 1][..logits.dims()[0]]))
    };
    for name in ["signals", "pictures", "softmax", "texts", "patches", "resnet"] {
        let case = under(&all, &format!("{name}/"));
        let params = Params::new(under(&case, "start/"), device);
        assert_close(
            &read(run(name, &params).0).await.unwrap(),
            case.values("outputs"),
            1e-4,
            name,
        );
        let loss =
            assert_gradients(&params, |params| run(name, params).1, &under(&case, "grad/"), name)
                .await;
        assert_close(&[loss], case.values("loss"), 1e-4, name);
    }
}

/// Runs `f` with the kernels on `device` and plainly on the CPU, on random tensors `a`, `b`… of these shapes.
async fn compare(shapes: &[&[usize]], device: &Device, f: impl Fn(&Pass, &Params) -> Tensor<1>) {
    let mut layout = Layout::default();
    ["a", "b", "c"]
        .iter()
        .zip(shapes)
        .for_each(|(name, shape)| layout.add(*name, shape, Init::Uniform(1.0)));
    let names: Vec<String> = layout.learnt().map(|slot| slot.name.clone()).collect();
    let run = async |plain: bool, device: &Device| {
        let params = Params::new(layout.draw(1), device).tracking(&names);
        let y = f(&Pass { plain, ..Pass::default() }, &params);
        let grads = (y.clone() * wave(y.dims(), &params)).sum().backward();
        let mut all = read(y).await.unwrap();
        for name in &names {
            all.extend(read(params.flat(name).grad(&grads).unwrap()).await.unwrap());
        }
        all
    };
    assert_close(
        &run(false, device).await,
        &run(true, &Device::flex()).await,
        3e-4,
        &format!("{shapes:?}"),
    );
}

pub async fn kernels_match_their_plain_definitions_at_odd_sizes(device: &Device) {
    let mut rng = stream(11, "kernels", 0);
    for [inputs, outputs] in [[1, 1], [3, 8], [8, 5], [12, 20], [16, 16]] {
        let [batch, height, width, stride] = [4, 5, 4, 4].map(|most| rng.random_range(1..most));
        let [down, across] = [height, width].map(|least| least + rng.random_range(0..7_usize));
        let sweep = Sweep { stride, padding: rng.random_range(..height.min(width)) };
        let maps = [batch, down, across, inputs];
        compare(&[&maps, &[outputs, inputs, height, width], &[outputs]], device, |pass, p| {
            pass.convolve(p.get("a"), p.get("b"), Some(p.get("c")), sweep).flatten(0, 3)
        })
        .await;
        compare(&[&maps], device, |pass, p| {
            pass.max_pool(p.get("a"), [height, width]).flatten(0, 3)
        })
        .await;

        let windows: Vec<usize> =
            (0..batch).map(|_| rng.random_range(1..=down - height + 1)).collect();
        compare(&[&[batch, down, inputs], &[outputs, height, inputs]], device, |pass, p| {
            pass.peaks(p.get("a"), p.get("b"), &windows).flatten(0, 1)
        })
        .await;

        let rows: Vec<usize> = (0..70).map(|_| rng.random_range(..outputs.max(2))).collect();
        compare(&[&[70, outputs]], device, |pass, p| pass.cross_entropy(p.get("a"), &rows)).await;
        compare(&[&[outputs + 3, inputs]], device, |pass, p| {
            pass.embed(p.get("a"), rows.iter().map(|&row| row as i32).collect()).flatten(0, 1)
        })
        .await;
    }
    // The CPU's shorter way for 3 × 3 filters, with a last group of maps that is smaller than the others.
    for maps @ [.., inputs] in [[1, 1, 4, 8], [5, 11, 12, 9]] {
        compare(&[&maps, &[13, inputs, 3, 3], &[13]], device, |pass, p| {
            let sweep = Sweep { stride: 1, padding: 1 };
            pass.convolve(p.get("a"), p.get("b"), Some(p.get("c")), sweep).flatten(0, 3)
        })
        .await;
    }
    // Rows enough for the tall tile, and for a sum in several shares.
    compare(&[&[8200, 4], &[8, 4]], device, |pass, p| {
        (pass.linear(p.get("a"), p.get("b"), None) * 0.1).flatten(0, 1)
    })
    .await;
}

pub async fn the_papers_backward_rules_agree_with_autodiff(device: &Device) {
    let mut rng = stream(12, "slide", 0);
    let noisy = Picture::from_fn(None, |_, _, _| rng.random());
    for (size, channels, stride, grid, mean) in
        [(3, 1, 1, 3, false), (6, 3, 2, 4, true), (32, 1, 1, 1, false)]
    {
        let weights = (0..size * size * channels).map(|_| rng.random_range(-0.9..1.0)).collect();
        let mut case = Slide {
            picture: noisy.clone(),
            shift: (0, 0),
            size,
            weights,
            pooling: Pooling { stride, grid, mean },
        };
        let slid = slide(&case, device).await.unwrap();
        assert!(
            slid.disagreement < 1e-5 && slid.input_errors.iter().any(|&error| error != 0.0),
            "{size}"
        );

        case.picture = Picture::from_fn(None, |_, _, _| 0);
        let flat = slide(&case, device).await.unwrap();
        assert!(flat.drift.iter().flatten().all(|&drift| drift == 0.0) && flat.disagreement == 0.0);
        case.size = 33;
        assert!(slide(&case, device).await.unwrap_err().to_string().contains("does not fit"));
    }
}

pub async fn a_saturated_unit_has_a_finite_penalty_and_slope(device: &Device) {
    let means = floats(vec![0.0, 0.05, 1.0], [3], device);
    let (penalty, slope) =
        lectern::model::activation::with_slope(means, |means| divergence(0.05, means));
    let (penalty, slope) = (read(penalty).await.unwrap(), read(slope).await.unwrap());
    assert!(penalty.iter().chain(&slope).all(|value| value.is_finite()), "{penalty:?} {slope:?}");
    assert!(penalty[1].abs() < 1e-5 && slope[0] < 0.0 && slope[2] > 0.0, "{penalty:?} {slope:?}");
}
