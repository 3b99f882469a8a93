//! Controls that edit an experiment. Each applies to all of its runs that have the setting.

use lectern::spec::{
    Autoencoder, CaseRule, Controller, Experiment, Features, Limit, Model, Network,
};
use lectern::spec::{Pooling, RunSpec, SignalNet, SmallNet, Stream, TextNet, Training, preset};
use leptos::prelude::*;

use super::Trainer;
use crate::widgets::{choose, number, slider, switch};

/// Finds one setting, in a run that has it.
pub type Field<T> = fn(&mut RunSpec) -> Option<&mut T>;

/// The parts of a run that settings are in.
pub trait Parts {
    fn network(&mut self) -> Option<&mut Network>;
    fn small_net(&mut self) -> Option<&mut SmallNet>;
    fn text_net(&mut self) -> Option<&mut TextNet>;
    fn signal_net(&mut self) -> Option<&mut SignalNet>;
    fn stream(&mut self) -> Option<&mut Stream>;
    fn autoencoder(&mut self) -> Option<&mut Autoencoder>;
    fn pooling(&mut self) -> Option<&mut Pooling>;
    /// The baselines keep their own.
    fn learning(&mut self) -> Option<&mut Training>;
    fn rule(&mut self) -> Option<&mut CaseRule>;
}

impl Parts for RunSpec {
    fn network(&mut self) -> Option<&mut Network> {
        if let Model::Recurrent(network) = &mut self.model { Some(network) } else { None }
    }

    fn small_net(&mut self) -> Option<&mut SmallNet> {
        if let Model::Resnet(net) = &mut self.model { Some(net) } else { None }
    }

    fn text_net(&mut self) -> Option<&mut TextNet> {
        if let Model::TextCnn(net) = &mut self.model { Some(net) } else { None }
    }

    fn signal_net(&mut self) -> Option<&mut SignalNet> {
        if let Model::SignalCnn(net) = &mut self.model { Some(net) } else { None }
    }

    fn stream(&mut self) -> Option<&mut Stream> {
        self.signal_net()?.stream.as_mut()
    }

    fn autoencoder(&mut self) -> Option<&mut Autoencoder> {
        match &mut self.model {
            Model::Autoencoder(net) => Some(net),
            Model::Softmax(Features::Learnt(bank) | Features::Random(bank)) => {
                Some(&mut bank.autoencoder)
            }
            _ => None,
        }
    }

    fn pooling(&mut self) -> Option<&mut Pooling> {
        if let Model::Softmax(Features::Learnt(bank) | Features::Random(bank)) = &mut self.model {
            Some(&mut bank.pooling)
        } else {
            None
        }
    }

    fn learning(&mut self) -> Option<&mut Training> {
        (!matches!(self.model, Model::TfIdf | Model::Knn | Model::KnnOptimised))
            .then_some(&mut self.training)
    }

    fn rule(&mut self) -> Option<&mut CaseRule> {
        if let Controller::Cases(rule) = &mut self.training.controller { Some(rule) } else { None }
    }
}

/// A setting as a number, whatever its type.
#[derive(Clone, Copy)]
enum Number {
    Real(Field<f64>),
    Whole(Field<u32>),
}

#[derive(Clone, Copy)]
pub struct Editor(pub Trainer);

impl Editor {
    fn experiment(self) -> RwSignal<Experiment> {
        self.0.experiment
    }

    /// A setting, if some runs have it and all of those agree. One in which they differ is the experiment's point.
    pub fn get<T: Copy + PartialEq>(self, field: Field<T>) -> Option<T> {
        let values: Vec<T> =
            self.experiment().get().runs.iter_mut().filter_map(|run| field(run).copied()).collect();
        values.first().copied().filter(|first| values.iter().all(|value| value == first))
    }

    pub fn set<T: Copy>(self, field: Field<T>, value: T) {
        self.edit(&|run| field(run).into_iter().for_each(|setting| *setting = value));
    }

    /// A run that is named after its model keeps being so.
    pub fn edit(self, change: &dyn Fn(&mut RunSpec)) {
        if untrack(|| self.0.is_live()) {
            self.0.reset();
        }
        for run in &mut self.experiment().write().runs {
            let renamed = run.name == preset::run(run.model, run.training).name;
            change(run);
            if let Model::Recurrent(Network { pretrained: true, vector, .. })
            | Model::TextCnn(TextNet { pretrained: true, vector, .. }) = &mut run.model
            {
                *vector = Network::PRETRAINED_SIZE;
            }
            if renamed {
                *run = preset::run(run.model, run.training);
            }
        }
    }

    /// Shows a control only while there is a value for it.
    fn while_shared(
        has: impl Fn() -> bool + Send + Sync + 'static,
        control: impl Fn() -> AnyView + Send + Sync + 'static,
    ) -> AnyView {
        crate::widgets::when(Signal::derive(has), control)
    }

    pub fn list<T: Copy + PartialEq + Send + Sync + 'static>(
        self,
        label: &'static str,
        options: &[(T, &str)],
        field: Field<T>,
    ) -> AnyView {
        let options: Vec<_> =
            options.iter().map(|&(value, name)| (Some(value), name.to_string())).collect();
        let set =
            move |value: Option<T>| value.into_iter().for_each(|value| self.set(field, value));
        Self::while_shared(
            move || self.get(field).is_some(),
            move || choose(label, options.clone(), move || self.get(field), set),
        )
    }

    pub fn switch(self, label: &'static str, field: Field<bool>) -> AnyView {
        Self::while_shared(
            move || self.get(field).is_some(),
            move || {
                switch(label, move || self.get(field) == Some(true), move |on| self.set(field, on))
            },
        )
    }

    pub fn real(self, label: &'static str, limit: Limit, field: Field<f64>) -> AnyView {
        self.number(label, limit, Number::Real(field))
    }

    pub fn whole(self, label: &'static str, limit: Limit, field: Field<u32>) -> AnyView {
        self.number(label, limit, Number::Whole(field))
    }

    fn number(self, label: &'static str, limit: Limit, field: Number) -> AnyView {
        let get = move || match field {
            Number::Real(field) => self.get(field),
            Number::Whole(field) => self.get(field).map(f64::from),
        };
        let set = move |value: f64| match field {
            Number::Real(field) => self.set(field, value),
            Number::Whole(field) => self.set(field, value.round() as u32),
        };
        Self::while_shared(move || get().is_some(), move || number(label, limit.clone(), get, set))
    }

    pub fn slider(
        self,
        label: &'static str,
        range: (std::ops::RangeInclusive<f64>, f64),
        show: fn(f64) -> String,
        field: Field<f64>,
    ) -> AnyView {
        let control = move || {
            slider(
                label,
                range.clone(),
                show,
                move || self.get(field).unwrap_or_default(),
                move |value| self.set(field, value),
            )
        };
        Self::while_shared(move || self.get(field).is_some(), control)
    }
}
