//! Answers each request with the engine, and keeps what is dear to load.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use futures::{channel::mpsc, lock::Mutex};
use lectern::data::corpus::{Corpus, Part};
use lectern::data::{Store, cifar, picture};
use lectern::device::Device;
use lectern::lab::trial::{self, Drill};
use lectern::lab::{self, activations, questions::Scorer, resnet::Classifier};
use lectern::spec::{
    Command, DEPTHS, DataSet, Job, ModelId, Picture, Reply, Request, SHIPPED, SIDE, device::Work,
};
use lectern::{Error, Result};

use crate::{post, site::Site, training};

/// Things that are loaded once. Requests that come during a load wait for it, and keep their order.
struct Shelf<K, V>(RefCell<HashMap<K, Rc<Mutex<Option<Rc<V>>>>>>);

impl<K: Hash + Eq, V> Shelf<K, V> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    async fn get(&self, key: K, load: impl Future<Output = Result<V>>) -> Result<Rc<V>> {
        let place = self.0.borrow_mut().entry(key).or_default().clone();
        let mut place = place.lock().await;
        match &*place {
            Some(value) => Ok(value.clone()),
            None => Ok(place.insert(Rc::new(load.await?)).clone()),
        }
    }

    fn remove(&self, key: &K) {
        self.0.borrow_mut().remove(key);
    }
}

pub struct Service {
    device: Device,
    store: Rc<dyn Store>,
    scorers: Shelf<ModelId, Scorer>,
    classifiers: Shelf<u32, Classifier>,
    corpora: Shelf<Option<DataSet>, Corpus>,
    /// The way to each training job.
    steering: RefCell<HashMap<Job, mpsc::UnboundedSender<Command>>>,
}

impl Service {
    pub fn new(device: Device) -> Self {
        Self {
            device,
            store: Rc::new(Site::default()),
            scorers: Shelf::new(),
            classifiers: Shelf::new(),
            corpora: Shelf::new(),
            steering: RefCell::default(),
        }
    }

    /// Does one job, and posts its replies but for the last.
    pub async fn serve(&self, job: Job, request: Request) -> Result<()> {
        let reply = match request {
            Request::Check => return trial::check(&self.device).await,
            Request::Time(work) => Reply::Timed(self.time(work).await?),
            Request::Catalogue => Reply::Catalogue(self.store.catalogue().await?),
            Request::Keep { model, file } => {
                let scorer = Scorer::from_file(&file, &self.device)?;
                self.scorers.remove(&model);
                return self.scorers.get(model, async { Ok(scorer) }).await.map(drop);
            }
            Request::Forget(model) => {
                self.scorers.remove(&model);
                return Ok(());
            }
            Request::Score { model, texts } => {
                Reply::Judged(self.scorer(model).await?.judge(&texts).await?)
            }
            Request::Explain { model, text, unit } => {
                Reply::Explained(self.scorer(model).await?.explain(&text, unit).await?)
            }
            Request::Survey { model, data } => {
                let (scorer, corpus) = (self.scorer(model).await?, self.corpus(Some(data)).await?);
                Reply::Surveyed(scorer.survey(&corpus, Part::Validation, crate::breathe).await?)
            }
            Request::Reveal { data, rows } => {
                let all = self.corpus(Some(data)).await?.rows(Part::Validation).await?;
                Reply::Texts(
                    rows.iter().filter_map(|&row| Some(all.get(row)?.text.clone())).collect(),
                )
            }
            Request::Curves { beta } => {
                Reply::Curves(activations::curves(beta, &self.device).await?)
            }
            Request::Train(experiment) => {
                let (sender, commands) = mpsc::unbounded();
                self.steering.borrow_mut().insert(job, sender);
                let race = async {
                    lab::start(
                        &experiment,
                        self.corpus(experiment.data).await?,
                        &*self.store,
                        &self.device,
                    )
                    .await
                };
                let trained = training::drive(job, race, commands).await;
                self.steering.borrow_mut().remove(&job);
                return trained;
            }
            Request::Steer(training, command) => {
                if let Some(sender) = self.steering.borrow().get(&training) {
                    let _ = sender.unbounded_send(command);
                }
                return Ok(());
            }
            Request::TestImages { shard } => {
                Reply::Pictures(cifar::test_shard(&*self.store, shard).await?)
            }
            Request::Decode { name, file } => Reply::Pictures(vec![picture::read(&name, &file)?]),
            Request::Classify { depth, picture } => {
                let classifier = self.classifier(depth).await?;
                let begun = js_sys::Date::now();
                let answer = classifier.classify(&[picture]).await?.remove(0);
                Reply::Classified { answer, ms: js_sys::Date::now() - begun }
            }
        };
        post(job, &reply);
        Ok(())
    }

    async fn scorer(&self, model: ModelId) -> Result<Rc<Scorer>> {
        let load = async {
            match model {
                SHIPPED => Scorer::shipped(&*self.store, &self.device).await,
                _ => Err(Error::Load {
                    path: "The trained model".into(),
                    cause: "it was lost. Train it again".into(),
                }),
            }
        };
        self.scorers.get(model, load).await
    }

    async fn classifier(&self, depth: u32) -> Result<Rc<Classifier>> {
        self.classifiers.get(depth, Classifier::shipped(depth, &*self.store, &self.device)).await
    }

    async fn corpus(&self, data: Option<DataSet>) -> Result<Rc<Corpus>> {
        self.corpora.get(data, Corpus::open(data, self.store.clone())).await
    }

    async fn time(&self, work: Work) -> Result<f64> {
        match work {
            Work::Recurrent => {
                // Training reads its losses back only now and then, so the timing does too.
                const STEPS: usize = 4;
                let mut drill = Drill::typical(&self.device);
                Ok(trial::time(async || drill.steps(STEPS).await).await? / STEPS as f64)
            }
            Work::ResNet => {
                let classifier = self.classifier(DEPTHS[DEPTHS.len() - 1]).await?;
                let grey = [Picture { planes: vec![128; 3 * SIDE * SIDE], label: None }];
                trial::time(async || classifier.classify(&grey).await).await
            }
        }
    }
}
