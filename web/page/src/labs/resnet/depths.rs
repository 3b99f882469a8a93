//! Every network's answer to the same picture, side by side.

use lectern::spec::{CLASSES, NetworkId, Reply, Request, Setup};
use leptos::prelude::*;

use super::Desk;
use crate::engine::{Latest, Role, pick};
use crate::widgets::format::{count, decimal, percent};
use crate::widgets::table;

/// Percent right of the 10,000 test images, from docs/models/resnet.md; and the figure that pytorchcv
/// publishes for its checkpoint of the very same architecture.
fn accuracy(network: &NetworkId) -> [Option<f64>; 2] {
    match network {
        NetworkId::Shipped(20) => [Some(93.09), Some(93.49)],
        NetworkId::Shipped(56) => [Some(94.83), Some(95.51)],
        NetworkId::Shipped(110) => [Some(95.28), Some(96.14)],
        NetworkId::Shipped(164) => [Some(96.20), Some(96.36)],
        NetworkId::Published(20) => [Some(91.73), None],
        NetworkId::Published(56) => [Some(93.39), None],
        _ => [None, None],
    }
}

pub fn view(desk: Desk) -> AnyView {
    let row = move |(network, name): (NetworkId, String)| {
        let setup = Setup { network: network.clone(), ..Setup::default() };
        let latest = Latest::new(
            move || {
                Some((
                    Role::Heavy(desk.device.get()?),
                    Request::Classify { setup: setup.clone(), picture: desk.seen.get()? },
                ))
            },
            pick!(Reply::Classified { facts, answer, ms } => (facts, answer, ms)),
        );
        let says = move || match latest.fresh() {
            Some((_, answer, _)) => format!(
                "{} ({})",
                CLASSES[answer.class()],
                percent(answer.probabilities()[answer.class()])
            ),
            None => if latest.is_busy() { "…" } else { "" }.into(),
        };
        let [ours, published] =
            accuracy(&network).map(|accuracy| accuracy.map(|accuracy| decimal(accuracy, 2) + "%"));
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td>{says} {latest.failure()}</td>
                <td>{move || latest.get().map(|(facts, ..)| count(facts.parameters))}</td>
                <td>{move || latest.get().map(|(.., ms)| format!("{ms:.1} ms"))}</td>
                <td><b>{ours}</b> " " {published.map(|published| view! { <small>"pytorchcv's weights: " {published}</small> })}</td>
            </tr>
        }
    };
    let heads = ["Network", "It says", "Parameters", "Time here", "Test accuracy"];
    view! {
        {move || desk.seen.read().is_none().then(|| view! { <p>"Pick a picture, and every network will answer."</p> })}
        {table("Depths", &heads, view! { <For each=move || desk.networks.all() key=|(network, _)| network.clone() children=row /> }.into_any())}
        <p class="note">
            "Our four were trained by one recipe. Their accuracy was measured beforehand on all 10,000 test images; \
            “Evaluate” repeats that here. ResNet-164 has bottleneck blocks, so it has no more parameters than ResNet-110. \
            The paper reports 94% for its ResNet-164, its best."
        </p>
    }
    .into_any()
}
