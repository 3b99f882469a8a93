//! A small convolutional network: twice a convolution, ReLU and max pooling, then a dense layer.

use burn::tensor::{Tensor, activation::relu};

use super::{Pass, Sweep};
use crate::spec::{BANDS, SIDE};
use crate::weights::{Init, Layout, Params};

/// Its sizes. Pairs are (height, width).
#[derive(Clone, Copy, Debug)]
pub struct Cnn {
    /// Height, width and channels of what it looks at.
    input: [usize; 3],
    window: [usize; 2],
    pool: [usize; 2],
    /// The filters of the first and of the second convolution.
    filters: [usize; 2],
    classes: usize,
}

impl Cnn {
    /// For a spectrum, which is a map one pixel wide.
    pub fn for_signals(filters: usize, classes: usize) -> Self {
        Self { input: [BANDS, 1, 1], window: [5, 1], pool: [2, 1], filters: [filters; 2], classes }
    }

    /// For a colour picture.
    pub fn for_pictures(classes: usize) -> Self {
        Self { input: [SIDE, SIDE, 3], window: [3, 3], pool: [2, 2], filters: [16, 32], classes }
    }

    /// Each convolution's input channels and places, and then the number of features that are left.
    fn sizes(&self) -> ([(usize, usize); 2], usize) {
        let [mut down, mut across, mut channels] = self.input;
        let layers = self.filters.map(|filters| {
            (down, across) = (down - self.window[0] + 1, across - self.window[1] + 1);
            let layer = (std::mem::replace(&mut channels, filters), down * across);
            (down, across) = (down / self.pool[0], across / self.pool[1]);
            layer
        });
        (layers, down * across * channels)
    }

    /// Its tensors, which start as PyTorch's do.
    pub fn layout(&self) -> Layout {
        let (mut layout, (layers, features), [height, width]) =
            (Layout::default(), self.sizes(), self.window);
        for (number, ((inputs, _), filters)) in (1..).zip(layers.into_iter().zip(self.filters)) {
            let init = Init::linear(inputs * height * width);
            layout.add(format!("conv{number}.weight"), &[filters, inputs, height, width], init);
            layout.add(format!("conv{number}.bias"), &[filters], init);
        }
        layout.add_dense("output", features, self.classes);
        layout
    }

    /// The multiplications that one answer takes.
    pub fn work(&self) -> usize {
        let ((layers, features), taps) = (self.sizes(), self.window[0] * self.window[1]);
        let convolutions = layers
            .iter()
            .zip(self.filters)
            .map(|((inputs, places), filters)| places * taps * inputs * filters);
        convolutions.sum::<usize>() + features * self.classes
    }

    /// From `[batch, height, width, channels]` to `[batch, classes]`.
    pub fn forward(&self, params: &Params, mut x: Tensor<4>, pass: &Pass) -> Tensor<2> {
        for name in ["conv1", "conv2"] {
            let (filters, bias) =
                (params.get(&format!("{name}.weight")), params.get(&format!("{name}.bias")));
            // ReLU and the maximum can swap places, and this way ReLU has less to do.
            x = relu(pass.max_pool(pass.convolve(x, filters, Some(bias), Sweep::VALID), self.pool));
        }
        pass.dense(params, "output", x.flatten(1, 3))
    }
}
