//! Texts: training models on labelled ones, and asking those about new ones.

mod batches;
mod explain;
mod knn;
mod net;
mod reader;
mod scorer;
mod sighting;
mod task;

use std::rc::Rc;

pub use scorer::Scorer;

use crate::Result;
use crate::data::{Store, corpus::Corpus};
use crate::spec::{Model, SpecError};
use crate::train::Task;
use net::Net;
use reader::{Neural, TfIdf};
use task::Texts;

/// The task of training a model of texts.
pub(super) async fn task(
    model: Model,
    corpus: Rc<Corpus>,
    batch: usize,
    seed: u32,
    store: &dyn Store,
) -> Result<Box<dyn Task>> {
    corpus.parts.prefetch();
    let net = match model {
        Model::Recurrent(network) => Net::Recurrent(network),
        Model::TextCnn(net) => Net::Cnn(net),
        Model::TfIdf => {
            return Ok(Box::new(
                Texts::new(TfIdf::new(&corpus).await?, corpus, batch, seed).await?,
            ));
        }
        Model::Knn | Model::KnnOptimised => {
            return Ok(Box::new(knn::Knn::new(corpus, model == Model::KnnOptimised)));
        }
        _ => return Err(SpecError::Mixed.into()),
    };
    Ok(Box::new(Texts::new(Neural::new(net, &corpus, store).await?, corpus, batch, seed).await?))
}
