//! Controls that edit an experiment. Each applies to all of its runs but the baseline.

use lectern::spec::{Activation, Cell, Controller, Experiment, Length, Limit, Model};
use lectern::spec::{Network, Optimiser, RunSpec, SmallNet, Subject, Training, preset};
use leptos::prelude::*;

use super::Trainer;

use crate::widgets::{choose, disclose, number, switch};

/// Buttons that load a preset: its name, and its label.
pub fn presets(
    trainer: Trainer,
    presets: &'static [(&'static str, &'static str)],
    and_train: bool,
) -> AnyView {
    let chosen = RwSignal::new(presets[0].0);
    let button = move |&(name, label): &(&'static str, &'static str)| {
        let load = move |_| {
            let Experiment { seed, data, .. } = trainer.experiment.get();
            trainer.experiment.set(Experiment {
                seed,
                data,
                ..preset::named(name).expect("a listed preset")
            });
            chosen.set(name);
            if and_train && name != presets[0].0 { trainer.repeat(1) } else { trainer.reset() }
        };
        view! { <button aria-pressed=move || (chosen.get() == name).to_string() on:click=load>{label}</button> }
    };
    view! { <div class="chips" role="group" aria-label="Experiment">{presets.iter().map(button).collect_view()}</div> }.into_any()
}

/// A run's settings. Only one of its two networks is in use.
#[derive(Clone, Copy, Default, PartialEq)]
struct Setup {
    network: Network,
    net: SmallNet,
    training: Training,
}

impl Setup {
    fn of(run: &RunSpec) -> Option<Self> {
        let setup = Self { training: run.training, ..Self::default() };
        match run.model {
            Model::Recurrent(network) => Some(Self { network, ..setup }),
            Model::Resnet(net) => Some(Self { net, ..setup }),
            Model::TfIdf => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Editor(RwSignal<Experiment>);

/// Finds one setting.
type Field<T> = fn(&mut Setup) -> &mut T;

impl Editor {
    /// The first run's settings, which stand for all.
    fn get(self) -> Setup {
        self.0.read().runs.iter().find_map(Setup::of).unwrap_or_default()
    }

    fn edit(self, change: impl Fn(&mut Setup)) {
        for run in &mut self.0.write().runs {
            let Some(mut setup) = Setup::of(run) else { continue };
            change(&mut setup);
            if setup.network.pretrained {
                setup.network.vector = Network::PRETRAINED_SIZE;
            }
            let model = if run.model.subject() == Subject::Questions {
                Model::Recurrent(setup.network)
            } else {
                Model::Resnet(setup.net)
            };
            *run = preset::run(model, setup.training);
        }
    }

    fn list<T: Copy + PartialEq + Send + Sync + 'static>(
        self,
        label: &'static str,
        options: &[(T, &str)],
        field: Field<T>,
    ) -> AnyView {
        let options = options.iter().map(|&(value, name)| (value, name.into())).collect();
        choose(
            label,
            options,
            move || *field(&mut self.get()),
            move |value| self.edit(|setup| *field(setup) = value),
        )
    }

    fn switch(self, label: &'static str, field: Field<bool>) -> AnyView {
        switch(
            label,
            move || *field(&mut self.get()),
            move |on| self.edit(|setup| *field(setup) = on),
        )
    }

    fn real(self, label: &'static str, limit: Limit, field: Field<f64>) -> AnyView {
        number(
            label,
            limit,
            move || Some(*field(&mut self.get())),
            move |value| self.edit(|setup| *field(setup) = value),
        )
    }

    fn whole(self, label: &'static str, limit: Limit, field: Field<u32>) -> AnyView {
        let set = move |value: f64| self.edit(|setup| *field(setup) = value.round() as u32);
        number(label, limit, move || Some((*field(&mut self.get())).into()), set)
    }

    /// Shows a control only while all runs agree in its setting. One in which they differ is the experiment's point.
    fn shared<T: PartialEq + 'static>(
        self,
        read: fn(Setup) -> T,
        control: fn(Self) -> AnyView,
    ) -> AnyView {
        let agree = Memo::new(move |_| {
            self.0
                .read()
                .runs
                .iter()
                .filter_map(Setup::of)
                .all(|setup| read(setup) == read(self.get()))
        });
        (move || agree.get().then(|| untrack(|| control(self)))).into_any()
    }
}

pub fn settings(trainer: Trainer) -> AnyView {
    disclose("Settings", move || {
        let editor = Editor(trainer.experiment);
        let group = |name: &'static str, controls: Vec<AnyView>| {
            view! { <fieldset disabled=move || trainer.is_live()><legend>{name}</legend>{controls}</fieldset> }
        };
        view! {
            {move || trainer.is_live().then(|| view! { <p class="note">"Press Reset to change the settings."</p> })}
            {match editor.0.read().subject() {
                Subject::Questions => vec![group("Network", network(editor)), group("Text", text(editor))],
                Subject::Pictures => vec![group("Network", small_net(editor))],
            }}
            {group("Learning", learning(editor, trainer))}
        }
        .into_any()
    })
}

