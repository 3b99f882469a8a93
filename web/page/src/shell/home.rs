//! `#/`: what this is, a first score, and the way to the labs.

use lectern::spec::{Reply, Request, SHIPPED};
use leptos::prelude::*;

use super::Stage;
use crate::engine::{Latest, Role, pick};
use crate::labs::{LABS, Lab, questions::ask::score};

const EXAMPLE: &str = "Why are cat owners so stupid and arrogant?";

pub fn view() -> AnyView {
    let (stage, text) = (expect_context::<Stage>(), RwSignal::new(EXAMPLE.to_string()));
    let latest = Latest::new(
        move || {
            Some((Role::Scorer, Request::Score { model: SHIPPED.into(), texts: vec![text.get()] }))
        },
        pick!(Reply::Judged(judgements) => judgements),
    );
    let judgement = Memo::new(move |_| latest.get()?.pop());
    let card = move |lab: &'static Lab| view! { <li><a href=move || stage.href(lab.steps[0].place)><b>{lab.name}</b> <span>{lab.about}</span></a></li> };
    view! {
        <section>
            <h1>"Neural networks that anyone can train and look inside, here in a browser tab."</h1>
            <div class="first-score">
                <label for="first-question">"Your question"</label>
                <textarea id="first-question" rows="2" bind:value=text></textarea>
                <output for="first-question" aria-busy=move || latest.is_busy().to_string()>{move || score(judgement.get(), latest.is_busy())}</output>
                {latest.failure()}
                <p class="note">
                    "A small network estimates the chance that an English question is insincere: a statement in disguise. "
                    <a href=move || stage.href("questions") on:click=move |_| stage.typed.set(text.get())>"See how it decides"</a>
                </p>
            </div>
            <h2>"Five labs"</h2>
            <ul class="cards">{LABS.iter().map(card).collect_view()}</ul>
        </section>
    }
    .into_any()
}
