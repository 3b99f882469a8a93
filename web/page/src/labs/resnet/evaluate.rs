//! The whole test set through the chosen network, and the confusion matrix that comes of it.

use futures::future::{AbortHandle, abortable};
use lectern::spec::{CLASSES, Reply, Request, Setup, TEST_IMAGES, TEST_SHARD};
use leptos::{prelude::*, task::spawn_local};

use super::{Desk, gallery::thumbnails};
use crate::engine::{Data, Role, ask};
use crate::widgets::format::{count, decimal, duration};

/// How many of a cell's images are shown.
const SHOWN: usize = 20;

/// An evaluation, under way or not.
#[derive(Clone, Copy)]
pub struct Evaluation {
    /// The class of each test image so far, and the network's guess.
    guesses: RwSignal<Vec<(usize, usize)>>,
    /// What the guesses came from, and its name.
    of: RwSignal<Option<(Setup, String)>>,
    task: RwSignal<Option<AbortHandle>>,
    seconds_left: RwSignal<Option<f64>>,
    problem: RwSignal<Option<String>>,
}

impl Evaluation {
    pub fn new() -> Self {
        let (guesses, of, task, seconds_left, problem) = Default::default();
        Self { guesses, of, task, seconds_left, problem }
    }

    fn cancel(self) {
        self.task.write().take().inspect(|task| task.abort());
    }

    /// Whether a start would go on from where the last one stopped.
    fn can_resume(self, desk: Desk) -> bool {
        let same = self.of.read().as_ref().is_some_and(|(setup, _)| *setup == *desk.setup.read());
        same && (1..TEST_IMAGES).contains(&self.guesses.read().len())
    }

    fn start(self, desk: Desk) {
        let Some(device) = desk.device.get() else { return };
        let setup = desk.setup.get();
        if !self.can_resume(desk) {
            let name = desk
                .networks
                .all()
                .into_iter()
                .find(|(network, _)| *network == setup.network)
                .unwrap_or_default()
                .1;
            let changed = if setup.off.is_empty() && setup.scaling.is_none() {
                ""
            } else {
                ", with your changes"
            };
            self.of.set(Some((setup.clone(), name + changed)));
            self.guesses.set(Vec::new());
        }
        self.problem.set(None);
        self.seconds_left.set(None);
        let shards = self.guesses.read().len() / TEST_SHARD..TEST_IMAGES / TEST_SHARD;
        let (task, handle) = abortable(async move {
            let begun = js_sys::Date::now();
            for (done, shard) in (1..).zip(shards.clone()) {
                match ask(Role::Heavy(device), &Request::Evaluate { setup: setup.clone(), shard })
                    .await
                {
                    Ok(Some(Reply::Guesses(guesses))) => self.guesses.write().extend(guesses),
                    failed => {
                        self.problem.set(failed.err());
                        break;
                    }
                }
                let a_shard = (js_sys::Date::now() - begun) / 1000.0 / f64::from(done);
                self.seconds_left.set(Some(a_shard * (shards.end - shard - 1) as f64));
            }
            self.task.set(None);
        });
        self.task.set(Some(handle));
        spawn_local(async { task.await.unwrap_or(()) });
    }
}

pub fn view(desk: Desk) -> AnyView {
    let (evaluation, data) = (desk.evaluation, expect_context::<Data>().catalogue);
    let Evaluation { guesses, of, task, seconds_left, problem } = evaluation;
    let installed = move || data.get().is_some_and(|catalogue| catalogue.cifar10);
    let running = move || task.read().is_some();
    let counts = Memo::new(move |_| {
        let mut counts = [[0; CLASSES.len()]; CLASSES.len()];
        guesses.read().iter().for_each(|&(class, guess)| counts[class][guess] += 1);
        counts
    });
    let status = move || {
        let (all, right) = (
            guesses.read().len(),
            (0..CLASSES.len()).map(|class| counts.read()[class][class]).sum::<usize>(),
        );
        let left = seconds_left
            .get()
            .filter(|_| running())
            .map(|left| format!(" About {} left.", duration(left)));
        match of.get() {
            _ if !installed() => "CIFAR-10's test images are not installed on this site.".into(),
            Some((_, name)) if all > 0 => {
                let share = decimal(100.0 * right as f64 / all as f64, 2);
                format!(
                    "{name}: {} of {} right ({share}%).{}",
                    count(right),
                    count(all),
                    left.unwrap_or_default()
                )
            }
            _ if running() => "Starting…".into(),
            _ => "10,000 images, or 30 MB, through the network as you have set it up.".into(),
        }
    };
    let label = move || match running() {
        true => "Cancel",
        false if evaluation.can_resume(desk) => "Go on",
        false => "Evaluate",
    };

    let picked = RwSignal::new(None::<(usize, usize)>);
    let cell = move |class: usize, guess: usize| {
        let number = Memo::new(move |_| counts.read()[class][guess]);
        // Mistakes are rare, so a tenth of a class is enough for the full colour.
        let strength = move || {
            (number.get() as f64 / counts.read()[class].iter().sum::<usize>().max(1) as f64 * 10.0)
                .min(1.0)
        };
        view! {
            <td>
                <button
                    class:right=class == guess
                    style=("--strength", move || format!("{:.0}%", 55.0 * strength()))
                    disabled=move || number.get() == 0
                    aria-label=move || format!("{} taken for {}: {}", CLASSES[class], CLASSES[guess], number.get())
                    aria-pressed=move || (picked.get() == Some((class, guess))).to_string()
                    on:click=move |_| picked.set(Some((class, guess)))
                >
                    {number}
                </button>
            </td>
        }
    };
    let row = move |class: usize| view! { <tr><th scope="row">{CLASSES[class]}</th>{(0..CLASSES.len()).map(|guess| cell(class, guess)).collect_view()}</tr> };
    let images = move |(class, guess): (usize, usize)| {
        let numbers = Memo::new(move |_| {
            (0..)
                .zip(guesses.read().iter())
                .filter(|(_, pair)| **pair == (class, guess))
                .map(|(number, _)| number)
                .take(SHOWN)
                .collect::<Vec<usize>>()
        });
        view! { <h3>{CLASSES[class]} ", taken for " {CLASSES[guess]}</h3> {thumbnails(desk, numbers.into())} }
    };
    let any = Memo::new(move |_| !guesses.read().is_empty());
    let matrix = move || {
        view! {
            <div class="columns uneven">
                <div class="scroll" tabindex="0" role="region" aria-label="Confusion matrix">
                    <table class="matrix">
                        <thead><tr><td><small>"is ↓ says →"</small></td>{CLASSES.map(|class| view! { <th scope="col"><span>{class}</span></th> }).collect_view()}</tr></thead>
                        <tbody>{(0..CLASSES.len()).map(row).collect_view()}</tbody>
                    </table>
                </div>
                <div data-testid="cell"><p class="note">"Tap a cell to see its first images."</p>{move || picked.get().map(images)}</div>
            </div>
        }
    };
    view! {
        <div class="buttons">
            <button disabled=move || !installed() || desk.device.get().is_none() on:click=move |_| if running() { evaluation.cancel() } else { evaluation.start(desk) }>{label}</button>
            <div class="progress">
                <progress aria-label="Images evaluated" max=TEST_IMAGES prop:value=move || guesses.read().len()></progress>
                <span data-testid="evaluation">{status}</span>
            </div>
        </div>
        {move || problem.get().map(|problem| view! { <p class="alert" role="alert">{problem}</p> })}
        {move || any.get().then(matrix)}
    }
    .into_any()
}
