//! Step 2: one filter slides over one picture, is pooled, and sends its error back.

use std::time::Duration;

use lectern::spec::{Limit, Picture, Pooling, Reply, Request, SIDE, Slid, Slide, Subject};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, PointerEvent};

use super::{CREDIT, counts, filter};
use crate::engine::{Data, Latest, Role, pick};
use crate::widgets::format::{decimal, short};
use crate::widgets::{
    Axis, Chart, Pen, Series, choose, disclose, formula, heat_map, number, paragraph, picture,
    slider,
};

/// The furthest that the picture can be dragged, in pixels.
const REACH: isize = 8;

/// Where a pointer is on its element, from 0 to 1 across and down.
fn position(event: &PointerEvent) -> Option<(f64, f64)> {
    let bounds = event.current_target()?.unchecked_into::<Element>().get_bounding_client_rect();
    Some((
        (f64::from(event.client_x()) - bounds.left()) / bounds.width(),
        (f64::from(event.client_y()) - bounds.top()) / bounds.height(),
    ))
}

/// A frame around `size` cells from (left, top), on a square of `side` cells.
fn frame((left, top): (usize, usize), size: usize, side: usize) -> AnyView {
    let share = |cells: usize| format!("{:.2}%", 100.0 * cells as f64 / side as f64);
    view! { <i style:left=share(left) style:top=share(top) style:width=share(size) style:height=share(size)></i> }.into_any()
}

fn panel(caption: &'static str, content: AnyView) -> AnyView {
    view! { <figure><div class="framed">{content}</div><figcaption>{caption}</figcaption></figure> }
        .into_any()
}

