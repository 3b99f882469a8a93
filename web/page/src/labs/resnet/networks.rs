//! The networks that can answer: shipped, published, and the person's own.

use lectern::spec::device::DeviceKind;
use lectern::spec::{DEPTHS, NetworkId, PUBLISHED, Scaling, Setup};
use leptos::prelude::*;

use super::Desk;
use crate::engine::Data;
use crate::widgets::{choose, format::count};

#[derive(Clone, Copy)]
pub struct Networks {
    own: RwSignal<Vec<(NetworkId, String)>>,
    device: Memo<Option<DeviceKind>>,
    setup: RwSignal<Setup>,
    data: Data,
}

impl Networks {
    pub fn new(device: Memo<Option<DeviceKind>>, setup: RwSignal<Setup>) -> Self {
        Self { own: RwSignal::default(), device, setup, data: expect_context() }
    }

    /// Adds the safetensors file at a path, in place of any of the same name, and chooses it if asked to.
    pub fn add(self, name: String, path: String, choose: bool) {
        let old = self.own.write().extract_if(.., |own| own.1 == name).last().map(|own| own.0);
        self.own.write().push((NetworkId::Own(path.clone()), name));
        if choose || Some(&self.setup.read_untracked().network) == old.as_ref() {
            self.choose(NetworkId::Own(path));
        }
    }

    fn choose(self, network: NetworkId) {
        self.setup.set(Setup { network, ..Setup::default() });
    }

    /// Each with its name.
    pub fn all(self) -> Vec<(NetworkId, String)> {
        let shipped = DEPTHS.map(|depth| (NetworkId::Shipped(depth), format!("ResNet-{depth}")));
        let installed = self.data.catalogue.get().is_some_and(|catalogue| catalogue.published);
        let published = PUBLISHED.map(|(depth, _)| {
            (NetworkId::Published(depth), format!("ResNet-{depth}, akamaster's"))
        });

        shipped
            .into_iter()
            .chain(published.into_iter().filter(|_| installed))
            .chain(self.own.get())
            .collect()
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
                {move || choose("Network", self.all(), move || self.setup.read().network.clone(), move |network| self.choose(network))}
                {choose("Pixel scaling", scalings, move || self.setup.read().scaling, move |scaling| self.setup.write().scaling = scaling)}
            </div>
            <p class="note" data-testid="facts">{describe}</p>
        }
        .into_any()
    }
}
