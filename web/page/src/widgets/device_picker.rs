//! Shows the device, says why, and lets people switch.

use lectern::spec::device::{DeviceKind, Work};
use leptos::prelude::*;

use super::choose;
use crate::engine::Devices;

#[component]
pub fn DevicePicker(work: Signal<Work>) -> impl IntoView {
    let devices = expect_context::<Devices>();
    let choice = Memo::new(move |_| devices.choice(work.get()));
    let kinds = [DeviceKind::Cpu, DeviceKind::WebGpu].map(|kind| (Some(kind), kind.label().into()));
    let options = [(None, "Automatic".into())].into_iter().chain(kinds).collect();
    view! {
        <div class="device" data-part="device">
            <p data-testid="device">
                "Using " <b>{move || choice.get().device().label()}</b> ": " {move || choice.get().to_string()} "."
            </p>
            {choose("Device", options, move || devices.asked.get(), move |asked| devices.pick(asked))}
        </div>
    }
}
