//! Labelled inputs. Each reads its value with `get` and reports a change to `set`.

use std::ops::RangeInclusive;

use lectern::spec::Limit;
use leptos::prelude::*;

/// A drop-down list.
pub fn choose<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Vec<(T, String)>,
    get: impl Fn() -> T + Send + Sync + 'static,
    set: impl Fn(T) + Send + Sync + 'static,
) -> AnyView {
    let (values, names): (Vec<T>, Vec<String>) = options.into_iter().unzip();
    let values = StoredValue::new(values);
    let chosen = Signal::derive(move || {
        let current = get();
        values.read_value().iter().position(|value| *value == current)
    });
    list(
        label,
        names,
        chosen,
        Callback::new(move |index: usize| set(values.get_value().swap_remove(index))),
    )
}

fn list(
    label: &'static str,
    names: Vec<String>,
    chosen: Signal<Option<usize>>,
    pick: Callback<usize>,
) -> AnyView {
    let option = move |(index, name): (usize, String)| {
        view! { <option value=index prop:selected=move || chosen.get() == Some(index)>{name}</option> }
    };
    view! {
        <label class="field" data-control=label>
            <span>{label}</span>
            <select aria-label=label on:change=move |event| event_target_value(&event).parse().into_iter().for_each(|index| pick.run(index))>
                {names.into_iter().enumerate().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

/// A check box.
pub fn switch(
    label: &'static str,
    get: impl Fn() -> bool + Send + Sync + 'static,
    set: impl Fn(bool) + Send + Sync + 'static,
) -> AnyView {
    check_box(label, Signal::derive(get), Callback::new(set))
}

fn check_box(label: &'static str, on: Signal<bool>, set: Callback<bool>) -> AnyView {
    view! {
        <label class="switch" data-control=label>
            <input type="checkbox" aria-label=label prop:checked=on on:change=move |event| set.run(event_target_checked(&event)) />
            {label}
        </label>
    }
    .into_any()
}

/// A number within its limit. One outside it is not taken, and the field says what it accepts.
pub fn number(
    label: &'static str,
    limit: Limit,
    get: impl Fn() -> Option<f64> + Send + Sync + 'static,
    set: impl Fn(f64) + Send + Sync + 'static,
) -> AnyView {
    number_box(label, limit, Memo::new(move |_| get()), Callback::new(set))
}

fn number_box(
    label: &'static str,
    limit: Limit,
    value: Memo<Option<f64>>,
    set: Callback<f64>,
) -> AnyView {
    let refused = RwSignal::new(false);
    let (low, high) = (*limit.1.start(), *limit.1.end());
    let change = move |event| {
        let typed = event_target_value(&event)
            .parse::<f64>()
            .ok()
            .filter(|&typed| limit.check(typed).is_ok());
        typed.into_iter().for_each(|typed| set.run(typed));
        refused.set(typed.is_none());
    };
    // After any change, taken or not, the box shows the value that is in force.
    let shown = move || {
        refused.track();
        value.get().map(|value| value.to_string()).unwrap_or_default()
    };
    view! {
        <label class="field" data-control=label>
            <span>{label}</span>
            <input type="number" aria-label=label step="any" min=low max=high placeholder="automatic" prop:value=shown on:change=change />
            {move || refused.get().then(|| view! { <small role="alert">{format!("Takes {low} to {high}.")}</small> })}
        </label>
    }
    .into_any()
}

/// A slider, with its value beside its label.
pub fn slider(
    label: &'static str,
    range: (RangeInclusive<f64>, f64),
    show: fn(f64) -> String,
    get: impl Fn() -> f64 + Send + Sync + 'static,
    set: impl Fn(f64) + Send + Sync + 'static,
) -> AnyView {
    track(label, range, show, Signal::derive(get), Callback::new(set))
}

fn track(
    label: &'static str,
    (range, step): (RangeInclusive<f64>, f64),
    show: fn(f64) -> String,
    value: Signal<f64>,
    set: Callback<f64>,
) -> AnyView {
    let slide = move |event| {
        event_target_value(&event).parse().into_iter().for_each(|value| set.run(value))
    };
    view! {
        <label class="field slider" data-control=label>
            <span>{label} " " <b>{move || show(value.get())}</b></span>
            <input type="range" aria-label=label min=*range.start() max=*range.end() step=step aria-valuetext=move || show(value.get()) prop:value=value on:input=slide />
        </label>
    }
    .into_any()
}

/// Detail on demand. The content exists only while it is open, so it costs nothing until then.
pub fn disclose(
    summary: &'static str,
    content: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    drawer(summary, Callback::new(move |()| content()))
}

fn drawer(summary: &'static str, content: Callback<(), AnyView>) -> AnyView {
    let open = RwSignal::new(false);
    view! {
        <details data-part="details" on:toggle=move |event| open.set(event_target::<web_sys::Element>(&event).has_attribute("open"))>
            <summary>{summary}</summary>
            {move || open.get().then(|| untrack(|| content.run(())))}
        </details>
    }
    .into_any()
}
