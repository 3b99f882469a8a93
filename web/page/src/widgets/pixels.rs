//! A small bitmap, enlarged without blur.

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
    view! { <canvas node_ref=canvas width=width height=height role="img" aria-label=label></canvas> }.into_any()
}
