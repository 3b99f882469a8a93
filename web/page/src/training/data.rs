//! Which data an experiment uses, and the choice of it.

use lectern::spec::{DataSet, Model};
use leptos::{prelude::*, task::spawn_local};

use super::Trainer;
use crate::widgets::{alert, choose, format::count};

fn source(set: DataSet) -> &'static str {
    match set {
        DataSet::Quora => "real questions, labelled by Quora",
        DataSet::Classroom => {
            "the built-in classroom questions (mild, model-written and model-labelled)"
        }
        DataSet::News => "AG News's headlines, standing in for the paper's Wikinews",
        DataSet::Reviews => "sentences from film reviews (Pang and Lee)",
        DataSet::Cifar10 => "CIFAR-10's photos",
        DataSet::Shapes => "the built-in drawn shapes, of ten kinds",
        DataSet::Acoustic => {
            "real acoustic emission, from pencil leads broken at six angles (Muir et al.)"
        }
        DataSet::Simulated => "simulated acoustic emission, of four kinds",
        DataSet::Own => "your own",
        DataSet::Photo => "your own photo",
    }
}

/// A sentence about the data and, if the site lacks a public set, a way to get it.
pub fn note(trainer: Trainer) -> AnyView {
    let used = Memo::new(move |_| trainer.log.read().as_ref().and_then(|log| log.data.clone()));
    let sentence = move || {
        let Some(used) = used.get() else {
            return Some(format!("The data is {}.", source(trainer.data()?)));
        };
        let [training, validation, test] = [used.training, used.validation, used.test].map(count);
        Some(match trainer.experiment.read().runs[0].model {
            Model::Autoencoder(_) => format!("The data is {}.", source(used.set)),
            _ if used.validation == 0 => format!(
                "The data is {}: {training} to learn from and {test} held out.",
                source(used.set)
            ),
            _ => format!(
                "The data is {}: {training} to learn from, {validation} to validate and {test} to test.",
                source(used.set)
            ),
        })
    };
    let missing = Memo::new(move |_| {
        let experiment = trainer.experiment.read();
        let (subject, installed) = (experiment.subject(), trainer.installed);
        installed.best(subject)?;
        Some(experiment.data.unwrap_or(subject.sets()[0]))
            .filter(|&set| subject.widened().sets().contains(&set) && !installed.has(set, subject))
    });
    let (busy, problem) = (RwSignal::new(false), RwSignal::new(None));
    let offer = move |set: DataSet| {
        let sources = trainer.installed.sources(set);
        let megabytes = sources.iter().map(|source| source.bytes).sum::<u64>() as f64 / 1e6;
        let host = sources
            .first()
            .and_then(|first| web_sys::Url::new(&first.source).ok())
            .map(|url| url.host());
        let fetch = move |_| {
            busy.set(true);
            spawn_local(async move {
                problem.set(trainer.installed.fetch(set).await.err());
                busy.set(false);
            });
        };
        let button = host.map(|host| view! { <button disabled=busy on:click=fetch>{format!("Fetch it from {host} ({megabytes:.1} MB)")}</button> });
        view! { " " {format!("Not installed on this site: {}.", set.label())} " " {button} }
    };
    view! { <p class="note" data-testid="data">{sentence} {move || missing.get().map(offer)}</p> {alert(problem.into())} }.into_any()
}

/// A list of the sets that are here, or can be fetched.
pub fn picker(trainer: Trainer) -> AnyView {
    let options = Memo::new(move |_| {
        let (experiment, installed) = (trainer.experiment.read(), trainer.installed);
        let (subject, unlabelled) =
            (experiment.subject(), matches!(experiment.runs[0].model, Model::Autoencoder(_)));
        let own = [DataSet::Own].into_iter().chain(unlabelled.then_some(DataSet::Photo));
        let fitting =
            if trainer.place == "questions" { lectern::spec::Subject::Questions } else { subject };
        let offered = |set: &DataSet| {
            installed.has(*set, subject)
                || !installed.sources(*set).is_empty()
                || experiment.data == Some(*set)
        };
        fitting
            .sets()
            .iter()
            .copied()
            .chain(own)
            .filter(offered)
            .map(|set| (Some(set), set.label().to_string()))
            .collect::<Vec<_>>()
    });
    let set = move |set| {
        trainer.reset();
        trainer.experiment.write().data = set;
    };
    (move || choose("Data set", options.get(), move || trainer.data(), set)).into_any()
}
