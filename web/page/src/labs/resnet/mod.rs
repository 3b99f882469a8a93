//! `#/resnet`: classify a picture, open the network, compare depths, and see why shortcuts matter.

mod answer;
mod blocks;
mod camera;
mod depths;
mod evaluate;
mod files;
mod gallery;
mod networks;
mod shortcuts;

use lectern::spec::device::{DeviceKind, Work};
use lectern::spec::{Look, Picture, Reply, Request, Setup};
use leptos::prelude::*;

use crate::engine::{Devices, Latest, Role, pick};
use crate::shell::apart::drawer;
use crate::widgets::picture as draw;
use answer::Edits;
use evaluate::Evaluation;
use networks::Networks;

/// What the parts of this lab share.
#[derive(Clone, Copy)]
struct Desk {
    /// The picture as it was chosen.
    picture: RwSignal<Option<Picture>>,
    edits: RwSignal<Edits>,
    /// The picture with its edits: what the network sees.
    seen: Memo<Option<Picture>>,
    setup: RwSignal<Setup>,
    networks: Networks,
    /// `None` while WebGPU is being checked.
    device: Memo<Option<DeviceKind>>,
    /// The block whose feature maps are shown.
    open: RwSignal<Option<usize>>,
    look: Latest<Look>,
    evaluation: Evaluation,
}

pub(super) fn pictures(reply: Reply) -> Option<Vec<Picture>> {
    if let Reply::Pictures(pictures) = reply { Some(pictures) } else { None }
}

pub fn lab() -> AnyView {
    let device = expect_context::<Devices>().checked(Work::ResNet);
    let (picture, edits) = (RwSignal::new(None::<Picture>), RwSignal::new(Edits::default()));
    let (setup, open) = (RwSignal::new(Setup::default()), RwSignal::new(None));
    let networks = Networks::new(device, setup);
    let seen =
        Memo::new(move |_| picture.read().as_ref().map(|picture| edits.get().apply(picture)));
    let look = Latest::new(
        move || {
            Some((
                Role::Heavy(device.get()?),
                Request::Look { setup: setup.get(), picture: seen.get()?, open: open.get() },
            ))
        },
        pick!(Reply::Looked(look) => look),
    );
    let desk = Desk {
        picture,
        edits,
        seen,
        setup,
        networks,
        device,
        open,
        look,
        evaluation: Evaluation::new(),
    };
    view! {
        <section>
            <h1>"What is in this picture?"</h1>
            <p class="lead">"A residual network looks at 32 × 32 pixels. It knows only ten classes, and will always name one."</p>
            <div class="columns classify">
                <div>{gallery::view(desk)}</div>
                <div>{answer::view(desk)}</div>
                <div>{files::view(desk)}</div>
            </div>
            {drawer!("Open the network", blocks::view, desk: Desk)}
            {drawer!("Compare depths", depths::view, desk: Desk)}
            {drawer!("Evaluate on the test set", evaluate::view, desk: Desk)}
        </section>
        <section>
            {shortcuts::view(networks)}
            <p class="note">
                "After Nie Jinliang (2019), who compared ResNets of 20 to 164 layers, and He et al. (2015, 2016), who invented them. \
                The images are CIFAR-10's (Krizhevsky, 2009)."
            </p>
        </section>
    }
    .into_any()
}
