//! The presets of an experiment, and all of its settings.

use lectern::spec::{
    Activation, CaseRule, Cell, Controller, Length, Limit, Model, Network, Optimiser, preset,
};
use leptos::prelude::*;

pub use super::editor::Parts;
use super::{Editor, Trainer, data};
use crate::widgets::{choose, number, when};

/// Buttons that load a preset: its name, and its label.
pub fn presets(
    trainer: Trainer,
    presets: &'static [(&'static str, &'static str)],
    and_train: bool,
) -> AnyView {
    let button = move |&(name, label): &(&'static str, &'static str)| {
        let load = move |_| {
            trainer.load(name);
            if and_train && name != presets[0].0 {
                trainer.repeat(1);
            }
        };
        let pressed = move || (trainer.preset.get() == name).to_string();
        view! { <button disabled=trainer.opening aria-pressed=pressed on:click=load>{label}</button> }
    };
    view! { <div class="chips" role="group" aria-label="Experiment" data-part="presets">{presets.iter().map(button).collect_view()}</div> }.into_any()
}

/// Controls that wait while an experiment is under way. A group that has none is not shown.
pub fn group(trainer: Trainer, name: &'static str, controls: Vec<AnyView>) -> AnyView {
    let waits = move || trainer.is_live() || trainer.opening.get();
    view! { <fieldset disabled=waits data-part="settings"><legend>{name}</legend>{controls}</fieldset> }.into_any()
}

pub(super) fn settings(trainer: Trainer) -> AnyView {
    let editor = Editor(trainer);
    view! {
        {move || trainer.is_live().then(|| view! { <p class="note">"Press Reset to change the settings."</p> })}
        {group(trainer, "Network", network(editor))}
        {group(trainer, "Text", text(editor))}
        {group(trainer, "Learning", learning(editor))}
    }
    .into_any()
}

fn network(e: Editor) -> Vec<AnyView> {
    vec![
        kind(e),
        e.list("Cell", &Cell::ALL.map(|c| (c, c.label())), |run| Some(&mut run.network()?.cell)),
        e.list("Activation", &Activation::ALL.map(|a| (a, a.label())), |run| {
            Some(&mut run.network()?.activation)
        }),
        e.whole("Units", Limit::WIDTH, |run| Some(&mut run.network()?.width)),
        e.whole("Layers", Limit::LAYERS, |run| Some(&mut run.network()?.layers)),
        e.whole("Blocks a stage", Limit::BLOCKS, |run| Some(&mut run.small_net()?.blocks)),
        e.list(
            "First channels",
            &[(4, "4"), (8, "8"), (12, "12"), (16, "16"), (24, "24"), (32, "32")],
            |run| Some(&mut run.small_net()?.width),
        ),
        e.list("First maps", &[(4, "8 × 8"), (2, "16 × 16"), (1, "32 × 32")], |run| {
            Some(&mut run.small_net()?.stride)
        }),
        e.whole("Filters of each height", Limit::TEXT_FILTERS, |run| {
            Some(&mut run.text_net()?.filters)
        }),
        e.whole("Filters", Limit::SIGNAL_FILTERS, |run| Some(&mut run.signal_net()?.filters)),
        e.real("Weight decay", Limit::DECAY, |run| Some(&mut run.autoencoder()?.decay)),
        e.real("Whitening's ε", Limit::EPSILON, |run| Some(&mut run.autoencoder()?.epsilon)),
        e.real("Dropout", Limit::DROPOUT, |run| match &mut run.model {
            Model::Recurrent(network) => Some(&mut network.dropout),
            Model::Resnet(net) => Some(&mut net.dropout),
            Model::TextCnn(net) => Some(&mut net.dropout),
            _ => None,
        }),
        e.switch("Batch norm", |run| match &mut run.model {
            Model::Recurrent(network) => Some(&mut network.batch_norm),
            Model::Resnet(net) => Some(&mut net.batch_norm),
            _ => None,
        }),
        e.switch("Bidirectional", |run| Some(&mut run.network()?.bidirectional)),
        e.switch("Shortcuts", |run| Some(&mut run.small_net()?.residual)),
        e.switch("Augmentation", |run| Some(&mut run.small_net()?.augment)),
    ]
}

