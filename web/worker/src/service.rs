//! Answers each request with the engine, and keeps what is dear to load.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures::channel::mpsc;
use lectern::data::{Part, Store, cifar, corpus::Corpus, picture};
use lectern::device::Device;
use lectern::lab::trial::{self, Drill};
use lectern::lab::{self, Data, activations, questions::Scorer, resnet::Classifier};
use lectern::spec::{
    Command, DataSet, Experiment, Job, ModelId, NetworkId, Picture, Reply, Request,
};
use lectern::spec::{SHIPPED, Setup, Subject, TEST_SHARD, device::Work};
use lectern::{Error, Result, weights::Weights};

use crate::{breathe, post, shelf::Shelf, site::Site, training};

pub struct Service {
    device: Device,
    store: Rc<dyn Store>,
    scorers: Shelf<ModelId, Scorer>,
    classifiers: Shelf<NetworkId, Classifier>,
    corpora: Shelf<DataSet, Corpus>,
    data: Shelf<(Subject, Option<DataSet>), Data>,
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
            data: Shelf::new(),
            steering: RefCell::default(),
        }
    }

    /// Does one job, and posts its replies but for the last.
    pub async fn serve(&self, job: Job, request: Request) -> Result<()> {
        let reply = match request {
            Request::Check => return trial::check(&self.device).await,
            Request::Time(work) => Reply::Timed(self.time(work).await?),
            Request::Train(experiment) => return self.train(job, experiment).await,
            Request::Steer(training, command) => {
                self.steering.borrow().get(&training).map(|sender| sender.unbounded_send(command));
                return Ok(());
            }
            Request::Own { id, file } => {
                let classifier =
                    file.map(|file| Classifier::new(Weights::from_file(&file)?, &self.device));
                self.classifiers.put(NetworkId::Own(id), classifier.transpose()?);
                return Ok(());
            }
            Request::Classify { setup, picture } => {
                let (classifier, picture) = (self.classifier(setup.network).await?, [picture]);
                let classify = async || classifier.classify(&picture, &setup).await;
                let (mut answers, ms) = trial::time(classify).await?;
                Reply::Classified { facts: classifier.facts.clone(), answer: answers.remove(0), ms }
            }
            Request::Look { setup, picture, open } => Reply::Looked(
                self.classifier(setup.network).await?.look(picture, &setup, open).await?,
            ),
            Request::Evaluate { setup, shard } => {
                Reply::Guesses(self.evaluate(&setup, shard).await?)
            }
            // The rest is only asked of the CPU. Leaving it out makes the WebGPU worker smaller.
            _ if cfg!(feature = "webgpu") => {
                return Err(Error::Device("this work is for the CPU".into()));
            }
            Request::Catalogue => Reply::Catalogue(self.store.catalogue().await?),
            Request::Keep { model, file } => {
                self.scorers.put(
                    model,
                    file.map(|file| Scorer::from_file(&file, &self.device)).transpose()?,
                );
                return Ok(());
            }
            Request::Score { model, texts } => {
                Reply::Judged(self.scorer(model).await?.judge(&texts).await?)
            }
            Request::Explain { model, text, unit } => {
                Reply::Explained(self.scorer(model).await?.explain(&text, unit).await?)
            }
            Request::Survey { model, data } => {
                let (scorer, corpus) = (self.scorer(model).await?, self.corpus(data).await?);
                Reply::Surveyed(scorer.survey(&corpus, Part::Validation, breathe).await?)
            }
            Request::Reveal { data, rows } => {
                let all = self.corpus(data).await?.rows(Part::Validation).await?;
                Reply::Texts(
                    rows.iter().filter_map(|&row| Some(all.get(row)?.text.clone())).collect(),
                )
            }
            Request::Curves { beta } => {
                Reply::Curves(activations::curves(beta, &self.device).await?)
            }
            Request::TestImages(numbers) => {
                Reply::Pictures(cifar::test_images(&*self.store, &numbers).await?)
            }
            Request::Decode { name, file } => Reply::Pictures(vec![picture::read(&name, &file)?]),
            Request::Import(file) => {
                let weights = Weights::from_checkpoint(file)?;
                let file = weights.to_file()?;
                Classifier::new(weights, &self.device)?;
                Reply::Imported(file)
            }
        };
        post(job, &reply);
        Ok(())
    }

    async fn train(&self, job: Job, experiment: Experiment) -> Result<()> {
        let (sender, commands) = mpsc::unbounded();
        self.steering.borrow_mut().insert(job, sender);
        let race = async {
            let (subject, set) = (experiment.subject(), experiment.data);
            let data =
                self.data.get((subject, set), Data::open(subject, set, self.store.clone())).await?;
            lab::start(&experiment, &data, &*self.store, &self.device).await
        };
        let trained = training::drive(job, race, commands).await;
        self.steering.borrow_mut().remove(&job);
        trained
    }

    async fn evaluate(&self, setup: &Setup, shard: usize) -> Result<Vec<(usize, usize)>> {
        let numbers: Vec<usize> = (shard * TEST_SHARD..).take(TEST_SHARD).collect();
        let (classifier, pictures) = (
            self.classifier(setup.network).await?,
            cifar::test_images(&*self.store, &numbers).await?,
        );
        let mut guesses = Vec::new();
        for batch in pictures.chunks(classifier.best_batch()) {
            let answers = classifier.classify(batch, setup).await?;
            guesses.extend(
                batch
                    .iter()
                    .zip(answers)
                    .filter_map(|(picture, answer)| Some((picture.label?, answer.class()))),
            );
            breathe().await;
        }
        Ok(guesses)
    }

    async fn scorer(&self, model: ModelId) -> Result<Rc<Scorer>> {
        let load = async {
            if model == SHIPPED {
                Scorer::shipped(&*self.store, &self.device).await
            } else {
                Err(Error::Lost)
            }
        };
        self.scorers.get(model, load).await
    }

    async fn classifier(&self, network: NetworkId) -> Result<Rc<Classifier>> {
        self.classifiers.get(network, Classifier::load(network, &*self.store, &self.device)).await
    }

    async fn corpus(&self, data: DataSet) -> Result<Rc<Corpus>> {
        self.corpora.get(data, Corpus::open(Some(data), self.store.clone())).await
    }

    async fn time(&self, work: Work) -> Result<f64> {
        match work {
            Work::Recurrent => {
                // Training reads its losses back only now and then, so the timing does too.
                const STEPS: usize = 4;
                let mut drill = Drill::typical(&self.device);
                Ok(trial::time(async || drill.steps(STEPS).await).await?.1 / STEPS as f64)
            }
            Work::ResNet => {
                let classifier = self.classifier(NetworkId::default()).await?;
                let grey = [Picture::from_fn(None, |_, _, _| 128)];
                Ok(trial::time(async || classifier.classify(&grey, &Setup::default()).await)
                    .await?
                    .1)
            }
        }
    }
}
