//! A direct convolution of channels-last maps, forward and backward. A dense layer is the case of a
//! 1 × 1 window.
//!
//! The plain definition is [`Pass::convolve`](crate::model::Pass::convolve). Here a filter bank is
//! `[height, width, inputs, outputs]`, so that neighbouring outputs lie side by side.

mod cpu;
#[cfg(feature = "webgpu")]
mod gpu;
mod tiles;
mod winograd;

use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::{Autodiff, Backend, Dispatch, TensorMetadata};
use burn::backend::{backend_extension, tensor::FloatTensor};
use burn::tensor::Tensor;

use crate::model::Sweep;

/// `x` is `[batch, height, width, inputs]`.
pub fn run(x: Tensor<4>, filters: Tensor<4>, bias: Option<Tensor<1>>, sweep: Sweep) -> Tensor<4> {
    let (x, filters) = (x.into_dispatch(), filters.into_dispatch());
    Tensor::from_dispatch(match bias {
        Some(bias) => Dispatch::convolve_with_bias(x, filters, bias.into_dispatch(), sweep),
        None => Dispatch::convolve(x, filters, sweep),
    })
}

/// What a convolution can do on its way, with no further pass over memory.
#[derive(Clone, Debug)]
pub struct Extras<T> {
    /// `[2, inputs]`: each input becomes max(0, scale x + shift) first.
    pub before: Option<T>,
    /// Added to each pixel.
    pub bias: Option<T>,
    /// Added to the result, which it is shaped like.
    pub shortcut: Option<T>,
    /// Whether ReLU comes last.
    pub relu: bool,
}

impl<T> Extras<T> {
    fn bias(bias: Option<T>) -> Self {
        Self { before: None, bias, shortcut: None, relu: false }
    }

    fn map<U>(self, change: impl Fn(T) -> U) -> Extras<U> {
        let [before, bias, shortcut] =
            [self.before, self.bias, self.shortcut].map(|extra| extra.map(&change));
        Extras { before, bias, shortcut, relu: self.relu }
    }
}

/// A convolution with its extras, through which no gradient flows.
pub fn fused(
    x: Tensor<4>,
    filters: Tensor<4>,
    extras: Extras<Tensor<4>>,
    sweep: Sweep,
) -> Tensor<4> {
    let Extras { before, bias, shortcut, relu } = extras.map(Tensor::into_dispatch);
    let (x, filters) = (x.into_dispatch(), filters.into_dispatch());
    // The dispatcher takes no optional tensors, so the filters stand in for a missing one.
    let given = [&before, &bias, &shortcut].map(Option::is_some);
    let [before, bias, shortcut] =
        [before, bias, shortcut].map(|extra| extra.unwrap_or_else(|| filters.clone()));
    Tensor::from_dispatch(Dispatch::infer(x, filters, before, bias, shortcut, given, relu, sweep))
}

/// Where the windows lie. Pairs are (down, across).
#[derive(Clone, Copy, Debug)]
pub(super) struct Geometry {
    batch: usize,
    from: [usize; 2],
    to: [usize; 2],
    window: [usize; 2],
    padding: [usize; 2],
    stride: usize,
    /// The distance between two of the input's pixels. Zeros fill the gaps.
    spread: usize,
    /// Whether the filters are turned by 180°.
    turned: bool,
    inputs: usize,
    outputs: usize,
}

impl Geometry {
    pub(super) fn new(x: [usize; 4], filters: [usize; 4], sweep: Sweep) -> Self {
        let ([batch, down, across, inputs], [height, width, _, outputs]) = (x, filters);
        let (from, window, Sweep { stride, padding }) = ([down, across], [height, width], sweep);
        let to = [0, 1].map(|axis| (from[axis] + 2 * padding - window[axis]) / stride + 1);
        let padding = [padding; 2];
        Self { batch, from, to, window, padding, stride, spread: 1, turned: false, inputs, outputs }
    }

    /// That of a dense layer on this many rows.
    pub(super) fn dense(rows: usize, inputs: usize, outputs: usize) -> Self {
        Self::new([rows, 1, 1, inputs], [1, 1, inputs, outputs], Sweep::VALID)
    }

    /// The way back: the error, spread out and padded with zeros, meets the turned filters.
    fn reversed(self) -> Self {
        Self {
            from: self.to,
            to: self.from,
            padding: [0, 1].map(|axis| self.window[axis] - 1 - self.padding[axis]),
            stride: 1,
            spread: self.stride,
            turned: true,
            inputs: self.outputs,
            outputs: self.inputs,
            ..self
        }
    }

    /// The number of windows, which is that of the result's pixels.
    fn windows(self) -> usize {
        self.batch * self.to[0] * self.to[1]
    }

    /// The numbers in a window.
    fn depth(self) -> usize {
        self.window[0] * self.window[1] * self.inputs
    }

    fn result(self) -> [usize; 4] {
        [self.batch, self.to[0], self.to[1], self.outputs]
    }
}

/// The arithmetic on one device.
pub(super) trait Kernel: Backend {
    /// Each window times each filter.
    fn slide(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        extras: Extras<FloatTensor<Self>>,
        geometry: Geometry,
    ) -> FloatTensor<Self>;