fn network(editor: Editor) -> Vec<AnyView> {
    vec![
        editor.shared(
            |s| s.network.cell,
            |e| e.list("Cell", &Cell::ALL.map(|c| (c, c.label())), |s| &mut s.network.cell),
        ),
        editor.shared(
            |s| s.network.activation,
            |e| {
                e.list("Activation", &Activation::ALL.map(|a| (a, a.label())), |s| {
                    &mut s.network.activation
                })
            },
        ),
        editor.whole("Units", Limit::WIDTH, |s| &mut s.network.width),
        editor.whole("Layers", Limit::LAYERS, |s| &mut s.network.layers),
        editor.real("Dropout", Limit::DROPOUT, |s| &mut s.network.dropout),
        editor.shared(
            |s| s.network.batch_norm,
            |e| e.switch("Batch norm", |s| &mut s.network.batch_norm),
        ),
        editor.switch("Bidirectional", |s| &mut s.network.bidirectional),
    ]
}

fn text(editor: Editor) -> Vec<AnyView> {
    let random = Memo::new(move |_| !editor.get().network.pretrained);
    vec![
        editor.list("Word vectors", &[(false, "Random"), (true, "Pretrained")], |s| {
            &mut s.network.pretrained
        }),
        (move || {
            random
                .get()
                .then(|| editor.whole("Vector size", Limit::VECTOR, |s| &mut s.network.vector))
        })
        .into_any(),
        editor.switch("Expand contractions", |s| &mut s.network.reading.expand_contractions),
        editor.switch("Remove stop words", |s| &mut s.network.reading.remove_stop_words),
    ]
}

fn small_net(editor: Editor) -> Vec<AnyView> {
    vec![
        editor.shared(
            |s| s.net.blocks,
            |e| e.whole("Blocks a stage", Limit::BLOCKS, |s| &mut s.net.blocks),
        ),
        editor.list(
            "First channels",
            &[(4, "4"), (8, "8"), (12, "12"), (16, "16"), (24, "24"), (32, "32")],
            |s| &mut s.net.width,
        ),
        editor.list("First maps", &[(4, "8 × 8"), (2, "16 × 16"), (1, "32 × 32")], |s| {
            &mut s.net.stride
        }),
        editor.real("Dropout", Limit::DROPOUT, |s| &mut s.net.dropout),
        editor.shared(|s| s.net.residual, |e| e.switch("Shortcuts", |s| &mut s.net.residual)),
        editor.switch("Batch norm", |s| &mut s.net.batch_norm),
        editor.switch("Augmentation", |s| &mut s.net.augment),
    ]
}

fn learning(editor: Editor, trainer: Trainer) -> Vec<AnyView> {
    let subject = editor.0.read_untracked().subject();
    let sets = move || {
        let best = trainer.installed.best(subject);
        let options = subject
            .sets()
            .into_iter()
            .skip_while(|&set| Some(set) != best)
            .map(|set| (Some(set), set.label().into()));
        choose(
            "Data set",
            options.collect(),
            move || trainer.data(),
            move |set| editor.0.write().data = set,
        )
    };
    let optimisers = [
        (Optimiser::Adam, "Adam"),
        (Optimiser::Momentum, "Momentum"),
        (Optimiser::Sgd, "Plain descent"),
    ];
    let controllers = [(Controller::Cosine, "Falls to zero"), (Controller::Fixed, "Stays fixed")];
    let epochs = move || {
        if let Length::Epochs(epochs) = editor.get().training.length { Some(epochs) } else { None }
    };
    let seed = Limit("seed", 0.0..=u32::MAX.into());
    vec![
        sets.into_any(),
        editor.list("Optimiser", &optimisers, |s| &mut s.training.optimiser),
        editor.real("Step size", Limit::STEP, |s| &mut s.training.step),
        editor.list("Schedule", &controllers, |s| &mut s.training.controller),
        editor.real("Gradient clip (0 is off)", Limit::CLIP, |s| &mut s.training.clip),
        editor.whole("Batch", Limit::BATCH, |s| &mut s.training.batch),
        number("Epochs", Limit::EPOCHS, epochs, move |epochs| {
            editor.edit(|s| s.training.length = Length::Epochs(epochs))
        }),
        number(
            "Seed",
            seed,
            move || Some(editor.0.read().seed.into()),
            move |seed| editor.0.write().seed = seed as u32,
        ),
    ]
}
