//! The network block by block: how much each adds, its feature maps, and a switch.

use lectern::spec::{Look, Maps};
use leptos::prelude::*;

use super::Desk;
use crate::widgets::format::percent;
use crate::widgets::{heat, pixels, switch};

pub fn view(desk: Desk) -> AnyView {
    let look = Memo::new(move |_| desk.look.get());
    // The diagram is rebuilt only for another structure, so that a block keeps the keyboard's focus.
    let stages = Memo::new(move |_| look.read().as_ref().map(|look| look.facts.stages.clone()));
    let addition = move |block: usize| *look.read().as_ref()?.additions.get(block)?;
    let is_off = move |block: usize| desk.setup.read().off.contains(&block);
    let button = move |block: usize| {
        view! {
            <button
                class:off=move || is_off(block)
                aria-label=move || format!("Block {}{}", block + 1, if is_off(block) { ", off" } else { "" })
                aria-pressed=move || (desk.open.get() == Some(block)).to_string()
                on:click=move |_| desk.open.set(Some(block))
            >
                <i style:height=move || percent(addition(block).unwrap_or(0.0).min(1.0))></i>
            </button>
        }
    };
    let diagram = move || {
        let Some(stages) = stages.get() else {
            return view! { <p>"Pick a picture first."</p> }.into_any();
        };
        let mut blocks = 0..0;
        let stage = |(index, (count, channels)): (usize, (usize, usize))| {
            blocks = blocks.end..blocks.end + count;
            view! { <div><small>"Stage " {index + 1} ": " {channels} " channels"</small><div>{blocks.clone().map(button).collect_view()}</div></div> }
        };
        view! { <div class="stages">{stages.into_iter().enumerate().map(stage).collect_view()}</div> }.into_any()
    };
    let open = Memo::new(move |_| {
        desk.open
            .get()
            .filter(|&block| look.read().as_ref().is_some_and(|look| block < look.additions.len()))
    });
    let opened = move |block: usize| {
        let set = move |off: bool| {
            desk.setup.update(|setup| {
                setup.off.retain(|&other| other != block);
                setup.off.extend(off.then_some(block));
            });
        };
        let share = move || {
            addition(block).map(|share| format!(" adds {} to its shortcut", percent(share)))
        };
        let residual = Memo::new(move |_| addition(block).is_some());
        view! {
            <h3>"Block " {block + 1} {share}</h3>
            {move || residual.get().then(|| switch("Switch this block off", move || is_off(block), set))}
            {move || look.read().as_ref().and_then(maps)}
        }
    };
    let off = move || desk.setup.read().off.len();
    view! {
        <p class="note">
            "The picture goes from left to right. Each block passes its input on along a shortcut, and adds a correction. \
            A bar shows the correction's size, up to that of the shortcut. Open a block, and switch it off."
        </p>
        {diagram}
        {move || (off() > 0).then(|| view! { <p>{off()} " off. " <button on:click=move |_| desk.setup.write().off.clear()>"Switch all on"</button></p> })}
        {move || open.get().map(opened)}
    }
    .into_any()
}

fn maps(look: &Look) -> Option<AnyView> {
    let (shortcut, correction) = look.opened.as_ref()?;
    let grid = |title: &'static str, Maps { side, shades }: &Maps| {
        let map = |(index, map): (usize, &[u8])| {
            pixels(
                format!("{title}, channel {}", index + 1),
                *side,
                map.iter().map(|&shade| heat(shade, true)).collect(),
            )
        };
        view! { <div><b>{title}</b><div class="maps">{shades.chunks(side * side).enumerate().map(map).collect_view()}</div></div> }
    };
    let view = view! {
        <div class="columns">{shortcut.as_ref().map(|maps| grid("The shortcut", maps))}{grid("The correction", correction)}</div>
        <p class="note">"The first channels, on one scale from blue (negative) to orange (positive)."</p>
    };
    Some(view.into_any())
}
