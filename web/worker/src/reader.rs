//! Requests to read a person's files.

use std::collections::HashMap;

use lectern::data::own::{self, Inbox, ScoredTable, Unfit};
use lectern::data::{picture, public};
use lectern::lab::resnet::Classifier;
use lectern::spec::{Columns, DataSet, Job, ModelId, Progress, Reply, Request, Source, Subject};
use lectern::{Result, weights::Weights};

use crate::{Served, State, breathe, post, refuse};

/// Rows that are scored between two reports of progress.
const ROWS: usize = 2048;

/// Does one job, and posts its replies but for the last.
pub fn serve(state: &State, job: Job, request: Request) -> Served<'_> {
    Box::pin(async move {
        let store = &*state.store;
        match request {
            Request::Decode { name, path } => {
                post(job, &Reply::Pictures(vec![picture::read(&name, &store.read(&path).await?)?]))
            }
            Request::Import(path) => {
                let weights = Weights::from_checkpoint(store.read(&path).await?)?;
                let bytes = weights.to_file()?;
                Classifier::new(weights, &state.device)?;
                post(job, &Reply::File { path, bytes });
            }
            Request::Add { subject, name, path } => {
                let bytes = store.read(&path).await?;
                state
                    .inbox
                    .lock()
                    .await
                    .get_or_insert_with(|| Inbox::new(subject))
                    .add(&name, bytes)?
            }
            Request::Cut { subject, columns } => {
                let (preview, files) = state
                    .inbox
                    .lock()
                    .await
                    .get_or_insert_with(|| Inbox::new(subject))
                    .cut(columns);
                post(job, &Reply::Previewed(preview));
                send(
                    job,
                    files.into_iter().flat_map(|files| files.indexed(DataSet::Own.kept(subject))),
                );
            }
            Request::Tile { name, path } => send(
                job,
                own::tiles(&name, &store.read(&path).await?)?
                    .indexed(DataSet::Photo.kept(Subject::Pictures)),
            ),
            Request::Install { set, sources } => install(state, job, set, sources).await?,
            Request::ScoreTable { model, threshold, columns } => {
                score(state, job, &model, threshold, columns).await?
            }
            _ => return refuse(),
        }
        Ok(())
    })
}

fn send(job: Job, files: impl Iterator<Item = (String, Vec<u8>)>) {
    files.for_each(|(path, bytes)| post(job, &Reply::File { path, bytes }));
}

async fn install(state: &State, job: Job, set: DataSet, sources: Vec<Source>) -> Result<()> {
    let mut files = HashMap::new();
    for source in sources {
        let bytes = state.store.read(&format!("kept/source/{}", source.file)).await?;
        source.check(&bytes)?;
        files.insert(source.file, bytes);
    }
    let read = |name: &str| {
        files
            .get(&format!("{}/{name}", set.id()))
            .cloned()
            .ok_or(lectern::Error::NotInstalled(set.id()))
    };
    send(
        job,
        public::cut(set, &read)?
            .into_iter()
            .flat_map(|files| files.indexed(set.kept(Subject::Texts))),
    );
    Ok(())
}

async fn score(
    state: &State,
    job: Job,
    model: &ModelId,
    threshold: Option<f32>,
    columns: Columns,
) -> Result<()> {
    let (scorer, inbox) = (state.scorer(model).await?, state.inbox.lock().await);
    let table =
        ScoredTable::new(inbox.as_ref().and_then(Inbox::table).ok_or(Unfit::Empty)?, columns)?;
    post(job, &Reply::Previewed(table.preview()));
    let texts = table.texts();
    for (first, some) in (0..).step_by(ROWS).zip(texts.chunks(ROWS)) {
        let mut judgements = scorer.judge(some).await?;
        judgements
            .iter_mut()
            .for_each(|judgement| judgement.threshold = threshold.unwrap_or(judgement.threshold));
        post(job, &Reply::File { path: first.to_string(), bytes: table.write(first, &judgements) });
        post(
            job,
            &Reply::Progress(Progress {
                share: (first + some.len()) as f64 / texts.len() as f64,
                seconds_left: None,
            }),
        );
        breathe().await;
    }
    Ok(())
}
