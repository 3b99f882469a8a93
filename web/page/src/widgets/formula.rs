//! One-line formulas as MathML.

use leptos::math::{math, mi, mn, mo, mspace, msup};
use leptos::prelude::*;

/// Sets symbols that are parted by spaces. A line may break before each `=`.
pub fn formula(text: &str) -> AnyView {
    let symbol = |symbol: &str| match symbol.trim_start_matches('−').chars().next() {
        Some(first) if first.is_ascii_digit() => mn().child(symbol.to_string()).into_any(),
        Some(first) if symbol.ends_with('′') => {
            msup().child((mi().child(first.to_string()), mo().child("′"))).into_any()
        }
        Some(first) if first.is_alphabetic() => mi().child(symbol.to_string()).into_any(),
        _ => mo().attr("stretchy", "false").child(symbol.to_string()).into_any(),
    };
    let side = |(index, side): (usize, &str)| {
        let equals = (index > 0).then(|| (mspace(), mo().child("=")));
        math().child((equals, side.split_whitespace().map(symbol).collect_view()))
    };
    view! { <p class="formula">{text.split('=').enumerate().map(side).collect_view()}</p> }
        .into_any()
}
