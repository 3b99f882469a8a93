//! Rebuilding patches of pictures, as a task for the training loop.

use std::future::ready;
use std::rc::Rc;

use burn::tensor::{Device, Tensor, TensorData};
use rand::RngExt;

use crate::Result;
use crate::data::{Part, album::Album};
use crate::device::{floats, read};
use crate::lab::shades;
use crate::model::Pass;
use crate::model::autoencoder::{Coding, WHITENING, divergence};
use crate::random::stream;
use crate::spec::{Autoencoder, Filters, Inside, Metrics, Picture, SIDE};
use crate::train::{Rows, Task, Waiting, metrics::named};
use crate::weights::{Layout, Params, Weights};

/// Patches that whitening is measured on, that the model is measured on, and that are shown.
const MEASURED: usize = 10_000;
const HELD_OUT: usize = 2000;
const SHOWN: usize = 12;

/// An autoencoder and its pictures. One shard has patches enough.
pub struct Patches {
    net: Autoencoder,
    /// The last tenth is never learnt from. Test patches come from it too, but are other ones than validation's.
    pictures: Rc<[Picture]>,
    /// The whitening's weight and bias.
    whitening: [Vec<f32>; 2],
    batch: usize,
    seed: u32,
    step: u32,
}

impl Patches {
    pub async fn new(net: Autoencoder, album: &Album, batch: usize, seed: u32) -> Result<Self> {
        let pictures = album.rows(Part::Training(0)).await?;
        let mut task = Self { net, pictures, whitening: Default::default(), batch, seed, step: 0 };
        task.whitening = whitening(
            task.draw(task.split().0, "whitening", 0, MEASURED, &Device::flex()),
            net.epsilon,
        )
        .await?;
        Ok(task)
    }

    /// The pictures to learn from, and those that are held out.
    fn split(&self) -> (&[Picture], &[Picture]) {
        self.pictures.split_at(self.pictures.len() * 9 / 10)
    }

    /// `[count, patch × patch × 3]`, from 0 to 1.
    fn draw(
        &self,
        pictures: &[Picture],
        purpose: &str,
        step: u32,
        count: usize,
        device: &Device,
    ) -> Tensor<2> {
        let (mut rng, side) = (stream(self.seed, purpose, step), self.net.patch as usize);
        let mut values = Vec::with_capacity(count * self.net.inputs());
        for _ in 0..count {
            let picture = &pictures[rng.random_range(..pictures.len())];
            let [left, top] = [(); 2].map(|()| rng.random_range(..=SIDE - side));
            for (y, x) in (top..top + side).flat_map(|y| (left..left + side).map(move |x| (y, x))) {
                values
                    .extend([0, 1, 2].map(|colour| f32::from(picture.shade(colour, x, y)) / 255.0));
            }
        }
        floats(values, [count, self.net.inputs()], device)
    }

    fn code(&self, params: &Params, rows: Rows) -> Coding {
        let pictures = if rows == Rows::Sample { self.split().0 } else { self.split().1 };
        let patches = self.draw(pictures, "measuring", rows as u32, HELD_OUT, params.device());
        Autoencoder::forward(params, patches, &Pass::default())
    }

    /// From the outputs: the loss, the error, and each unit's mean activation.
    fn figures(&self, outputs: &[f32]) -> Metrics {
        let means = &outputs[2..];
        named([
            ("error", outputs[1].into()),
            ("mean_activation", f64::from(means.iter().sum::<f32>()) / means.len() as f64),
            ("rho", self.net.rho),
        ])
    }
}

