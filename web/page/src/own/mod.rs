//! The person's own data: read in a worker of its own, previewed, and only then used.

mod bulk;
mod preview;
mod reading;

use lectern::spec::{Columns, DataSet, Model, Reply, Request, Subject};
use leptos::{prelude::*, task::spawn_local};
use web_sys::Blob;

pub use bulk::bulk;

use crate::engine::{Role, call, files};
use crate::training::Trainer;
use crate::widgets::{Given, Wanted, alert, drop_zone};
use reading::Reading;

pub fn own_data(trainer: Trainer) -> AnyView {
    let subject = Memo::new(move |_| trainer.experiment.read().subject());
    let unlabelled = matches!(trainer.experiment.read().runs[0].model, Model::Autoencoder(_));
    (move || if unlabelled { photo(trainer) } else { labelled(trainer, subject.get()) }).into_any()
}

/// Makes these files the set that the experiment is on.
async fn adopt(
    trainer: Trainer,
    set: DataSet,
    cut: Vec<(String, Blob)>,
    problem: RwSignal<Option<String>>,
) {
    trainer.reset();
    trainer.earlier.write().clear();
    trainer.experiment.write().data = Some(set);
    let folder = set.kept(trainer.experiment.read_untracked().subject());
    if trainer.installed.bring(folder, cut).await.is_err() {
        problem.try_set(Some(
            "This browser's storage is full or blocked, so the data will not outlast the tab."
                .into(),
        ));
    }
}

/// One photo, for an autoencoder.
pub fn photo(trainer: Trainer) -> AnyView {
    let problem = RwSignal::new(None);
    let take = move |mut given: Given| {
        let (name, file) = given.remove(0);
        spawn_local(async move {
            let path = files::keep_new(file);
            let cut =
                call(Role::Reader(0), &Request::Tile { name, path: path.clone() }).files().await;
            files::forget(&path);
            problem.try_set(cut.as_ref().err().cloned());
            if let Ok(cut) = cut {
                adopt(trainer, DataSet::Photo, cut, problem).await;
            }
        });
    };
    (
        drop_zone(
            "Drop a photo to learn from, or choose one",
            "Its patches take the place of the data set's.",
            Wanted::File,
            take,
        ),
        alert(problem.into()),
    )
        .into_any()
}

fn labelled(trainer: Trainer, subject: Subject) -> AnyView {
    let (reading, cut) = (Reading::new(subject), RwSignal::new_local(Vec::new()));
    let make = move |columns: Columns| {
        cut.set(Vec::new());
        reading.ask(Request::Cut { subject, columns }, move |reply| {
            if let Reply::File { path, bytes } = reply {
                cut.write().push((path, files::blob(&bytes)));
            }
        });
    };
    let take = move |given: Given| reading.add(given, move || make(Columns::default()));
    let zones = match subject {
        Subject::Pictures => vec![
            drop_zone(
                "Drop pictures, or choose an archive",
                "A zip or .tar.gz with a folder for each class, or CIFAR-10's own files",
                Wanted::Files,
                take,
            ),
            drop_zone(
                "Choose a folder",
                "With a folder inside it for each class",
                Wanted::Folder,
                take,
            ),
        ],
        Subject::Signals => vec![drop_zone(
            "Drop a table of signals, or choose one",
            "One signal a row, one sample a column, and a column of labels",
            Wanted::File,
            take,
        )],
        _ => vec![drop_zone(
            "Drop a table of texts, or choose one",
            "CSV, TSV, JSON Lines or xlsx, with a column of texts and one of labels",
            Wanted::File,
            take,
        )],
    };
    let ready =
        move || !reading.busy.get() && reading.problem.read().is_none() && !cut.read().is_empty();
    let adopted = RwSignal::new(false);
    let use_it = move |_| {
        let files = std::mem::take(&mut *cut.write());
        reading.close();
        adopted.set(true);
        spawn_local(adopt(trainer, DataSet::Own, files, reading.problem));
    };
    let done = move || {
        (adopted.get() && reading.preview.read().is_none())
            .then_some("Your data is in. Press Train.")
    };
    view! {
        <p class="note">"It is read in this tab, and never leaves your device."</p>
        <div class="columns">{zones}</div>
        {reading.view(true, make)}
        {move || ready().then(|| view! { <p><button class="main" on:click=use_it>"Use this data"</button></p> })}
        <p role="status">{done}</p>
    }
    .into_any()
}
