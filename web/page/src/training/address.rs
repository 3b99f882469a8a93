//! Keeps an experiment and the address in step, both ways. A link never starts any training.

use js_sys::Array;
use lectern::spec::{Experiment, Reply, Request, preset};
use leptos::{prelude::*, task::spawn_local};
use web_sys::UrlSearchParams;

use super::Trainer;
use crate::engine::{Role, ask};
use crate::shell::Stage;

/// The pairs of a query.
pub fn pairs(query: &str) -> Vec<(String, String)> {
    let parsed =
        UrlSearchParams::new_with_str(query).map(|pairs| Array::from(&pairs)).unwrap_or_default();
    serde_wasm_bindgen::from_value(parsed.into()).unwrap_or_default()
}

fn joined(pairs: impl Iterator<Item = (String, String)>) -> String {
    let query = UrlSearchParams::new().expect("an empty query");
    pairs.for_each(|(key, value)| query.append(&key, &value));
    self::query(&query)
}

/// A query as it stands in the address. Commas need no escape there.
pub fn query(pairs: &UrlSearchParams) -> String {
    String::from(pairs.to_string()).replace("%2C", ",")
}

impl Trainer {
    pub(super) fn follow_address(self, stage: Stage) {
        // Reading a link, and writing one, wait for a worker. Only the newest of each may land.
        let turn = StoredValue::new(0_u32);
        let next_turn = move || {
            *turn.write_value() += 1;
            let mine = turn.get_value();
            move || turn.get_value() == mine
        };
        self.opening.set(true);
        Effect::new(move |opened: Option<bool>| {
            let (route, first) = (stage.route.get(), opened != Some(true));
            if route.place != self.place {
                return !first;
            }
            if let Some((record, files)) = stage.take_arrival(self.place) {
                let _ = next_turn();
                self.show(record, &files);
                self.opening.set(false);
            } else if first || route.query != *self.query.read_untracked() {
                let is_newest = next_turn();
                self.opening.set(true);
                spawn_local(async move {
                    if !(first && self.restore(&route.query).await.is_some()) {
                        let opened = self.read_link(&route.query).await;
                        if is_newest() {
                            self.open(opened, route.query);
                        }
                    }
                    self.opening.update(|opening| *opening &= !is_newest());
                });
            }
            true
        });

        Effect::new(move || {
            let (name, experiment) = (self.preset.get(), self.experiment.get());
            if self.opening.get()
                || self.bad_link.read_untracked().is_some()
                    && Some(&experiment) == preset::named(self.first).as_ref()
            {
                return;
            }
            let is_newest = next_turn();
            spawn_local(async move {
                let Some(differences) = differences(name, experiment).await.filter(|_| is_newest())
                else {
                    return;
                };
                let named = (name != self.first).then(|| ("preset".into(), name.into()));
                let new = joined(named.into_iter().chain(differences));
                self.bad_link.set(None);
                self.query.set(new.clone());
                stage.rewrite(self.place, new);
            });
        });
    }

    async fn read_link(self, query: &str) -> Result<(&'static str, Experiment), String> {
        let mut pairs = pairs(query);
        let name = pairs
            .extract_if(.., |(key, _)| key == "preset")
            .last()
            .map_or(self.first.into(), |pair| pair.1);
        let experiment = match preset::named(&name).filter(|_| pairs.is_empty()) {
            Some(experiment) => Some(experiment),
            None => ask(Role::Scorer, &Request::Open { preset: name.clone(), pairs })
                .await?
                .and_then(crate::engine::pick!(Reply::Opened(experiment) => experiment)),
        };
        let name = preset::ALL.iter().map(|preset| preset.0).find(|known| *known == name);
        name.zip(experiment)
            .filter(|(_, experiment)| crate::labs::suits(self.place, experiment))
            .ok_or_else(|| "This link could not be opened. It is for another lab.".into())
    }

    fn open(self, opened: Result<(&'static str, Experiment), String>, query: String) {
        self.bad_link.set(opened.as_ref().err().cloned());
        let (name, experiment) = opened
            .unwrap_or_else(|_| (self.first, preset::named(self.first).expect("a listed preset")));
        if experiment != *self.experiment.read_untracked() {
            // Going back must not cost a run: an unfinished one stays in storage.
            self.clear();
            self.experiment.set(experiment);
        }
        self.preset.set(name);
        self.query.set(query);
    }
}

async fn differences(name: &str, experiment: Experiment) -> Option<Vec<(String, String)>> {
    if preset::named(name).as_ref() == Some(&experiment) {
        return Some(Vec::new());
    }
    let reply = ask(Role::Scorer, &Request::Link { preset: name.into(), experiment }).await;
    reply.ok()?.and_then(crate::engine::pick!(Reply::Linked(pairs) => pairs))
}