pub fn view() -> AnyView {
    let installed = expect_context::<Data>();
    let samples = Latest::new(
        move || Some((Role::Scorer, Request::Samples(installed.best(Subject::Pictures)?))),
        crate::labs::resnet::pictures,
    );
    let (chosen, shift, pooling) =
        (RwSignal::new(0), RwSignal::new((0_isize, 0_isize)), RwSignal::new(Pooling::default()));
    let (filters, filter) = filter::picker();
    let wanted = Memo::new(move |_| {
        let (picture, (size, weights)): (Picture, _) =
            (samples.get()?.get(chosen.get())?.clone(), filter.get());
        Some(Slide { picture, shift: shift.get(), size, weights, pooling: pooling.get() })
    });
    let latest = Latest::new(
        move || Some((Role::Scorer, Request::Slide(wanted.get()?))),
        pick!(Reply::Slid(slid) => slid),
    );
    // An answer is shown with the question that it belongs to.
    let shown = Memo::new(move |before: Option<&Option<(Slide, Slid)>>| {
        let fresh = latest.fresh().map(|slid| (wanted.get_untracked(), slid));
        fresh.and_then(|(slide, slid)| Some((slide?, slid))).or_else(|| before.cloned().flatten())
    });
    let side = move || shown.read().as_ref().map_or(1, |(_, slid)| slid.sums.len().isqrt());
    let place = RwSignal::new(15 * 30 + 15);
    let cell = move || {
        let place = place.get() % (side() * side());
        (place % side(), place / side())
    };

    let (timer, sliding) = (StoredValue::new(None::<IntervalHandle>), RwSignal::new(false));
    let play = move |_| {
        let old = timer.write_value().take().inspect(IntervalHandle::clear);
        sliding.set(old.is_none());
        if old.is_none() {
            timer.set_value(
                set_interval_with_handle(
                    move || place.set((place.get() + 1) % (side() * side())),
                    Duration::from_millis(250),
                )
                .ok(),
            );
        }
    };
    let grabbed = StoredValue::new(None::<(f64, f64)>);
    let drag = move |event: PointerEvent| {
        let Some((x, y)) = position(&event).filter(|_| event.buttons() == 1) else {
            return grabbed.set_value(None);
        };
        let (right, down) = shift.get();
        let from = *grabbed
            .write_value()
            .get_or_insert((x - right as f64 / SIDE as f64, y - down as f64 / SIDE as f64));
        let pixels = |moved: f64| ((moved * SIDE as f64).round() as isize).clamp(-REACH, REACH);
        shift.set((pixels(x - from.0), pixels(y - from.1)));
    };
    let point = move |event: PointerEvent| {
        let at = |share: f64| ((share * side() as f64) as usize).min(side() - 1);
        position(&event).into_iter().for_each(|(x, y)| place.set(at(y) * side() + at(x)));
    };
    let with = move |draw: fn(&Slide, &Slid) -> AnyView| {
        move || shown.read().as_ref().map(|(slide, slid)| draw(slide, slid))
    };
    let around = move |draw: fn(&Slide, (usize, usize), usize) -> Option<AnyView>| {
        move || draw(&shown.read().as_ref()?.0, cell(), side())
    };
    let window = around(|slide, (x, y), _| {
        Some(frame(
            (x * slide.pooling.stride as usize, y * slide.pooling.stride as usize),
            slide.size as usize,
            SIDE,
        ))
    });
    let pooled_cell = around(|slide, (x, y), side| {
        let (grid, window) = (slide.pooling.grid as usize, side / slide.pooling.grid as usize);
        (x.max(y) / window < grid).then(|| frame((x / window, y / window), 1, grid))
    });
    let drift = Signal::derive(move || {
        let Some((_, slid)) = shown.get() else { return Vec::new() };
        let line = |(drift, (name, pen)): (Vec<f32>, (&str, Pen))| {
            Series::new(
                name,
                pen,
                (0..)
                    .map(f64::from)
                    .zip(drift.into_iter().map(|share| 100.0 * f64::from(share)))
                    .collect(),
            )
        };
        let mut all: Vec<_> = slid
            .drift
            .into_iter()
            .zip([("pixels", Pen::FAINT), ("feature map", Pen::RED), ("pooled", Pen::BLUE)])
            .map(line)
            .collect();
        let far = shift.with(|(right, down)| right.abs().max(down.abs())) as usize;
        all.extend(all.clone().into_iter().map(|line| {
            Series::new("", line.pen, line.points.get(far).into_iter().copied().collect())
        }));
        all
    });
    let finding = move || {
        let [pixels, map, pooled] =
            shown.get()?.1.drift.map(|drift| drift.get(2).map_or(0.0, |share| 100.0 * share));
        let verdict = if pooled < pixels.min(map) {
            "That agrees with the paper, which says that pooled features resist shifts."
        } else {
            "The paper says that pooled features resist shifts, and with these settings they do not."
        };
        Some(paragraph(
            "finding",
            format!(
                "A shift of two pixels changes the pixels by {pixels:.0}%, the feature map by {map:.0}% and the pooled features by {pooled:.0}%. {verdict}"
            ),
        ))
    };
    let thumbnail = move |(index, sample): (usize, Picture)| {
        view! { <button aria-pressed=move || (chosen.get() == index).to_string() on:click=move |_| chosen.set(index)>{picture(&sample, format!("Picture {}", index + 1))}</button> }
    };
    let whole = move |label, limit, field: fn(&mut Pooling) -> &mut u32| {
        number(
            label,
            limit,
            move || Some((*field(&mut pooling.get())).into()),
            move |to| *field(&mut pooling.write()) = to as u32,
        )
    };
    let nudge = move |label, field: fn(&mut (isize, isize)) -> &mut isize| {
        slider(
            label,
            (-8.0..=8.0, 1.0),
            |pixels| decimal(pixels, 0),
            move || *field(&mut shift.get()) as f64,
            move |to| *field(&mut shift.write()) = to as isize,
        )
    };
    view! {
        <section>
            <h1>"Slide a filter, then pool"</h1>
            <p class="lead">"The same few weights are tried at every place. Pooling then keeps what they found, and forgets exactly where."</p>
            {samples.failure()} {latest.failure()}
            <div class="panels forward" data-testid="forward">
                {panel("The picture. Drag it.", view! { <div class="grab" on:pointerdown=drag on:pointermove=drag on:pointerup=drag>{with(|slide, _| picture(&slide.picture.moved(false, slide.shift.0, slide.shift.1), "The picture".into()))}</div> {window} }.into_any())}
                {panel("The sums. Point at one.", view! { <div on:pointerdown=point on:pointermove=point>{with(|_, slid| heat_map("The filter's sums", &slid.sums))}</div> {around(|_, cell, side| Some(frame(cell, 1, side)))} }.into_any())}
                {panel("After ReLU: the feature map", with(|_, slid| heat_map("The feature map", &slid.sums.iter().map(|sum| sum.max(0.0)).collect::<Vec<_>>())).into_any())}
                {panel("Pooled", (with(|_, slid| heat_map("The pooled features", &slid.pooled)), pooled_cell).into_any())}
            </div>
            <div class="columns">
                <div>
                    <div class="gallery">{move || samples.get().unwrap_or_default().into_iter().enumerate().map(thumbnail).collect_view()}</div>
                    {filters}
                    <div class="fields" data-part="settings">
                        {choose("Pooling", vec![(false, "Maximum".into()), (true, "Mean".into())], move || pooling.get().mean, move |mean| pooling.write().mean = mean)}
                        {whole("Stride", Limit::STRIDE, |pooling| &mut pooling.stride)}
                        {whole("Grid", Limit::GRID, |pooling| &mut pooling.grid)}
                    </div>
                </div>
                <div>
                    <h3>"The sum in the frame"</h3>
                    <div data-testid="sum">{move || shown.read().as_ref().map(|(slide, slid)| written_out(slide, slid, cell()))}</div>
                    {move || slider("Place", (0.0..=(side() * side() - 1) as f64, 1.0), |place| decimal(place + 1.0, 0), move || place.get() as f64, move |to| place.set(to as usize))}
                    <button aria-pressed=move || sliding.get().to_string() on:click=play>"Let it slide"</button>
                    <p class="note">"In the maps, orange is positive and blue is negative."</p>
                </div>
            </div>
            <h2>"Move the object"</h2>
            <div class="columns">
                <Chart title="How far each moves" note="The dots are at the shift that you have dragged to." x=Axis::fixed("shift in pixels", 0.0, REACH as f64) y=Axis::covering("% of its own size", 0.0, 100.0) series=drift />
                <div>{nudge("Shift right", |shift| &mut shift.0)} {nudge("Shift down", |shift| &mut shift.1)} {finding}</div>
            </div>
            {disclose("The way back", move || with(backward).into_any())}
            {disclose("Count the weights", counts::view)}
            {paragraph("note", CREDIT)}
        </section>
    }
    .into_any()
}

