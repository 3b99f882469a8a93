//! A text CNN (Kim, 2014): filters slide over a text's word vectors, and each reports its strongest answer.

use burn::tensor::{Tensor, activation::relu};

use super::Pass;
use super::question_net::{EMBEDDING, OUTPUT};
use crate::device::floats;
use crate::spec::TextNet;
use crate::weights::{Init, Layout, Params};

const TALLEST: usize = TextNet::HEIGHTS[TextNet::HEIGHTS.len() - 1];

impl TextNet {
    /// Its tensors, for a vocabulary of this many pieces.
    pub fn layout(&self, vocabulary: usize, outputs: usize) -> Layout {
        let (mut layout, vector, filters) =
            (Layout::default(), self.vector as usize, self.filters as usize);
        layout.add(EMBEDDING, &[vocabulary, vector], Init::Uniform(0.1));
        for height in Self::HEIGHTS {
            let init = Init::linear(height * vector);
            layout.add(format!("conv{height}.weight"), &[filters, height, vector], init);
            layout.add(format!("conv{height}.bias"), &[filters], Init::Constant(0.0));
        }
        layout.add_dense(OUTPUT, Self::HEIGHTS.len() * filters, outputs);
        layout
    }

    /// The word matrices, `[batch, time, vector]`. A text that is shorter than a filter is filled up with zeros.
    pub fn embed(params: &Params, texts: &[&[u32]], pass: &Pass) -> Tensor<3> {
        let (batch, time) =
            (texts.len(), texts.iter().fold(TALLEST, |most, text| most.max(text.len())));
        let places = || texts.iter().flat_map(|text| (0..time).map(|t| text.get(t)));
        let rows = places().map(|piece| piece.map_or(0, |&piece| piece as i32)).collect();
        let x = pass.embed(params.get(EMBEDDING), rows).reshape([batch as i32, time as i32, -1]);
        if texts.iter().all(|text| text.len() >= TALLEST) {
            return x;
        }
        x * floats(
            places().map(|piece| piece.is_some().into()).collect(),
            [batch, time, 1],
            params.device(),
        )
    }

    /// The places of a filter on a text of this length.
    pub fn windows(length: usize, height: usize) -> usize {
        length.max(height) - height + 1
    }

    /// The logits, `[batch, outputs]`. A text is the indices of its pieces.
    pub fn forward(&self, params: &Params, texts: &[&[u32]], pass: &mut Pass) -> Tensor<2> {
        let x = Self::embed(params, texts, pass);
        let shape = x.dims();
        let x = pass.drop_out(x, [shape[0], shape[1], 1], self.word_dropout);
        let peaks = Self::HEIGHTS.map(|height| {
            let windows: Vec<usize> =
                texts.iter().map(|text| Self::windows(text.len(), height)).collect();
            pass.peaks(x.clone(), params.get(&format!("conv{height}.weight")), &windows)
                + params.get::<1>(&format!("conv{height}.bias")).unsqueeze()
        });
        let features = relu(Tensor::cat(peaks.into(), 1));
        let shape = features.dims();
        let features = pass.drop_out(features, shape, self.dropout);
        pass.dense(params, OUTPUT, features)
    }
}
