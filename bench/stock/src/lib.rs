//! The benchmark's peer `burn`: the same workloads in burn's own modules and optimisers.

mod networks;

use burn::module::Module;
use burn::nn::loss::{BinaryCrossEntropyLossConfig, CrossEntropyLossConfig};
use burn::optim::{
    AdamConfig, GradientsParams, ModuleOptimizer, SgdConfig, momentum::MomentumConfig,
};
use burn::tensor::{Device, Int, Tensor};
use lectern::device::{floats, ints, read};
use lectern::spec::Workload;
use networks::{Cnn, Recurrent, ResNet, TextCnn};
use wasm_bindgen::prelude::*;

/// A workload, set up.
#[wasm_bindgen]
pub struct Stock(Box<dyn FnMut() -> Tensor<1>>);

fn pictures(batch: usize, device: &Device) -> Tensor<4> {
    floats(
        (0..batch * 3072).map(|at| (at * 7919 % 256) as f32 / 128.0 - 1.0).collect(),
        [batch, 3, 32, 32],
        device,
    )
}

fn texts(tokens: usize, device: &Device) -> Tensor<2, Int> {
    ints((0..64 * tokens as i32).map(|at| at * 7919 % 10_000).collect(), [64, tokens], device)
}

fn loss(logits: Tensor<2>) -> Tensor<1> {
    let ([batch, classes], device) = (logits.dims(), logits.device());
    let labels =
        ints((0..batch as i32).map(|row| row % classes.max(2) as i32).collect(), [batch], &device);
    match classes {
        1 => BinaryCrossEntropyLossConfig::new()
            .with_logits(true)
            .init(&device)
            .forward(logits.squeeze_dim(1), labels),
        _ => CrossEntropyLossConfig::new().init(&device).forward(logits, labels),
    }
}

fn training<M: Module + 'static>(
    model: M,
    mut optimiser: ModuleOptimizer,
    forward: impl Fn(&M) -> Tensor<2> + 'static,
) -> Stock {
    let mut model = Some(model);
    Stock(Box::new(move || {
        let old = model.take().expect("each step puts it back");
        let loss = loss(forward(&old));
        let grads = GradientsParams::from_grads(loss.backward(), &old);
        model = Some(optimiser.step(0.001, old, grads));
        loss
    }))
}

#[wasm_bindgen]
impl Stock {
    /// Sets a workload up on a device, both by name.
    pub async fn open(workload: JsValue, device: JsValue) -> Result<Stock, JsError> {
        let plain = lectern::device::open(serde_wasm_bindgen::from_value(device)?).await?;
        let (device, adam) = (plain.clone().autodiff(), AdamConfig::new().init());
        let recurrent = |lstm, tokens, device: Device| {
            training(Recurrent::new(lstm, &device), AdamConfig::new().init(), move |model| {
                model.forward(texts(tokens, &device))
            })
        };
        let answers = |batch| {
            let model = ResNet::bottlenecks(&plain).valid();
            Stock(Box::new(move || model.forward(pictures(batch, &plain)).flatten(0, 1)))
        };
        Ok(match serde_wasm_bindgen::from_value(workload)? {
            Workload::GruTrain => recurrent(false, 32, device),
            Workload::LongGruTrain => recurrent(false, 128, device),
            Workload::LstmTrain => recurrent(true, 32, device),
            Workload::LongLstmTrain => recurrent(true, 128, device),
            Workload::CnnTrain => {
                training(Cnn::new(&device), adam, move |model| model.forward(pictures(32, &device)))
            }
            Workload::TextCnnTrain => training(TextCnn::new(&device), adam, move |model| {
                model.forward(texts(56, &device))
            }),
            Workload::Resnet20Train => {
                let momentum =
                    SgdConfig::new().with_momentum(Some(MomentumConfig::new().with_dampening(0.0)));
                training(ResNet::basic(&device), momentum.init(), move |model| {
                    model.forward(pictures(32, &device))
                })
            }
            Workload::OnePicture => answers(1),
            Workload::ManyPictures => answers(32),
        })
    }

    /// Does one step, and reads its loss or its logits.
    pub async fn step(&mut self) -> Result<(), JsError> {
        let finite = read(self.0()).await?.iter().all(|value| value.is_finite());
        finite.then_some(()).ok_or(JsError::new("its result is not finite"))
    }
}
