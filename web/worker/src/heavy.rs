//! Requests that keep a device busy.

use futures::{channel::mpsc, lock::Mutex};
use lectern::Result;
use lectern::data::cifar;
use lectern::lab::{self, trial, trial::Trial};
use lectern::spec::{Experiment, Job, Reply, Request, Setup, TEST_SHARD};

use crate::{Served, State, breathe, post, refuse, training};

/// Does one job, and posts its replies but for the last.
pub fn serve(state: &State, job: Job, request: Request) -> Served<'_> {
    Box::pin(async move {
        let (store, device) = (&*state.store, &state.device);
        let reply = match request {
            Request::Check => return trial::check(device).await,
            Request::Time(work) => {
                let mut trial = Trial::typical(work, store, device).await?;
                Reply::Timed(trial::time(async || trial.run().await).await?.1)
            }
            Request::Bench(workload) => {
                let load = async { Ok(Mutex::new(Trial::new(workload, store, device).await?)) };
                Reply::Timed(state.trials.get(workload, load).await?.lock().await.run().await?)
            }
            Request::Train { experiment, runs } => {
                return train(state, job, experiment, runs).await;
            }
            Request::Steer(training, command) => {
                state.steering.borrow().get(&training).map(|sender| sender.unbounded_send(command));
                return Ok(());
            }
            Request::Classify { setup, picture } => {
                let (classifier, picture) = (state.classifier(&setup.network).await?, [picture]);
                let (mut answers, ms) =
                    trial::time(async || classifier.classify(&picture, &setup).await).await?;
                Reply::Classified { facts: classifier.facts.clone(), answer: answers.remove(0), ms }
            }
            Request::Look { setup, picture, open } => Reply::Looked(
                state.classifier(&setup.network).await?.look(picture, &setup, open).await?,
            ),
            Request::Evaluate { setup, shard } => {
                Reply::Guesses(evaluate(state, &setup, shard).await?)
            }
            _ => return refuse(),
        };
        if !matches!(reply, Reply::Timed(_)) {
            trial::spot_check(device).await?;
        }
        post(job, &reply);
        Ok(())
    })
}

async fn train(
    state: &State,
    job: Job,
    experiment: Experiment,
    runs: Vec<(usize, Option<String>)>,
) -> Result<()> {
    let (sender, commands) = mpsc::unbounded();
    state.steering.borrow_mut().insert(job, sender);
    let race = async {
        let data = state.data(experiment.subject(), experiment.data).await?;
        let mut race = lab::start(
            &experiment,
            runs.iter().map(|run| run.0),
            &data,
            &*state.store,
            &state.device,
        )
        .await?;
        for (run, (_, checkpoint)) in race.runs().iter_mut().zip(&runs) {
            if let Some(path) = checkpoint {
                run.resume(&state.store.read(path).await?)?;
            }
        }
        Ok(race)
    };
    let trained = training::drive(job, race, commands, state.device.clone()).await;
    state.steering.borrow_mut().remove(&job);
    trained
}

async fn evaluate(state: &State, setup: &Setup, shard: usize) -> Result<Vec<(usize, usize)>> {
    let numbers: Vec<usize> = (shard * TEST_SHARD..).take(TEST_SHARD).collect();
    let classifier = state.classifier(&setup.network).await?;
    let mut guesses = Vec::new();
    for batch in cifar::test_images(&*state.store, &numbers).await?.chunks(classifier.best_batch())
    {
        let answers = batch.iter().zip(classifier.classify(batch, setup).await?);
        guesses
            .extend(answers.filter_map(|(picture, answer)| Some((picture.label?, answer.class()))));
        breathe().await;
    }
    Ok(guesses)
}
