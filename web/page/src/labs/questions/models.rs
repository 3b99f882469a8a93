//! The models that can score: the shipped one, and those trained in this tab or loaded.

use lectern::spec::{ModelId, SHIPPED};
use leptos::prelude::*;

use crate::labs::text_model;
use crate::training::{Log, Milestone};
use crate::widgets::format::count;

#[derive(Clone, PartialEq)]
struct Trained {
    id: ModelId,
    name: String,
    step: u32,
    /// The run that may still improve it, or diverge.
    run: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Models {
    trained: RwSignal<Vec<Trained>>,
    chosen: RwSignal<ModelId>,
}

impl Models {
    pub fn new() -> Self {
        Self { trained: RwSignal::default(), chosen: RwSignal::new(SHIPPED.into()) }
    }

    /// The model that scores. Each checkpoint has its own id, so this changes when the weights do.
    pub fn chosen(self) -> ModelId {
        self.chosen.get()
    }

    /// A run's best checkpoint is usable as soon as it comes. It takes the place of an earlier model of the same
    /// kind only when the run has ended well.
    pub fn follow(self, milestone: Milestone, log: RwSignal<Option<Log>>) {
        match milestone {
            Milestone::Model { run, step, path } => {
                let binary =
                    |log: &&Log| log.data.as_ref().is_some_and(|data| data.classes.len() == 2);
                let Some(name) =
                    log.read_untracked().as_ref().filter(binary).map(|log| log.label(run))
                else {
                    return;
                };
                self.forget(|model| model.run == Some(run), &path);
                self.trained.write().push(Trained { id: path, name, step, run: Some(run) });
            }
            Milestone::Ended { run, sound: true } => {
                let draft =
                    self.trained.write().extract_if(.., |model| model.run == Some(run)).last();
                draft.into_iter().for_each(|draft| self.add(draft.name, draft.id));
            }
            Milestone::Ended { run, sound: false } => {
                self.forget(|model| model.run == Some(run), SHIPPED)
            }
            Milestone::Reset => self.forget(|model| model.run.is_some(), SHIPPED),
        }
    }

    /// Adds a finished model in place of any of the same name, and chooses it.
    fn add(self, name: String, id: ModelId) {
        self.forget(|model| model.run.is_none() && model.name == name, &id);
        self.trained.write().push(Trained { id: id.clone(), name, step: 0, run: None });
        self.chosen.set(id);
    }

    /// Drops models. If one of them was chosen, `heir` is.
    fn forget(self, gone: impl Fn(&Trained) -> bool, heir: &str) {
        for model in self.trained.write().extract_if(.., |model| gone(model)) {
            if *self.chosen.read_untracked() == model.id {
                self.chosen.set(heir.into());
            }
        }
    }

    pub fn loader(self) -> AnyView {
        text_model(move |name, id, classes| {
            (classes == 2)
                .then(|| self.add(name, id))
                .ok_or("This model has more than two classes. Load it in the convolution lab.")
        })
    }

    /// Radio buttons, once there is a choice.
    pub fn picker(self) -> AnyView {
        let option = move |id: ModelId, text: String| {
            let chosen = id.clone();
            view! {
                <label class="switch">
                    <input type="radio" name="model" prop:checked=move || self.chosen() == chosen on:change=move |_| self.chosen.set(id.clone()) />
                    {text}
                </label>
            }
        };
        let picker = move || {
            let mut trained = self.trained.get();
            trained.sort_by(|a, b| (&a.name, a.run).cmp(&(&b.name, b.run)));
            let yours = |Trained { id, name, step, run }| match run {
                Some(_) => {
                    option(id, format!("Yours so far: {name} (step {})", count(step as usize)))
                }
                None => option(id, format!("Yours: {name}")),
            };
            (!trained.is_empty()).then(|| {
                view! {
                    <fieldset class="models">
                        <legend>"Score with"</legend>
                        {option(SHIPPED.into(), "The shipped model".into())}
                        {trained.into_iter().map(yours).collect_view()}
                    </fieldset>
                }
            })
        };
        picker.into_any()
    }
}