    /// `[1, depth + 1, outputs]`: each window times its errors, summed over the windows. The last row is
    /// the sum of the errors themselves. Those are the gradients of the filters and of the bias.
    fn correlate(
        x: FloatTensor<Self>,
        errors: FloatTensor<Self>,
        geometry: Geometry,
    ) -> FloatTensor<Self>;

    /// [`Self::slide`] with a bias alone.
    fn biased(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        bias: Option<FloatTensor<Self>>,
        sweep: Sweep,
    ) -> FloatTensor<Self> {
        let geometry = Geometry::new(x.shape().dims(), filters.shape().dims(), sweep);
        Self::slide(x, filters, Extras::bias(bias), geometry)
    }

    /// Parts what [`Self::correlate`] gives into the gradients of filters of this shape and their bias.
    fn part(
        both: FloatTensor<Self>,
        filters: [usize; 4],
        bias: bool,
    ) -> [Option<FloatTensor<Self>>; 2] {
        let [_, rows, outputs] = both.shape().dims();
        let take = |rows: std::ops::Range<usize>| {
            Self::float_slice(both.clone(), &[(0..1).into(), rows.into(), (0..outputs).into()])
        };
        [
            Some(Self::float_reshape(take(0..rows - 1), filters.into())),
            bias.then(|| Self::float_reshape(take(rows - 1..rows), [outputs].into())),
        ]
    }
}

#[backend_extension(Flex, Cube: cfg(feature = "webgpu"))]
trait Infer: Backend {
    #[allow(clippy::too_many_arguments)]
    fn infer(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        before: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        shortcut: FloatTensor<Self>,
        given: [bool; 3],
        relu: bool,
        sweep: Sweep,
    ) -> FloatTensor<Self>;
}

impl<B: Kernel> Infer for B {
    fn infer(
        x: FloatTensor<B>,
        filters: FloatTensor<B>,
        before: FloatTensor<B>,
        bias: FloatTensor<B>,
        shortcut: FloatTensor<B>,
        given: [bool; 3],
        relu: bool,
        sweep: Sweep,
    ) -> FloatTensor<B> {
        let geometry = Geometry::new(x.shape().dims(), filters.shape().dims(), sweep);
        let (before, bias) = (given[0].then_some(before), given[1].then_some(bias));
        let extras = Extras { before, bias, shortcut: given[2].then_some(shortcut), relu };
        B::slide(x, filters, extras, geometry)
    }
}

#[backend_extension(Autodiff, Flex, Cube: cfg(feature = "webgpu"))]
trait Convolve: Backend {
    fn convolve(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        sweep: Sweep,
    ) -> FloatTensor<Self>;

    fn convolve_with_bias(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        sweep: Sweep,
    ) -> FloatTensor<Self>;
}

impl<B: Kernel> Convolve for B {
    fn convolve(x: FloatTensor<B>, filters: FloatTensor<B>, sweep: Sweep) -> FloatTensor<B> {
        B::biased(x, filters, None, sweep)
    }

    fn convolve_with_bias(
        x: FloatTensor<B>,
        filters: FloatTensor<B>,
        bias: FloatTensor<B>,
        sweep: Sweep,
    ) -> FloatTensor<B> {
        B::biased(x, filters, Some(bias), sweep)
    }
}

impl<B: Kernel, C: CheckpointStrategy> Convolve for Autodiff<B, C> {
    fn convolve(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        sweep: Sweep,
    ) -> FloatTensor<Self> {
        let [(x, x_node), (filters, filters_node)] = [x, filters].map(|input| input.into_parts());
        let y = B::biased(x.clone(), filters.clone(), None, sweep);
        super::track::<B, C, 2>([x_node, filters_node], y, move |dy, [of_x, of_filters]| {
            let [dx, d_filters, _] =
                backward::<B>(&x, &filters, dy, sweep, [of_x, of_filters, false]);
            [dx, d_filters]
        })
    }

    fn convolve_with_bias(
        x: FloatTensor<Self>,
        filters: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        sweep: Sweep,
    ) -> FloatTensor<Self> {
        let [(x, x_node), (filters, filters_node), (bias, bias_node)] =
            [x, filters, bias].map(|input| input.into_parts());
        let y = B::biased(x.clone(), filters.clone(), Some(bias), sweep);
        super::track::<B, C, 3>([x_node, filters_node, bias_node], y, move |dy, wanted| {
            backward::<B>(&x, &filters, dy, sweep, wanted)
        })
    }
}

fn backward<B: Kernel>(
    x: &FloatTensor<B>,
    filters: &FloatTensor<B>,
    dy: FloatTensor<B>,
    sweep: Sweep,
    [of_x, of_filters, of_bias]: [bool; 3],
) -> [Option<FloatTensor<B>>; 3] {
    let shape = filters.shape().dims();
    let geometry = Geometry::new(x.shape().dims(), shape, sweep);
    let dx = of_x.then(|| {
        let swapped = B::float_swap_dims(filters.clone(), 2, 3);
        B::slide(dy.clone(), swapped, Extras::bias(None), geometry.reversed())
    });
    let both = (of_filters || of_bias).then(|| B::correlate(x.clone(), dy, geometry));
    let [d_filters, d_bias] = both.map_or([None, None], |both| B::part(both, shape, of_bias));
    [dx, d_filters, d_bias]
}
