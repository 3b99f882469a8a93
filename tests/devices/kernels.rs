use burn::tensor::Tensor;
use lectern::device::{Device, floats, read};
use lectern::kernel::{recurrence, update};
use lectern::model::Pass;
use lectern::model::resnet::{Conv, Layer};
use lectern::model::{recurrent::Recurrence, sequences::Lengths};
use lectern::random::{Rng, stream};
use lectern::spec::{Activation, Cell};
use lectern::weights::{Init, Layout, Params};
use rand::RngExt;

use crate::support::assert_close;

const FUSED: [Activation; 3] = [Activation::Tanh, Activation::Relu, Activation::Swish];

fn noise(rng: &mut Rng, count: usize, size: f32) -> Vec<f32> {
    (0..count).map(|_| (2.0 * rng.random::<f32>() - 1.0) * size).collect()
}

/// Runs the kernel on `device` and the plain definition on the CPU, from U x of about this `size`.
async fn compare(
    recurrence: Recurrence,
    width: usize,
    lengths: Lengths,
    size: f32,
    rng: &mut Rng,
    device: &Device,
) {
    let (time, batch, stacked) =
        (lengths.time, lengths.each.len(), recurrence.cell.parts().len() * width);
    let ux = noise(rng, time * batch * stacked, size);
    let w = noise(rng, stacked * width, 1.0 / (width as f32).sqrt());
    let upstream = noise(rng, time * batch * width, 1.0);
    let run = async |fused: bool, device: &Device| {
        let ux = floats(ux.clone(), [time, batch, stacked], device).autodiff().require_grad();
        let w = floats(w.clone(), [stacked, width], device).autodiff().require_grad();
        let (states, sums) = if fused {
            recurrence::run(recurrence, ux.clone(), w.clone(), &lengths)
        } else {
            let steps = recurrence.unroll(ux.clone(), w.clone(), &lengths).into_iter();
            let (states, sums) = steps.map(|step| (step.state.h, step.sums)).unzip();
            (Tensor::stack(states, 0), Tensor::stack(sums, 0))
        };
        let grads = (states.clone() * floats(upstream.clone(), [time, batch, width], device))
            .sum()
            .backward();
        [
            read(states).await.unwrap(),
            read(sums.without_autodiff() * lengths.mask(device)).await.unwrap(),
            read(ux.grad(&grads).unwrap()).await.unwrap(),
            read(w.grad(&grads).unwrap()).await.unwrap(),
        ]
    };
    let (fused, plain) = (run(true, device).await, run(false, &Device::flex()).await);
    for ((fused, plain), name) in fused.iter().zip(&plain).zip(["states", "sums", "d ux", "d w"]) {
        let scale = plain.iter().fold(1.0_f32, |most, value| most.max(value.abs()));
        assert_close(
            fused,
            plain,
            1e-4 * scale,
            &format!("{name} of {recurrence:?}, width {width}, {lengths:?}"),
        );
    }
}

pub async fn fused_recurrence_matches_the_plain_one(device: &Device) {
    let mut rng = stream(7, "kernels", 0);
    let mut widths = [1, 7, 8, 33, 64, 101, 128, 131, 256].into_iter().cycle();
    for cell in Cell::ALL {
        for (activation, reverse) in FUSED.into_iter().flat_map(|phi| [(phi, false), (phi, true)]) {
            let time = rng.random_range(1..14);
            let each = (0..rng.random_range(1..7)).map(|_| rng.random_range(1..=time)).collect();
            let recurrence = Recurrence { cell, activation, reverse };
            compare(
                recurrence,
                widths.next().unwrap(),
                Lengths { each, time },
                2.0,
                &mut rng,
                device,
            )
            .await;
        }
    }
}

pub async fn fused_recurrence_is_sound_out_to_ten_thousand(device: &Device) {
    let mut rng = stream(8, "kernels", 0);
    for (cell, activation) in Cell::ALL.into_iter().flat_map(|cell| FUSED.map(|phi| (cell, phi))) {
        let recurrence = Recurrence { cell, activation, reverse: false };
        compare(recurrence, 5, Lengths { each: vec![3, 2], time: 3 }, 10_000.0, &mut rng, device)
            .await;
    }
}

pub async fn fused_adam_matches_its_formula_and_spares_snapshots(device: &Device) {
    let mut rng = stream(9, "kernels", 0);
    for count in [1, 7, 8, 259, 70_001] {
        let [weight, m, root, grad] = [(); 4].map(|()| noise(&mut rng, count, 1.0));
        let v: Vec<f32> = root.iter().map(|root| root * root).collect();
        let state = [&weight, &m, &v].map(|values| floats(values.clone(), [count], device));
        let snapshot = state[0].clone();
        let [found, ..] = update::adam(
            state,
            floats(grad.clone(), [count], device),
            floats(vec![0.5], [1], device),
            0.01,
            3,
        );

        let expected = (0..count).map(|i| {
            let g = 0.5 * grad[i];
            let m = (0.9 * m[i] + 0.1 * g) / (1.0 - 0.9_f32.powi(3));
            let v = (0.999 * v[i] + 0.001 * g * g) / (1.0 - 0.999_f32.powi(3));
            weight[i] - 0.01 * m / (v.sqrt() + 1e-8)
        });
        assert_close(&read(found).await.unwrap(), &expected.collect::<Vec<_>>(), 1e-4, "weights");
        assert_eq!(read(snapshot).await.unwrap(), weight);
    }
}

/// The layers as the device runs them, against their plain definitions on the CPU.
pub async fn convolution_and_batch_norm_match_the_plain_ones(device: &Device) {
    let mut rng = stream(10, "kernels", 0);
    for (size, stride) in [(1, 1), (1, 2), (3, 1), (3, 2), (5, 4), (3, 1), (3, 2), (5, 1)] {
        let [batch, side, inputs, outputs] = [4, 10, 20, 36].map(|most| rng.random_range(2..most));
        let conv = Layer::Conv(Conv { name: "conv".into(), outputs, size, stride, bias: true });
        let norm = Layer::Norm("norm".into());
        let mut layout = Layout::default();
        layout.add("x", &[batch, side, side, inputs], Init::Uniform(1.0));
        conv.layout(&mut layout, inputs);
        norm.layout(&mut layout, outputs);
        layout
            .0
            .iter_mut()
            .filter(|slot| matches!(slot.init, Init::Constant(_)))
            .for_each(|slot| slot.init = Init::Uniform(1.0));
        let names: Vec<String> = layout.learnt().map(|slot| slot.name.clone()).collect();

        let run = async |plain: bool, device: &Device| {
            let (params, mut pass) = (
                Params::new(layout.draw(1), device).tracking(&names),
                Pass { plain, training: true, ..Pass::default() },
            );
            let maps = conv.forward(&params, params.get("x"), &mut pass);
            let y = norm.forward(&params, maps.clone(), &mut pass) * maps;
            let grads = y.clone().square().mean().backward();
            let all = names.iter().map(|name| params.flat(name).grad(&grads).unwrap());
            read(Tensor::cat(all.chain([y.without_autodiff().flatten(0, 3)]).collect(), 0))
                .await
                .unwrap()
        };
        let what = format!("{conv:?} of {batch} × {side}² × {inputs}");
        assert_close(&run(false, device).await, &run(true, &Device::flex()).await, 1e-4, &what);
    }
}
