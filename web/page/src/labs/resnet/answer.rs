//! What the network sees, where it looks, and what it says.

use lectern::spec::{CLASSES, Classification, Picture};
use leptos::prelude::*;

use super::{Desk, draw};
use crate::widgets::format::{decimal, percent};
use crate::widgets::{bar, pixels, slider, switch};

/// Changes to the picture.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Edits {
    flip: bool,
    shift: isize,
    /// The most that noise adds or takes, as a share of the whole range.
    noise: f64,
}

impl Edits {
    pub fn apply(self, picture: &Picture) -> Picture {
        let mut edited = picture.moved(self.flip, self.shift, 0);
        // Always the same noise, so that the slider changes nothing but its strength.
        let mut state = 1_u32;
        for shade in &mut edited.planes {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let draw = f64::from(state.cast_signed()) / f64::from(i32::MAX);
            *shade = (f64::from(*shade) + 255.0 * self.noise * draw).round() as u8;
        }
        edited
    }
}

fn describe(label: Option<usize>, answer: &Classification) -> String {
    let guess = format!(
        "It says {} ({}).",
        CLASSES[answer.class()],
        percent(answer.probabilities()[answer.class()])
    );
    match label {
        None => guess,
        Some(label) if label == answer.class() => format!("{guess} That is right."),
        Some(label) => format!("{guess} Wrong: the label is {}.", CLASSES[label]),
    }
}

/// Darkens the picture where a class has little evidence, on one scale for all classes.
fn spotlight(evidence: &[Vec<f32>], class: usize) -> AnyView {
    let most = evidence.iter().flatten().fold(f32::MIN_POSITIVE, |most, &value| most.max(value));
    let veil =
        |value: &f32| [0, 0, 0, (225.0 * (1.0 - (1.25 * value / most).clamp(0.0, 1.0))) as u8];
    pixels(
        format!("Evidence for {}", CLASSES[class]),
        evidence[class].len().isqrt(),
        evidence[class].iter().map(veil).collect(),
    )
}

pub fn view(desk: Desk) -> AnyView {
    let Desk { look, seen, edits, .. } = desk;
    // While a new answer is on its way, the old one fades.
    let answer = Memo::new(move |_| look.get().map(|look| look.answer));
    let picked = RwSignal::new(None);
    Effect::watch(move || desk.picture.track(), move |_, _, _| picked.set(None), false);
    let shown =
        Memo::new(move |_| picked.get().or(answer.read().as_ref().map(Classification::class)));
    let headline = move || match (seen.read().as_ref(), look.fresh()) {
        (None, _) => "Pick a picture.".into(),
        (Some(picture), Some(look)) => describe(picture.label, &look.answer),
        (Some(_), None) if look.is_busy() || desk.device.get().is_none() => "Looking…".into(),
        (Some(_), None) => String::new(),
    };
    let row = move |class: usize| {
        let chance = move || {
            let answer = answer.get();
            let chance = answer.as_ref().map(|answer| answer.probabilities()[class]);
            let logit = answer.as_ref().map(|answer| format!("logit {}", answer.logits[class]));
            view! { {bar(chance.unwrap_or(0.0), None, answer.is_some_and(|answer| answer.class() == class))} <b title=logit>{chance.map(percent)}</b> }
        };
        let pressed = move || (shown.get() == Some(class)).to_string();
        view! { <li><button aria-pressed=pressed on:click=move |_| picked.set(Some(class))>{CLASSES[class]}</button>{chance}</li> }
    };
    let picture = move |label: &'static str| {
        move || seen.read().as_ref().map(|picture| draw(picture, label.into()))
    };
    let busy = move || look.is_busy().to_string();
    view! {
        <p class="headline" role="status" data-testid="answer">{headline}</p>
        {look.failure()}
        <div class="answer">
            <div class="views">
                <figure><div class="seen">{picture("What the network sees")}</div><figcaption>"What it sees"</figcaption></figure>
                <figure>
                    <div class="seen">{picture("")}{move || Some(spotlight(&look.fresh()?.evidence, shown.get()?))}</div>
                    <figcaption>"Where it finds " {move || shown.get().map_or("a class", |class| CLASSES[class])}</figcaption>
                </figure>
            </div>
            <ul class="bars" data-testid="classes" aria-busy=busy>{(0..CLASSES.len()).map(row).collect_view()}</ul>
        </div>
        <div class="fields edits">
            {slider("Shift", (-12.0..=12.0, 1.0), |pixels| decimal(pixels, 0), move || edits.get().shift as f64, move |to| edits.write().shift = to as isize)}
            {slider("Noise", (0.0..=0.5, 0.01), percent, move || edits.get().noise, move |to| edits.write().noise = to)}
            {switch("Flip", move || edits.get().flip, move |on| edits.write().flip = on)}
        </div>
        {desk.networks.picker(desk)}
    }
    .into_any()
}
