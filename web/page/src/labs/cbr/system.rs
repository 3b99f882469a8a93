//! The paper's three modes in turn: accumulate, train, operate.

use lectern::spec::{Gauges, Limit, Note, Review, Shift, Stream, Suspects};
use leptos::prelude::*;

use super::{CREDIT, case, curves, race, specimens};
use crate::shell::apart::drawer;
use crate::training::settings::{Parts, group};
use crate::training::{self, Editor, RunLog, Trainer};
use crate::widgets::format::{count, decimal, percent};
use crate::widgets::{bar, paragraph, row, table};

fn gauge(name: impl Into<String>, share: f32, text: String, strong: bool) -> AnyView {
    view! { <li><span>{name.into()}</span>{bar(share.min(1.0), None, strong)}<b>{text}</b></li> }
        .into_any()
}

fn share(part: usize, whole: usize) -> f32 {
    part as f32 / whole.max(1) as f32
}

pub fn view() -> AnyView {
    let trainer = Trainer::new("cbr/system", "cbr-system", |_, _| {});
    let (editor, steered, focus) = (Editor(trainer), race::steered(trainer), RwSignal::new(None));
    fn newest<T: PartialEq + Send + Sync + 'static>(
        trainer: Trainer,
        read: fn(&RunLog) -> Option<T>,
    ) -> Memo<Option<T>> {
        Memo::new(move |_| read(trainer.log.read().as_ref()?.runs().first()?))
    }
    let gauges = newest(trainer, |run| {
        run.note(|note| if let Note::Gathered(gauges) = note { Some(gauges.clone()) } else { None })
    });
    let shifts = newest(trainer, |run| {
        run.note(|note| if let Note::Operated(shifts) = note { Some(shifts.clone()) } else { None })
    });
    let suspects = newest(trainer, |run| {
        run.note(|note| {
            if let Note::Blamed(suspects) | Note::Reviewed(Review { suspects, .. }) = note {
                Some(suspects.clone())
            } else {
                None
            }
        })
    });
    let reviews = newest(trainer, |run| {
        Some(
            run.notes
                .iter()
                .filter_map(|note| {
                    if let Note::Reviewed(review) = note { Some(review.clone()) } else { None }
                })
                .collect::<Vec<_>>(),
        )
    });
    let classes = move || {
        trainer
            .log
            .with_untracked(|log| Some(log.as_ref()?.data.as_ref()?.classes.clone()))
            .unwrap_or_default()
    };
    let passed =
        move || reviews.get().unwrap_or_default().last().is_some_and(|review| review.passed);

    let settings = vec![
        training::data::picker(trainer),
        editor.slider("Label noise", (Limit::NOISE.1, 0.01), percent, |run| {
            Some(&mut run.stream()?.noise)
        }),
        editor.slider("Required accuracy", (0.5..=1.0, 0.01), percent, |run| {
            Some(&mut run.stream()?.accuracy)
        }),
        editor.whole("Labelled of each class", Limit::LABELLED, |run| {
            Some(&mut run.stream()?.labelled)
        }),
        editor.whole("Training set", Limit::SET_SIZE, |run| Some(&mut run.stream()?.size)),
        editor.list("Simulated stream", &[(35_000, "35,000"), (230_000, "230,000")], |run| {
            Some(&mut run.stream()?.signals)
        }),
    ];
    view! {
        <section>
            <h1>"From a few labels to a working classifier"</h1>
            <p class="lead">"Signals stream in. Cases label them and build a training set, a CNN learns from it, and then the CNN takes over."</p>
            {training::buttons(trainer)}
            <div class="knobs">{group(trainer, "The stream", settings)}</div>
            <h2>"1. Accumulate"</h2>
            <p class="note">"Each signal gets the label of its nearest case. It is kept if that label is clear, and its class still has room."</p>
            {move || gauges.get().map(|gauges| accumulated(gauges, classes()))}
            <h2>"2. Train"</h2>
            {curves::view(trainer, steered, focus)}
            <div class="columns">
                {training::accuracy_chart(trainer)}
                <div data-testid="critical">
                    {move || critical(suspects.get().unwrap_or_default(), gauges.get())}
                    {move || (1..).zip(reviews.get().unwrap_or_default()).map(reviewed).collect_view()}
                </div>
            </div>
            <h2>"3. Operate"</h2>
            {move || shifts.get().map_or(paragraph("note", "Once the CNN is good enough, it sorts the rest of the stream."), |shifts| operated(shifts, passed()))}
        </section>
        <section>
            {case::view(trainer, steered, focus)}
            <div class="knobs">{group(trainer, "The controller", race::knobs(editor))}</div>
            {drawer!("Look at the signals", specimens::view, trainer: Trainer)}
            {training::drawers(trainer)}
            {paragraph("note", CREDIT)}
        </section>
    }
    .into_any()
}

