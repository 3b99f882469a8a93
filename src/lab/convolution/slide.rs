//! One filter on one picture: forward, backward, and under a shift.

use burn::tensor::{Device, Tensor, activation::relu};

use super::pool;
use crate::Result;
use crate::device::{floats, read};
use crate::lab::resnet::input;
use crate::model::{Pass, Sweep};
use crate::spec::{Picture, SIDE, Scaling, Slid, Slide, SpecError};

/// The drift is measured for shifts of up to this many pixels.
const REACH: isize = 8;

/// Slides a filter over a picture.
pub async fn slide(slide: &Slide, device: &Device) -> Result<Slid> {
    let Slide { picture, shift: (right, down), size, weights, pooling } = slide;
    pooling.validate(*size)?;
    let (size, stride) = (*size as usize, pooling.stride as usize);
    let channels = weights.len() / (size * size);
    if ![size * size, 3 * size * size].contains(&weights.len())
        || !weights.iter().all(|weight| weight.abs() <= 1000.0)
    {
        return Err(SpecError::Weights.into());
    }
    let see = |pictures: &[Picture]| {
        let colours = input(pictures, Scaling::Unit, device);
        if channels == 1 { colours.mean_dim(3) } else { colours }
    };
    let filter = floats(weights.clone(), [1, size, size, channels], device).permute([0, 3, 1, 2]);
    let sums = |x: Tensor<4>| {
        Pass::default().convolve(x, filter.clone(), None, Sweep { stride, padding: 0 })
    };

    let x = see(&[picture.moved(false, *right, *down)]).autodiff().require_grad();
    let summed = sums(x.clone());
    let pooled = pool(relu(summed.clone()), *pooling);
    let by_autodiff =
        read(x.grad(&pooled.clone().sum().backward()).expect("the sums depend on the picture"))
            .await?;
    let summed = read(summed).await?;
    let sum_errors = unpool(&summed, slide);
    let input_errors = turn_back(&sum_errors, slide, channels);
    let disagreement =
        by_autodiff.iter().zip(&input_errors).fold(0.0_f32, |most, (a, b)| most.max((a - b).abs()));

    let (longer, way) = match right.abs().max(down.abs()) {
        0 => (1, (1, 0)),
        longer => (longer, (*right, *down)),
    };
    let shifted: Vec<Picture> = (0..=REACH)
        .map(|far| picture.moved(false, way.0 * far / longer, way.1 * far / longer))
        .collect();
    let pixels = see(&shifted);
    let maps = relu(sums(pixels.clone()));
    // A picture's overall brightness says nothing about where its object is.
    let contrast = pixels.clone() - pixels.mean().unsqueeze();
    let drift =
        [drift(contrast).await?, drift(maps.clone()).await?, drift(pool(maps, *pooling)).await?];
    Ok(Slid {
        input: read(x).await?,
        sums: summed,
        pooled: read(pooled).await?,
        sum_errors,
        input_errors,
        disagreement,
        drift,
    })
}

/// Each example's distance from the first, over the first's length.
async fn drift(maps: Tensor<4>) -> Result<Vec<f32>> {
    let rows = maps.flatten::<2>(1, 3);
    let (first, length) =
        (rows.clone().narrow(0, 0, 1), |x: Tensor<2>| x.square().sum_dim(1).sqrt());
    read(length(rows - first.clone()) / length(first).clamp_min(1e-3)).await
}

/// The paper's rule: mean pooling spreads an error evenly, and max pooling sends it to the winner.
/// ReLU then lets it through where the sum was positive.
fn unpool(sums: &[f32], Slide { size, pooling, .. }: &Slide) -> Vec<f32> {
    let (side, grid) = (pooling.map_side(*size), pooling.grid as usize);
    let (window, mut errors) = (side / grid, vec![0.0; sums.len()]);
    for cell in 0..grid * grid {
        let corner = (cell / grid * side + cell % grid) * window;
        let places = (0..window * window).map(|at| corner + at / window * side + at % window);
        let winner = places.clone().rev().max_by(|&a, &b| sums[a].total_cmp(&sums[b]));
        for place in places.filter(|&place| sums[place] > 0.0) {
            errors[place] = if pooling.mean {
                1.0 / (window * window) as f32
            } else {
                f32::from(Some(place) == winner)
            };
        }
    }
    errors
}

/// The paper's rule: the errors, padded with zeros, are convolved with the filter turned by 180°.
fn turn_back(
    errors: &[f32],
    Slide { size, weights, pooling, .. }: &Slide,
    channels: usize,
) -> Vec<f32> {
    let (side, stride, size) = (pooling.map_side(*size), pooling.stride as usize, *size as usize);
    let place = |padded: usize| {
        let spread = padded.checked_sub(size - 1).filter(|spread| spread.is_multiple_of(stride))?;
        Some(spread / stride).filter(|&place| place < side)
    };
    let error = |at: usize| {
        let (y, x, channel) = (at / channels / SIDE, at / channels % SIDE, at % channels);
        let term = |tap: usize| {
            let turned = weights[(size * size - 1 - tap) * channels + channel];
            Some(errors[place(y + tap / size)? * side + place(x + tap % size)?] * turned)
        };
        (0..size * size).filter_map(term).fold(0.0, |sum, term| sum + term)
    };
    (0..SIDE * SIDE * channels).map(error).collect()
}
