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
use crate::spec::{Model, RunSpec};
use crate::train::Task;
use reader::{Recurrent, TfIdf};
use task::Questions;

/// What the loop needs in order to train this run.
pub async fn task(
    spec: &RunSpec,
    seed: u32,
    corpus: Rc<Corpus>,
    store: &dyn Store,
) -> Result<Box<dyn Task>> {
    let batch = spec.training.batch as usize;
    Ok(match spec.model {
        Model::Recurrent(network) => {
            let reader = Recurrent::new(network, &corpus, store).await?;
            Box::new(Questions::new(reader, corpus, batch, seed).await?)
        }
        Model::TfIdf => {
            Box::new(Questions::new(TfIdf::new(&corpus).await?, corpus, batch, seed).await?)
        }
    })
}