/// Weight times pixel, for the window's first rows.
fn written_out(slide: &Slide, slid: &Slid, (x, y): (usize, usize)) -> AnyView {
    const TERMS: usize = 27;
    let (size, stride, channels) =
        (slide.size as usize, slide.pooling.stride as usize, slid.input.len() / (SIDE * SIDE));
    let pixel = |at: usize| {
        slid.input[((y * stride + at / channels / size) * SIDE + x * stride + at / channels % size)
            * channels
            + at % channels]
    };
    let term = |(at, &weight): (usize, &f32)| {
        let sign = if weight < 0.0 {
            "−"
        } else if at > 0 {
            "+"
        } else {
            ""
        };
        formula(&format!("{sign} {} × {}", short(weight.abs().into()), decimal(pixel(at), 2)))
    };
    let rest: f32 =
        slide.weights.iter().enumerate().skip(TERMS).map(|(at, weight)| weight * pixel(at)).sum();
    let more = (slide.weights.len() > TERMS).then(|| {
        paragraph(
            "note",
            format!(
                "and {} more terms, which add up to {}",
                slide.weights.len() - TERMS,
                decimal(rest, 2)
            ),
        )
    });
    view! {
        <p class="note">{if channels == 1 { "Each weight times a pixel's brightness, from 0 to 1:" } else { "Each weight times a pixel's red, green or blue, from 0 to 1:" }}</p>
        <div class="terms">{slide.weights.iter().enumerate().take(TERMS).map(term).collect_view()}</div>
        {more}
        {formula(&format!("Σ = {}", decimal(slid.sums[y * slid.sums.len().isqrt() + x], 2)))}
    }
    .into_any()
}

fn backward(slide: &Slide, slid: &Slid) -> AnyView {
    let by_pixel = |values: &[f32], side: usize| {
        values
            .chunks(values.len() / (side * side))
            .map(|pixel| pixel.iter().sum())
            .collect::<Vec<f32>>()
    };
    let mut turned = by_pixel(&slide.weights, slide.size as usize);
    turned.reverse();
    let rule = if slide.pooling.mean {
        "Mean pooling spreads it evenly"
    } else {
        "Max pooling sends it to each winner"
    };
    view! {
        <div class="panels">
            {panel("An error of 1 in each pooled cell", heat_map("The pooled errors", &vec![1.0; slid.pooled.len()]))}
            {panel(rule, heat_map("The errors of the sums", &slid.sum_errors))}
            {panel("The filter, turned by 180°", heat_map("The turned filter", &turned))}
            {panel("Their convolution: each pixel's error", heat_map("The errors of the pixels", &by_pixel(&slid.input_errors, SIDE)))}
        </div>
        <p data-testid="agreement">{format!("These follow the paper's rules, and ReLU stops the error wherever a sum was negative. The greatest difference from autodiff's gradient is {}.", short(slid.disagreement.into()))}</p>
    }
    .into_any()
}
