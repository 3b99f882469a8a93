//! The networks that can answer: shipped, published, and the person's own.

use std::sync::Arc;

use lectern::spec::device::DeviceKind;
use lectern::spec::{DEPTHS, NetworkId, PUBLISHED, Request, Scaling, Setup};
use leptos::prelude::*;

use super::Desk;
use crate::engine::{Data, Role, tell};
use crate::widgets::{choose, format::count};

#[derive(Clone)]
struct Own {
    id: u32,
    name: String,
    /// Kept, so that the other device can be given it too.
    file: Arc<[u8]>,
}

#[derive(Clone, Copy)]
pub struct Networks {
    own: RwSignal<Vec<Own>>,
    /// The networks that each worker has been given.
    given: StoredValue<Vec<(DeviceKind, u32)>>,
    device: Memo<Option<DeviceKind>>,
    setup: RwSignal<Setup>,
    data: Data,
}

impl Networks {
    /// Must be made before anything that asks a network, so that a new device gets the files first.
    pub fn new(device: Memo<Option<DeviceKind>>, setup: RwSignal<Setup>) -> Self {
        let networks = Self {
            own: RwSignal::default(),
            given: StoredValue::default(),
            device,
            setup,
            data: expect_context(),
        };
        Effect::watch(move || device.get(), move |_, _, _| networks.hand_over(), false);
        networks
    }

    fn hand_over(self) {
        let Some(device) = self.device.get_untracked() else { return };
        for Own { id, file, .. } in self.own.get_untracked() {
            if !self.given.read_value().contains(&(device, id)) {
                self.given.write_value().push((device, id));
                tell(Role::Heavy(device), &Request::Own { id, file: Some(file.to_vec()) });
            }
        }
    }

    /// Adds a safetensors file, in place of any of the same name, and chooses it if asked to.
    pub fn add(self, name: String, file: Vec<u8>, choose: bool) {
        let id = self.own.read_untracked().last().map_or(0, |last| last.id + 1);
        let old = self.own.write().extract_if(.., |own| own.name == name).last().map(|own| own.id);
        self.own.write().push(Own { id, name, file: file.into() });
        self.hand_over();
        for (device, id) in self.given.write_value().extract_if(.., |given| Some(given.1) == old) {
            tell(Role::Heavy(device), &Request::Own { id, file: None });
        }
        if choose || Some(self.setup.read_untracked().network) == old.map(NetworkId::Own) {
            self.choose(NetworkId::Own(id));
        }
    }

    fn choose(self, network: NetworkId) {
        self.setup.set(Setup { network, ..Setup::default() });
    }

    /// Each with its name.
    pub fn all(self) -> Vec<(NetworkId, String)> {
        let shipped = DEPTHS.map(|depth| (NetworkId::Shipped(depth), format!("ResNet-{depth}")));
        let installed = self.data.0.get().is_some_and(|catalogue| catalogue.published);
        let published = PUBLISHED.map(|(depth, _)| {
            (NetworkId::Published(depth), format!("ResNet-{depth}, akamaster's"))
        });
        let own = self.own.get().into_iter().map(|own| (NetworkId::Own(own.id), own.name));
        shipped.into_iter().chain(published.into_iter().filter(|_| installed)).chain(own).collect()
    }

    /// The choice of network and scaling, and what the chosen network is.
    pub fn picker(self, desk: Desk) -> AnyView {
        let scalings = [
            (None, "As its family does"),
            (Some(Scaling::Cifar), "CIFAR-10's constants"),
            (Some(Scaling::Imagenet), "ImageNet's constants"),
            (Some(Scaling::Unit), "From 0 to 1"),
        ];
        let scalings = scalings.map(|(scaling, name)| (scaling, name.into())).to_vec();
        let facts = Memo::new(move |_| desk.look.get().map(|look| look.facts));
        let describe = move || {
            let (facts, device) = (facts.get()?, self.device.get()?);
            Some(format!(
                "{facts} It has {} parameters, and runs on {}.",
                count(facts.parameters),
                device.label()
            ))
        };
        view! {
            <div class="fields even">
                {move || choose("Network", self.all(), move || self.setup.read().network, move |network| self.choose(network))}
                {choose("Pixel scaling", scalings, move || self.setup.read().scaling, move |scaling| self.setup.write().scaling = scaling)}
            </div>
            <p class="note" data-testid="facts">{describe}</p>
        }
        .into_any()
    }
}
