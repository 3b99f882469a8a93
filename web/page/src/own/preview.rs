//! What a person's files hold: columns to pick from, first rows, classes, and what is left out.

use lectern::spec::{Columns, Preview};
use leptos::prelude::*;

use crate::widgets::{bar, choose, format::count};

/// A list offers no more columns than this from either end of a wide table.
const ENDS: usize = 30;

pub fn view(
    preview: Preview,
    with_labels: bool,
    pick: impl Fn(Columns) + Copy + Send + Sync + 'static,
) -> AnyView {
    let Preview { header, columns, rows, classes, skipped, .. } = preview;
    let offered = |(column, _): &(usize, &String)| {
        *column < ENDS || column + ENDS >= header.len() || Some(*column) == columns.label
    };
    let options: Vec<_> = header
        .iter()
        .enumerate()
        .filter(offered)
        .map(|(column, name)| (Some(column), name.chars().take(40).collect()))
        .collect();
    let text = columns.text.map(|_| {
        choose(
            "Column of texts",
            options.clone(),
            move || columns.text,
            move |text| pick(Columns { text, ..columns }),
        )
    });
    let label = (with_labels && !header.is_empty()).then(|| {
        choose(
            "Column of labels",
            options,
            move || columns.label,
            move |label| pick(Columns { label, ..columns }),
        )
    });
    let row = |cells: Vec<String>| view! { <tr>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> };
    let most = classes.iter().map(|class| class.1).max().unwrap_or(1);
    let class = |(name, rows): (String, usize)| view! { <li><span translate="no">{name}</span>{bar(rows as f32 / most as f32, None, false)}<b>{count(rows)}</b></li> };
    view! {
        <div data-testid="preview">
            <div class="fields">{text} {label}</div>
            <div class="columns">
                <table class="sample-rows" translate="no">{rows.into_iter().map(row).collect_view()}</table>
                <ul class="bars">{classes.into_iter().map(class).collect_view()}</ul>
            </div>
            <ul class="note">{skipped.iter().map(|skipped| view! { <li>{skipped.to_string()}</li> }).collect_view()}</ul>
        </div>
    }
    .into_any()
}
