//! The backward pass on the CPU: for each winner, two runs of multiplying and adding.

use burn::backend::{Flex, TensorMetadata};

use super::Kernel;
use crate::kernel::lanes::{Flat, Span, dense, tensor};

impl Kernel for Flex {
    fn blame(x: Flat, filters: Flat, errors: Flat, winners: Flat) -> [Flat; 2] {
        let (texts, bank) = (x.shape().dims::<4>(), filters.shape().dims::<3>());
        let ([batch, time, _, inputs], [outputs, height, _]) = (texts, bank);
        let given = [x, filters, errors, winners].map(dense);
        let [x, filters, errors, winners] = given.each_ref().map(Flat::storage::<f32>);
        let (mut dx, mut d_filters) = (vec![0.0; x.len()], vec![0.0; filters.len()]);
        let run = height * inputs;
        for at in (0..batch * outputs).filter(|&at| errors[at] != 0.0) {
            let window = (at / outputs * time + winners[at] as usize) * inputs;
            let (x, dx) = (&x[window..][..run], &mut dx[window..][..run]);
            let filter = at % outputs * run;
            let (filter, d_filter) = (&filters[filter..][..run], &mut d_filters[filter..][..run]);
            Span::each(
                run,
                #[inline(always)]
                |span| {
                    span.store(dx, span.load(dx) + span.load(filter) * errors[at]);
                    span.store(d_filter, span.load(d_filter) + span.load(x) * errors[at]);
                },
            );
        }
        [tensor(dx, texts), tensor(d_filters, bank)]
    }
}
