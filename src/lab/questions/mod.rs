//! The questions lab: training models on labelled questions, and asking them about new ones.

mod batches;
mod explain;
mod reader;
mod scorer;
mod task;

use std::rc::Rc;

pub use scorer::Scorer;

use crate::Result;
use crate::data::{Store, corpus::Corpus};
use crate::spec::Network;
use crate::train::Task;
use reader::{Recurrent, TfIdf};
use task::Questions;

/// The task of training a recurrent network.
pub async fn recurrent(
    network: Network,
    corpus: Rc<Corpus>,
    batch: usize,
    seed: u32,
    store: &dyn Store,
) -> Result<Box<dyn Task>> {
    Ok(Box::new(
        Questions::new(Recurrent::new(network, &corpus, store).await?, corpus, batch, seed).await?,
    ))
}

/// The task of training the TF-IDF baseline.
pub async fn baseline(corpus: Rc<Corpus>, batch: usize, seed: u32) -> Result<Box<dyn Task>> {
    Ok(Box::new(Questions::new(TfIdf::new(&corpus).await?, corpus, batch, seed).await?))
}