/// ZCA: the weight (C + ε I)^−½ and the bias that takes the mean off, for patches of covariance C.
async fn whitening(patches: Tensor<2>, epsilon: f64) -> Result<[Vec<f32>; 2]> {
    let ([count, size], mean) = (patches.dims(), patches.clone().mean_dim(0));
    let (centred, identity) = (patches - mean.clone(), Tensor::<2>::eye(size, &Device::flex()));
    let covariance =
        centred.clone().transpose().matmul(centred) / count as f32 + identity.clone() * epsilon;
    // Newton and Schulz's iteration: y nears the square root and z its inverse, once the matrix is scaled to below 1.
    let scale = covariance.clone().square().sum().sqrt().unsqueeze::<2>();
    let (mut y, mut z) = (covariance / scale.clone(), identity.clone());
    for _ in 0..20 {
        let correction = (identity.clone() * 3.0 - z.clone().matmul(y.clone())) * 0.5;
        (y, z) = (y.matmul(correction.clone()), correction.matmul(z));
    }
    let weight = z / scale.sqrt();
    let bias = mean.matmul(weight.clone().transpose()).neg();
    Ok([read(weight).await?, read(bias).await?])
}

impl Task for Patches {
    fn layout(&self) -> Layout {
        self.net.layout()
    }

    fn start(&mut self, seed: u32) -> Weights {
        let (mut weights, size, [weight, bias]) =
            (self.layout().draw(seed), self.net.inputs(), self.whitening.clone());
        weights
            .tensors
            .insert(format!("{WHITENING}.weight"), TensorData::new(weight, [size, size]));
        weights.tensors.insert(format!("{WHITENING}.bias"), TensorData::new(bias, [size]));
        weights
    }

    /// An epoch counts as a hundred patches from each picture.
    fn steps_per_epoch(&self) -> u32 {
        (100 * self.split().0.len()).div_ceil(self.batch) as u32
    }

    fn load_step(&mut self, step: u32) -> Waiting<'_, usize> {
        self.step = step;
        Box::pin(ready(Ok(self.batch)))
    }

    fn loss(&self, params: &Params, pass: &mut Pass) -> Tensor<1> {
        let patches = self.draw(self.split().0, "patches", self.step, self.batch, params.device());
        self.net.loss(params, &Autoencoder::forward(params, patches, pass))
    }

    fn load_rows(&mut self, _: Rows) -> Waiting<'_, usize> {
        Box::pin(ready(Ok(1)))
    }

    fn predict(&self, params: &Params, rows: Rows, _: usize) -> Tensor<1> {
        let coding = self.code(params, rows);
        Tensor::cat(vec![self.net.loss(params, &coding), coding.error(), coding.means()], 0)
    }

    fn losses(&self, outputs: &[f32]) -> Vec<f32> {
        vec![outputs[0]; HELD_OUT]
    }

    fn validate(&self, outputs: &[f32]) -> (f64, Metrics) {
        (-f64::from(outputs[0]), self.figures(outputs))
    }

    fn test(&self, _: &[f32], test: &[f32]) -> Metrics {
        self.figures(test)
    }

    fn export(&self, weights: &Weights, _: &[f32]) -> Option<Weights> {
        Some(weights.clone())
    }

    fn inspect<'a>(&'a self, params: &'a Params) -> Waiting<'a, Option<Inside>> {
        Box::pin(async move {
            let (coding, size) = (self.code(params, Rows::Validation), self.net.inputs());
            let filters = read(self.net.filters(params).0.permute([0, 2, 3, 1])).await?;
            let means = read(coding.means()).await?;
            let pairs = [coding.inputs, coding.outputs].map(|all| all.narrow(0, 0, SHOWN));
            let pairs = read(Tensor::cat(pairs.into(), 1)).await?;
            // Closer together near 0, where the penalty is steep.
            let places: Vec<f32> = (2..50).map(|step| (step as f32 / 50.0).powi(2)).collect();
            let penalty = read(divergence(
                self.net.rho,
                floats(places.clone(), [places.len()], params.device()),
            ))
            .await?;
            let finite = filters.iter().chain(&means).chain(&pairs).all(|value| value.is_finite());
            let filters = Filters {
                side: self.net.patch as usize,
                filters: filters.chunks(size).flat_map(shades).collect(),
                patches: pairs.chunks(2 * size).flat_map(shades).collect(),
                means,
                penalty: places.into_iter().zip(penalty).collect(),
            };
            Ok(finite.then_some(Inside { filters: Some(filters), ..Inside::default() }))
        })
    }
}
