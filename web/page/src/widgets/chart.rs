//! A line chart. The lines are SVG that stretches, and the text is HTML that does not, so that it
//! reads the same on a phone and on a projector.

use leptos::{html, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent, PointerEvent};

use super::{Axis, Series, format::short};
use crate::host;

/// The most rows in a chart's table.
const ROWS: usize = 40;

/// Pointing at it, or the arrow keys, put the values there into the legend.
#[component]
pub fn Chart(
    title: &'static str,
    #[prop(into)] x: Signal<Axis>,
    #[prop(into)] y: Signal<Axis>,
    #[prop(into)] series: Signal<Vec<Series>>,
    /// What it shows, in a sentence.
    #[prop(optional)]
    note: &'static str,
    /// Gets the x at which the pointer is pressed or dragged, or Enter is pressed.
    #[prop(optional, into)]
    on_drag: Option<Callback<f64>>,
) -> impl IntoView {
    let series = Memo::new(move |_| series.get());
    let x = Memo::new(move |_| {
        x.get().fit(series.read().iter().flat_map(|s| &s.points).map(|point| point.0))
    });
    let y = Memo::new(move |_| {
        let series = series.read();
        let bands = series.iter().flat_map(|s| &s.band).flat_map(|band| [band.0, band.1]);
        y.get().fit(series.iter().flat_map(|s| &s.points).map(|point| point.1).chain(bands))
    });
    let pointer = RwSignal::new(None::<f64>);
    let point = move |event: PointerEvent| {
        let Some(plot) = event.current_target() else { return };
        let bounds = plot.unchecked_into::<Element>().get_bounding_client_rect();
        let at = x.get().value((f64::from(event.client_x()) - bounds.left()) / bounds.width());
        pointer.set(Some(at));
        on_drag.filter(|_| event.buttons() == 1).inspect(|on_drag| on_drag.run(at));
    };
    let key = move |event: KeyboardEvent| {
        let places = places(&series.read());
        let now = pointer.get().map(|at| places.partition_point(|&place| place < at));
        let next = match event.key().as_str() {
            "ArrowLeft" => now.unwrap_or(places.len()).saturating_sub(1),
            "ArrowRight" => now.map_or(0, |now| now + 1),
            "Enter" => {
                return on_drag
                    .zip(pointer.get())
                    .into_iter()
                    .for_each(|(on_drag, at)| on_drag.run(at));
            }
            _ => return,
        };
        event.prevent_default();
        pointer.set(places.get(next).or(places.last()).copied());
    };
    let ticks = move |axis: Memo<Axis>, class: &'static str, side: &'static str| {
        let tick = move |(place, text)| view! { <div class=class style=(side, format!("{place:.2}%"))><span>{text}</span></div> };
        move || axis.get().ticks().into_iter().map(tick).collect_view()
    };
    let entry = move |series: &Series| {
        let value = pointer.get().and_then(|at| series.nearest(at)).map(|point| short(point.1));
        view! { <li>{series.sample()} <span>{series.label.clone()}</span> " " <b>{value}</b></li> }
    };
    let at = move || {
        let nearest = places(&series.read()).into_iter().min_by(|a, b| {
            let off = |place: &f64| (place - pointer.get().unwrap_or(0.0)).abs();
            off(a).total_cmp(&off(b))
        });
        nearest.map(short)
    };
    let (figure, tabled) = (NodeRef::<html::Figure>::new(), RwSignal::new(false));
    let save = move |format: &'static str| {
        move |_| {
            figure.get().into_iter().for_each(|figure| host::save_chart(&figure, title, format))
        }
    };
    view! {
        <figure class="chart" node_ref=figure>
            <figcaption><b>{title}</b> " " {note}</figcaption>
            <span class="y-label">{move || y.get().label()}</span>
            <div
                class="plot"
                class:draggable=on_drag.is_some()
                role="img"
                tabindex="0"
                aria-label=move || format!("{title}: {} by {}", y.get().label(), x.get().label())
                on:pointermove=point
                on:pointerdown=point
                on:pointerleave=move |_| pointer.set(None)
                on:keydown=key
                on:blur=move |_| pointer.set(None)
            >
                {ticks(x, "x-tick", "left")}
                {ticks(y, "y-tick", "bottom")}
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    {move || series.read().iter().map(|series| series.draw(x.get(), y.get())).collect_view()}
                </svg>
                {move || pointer.get().map(|at| view! { <div class="cursor" style:left=format!("{}%", x.get().place(at))></div> })}
            </div>
            <span class="x-label"><span>{move || x.get().label()}</span> " " <b>{move || pointer.get().and_then(|_| at())}</b></span>
            <ul class="legend">{move || series.read().iter().filter(|s| !s.label.is_empty()).map(entry).collect_view()}</ul>
            <div class="chart-tools" role="group" aria-label=title data-part="exports">
                <button aria-pressed=move || tabled.get().to_string() on:click=move |_| tabled.set(!tabled.get())>"Table"</button>
                <button on:click=save("png")>"PNG"</button>
                <button on:click=save("svg")>"SVG"</button>
            </div>
            {move || tabled.get().then(|| table(title, x.get().label(), &series.read()))}
        </figure>
    }
    .into_any()
}

/// Every x at which a named series has a point, in order.
fn places(series: &[Series]) -> Vec<f64> {
    let mut places: Vec<f64> = series
        .iter()
        .filter(|s| !s.label.is_empty())
        .flat_map(|s| &s.points)
        .map(|point| point.0)
        .collect();
    places.sort_unstable_by(f64::total_cmp);
    places.dedup();
    places
}

/// The same numbers for those who cannot see the lines. A long curve gives evenly spaced rows, and its last.
fn table(title: &'static str, x: &'static str, series: &[Series]) -> AnyView {
    let (named, places) = (series.iter().filter(|s| !s.label.is_empty()), places(series));
    let rows = places.iter().rev().step_by(places.len().div_ceil(ROWS).max(1)).rev().map(|&at| {
        let value = |series: &Series| {
            series
                .nearest(at)
                .filter(|point| series.spans(at) || point.0 == at)
                .map(|point| short(point.1))
        };
        super::row(
            short(at),
            named.clone().map(|series| value(series).unwrap_or_default()).collect(),
        )
    });
    let heads: Vec<&str> =
        [x].into_iter().chain(named.clone().map(|series| series.label.as_str())).collect();
    super::table(title, &heads, rows.collect_view().into_any())
}
