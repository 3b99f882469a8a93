//! A line chart. The lines are SVG that stretches, and the text is HTML that does not, so that it
//! reads the same on a phone and on a projector.

use std::fmt::Write;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, PointerEvent};

use super::{Axis, Pen, format::short};

#[derive(Clone, PartialEq)]
pub struct Series {
    /// Without one, it stays out of the legend.
    pub label: String,
    pub pen: Pen,
    pub points: Vec<(f64, f64)>,
    /// The lowest and highest value at each point, or nothing.
    pub band: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(label: impl Into<String>, pen: Pen, points: Vec<(f64, f64)>) -> Self {
        Self { label: label.into(), pen, points, band: Vec::new() }
    }

    fn nearest(&self, x: f64) -> Option<(f64, f64)> {
        self.points.iter().copied().min_by(|a, b| (a.0 - x).abs().total_cmp(&(b.0 - x).abs()))
    }

    fn draw(&self, x: Axis, y: Axis) -> AnyView {
        let path = |points: &mut dyn Iterator<Item = (f64, f64)>| {
            points.enumerate().fold(String::new(), |mut path, (index, point)| {
                let verb = if index == 0 { 'M' } else { 'L' };
                let _ =
                    write!(path, "{verb}{:.2} {:.2}", x.place(point.0), 100.0 - y.place(point.1));
                path
            })
        };
        let edges = || self.points.iter().zip(&self.band);
        let lower = edges().map(|(point, band)| (point.0, band.0));
        let band = path(&mut lower.chain(edges().rev().map(|(point, band)| (point.0, band.1))));
        // A line of no length with round ends is a dot.
        let lone = self.points.len() == 1;
        let line = path(&mut self.points.iter().copied()) + if lone { "h0" } else { "" };
        view! {
            <g style=self.pen.css()>
                <path class="band" d=band />
                <path class=if lone { "line dot" } else { "line" } d=line />
            </g>
        }
        .into_any()
    }
}

/// Pointing at it puts the values there into the legend.
#[component]
pub fn Chart(
    title: &'static str,
    #[prop(into)] x: Signal<Axis>,
    #[prop(into)] y: Signal<Axis>,
    #[prop(into)] series: Signal<Vec<Series>>,
    /// What it shows, in a sentence.
    #[prop(optional)]
    note: &'static str,
    /// Gets the x at which the pointer is pressed or dragged.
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
        match on_drag {
            Some(on_drag) if event.buttons() == 1 => on_drag.run(at),
            Some(_) => {}
            None => pointer.set(Some(at)),
        }
    };
    let ticks = move |axis: Memo<Axis>, class: &'static str, side: &'static str| {
        let tick = move |(place, text)| view! { <div class=class style=format!("{side}: {place:.2}%")><span>{text}</span></div> };
        move || axis.get().ticks().into_iter().map(tick).collect_view()
    };
    let entry = move |series: &Series| {
        let value = pointer.get().and_then(|at| series.nearest(at)).map(|point| short(point.1));
        view! { <li>{series.pen.sample()} {series.label.clone()} " " <b>{value}</b></li> }
    };
    view! {
        <figure class="chart">
            <figcaption><b>{title}</b> " " {note}</figcaption>
            <span class="y-label">{move || y.get().label()}</span>
            <div
                class="plot"
                class:draggable=on_drag.is_some()
                role="img"
                aria-label=move || format!("{title}: {} by {}", y.get().label(), x.get().label())
                on:pointermove=point
                on:pointerdown=point
                on:pointerleave=move |_| pointer.set(None)
            >
                {ticks(x, "x-tick", "left")}
                {ticks(y, "y-tick", "bottom")}
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    {move || series.read().iter().map(|series| series.draw(x.get(), y.get())).collect_view()}
                </svg>
                {move || pointer.get().map(|at| view! { <div class="cursor" style:left=format!("{}%", x.get().place(at))></div> })}
            </div>
            <span class="x-label">{move || x.get().label()}</span>
            <ul class="legend">{move || series.read().iter().filter(|s| !s.label.is_empty()).map(entry).collect_view()}</ul>
        </figure>
    }
    .into_any()
}
