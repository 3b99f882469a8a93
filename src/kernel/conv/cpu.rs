//! The convolution on the CPU.

use std::borrow::Cow;

use burn::backend::Flex;

use super::tiles::{Windows, panels};
use super::{Extras, Geometry, Kernel, winograd};
use crate::kernel::lanes::{Flat, Lanes, Span, dense, tensor};

/// max(0, scale x + shift), channel by channel.
fn activate(x: &[f32], constants: &[f32]) -> Vec<f32> {
    let ((scale, shift), mut y) = (constants.split_at(constants.len() / 2), vec![0.0; x.len()]);
    for (x, y) in x.chunks_exact(scale.len()).zip(y.chunks_exact_mut(scale.len())) {
        Span::each(
            scale.len(),
            #[inline(always)]
            |at| at.store(y, (at.load(x) * at.load(scale) + at.load(shift)).fast_max(Lanes::ZERO)),
        );
    }
    y
}

impl Kernel for Flex {
    fn slide(x: Flat, filters: Flat, extras: Extras<Flat>, geometry: Geometry) -> Flat {
        let (x, filters, extras) = (dense(x), dense(filters), extras.map(dense));
        let [before, bias, shortcut] = [&extras.before, &extras.bias, &extras.shortcut]
            .map(|extra| extra.as_ref().map(Flat::storage::<f32>));
        let maps: Cow<[f32]> =
            before.map_or(x.storage().into(), |before| activate(x.storage(), before).into());
        let after = Extras { before: None, bias, shortcut, relu: extras.relu };
        let Geometry { inputs, outputs, turned, .. } = geometry;
        let mut taps: Vec<&[f32]> = filters.storage().chunks(inputs * outputs).collect();
        if turned {
            taps.reverse();
        }
        let mut result = vec![0.0; geometry.windows() * outputs];
        if winograd::suits(geometry) {
            winograd::slide(&maps, &taps, &after, geometry, &mut result);
        } else {
            Windows::new(maps, geometry).multiply(&panels(&taps, outputs), &after, &mut result);
        }
        tensor(result, geometry.result())
    }

    fn correlate(x: Flat, errors: Flat, geometry: Geometry) -> Flat {
        let (x, errors, shape) =
            (dense(x), dense(errors), [1, geometry.depth() + 1, geometry.outputs]);
        let mut result = vec![0.0; shape.iter().product()];
        if winograd::suits(geometry) {
            winograd::correlate(x.storage(), errors.storage(), geometry, &mut result);
        } else {
            Windows::new(x.storage().into(), geometry).correlate(errors.storage(), &mut result);
        }
        tensor(result, shape)
    }
}
