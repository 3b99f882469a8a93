//! Logistic regression on a bag of weighted terms. Beyond word pairs, it ignores word order.

use burn::tensor::Tensor;

use super::question_net::OUTPUT_BIAS;
use super::{Pass, sequences::Lengths};
use crate::data::terms::Bag;
use crate::device::floats;
use crate::weights::{Init, Layout, Params};

const WEIGHT: &str = "terms.weight";

/// For each output, one weight for each term, and a bias.
pub fn layout(terms: usize, outputs: usize) -> Layout {
    let mut layout = Layout::default();
    layout.add(WEIGHT, &[terms, outputs], Init::Constant(0.0));
    layout.add(OUTPUT_BIAS, &[outputs], Init::Constant(0.0));
    layout
}

/// The logits, `[batch, outputs]`: the bias, plus each term's weight times its TF-IDF.
pub fn forward(params: &Params, bags: &[&Bag], pass: &Pass) -> Tensor<2> {
    let terms: Vec<&[u32]> = bags.iter().map(|bag| bag.terms.as_slice()).collect();
    let lengths = Lengths::of(&terms);
    let tf_idf = lengths.fill(0.0, |bag, term| bags[bag].values[term]);
    let tf_idf = floats(tf_idf, [lengths.time, bags.len(), 1], params.device());
    let weights = pass.embed(params.get(WEIGHT), lengths.indices(&terms));
    let weights = weights.reshape([lengths.time as i32, bags.len() as i32, -1]);
    (weights * tf_idf).sum_dim(0).squeeze_dim::<2>(0) + params.get::<1>(OUTPUT_BIAS).unsqueeze()
}
