//! The steps that networks are made of. Each is defined here in burn's own operations, and a
//! [`kernel`] takes its place unless the pass is `plain`.
//!
//! Maps are `[batch, height, width, channels]`. Filters are `[outputs, inputs, height, width]`.

use burn::tensor::module::{conv2d, embedding, max_pool2d};
use burn::tensor::{
    Tensor,
    activation::log_softmax,
    ops::{ConvOptions, MaxPoolOptions},
};

use super::Pass;
use crate::device::{floats, ints};
use crate::kernel;
use crate::weights::Params;

/// How a window moves over a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sweep {
    /// The distance between two of its places.
    pub stride: usize,
    /// The zeros around the map. They must be fewer than the window is wide.
    pub padding: usize,
}

impl Sweep {
    /// Every place at which the window lies wholly on the map.
    pub const VALID: Self = Self { stride: 1, padding: 0 };
}

const CHANNELS_FIRST: [isize; 4] = [0, 3, 1, 2];
const CHANNELS_LAST: [isize; 4] = [0, 2, 3, 1];

impl Pass {
    /// At each place, each filter's weights times the window's numbers, summed, plus its bias.
    pub fn convolve(
        &self,
        x: Tensor<4>,
        filters: Tensor<4>,
        bias: Option<Tensor<1>>,
        sweep: Sweep,
    ) -> Tensor<4> {
        if !self.plain {
            return kernel::conv::run(x, filters.permute([2, 3, 1, 0]), bias, sweep);
        }
        let options = ConvOptions::new([sweep.stride; 2], [sweep.padding; 2], [1; 2], 1);
        conv2d(x.permute(CHANNELS_FIRST), filters, bias, options).permute(CHANNELS_LAST)
    }

    /// x Wᵀ + b, for `[rows, inputs]` and a weight of `[outputs, inputs]`.
    pub fn linear(&self, x: Tensor<2>, weight: Tensor<2>, bias: Option<Tensor<1>>) -> Tensor<2> {
        if !self.plain {
            let ([rows, inputs], [outputs, _]) = (x.dims(), weight.dims());
            let (x, weight) =
                (x.reshape([rows, 1, 1, inputs]), weight.reshape([outputs, inputs, 1, 1]));
            return self.convolve(x, weight, bias, Sweep::VALID).reshape([rows, outputs]);
        }
        bias.into_iter().fold(x.matmul(weight.transpose()), |y, bias| y + bias.unsqueeze())
    }

    /// [`Self::linear`] with the tensors `NAME.weight` and `NAME.bias`.
    pub fn dense(&self, params: &Params, name: &str, x: Tensor<2>) -> Tensor<2> {
        self.linear(
            x,
            params.get(&format!("{name}.weight")),
            Some(params.get(&format!("{name}.bias"))),
        )
    }

    /// The greatest number of each window of `[height, width]`. The windows lie side by side.
    pub fn max_pool(&self, x: Tensor<4>, window: [usize; 2]) -> Tensor<4> {
        if !self.plain {
            return kernel::pool::run(x, window);
        }
        max_pool2d(x.permute(CHANNELS_FIRST), MaxPoolOptions::new(window)).permute(CHANNELS_LAST)
    }

    /// The mean of each such window.
    pub fn mean_pool(&self, x: Tensor<4>, [height, width]: [usize; 2]) -> Tensor<4> {
        let [batch, down, across, channels] = x.dims();
        let (rows, columns) = (down / height, across / width);
        let covered = x.narrow(1, 0, rows * height).narrow(2, 0, columns * width);
        let windows = covered.reshape([batch * rows, height, columns, width, channels]);
        windows.mean_dim(1).mean_dim(3).reshape([batch, rows, columns, channels])
    }

    /// Each filter's strongest answer along each text: `[batch, outputs]`. `x` is `[batch, time, inputs]`,
    /// and `filters` is `[outputs, height, inputs]`. Only the first `windows[text]` places count.
    pub fn peaks(&self, x: Tensor<3>, filters: Tensor<3>, windows: &[usize]) -> Tensor<2> {
        let ([batch, time, _], [outputs, height, _]) = (x.dims(), filters.dims());
        let places = time - height + 1;
        // Padding is pushed far down, where it can never be the maximum.
        let handicap = |at: usize| if at % places < windows[at / places] { 0.0 } else { -1e30 };
        let handicaps = (0..batch * places).map(handicap).collect();
        let handicaps = floats(handicaps, [batch, places, 1, 1], &x.device().without_autodiff());
        let peaks = if self.plain {
            let filters = filters.swap_dims(1, 2).unsqueeze_dim(3);
            let maps = self.convolve(x.unsqueeze_dim(2), filters, None, Sweep::VALID);
            self.max_pool(maps + handicaps, [places, 1])
        } else {
            kernel::peaks::run(x.unsqueeze_dim(2), filters, handicaps)
        };
        peaks.reshape([batch, outputs])
    }

    /// These rows of a table of vectors.
    pub fn embed(&self, table: Tensor<2>, rows: Vec<i32>) -> Tensor<2> {
        if !self.plain {
            return kernel::embedding::run(table, rows);
        }
        let (shape, device) = ([1, rows.len()], table.device().without_autodiff());
        embedding(table, ints(rows, shape, &device)).squeeze_dim(0)
    }

    /// The mean of −log softmax(x) at each row's label, for `[batch, classes]`. A single logit is
    /// that of class 1, against 0 for class 0, which makes this the binary cross-entropy.
    pub fn cross_entropy(&self, logits: Tensor<2>, labels: &[usize]) -> Tensor<1> {
        if !self.plain {
            return kernel::loss::run(logits, labels);
        }
        let ([batch, classes], device) = (logits.dims(), logits.device().without_autodiff());
        if classes == 1 {
            return self.cross_entropy(Tensor::cat(vec![logits.zeros_like(), logits], 1), labels);
        }
        let share = |at: usize| f32::from(labels[at / classes] == at % classes) / batch as f32;
        let shares = floats((0..batch * classes).map(share).collect(), [batch, classes], &device);
        (log_softmax(logits, 1) * shares).sum().neg()
    }
}
