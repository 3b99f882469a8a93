//! What a worker keeps between requests.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures::{channel::mpsc, lock::Mutex};
use lectern::Result;
use lectern::data::{Store, own::Inbox};
use lectern::device::Device;
use lectern::lab::{Data, resnet::Classifier, texts::Scorer, trial::Trial};
use lectern::spec::{Command, DataSet, Job, ModelId, NetworkId, Subject, Workload};

use crate::{shelf::Shelf, site::Site};

/// A worker's device, and what it has loaded.
pub struct State {
    pub(crate) device: Device,
    pub(crate) store: Rc<dyn Store>,
    scorers: Shelf<ModelId, Scorer>,
    classifiers: Shelf<NetworkId, Classifier>,
    data: Shelf<(Subject, Option<DataSet>), Data>,
    pub(crate) trials: Shelf<Workload, Mutex<Trial>>,
    /// The way to each training job.
    pub(crate) steering: RefCell<HashMap<Job, mpsc::UnboundedSender<Command>>>,
    pub(crate) inbox: Mutex<Option<Inbox>>,
}

impl State {
    pub(crate) fn new(device: Device) -> Self {
        Self {
            device,
            store: Rc::new(Site),
            scorers: Shelf::new(3),
            classifiers: Shelf::new(8),
            data: Shelf::new(1),
            trials: Shelf::new(1),
            steering: RefCell::default(),
            inbox: Mutex::default(),
        }
    }

    pub(crate) async fn scorer(&self, model: &ModelId) -> Result<Rc<Scorer>> {
        self.scorers.get(model.clone(), Scorer::load(model, &*self.store, &self.device)).await
    }

    pub(crate) async fn classifier(&self, network: &NetworkId) -> Result<Rc<Classifier>> {
        self.classifiers
            .get(network.clone(), Classifier::load(network, &*self.store, &self.device))
            .await
    }

    /// Only a public set is kept. The person's own can change, and so can what "the best set" is.
    pub(crate) async fn data(&self, subject: Subject, set: Option<DataSet>) -> Result<Data> {
        let set = self.store.locate(subject, set).await?.set;
        let open = Data::open(subject, Some(set), self.store.clone());
        if matches!(set, DataSet::Own | DataSet::Photo) {
            return open.await;
        }
        Ok(Data::clone(&*self.data.get((subject.widened(), Some(set)), open).await?))
    }
}
