//! Charts and controls that any lab can use.

mod axis;
mod chart;
mod controls;
mod device_picker;
mod drop_zone;
pub mod format;
mod formula;
mod pen;
mod pixels;
mod series;

pub use axis::Axis;
pub use chart::Chart;
pub use controls::{choose, disclose, number, slider, switch};
pub use device_picker::DevicePicker;
pub use drop_zone::{Given, Wanted, drop_zone};
pub use formula::formula;
pub use pen::Pen;
pub use pixels::{heat, heat_map, picture, pixels};
pub use series::Series;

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
pub fn table(name: &'static str, heads: &[&str], rows: AnyView) -> AnyView {
    view! {
        <div class="scroll" tabindex="0" role="region" aria-label=name>
            <table data-testid=name.to_lowercase()>
                <thead><tr>{heads.iter().map(|&head| view! { <th scope="col">{head.to_string()}</th> }).collect_view()}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// A row of such a table.
pub fn row(head: impl IntoView + 'static, cells: Vec<String>) -> AnyView {
    plain_row(head.into_any(), cells)
}

fn plain_row(head: AnyView, cells: Vec<String>) -> AnyView {
    view! { <tr><th scope="row">{head}</th>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> }.into_any()
}

/// Says what went wrong, while something has.
pub fn alert(problem: Signal<Option<String>>) -> AnyView {
    let problem = Memo::new(move |_| problem.get());
    (move || problem.get().map(|problem| view! { <p class="alert" role="alert">{problem}</p> }))
        .into_any()
}

/// Shows something while a condition holds. It is built anew only when that changes.
pub fn when(holds: Signal<bool>, content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let (holds, content) = (Memo::new(move |_| holds.get()), Callback::new(move |()| content()));
    shown_while(holds, content)
}

fn shown_while(holds: Memo<bool>, content: Callback<(), AnyView>) -> AnyView {
    (move || holds.get().then(|| untrack(|| content.run(())))).into_any()
}

/// A paragraph of one of the style sheet's kinds.
pub fn paragraph(class: &'static str, text: impl Into<String>) -> AnyView {
    view! { <p class=class>{text.into()}</p> }.into_any()
}
