//! A run as a file, from which it goes on exactly as it would have.
//!
//! The file is safetensors. Its tensors are the weights, the optimiser's memory and the best checkpoint,
//! each under a prefix, and its metadata holds the rest.

use std::time::Duration;

use burn::tensor::TensorData;
use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::{Checkpoint, Chore, Ledger, Run};
use crate::Result;
use crate::spec::{Event, STRETCH};
use crate::weights::{Params, Weights, WeightsError};

const FORMAT: &str = "1";
const KEY: &str = "run";
const VALIDATION: &str = "validation";

#[derive(Serialize, Deserialize)]
struct State<L> {
    format: String,
    ledger: L,
    updates: u32,
    /// The best checkpoint's step, and the bits of its merit, which JSON might round.
    best: Option<(u32, u64)>,
}

impl Run {
    fn is_worth_saving(&self) -> bool {
        !self.over && self.step() > 0 && self.task.rounds() == 1
    }

    fn is_settled(&self) -> bool {
        !self.is_measuring()
            && (!self.measures() || self.steps_this_round().is_multiple_of(STRETCH))
    }

    /// Works on to the next point at which it can be saved, but for no longer than about `limit`.
    pub async fn settle(&mut self, limit: Duration, events: &mut Vec<Event>) -> Result<()> {
        let clock = Instant::now();
        while self.is_worth_saving() && !self.is_settled() && clock.elapsed() < limit {
            self.advance(limit / 4, events).await?;
        }
        Ok(())
    }

    /// The run as a file, if it is at a point from which it can go on.
    pub async fn save(&self) -> Result<Option<Vec<u8>>> {
        if !self.is_worth_saving() || !self.is_settled() {
            return Ok(None);
        }
        let mut file = Weights::default();
        file.nest("weights", self.learner.params.read().await?);
        file.nest("memory", self.learner.memory.read().await?);
        if file.check_finite().is_err() {
            return Ok(None);
        }
        if let Some(best) = &self.best {
            file.nest("best", best.weights.clone());
            let outputs = TensorData::new(best.validation.clone(), [best.validation.len()]);
            file.tensors.insert(VALIDATION.into(), outputs);
        }
        let best = self.best.as_ref().map(|best| (best.step, best.merit.to_bits()));
        let state = State {
            format: FORMAT.into(),
            ledger: &self.ledger,
            updates: self.learner.updates,
            best,
        };
        file.metadata.insert(KEY.into(), serde_json::to_string(&state).expect("plain data"));
        Ok(Some(file.to_file()?))
    }

    /// Goes on from a file that [`Self::save`] made of the same run.
    pub fn resume(&mut self, file: &[u8]) -> Result<()> {
        let mut file = Weights::from_file(file)?;
        let state = file
            .metadata
            .get(KEY)
            .and_then(|json| serde_json::from_str::<State<Ledger>>(json).ok());
        let fits =
            |state: &State<Ledger>| state.format == FORMAT && state.ledger.step < self.length;
        let State { ledger, updates, best, .. } =
            state.filter(fits).ok_or(WeightsError::Metadata(KEY))?;
        let (weights, device) = (file.unnest("weights"), self.learner.params.device().clone());
        self.task.layout().check(&weights)?;
        self.learner.params = Params::new(weights, &device);
        self.learner.memory = Params::new(file.unnest("memory"), &device);
        self.learner.updates = updates;
        if let Some((step, merit)) = best {
            file.shape::<1>(VALIDATION)?;
            let validation = file.values(VALIDATION).to_vec();
            let (merit, weights) = (f64::from_bits(merit), file.unnest("best"));
            self.best = Some(Checkpoint { merit, step, weights, validation });
        }
        self.anchor = ledger.reasoner.is_some().then(|| self.learner.clone());
        (self.ledger, self.grid, self.due) = (ledger, None, [Chore::Prepare].into());
        Ok(())
    }
}
