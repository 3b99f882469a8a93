//! Controls that edit an experiment. Each applies to all of its recurrent runs.

use lectern::spec::{Activation, Cell, Controller, DataSet, Experiment, Length, Limit, Model};
use lectern::spec::{Network, Optimiser, Training, preset};
use leptos::prelude::*;

use super::Trainer;
use crate::engine::Data;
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

/// The settings of the first recurrent run, which stand for all.
#[derive(Clone, Copy, Default, PartialEq)]
struct Setup {
    network: Network,
    training: Training,
}

#[derive(Clone, Copy)]
struct Editor(RwSignal<Experiment>);

/// Finds one setting.
type Field<T> = fn(&mut Setup) -> &mut T;

impl Editor {
    fn get(self) -> Setup {
        let setup = |run: &lectern::spec::RunSpec| match run.model {
            Model::Recurrent(network) => Some(Setup { network, training: run.training }),
            Model::TfIdf => None,
        };
        self.0.read().runs.iter().find_map(setup).unwrap_or_default()
    }

    fn edit(self, change: impl Fn(&mut Setup)) {
        self.0.update(|experiment| {
            for run in &mut experiment.runs {
                if let Model::Recurrent(network) = run.model {
                    let mut setup = Setup { network, training: run.training };
                    change(&mut setup);
                    if setup.network.pretrained {
                        setup.network.vector = Network::PRETRAINED_SIZE;
                    }
                    *run = preset::run(setup.network, setup.training);
                }
            }
        });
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

    /// Whether all recurrent runs agree in a setting. One in which they differ is the experiment's point.
    fn agree<T: PartialEq>(self, read: fn(&Network) -> T) -> bool {
        let first = read(&self.get().network);
        self.0
            .read()
            .runs
            .iter()
            .all(|run| !matches!(&run.model, Model::Recurrent(network) if read(network) != first))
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
            {group("Network", network(editor))}
            {group("Text", text(editor))}
            {group("Learning", learning(editor))}
        }
        .into_any()
    })
}

fn network(editor: Editor) -> Vec<AnyView> {
    let shared = |agree: fn(Editor) -> bool, control: fn(Editor) -> AnyView| {
        let shown = Memo::new(move |_| agree(editor));
        (move || shown.get().then(|| untrack(|| control(editor)))).into_any()
    };
    vec![
        shared(
            |e| e.agree(|n| n.cell),
            |e| e.list("Cell", &Cell::ALL.map(|c| (c, c.label())), |s| &mut s.network.cell),
        ),
        shared(
            |e| e.agree(|n| n.activation),
            |e| {
                e.list("Activation", &Activation::ALL.map(|a| (a, a.label())), |s| {
                    &mut s.network.activation
                })
            },
        ),
        editor.whole("Units", Limit::WIDTH, |s| &mut s.network.width),
        editor.whole("Layers", Limit::LAYERS, |s| &mut s.network.layers),
        editor.real("Dropout", Limit::DROPOUT, |s| &mut s.network.dropout),
        shared(
            |e| e.agree(|n| n.batch_norm),
            |e| e.switch("Batch norm", |s| &mut s.network.batch_norm),
        ),
        editor.switch("Bidirectional", |s| &mut s.network.bidirectional),
    ]
}

fn text(editor: Editor) -> Vec<AnyView> {
    let data = expect_context::<Data>();
    let sets = move || {
        let quora =
            (data.questions() == Some(DataSet::Quora)).then(|| (DataSet::Quora, "Quora".into()));
        let options = quora.into_iter().chain([(DataSet::Classroom, "Classroom".into())]).collect();
        let current =
            move || editor.0.read().data.or(data.questions()).unwrap_or(DataSet::Classroom);
        choose("Data set", options, current, move |set| editor.0.write().data = Some(set))
    };
    let random = Memo::new(move |_| !editor.get().network.pretrained);
    vec![
        sets.into_any(),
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

fn learning(editor: Editor) -> Vec<AnyView> {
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
