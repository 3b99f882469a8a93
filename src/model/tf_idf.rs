//! Logistic regression on a bag of weighted terms. Beyond word pairs, it ignores word order.

use burn::tensor::{Tensor, module::embedding};

use super::question_net::OUTPUT_BIAS;
use super::sequences::Lengths;
use crate::data::terms::Bag;
use crate::device::floats;
use crate::weights::{Init, Layout, Params};

const WEIGHT: &str = "terms.weight";

/// One weight for each term, and a bias.
pub fn layout(terms: usize) -> Layout {
    let mut layout = Layout::default();
    layout.add(WEIGHT, &[terms, 1], Init::Constant(0.0));
    layout.add(OUTPUT_BIAS, &[1], Init::Constant(0.0));
    layout
}

/// One logit for each bag: the bias, plus each term's weight times its TF-IDF.
pub fn forward(params: &Params, bags: &[&Bag]) -> Tensor<1> {
    let terms: Vec<&[u32]> = bags.iter().map(|bag| bag.terms.as_slice()).collect();
    let lengths = Lengths::of(&terms);
    let tf_idf = lengths.fill(0.0, |bag, term| bags[bag].values[term]);
    let tf_idf = floats(tf_idf, [lengths.time, bags.len(), 1], params.device());
    let weights = embedding(params.get(WEIGHT), lengths.indices(&terms, params.device()));
    (weights * tf_idf).sum_dim(0).reshape([bags.len()]) + params.get::<1>(OUTPUT_BIAS)
}
