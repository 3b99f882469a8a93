//! The activations lab: the functions themselves, and what they do inside a network in training.

use burn::tensor::{Device, Tensor};

use crate::Result;
use crate::device::{floats, read};
use crate::model::activation::{swish, with_slope};
use crate::model::{Pass, sequences::Lengths};
use crate::spec::{Activation, Curve, Histogram, Inside, Network, Units};
use crate::weights::Params;

/// The sample is this many stretches of running text, each of this many pieces.
const STRETCHES: usize = 48;
const PIECES: usize = 24;
const BINS: usize = 41;

/// Every activation and its derivative, from the same definitions that the networks use.
pub async fn curves(beta: f32, device: &Device) -> Result<Vec<Curve>> {
    let xs = (0..Curve::SAMPLES).map(|index| Curve::x(index) as f32).collect();
    let xs = floats(xs, [Curve::SAMPLES], device);
    let mut curves = Vec::new();
    for activation in Activation::ALL {
        let (values, slopes) = with_slope(xs.clone(), |x| match activation {
            Activation::Swish => swish(x, beta),
            _ => activation.apply(x),
        });
        curves.push(Curve { activation, values: read(values).await?, slopes: read(slopes).await? });
    }
    Ok(curves)
}

/// Runs the first layer over some text, and measures its candidate. Gives nothing if it overflows.
pub async fn inspect(
    network: &Network,
    params: &Params,
    text: impl Iterator<Item = u32> + Clone,
) -> Result<Option<Inside>> {
    let text: Vec<u32> = text.cycle().take(STRETCHES * PIECES).collect();
    let stretches: Vec<&[u32]> = text.chunks(PIECES).collect();
    let lengths = Lengths::of(&stretches);
    let (layer, mut pass) = (network.layer(0, false), Pass { training: true, ..Pass::default() });
    let x = Network::embed(params, &stretches, &lengths, &pass);
    let products =
        pass.linear(x.clone().flatten(0, 1), params.get(&layer.tensor("input.weight")), None);
    let x = x.autodiff().require_grad();
    let trace = layer.forward(params, x.clone(), &lengths, &mut pass);

    let last_state = trace.states.narrow(0, PIECES - 1, 1).sum();
    let gradients = x.grad(&last_state.backward()).expect("the state depends on the input");
    let mut gradients = read(gradients.square().sum_dim(2).sqrt().mean_dim(1)).await?;
    gradients.reverse();

    let width = network.width as usize;
    let candidate = |all: Tensor<3>| {
        let start = all.dims()[2] - width;
        all.without_autodiff().narrow(2, start, width).reshape([STRETCHES * PIECES, width])
    };
    let (activations, slopes) =
        with_slope(candidate(trace.sums), |sums| network.activation.apply(sums));
    let units = Units {
        slopes: read(slopes.abs().max_dim(0)).await?,
        activations: histogram(&read(activations).await?, -1.0, 3.0),
        products: histogram(&read(candidate(products.unsqueeze())).await?, -4.0, 4.0),
        inputs: histogram(&read(candidate(trace.inputs)).await?, -4.0, 4.0),
    };
    let spreads = [units.activations.deviation, units.products.deviation, units.inputs.deviation];
    let finite = units.slopes.iter().chain(&gradients).chain(&spreads).all(|x| x.is_finite());
    Ok(finite.then_some(Inside { gradients, units: Some(units), filters: None }))
}

fn histogram(values: &[f32], low: f32, high: f32) -> Histogram {
    let count = values.len() as f32;
    let mut counts = [0_u32; BINS];
    for value in values {
        let bin = ((value - low) / (high - low) * (BINS - 1) as f32).round();
        counts[(bin as usize).min(BINS - 1)] += 1;
    }
    let mean = values.iter().sum::<f32>() / count;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt();
    Histogram { low, high, shares: counts.map(|n| n as f32 / count).to_vec(), mean, deviation }
}