fn accumulated(gauges: Gauges, classes: Vec<String>) -> AnyView {
    let Gauges { seen, counts, wanted, variety, balance, mislabelled } = gauges;
    let (size, room) = (counts.iter().sum::<usize>(), wanted.div_ceil(counts.len().max(1)));
    view! {
        <div class="columns" data-testid="gauges">
            <ul class="bars">
                {gauge("Size", share(size, wanted), count(size), true)}
                {gauge("Variety", variety, percent(variety), true)}
                {gauge("Balance", balance, percent(balance), true)}
            </ul>
            <ul class="bars">{classes.into_iter().zip(counts).map(|(name, kept)| gauge(name, share(kept, room), count(kept), false)).collect_view()}</ul>
        </div>
        {paragraph("note", format!("{} signals have come in. Variety is the share that are no near copy of an earlier one, and balance is the smallest class over the largest. Unknown to the system, {} labels are wrong.", count(seen), count(mislabelled)))}
    }
    .into_any()
}

fn critical(Suspects { skips, critical, caught }: Suspects, gauges: Option<Gauges>) -> AnyView {
    let (size, mislabelled) =
        gauges.map_or((0, 0), |gauges| (gauges.counts.iter().sum(), gauges.mislabelled));
    let line = |name: &'static str, value: f32, strong| gauge(name, value, percent(value), strong);
    view! {
        <h3>"Are the critical examples the mislabelled ones?"</h3>
        {paragraph("note", format!("A rollback is blamed on the examples that the CNN had most wrong, and they are skipped. After {} skips an example is critical, and left out. Skips so far: {skips}. Critical examples: {critical}.", Stream::CRITICAL_SKIPS))}
        <ul class="bars">
            {line("Precision", share(caught, critical), true)}
            {line("by chance", share(mislabelled, size), false)}
            {line("Recall", share(caught, mislabelled), true)}
            {line("by chance", share(critical, size), false)}
        </ul>
    }
    .into_any()
}

fn reviewed((round, Review { cleared, accuracy, passed, .. }): (u32, Review)) -> AnyView {
    let ending = match passed {
        true => "That is enough.",
        false if round < Stream::ROUNDS => {
            "That falls short, so training repeats without the rest."
        }
        false => "That falls short, and this was the last round.",
    };
    paragraph(
        "",
        format!(
            "Round {round}: the check cleared {cleared} of the critical examples, and validation accuracy is {}. {ending}",
            percent(accuracy)
        ),
    )
}

fn operated([cases, cnn]: [Shift; 2], passed: bool) -> AnyView {
    let line = |name: &'static str, Shift { signals, right, work, seconds }: &Shift| {
        row(
            name,
            vec![
                count(*signals),
                format!("{:.1}%", 100.0 * share(*right, *signals)),
                count(*work),
                decimal(1e6 * seconds / (*signals).max(1) as f64, 1),
            ],
        )
    };
    let rows = (line("Before: nearest case", &cases), line("After: the CNN", &cnn));
    let finding = format!(
        "{} For each signal it needs {} of the nearest-case classifier's multiplications. The paper says that the CNN takes over at less work, and gives no figure for that.",
        if passed {
            "The CNN has taken over."
        } else {
            "The CNN fell short, so it would not take over. This is how it would do."
        },
        percent(share(cnn.work, cases.work)),
    );
    let heads = ["Classifier", "Signals", "Accuracy", "Multiplications a signal", "µs a signal"];
    (
        table("Shifts", &heads, rows.into_any()),
        paragraph("finding", finding),
        paragraph(
            "note",
            "Validation and accuracy use the signals' true labels, which is our reading.",
        ),
    )
        .into_any()
}
