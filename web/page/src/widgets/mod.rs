//! Charts and controls that any lab can use.

mod axis;
mod chart;
mod controls;
mod device_picker;
pub mod format;
mod formula;
mod pen;
mod pixels;

pub use axis::Axis;
pub use chart::{Chart, Series};
pub use controls::{choose, disclose, number, slider, switch};
pub use device_picker::DevicePicker;
pub use formula::formula;
pub use pen::Pen;
pub use pixels::{heat, pixels};

use leptos::prelude::*;

/// A horizontal bar, filled to `share`, with a tick at `mark`.
pub fn bar(share: f32, mark: Option<f32>, strong: bool) -> AnyView {
    let percent = |share: f32| format!("{:.1}%", share * 100.0);
    view! {
        <span class="bar" class:strong=strong aria-hidden="true">
            <span style:width=percent(share)></span>
            {mark.map(|mark| view! { <i style:left=percent(mark)></i> })}
        </span>
    }
    .into_any()
}

/// A table that scrolls sideways where the screen is too narrow for it.
pub fn table(name: &'static str, heads: &[&'static str], rows: AnyView) -> AnyView {
    view! {
        <div class="scroll" tabindex="0" role="region" aria-label=name>
            <table data-testid=name.to_lowercase()>
                <thead><tr>{heads.iter().map(|&head| view! { <th scope="col">{head}</th> }).collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}