/// A lone model of questions can be of either kind.
fn kind(Editor(trainer): Editor) -> AnyView {
    let alone = Signal::derive(move || {
        trainer.place == "questions" && trainer.experiment.read().runs.len() == 1
    });
    let is_cnn = move || matches!(trainer.experiment.read().runs[0].model, Model::TextCnn(_));
    let set = move |cnn: bool| {
        let runs = preset::named(if cnn { "questions-cnn" } else { "questions" })
            .expect("a listed preset")
            .runs;
        trainer.experiment.write().runs = runs;
    };
    when(alone, move || {
        choose("Model", vec![(false, "Recurrent".into()), (true, "Text CNN".into())], is_cnn, set)
    })
}

fn text(e: Editor) -> Vec<AnyView> {
    vec![
        e.list("Word vectors", &[(false, "Random"), (true, "Pretrained")], |run| {
            match &mut run.model {
                Model::Recurrent(network) => Some(&mut network.pretrained),
                Model::TextCnn(net) => Some(&mut net.pretrained),
                _ => None,
            }
        }),
        e.whole("Vector size", Limit::VECTOR, |run| match &mut run.model {
            Model::Recurrent(Network { pretrained: false, vector, .. }) => Some(vector),
            Model::TextCnn(net) if !net.pretrained => Some(&mut net.vector),
            _ => None,
        }),
        e.real("Word dropout", Limit::DROPOUT, |run| Some(&mut run.text_net()?.word_dropout)),
        e.switch("Expand contractions", |run| {
            Some(&mut run.network()?.reading.expand_contractions)
        }),
        e.switch("Remove stop words", |run| Some(&mut run.network()?.reading.remove_stop_words)),
    ]
}

fn learning(e: Editor) -> Vec<AnyView> {
    let optimisers = [
        (Optimiser::Adam, "Adam"),
        (Optimiser::Momentum, "Momentum"),
        (Optimiser::Sgd, "Plain descent"),
    ];
    let controllers = [
        (Controller::Cosine, "Falls to zero"),
        (Controller::Fixed, "Stays fixed"),
        (Controller::Grid, "Best of a grid"),
        (Controller::Cases(CaseRule::default()), "Steered by cases"),
    ];
    let length = move || e.get(|run| Some(&mut run.learning()?.length));
    let set_length = move |length| e.set(|run| Some(&mut run.learning()?.length), length);
    let epochs = move || if let Length::Epochs(epochs) = length()? { Some(epochs) } else { None };
    let steps =
        move || if let Length::Steps(steps) = length()? { Some(steps.into()) } else { None };
    let experiment = e.0.experiment;
    // The CBR lab has its own place for the choice of data and of controllers.
    let elsewhere = Signal::derive(move || !e.0.place.starts_with("cbr"));
    vec![
        when(elsewhere, move || data::picker(e.0)),
        e.list("Optimiser", &optimisers, |run| Some(&mut run.learning()?.optimiser)),
        e.real("Step size", Limit::STEP, |run| Some(&mut run.learning()?.step)),
        when(elsewhere, move || {
            e.list("Schedule", &controllers, |run| Some(&mut run.learning()?.controller))
        }),
        e.real("Gradient clip (0 is off)", Limit::CLIP, |run| Some(&mut run.learning()?.clip)),
        e.whole("Batch", Limit::BATCH, |run| Some(&mut run.learning()?.batch)),
        number("Epochs", Limit::EPOCHS, epochs, move |epochs| set_length(Length::Epochs(epochs))),
        number("Or steps", Limit::STEPS, steps, move |steps| {
            set_length(Length::Steps(steps as u32))
        }),
        e.real("Target loss (0 is off)", Limit::TARGET, |run| Some(&mut run.learning()?.target)),
        number(
            "Seed",
            Limit("seed", 0.0..=u32::MAX.into()),
            move || Some(experiment.read().seed.into()),
            move |seed| experiment.write().seed = seed as u32,
        ),
    ]
}
