//! The labs. A new one is a folder here and a line in [`LABS`].

mod activations;
mod cbr;
mod convolution;
pub mod questions;
mod resnet;

use lectern::spec::{
    Experiment, MAX_CHECKPOINT_BYTES, Model, ModelId, Reply, Request, SignalNet, Subject,
};
use leptos::{prelude::*, task::spawn_local};

pub use convolution::Learnt;

use crate::engine::{Role, ask, files};
use crate::shell::apart::apart;
use crate::widgets::{Given, Wanted, alert, drop_zone};

/// A page of a lab.
pub struct Step {
    /// What follows `#/` in the address.
    pub place: &'static str,
    pub name: &'static str,
    pub view: fn() -> AnyView,
}

pub struct Lab {
    pub name: &'static str,
    /// What it shows, in a sentence.
    pub about: &'static str,
    pub steps: &'static [Step],
}

#[rustfmt::skip]
pub static LABS: [Lab; 5] = [
    Lab { name: "Questions", about: "Train a recurrent network to spot insincere questions, and follow it word by word.", steps: &[
        Step { place: "questions", name: "Questions", view: apart!(questions: questions::lab) },
    ] },
    Lab { name: "Activations", about: "Watch ReLU's units die while swish's keep learning.", steps: &[
        Step { place: "activations", name: "Activations", view: apart!(activations: activations::lab) },
    ] },
    Lab { name: "Cases", about: "Let remembered cases steer the training step, and race them against a fixed one.", steps: &[
        Step { place: "cbr", name: "The race", view: apart!(cbr: cbr::race) },
        Step { place: "cbr/system", name: "The whole system", view: apart!(cbr: cbr::system) },
    ] },
    Lab { name: "Convolution", about: "Learn filters without labels, slide and pool them, then do the same to text.", steps: &[
        Step { place: "convolution", name: "Learn filters", view: apart!(convolution: convolution::autoencoder) },
        Step { place: "convolution/slide", name: "Slide and pool", view: apart!(convolution: convolution::slide) },
        Step { place: "convolution/classify", name: "Classify", view: apart!(convolution: convolution::classify) },
        Step { place: "convolution/text", name: "Text", view: apart!(questions: convolution::text) },
    ] },
    Lab { name: "ResNet", about: "Classify a photo with 164 layers, and see why shortcuts matter.", steps: &[
        Step { place: "resnet", name: "ResNet", view: apart!(resnet: resnet::lab) },
    ] },
];

pub fn steps() -> impl Iterator<Item = &'static Step> + Clone {
    LABS.iter().flat_map(|lab| lab.steps)
}

/// Whether a place can show an experiment.
pub fn suits(place: &str, experiment: &Experiment) -> bool {
    experiment.runs.iter().all(|run| match run.model {
        Model::SignalCnn(SignalNet { stream, .. }) => {
            place == if stream.is_some() { "cbr/system" } else { "cbr" }
        }
        Model::Autoencoder(_) => place == "convolution",
        model if model.subject() == Subject::Pictures => {
            matches!(place, "cbr" | "convolution/classify" | "resnet")
        }
        _ => matches!(place, "questions" | "activations" | "convolution/text"),
    })
}

/// A place to drop a model of texts on. `take` gets its name, its id and its number of classes, and may refuse it.
fn text_model(
    take: impl Fn(String, ModelId, usize) -> Result<(), &'static str> + Copy + 'static,
) -> AnyView {
    let problem = RwSignal::new(None);
    let load = move |mut given: Given| {
        let (name, file) = given.remove(0);
        if file.size() > MAX_CHECKPOINT_BYTES as f64 {
            return problem.set(Some(format!(
                "{name} is over the limit of {} MB.",
                MAX_CHECKPOINT_BYTES / 1_000_000
            )));
        }
        spawn_local(async move {
            let path = files::keep_new(file);
            let taken =
                ask(Role::Scorer, &Request::Classes(path.clone())).await.and_then(|reply| {
                    let classes =
                        if let Some(Reply::Texts(classes)) = reply { classes.len() } else { 0 };
                    Ok(take(name.clone(), path.clone(), classes)?)
                });
            problem.try_set(
                taken
                    .inspect_err(|_| files::forget(&path))
                    .err()
                    .map(|cause| format!("{name} was not loaded. {cause}")),
            );
        });
    };
    (
        drop_zone(
            "Drop a model, or choose one",
            "A .safetensors file that Lectern saved",
            Wanted::File,
            load,
        ),
        alert(problem.into()),
    )
        .into_any()
}
