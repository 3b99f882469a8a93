//! A small bitmap, enlarged without blur.

use lectern::spec::{Picture, SIDE};
use leptos::{html::Canvas, prelude::*};
use wasm_bindgen::{Clamped, JsCast};
use web_sys::{CanvasRenderingContext2d, ImageData};

/// `rgba` goes row by row, and each row has `width` pixels.
pub fn pixels(label: String, width: usize, rgba: Vec<[u8; 4]>) -> AnyView {
    let (canvas, height) = (NodeRef::<Canvas>::new(), rgba.len() / width);
    Effect::new(move |_: Option<Option<()>>| {
        let context: CanvasRenderingContext2d =
            canvas.get()?.get_context("2d").ok()??.unchecked_into();
        let image =
            ImageData::new_with_u8_clamped_array(Clamped(rgba.as_flattened()), width as u32)
                .ok()?;
        context.put_image_data(&image, 0.0, 0.0).ok()
    });
    view! { <canvas node_ref=canvas width=width height=height role="img" aria-hidden=label.is_empty().then_some("true") aria-label=label.clone()></canvas> }.into_any()
}

/// The colour of a shade: from pale to dark or, if it is `signed` around 128, from blue through pale to orange.
pub fn heat(shade: u8, signed: bool) -> [u8; 4] {
    const PALE: [f32; 3] = [247.0, 245.0, 240.0];
    let share = f32::from(shade) / 255.0;
    let (full, strength) = match signed {
        false => ([30.0, 40.0, 60.0], share),
        true if share < 0.5 => ([0.0, 114.0, 178.0], 1.0 - 2.0 * share),
        true => ([213.0, 94.0, 0.0], 2.0 * share - 1.0),
    };
    let [r, g, b] = [0, 1, 2].map(|i| (PALE[i] + (full[i] - PALE[i]) * strength) as u8);
    [r, g, b, 255]
}

/// A picture as a network sees it.
pub fn picture(picture: &Picture, label: String) -> AnyView {
    let pixel = |at: usize| {
        [0, 1, 2, 3].map(
            |colour| if colour < 3 { picture.shade(colour, at % SIDE, at / SIDE) } else { 255 },
        )
    };
    pixels(label, SIDE, (0..SIDE * SIDE).map(pixel).collect())
}

/// A square map of numbers, on a scale that the largest fills.
pub fn heat_map(label: &str, values: &[f32]) -> AnyView {
    let most = values.iter().fold(1e-6_f32, |most, value| most.max(value.abs()));
    pixels(
        label.into(),
        values.len().isqrt(),
        values.iter().map(|value| heat((128.0 + 127.0 * value / most) as u8, true)).collect(),
    )
}
