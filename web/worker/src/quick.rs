//! Requests that must never wait behind training.

use lectern::data::{Part, cifar};
use lectern::lab::{Data, activations, convolution};
use lectern::link;
use lectern::spec::{Job, Reply, Request, Subject};
use qrcodegen::{QrCode, QrCodeEcc};

use crate::{Served, State, breathe, post, refuse};

/// How many of a set's pictures are offered to look at.
const SAMPLES: usize = 10;

/// Does one job, and posts its replies but for the last.
pub fn serve(state: &State, job: Job, request: Request) -> Served<'_> {
    Box::pin(async move {
        let reply = match request {
            Request::Open { preset, pairs } => Reply::Opened(link::read(&preset, &pairs)?),
            Request::Link { preset, experiment } => {
                Reply::Linked(link::write(&preset, &experiment)?)
            }
            Request::Qr(text) => {
                let Ok(code) = QrCode::encode_text(&text, QrCodeEcc::Low) else { return Ok(()) };
                let row = |y| {
                    (0..code.size())
                        .map(|x| if code.get_module(x, y) { '#' } else { ' ' })
                        .collect()
                };
                Reply::Texts((0..code.size()).map(row).collect())
            }
            Request::Catalogue => Reply::Catalogue(state.store.catalogue().await?),
            Request::Classes(model) => Reply::Texts(state.scorer(&model).await?.classes.clone()),
            Request::Score { model, texts } => {
                Reply::Judged(state.scorer(&model).await?.judge(&texts).await?)
            }
            Request::Explain { model, text, unit } => {
                Reply::Explained(state.scorer(&model).await?.explain(&text, unit).await?)
            }
            Request::Read { model, text } => {
                match state.scorer(&model).await?.sight(&text).await? {
                    Some(sighting) => Reply::Read(sighting),
                    None => return Ok(()),
                }
            }
            Request::Survey { model, data } => {
                let Data::Texts(corpus) = state.data(Subject::Questions, Some(data)).await? else {
                    return refuse();
                };
                Reply::Surveyed(
                    state.scorer(&model).await?.survey(&corpus, Part::Validation, breathe).await?,
                )
            }
            Request::Reveal { data, rows } => {
                let Data::Texts(corpus) = state.data(Subject::Questions, Some(data)).await? else {
                    return refuse();
                };
                let all = corpus.parts.rows(Part::Validation).await?;
                Reply::Texts(
                    rows.iter().filter_map(|&row| Some(all.get(row)?.text.clone())).collect(),
                )
            }
            Request::Curves { beta } => {
                Reply::Curves(activations::curves(beta, &state.device).await?)
            }
            Request::TestImages(numbers) => {
                Reply::Pictures(cifar::test_images(&*state.store, &numbers).await?)
            }
            Request::Samples(data) => {
                let Data::Pictures(album) = state.data(Subject::Pictures, Some(data)).await? else {
                    return refuse();
                };
                Reply::Pictures(
                    album.rows(Part::Validation).await?.iter().take(SAMPLES).cloned().collect(),
                )
            }
            Request::Specimens { data, number } => {
                let Data::Signals(recording) = state.data(Subject::Signals, Some(data)).await?
                else {
                    return refuse();
                };
                Reply::Specimens(recording.specimens(number))
            }
            Request::Slide(slide) => Reply::Slid(convolution::slide(&slide, &state.device).await?),
            _ => return refuse(),
        };
        post(job, &reply);
        Ok(())
    })
}
