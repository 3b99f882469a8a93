//! The models that can score: the shipped one, and those trained in this tab.

use lectern::spec::{ModelId, Request, SHIPPED};
use leptos::prelude::*;

use crate::engine::{Role, tell};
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
    last_id: StoredValue<ModelId>,
}

impl Models {
    pub fn new() -> Self {
        Self {
            trained: RwSignal::default(),
            chosen: RwSignal::new(SHIPPED),
            last_id: StoredValue::new(SHIPPED),
        }
    }

    /// The model that scores. Each checkpoint has its own id, so this changes when the weights do.
    pub fn chosen(self) -> ModelId {
        self.chosen.get()
    }

    /// A run's best checkpoint is usable as soon as it comes. It takes the place of an earlier model of the same
    /// kind only when the run has ended well.
    pub fn follow(self, milestone: Milestone, log: RwSignal<Option<Log>>) {
        let name = |run: usize| {
            log.with_untracked(|log| Some(log.as_ref()?.experiment.runs[run].model.to_string()))
                .unwrap_or_default()
        };
        let draft = |run: usize| {
            self.trained.with_untracked(|all| {
                all.iter().find(|model| model.run == Some(run)).map(|model| model.id)
            })
        };
        match milestone {
            Milestone::Model { run, step, file } => {
                let (id, old) = (self.last_id.get_value() + 1, draft(run));
                self.last_id.set_value(id);
                tell(Role::Scorer, &Request::Keep { model: id, file: Some(file) });
                self.forget(|model| Some(model.id) == old, id);
                self.trained.write().push(Trained { id, name: name(run), step, run: Some(run) });
            }
            Milestone::Ended { run, sound: true } => {
                let Some(id) = draft(run) else { return };
                self.forget(|model| model.run.is_none() && model.name == name(run), id);
                self.trained
                    .write()
                    .iter_mut()
                    .filter(|model| model.id == id)
                    .for_each(|model| model.run = None);
                self.chosen.set(id);
            }
            Milestone::Ended { run, sound: false } => {
                self.forget(|model| model.run == Some(run), SHIPPED)
            }
            Milestone::Reset => self.forget(|model| model.run.is_some(), SHIPPED),
        }
    }

    /// Drops models. If one of them was chosen, `heir` is.
    fn forget(self, gone: impl Fn(&Trained) -> bool, heir: ModelId) {
        for model in self.trained.write().extract_if(.., |model| gone(model)) {
            tell(Role::Scorer, &Request::Keep { model: model.id, file: None });
            if self.chosen.get_untracked() == model.id {
                self.chosen.set(heir);
            }
        }
    }

    /// Radio buttons, once there is a choice.
    pub fn picker(self) -> AnyView {
        let option = move |id: ModelId, text: String| {
            view! {
                <label class="switch">
                    <input type="radio" name="model" prop:checked=move || self.chosen() == id on:change=move |_| self.chosen.set(id) />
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
                        {option(SHIPPED, "The shipped model".into())}
                        {trained.into_iter().map(yours).collect_view()}
                    </fieldset>
                }
            })
        };
        picker.into_any()
    }
}
