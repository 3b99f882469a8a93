//! One-line formulas as MathML.

use leptos::math::{math, mi, mn, mo, mspace, msup};
use leptos::prelude::*;

/// After this many symbols, a line may break before a `+`.
const LONG: usize = 8;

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
    let mut pieces = vec![Vec::new()];
    for word in text.split_whitespace() {
        let last = pieces.last_mut().expect("a first piece");
        if word == "=" || word == "+" && last.len() > LONG {
            pieces.push(vec![mspace().into_any(), symbol(word)]);
        } else {
            last.push(symbol(word));
        }
    }
    let pieces = pieces.into_iter().map(|piece| math().child(piece));
    view! { <p class="formula">{pieces.collect_view()}</p> }.into_any()
}
