//! Step 1: a sparse autoencoder learns filters from patches.

use lectern::spec::{Autoencoder, Filters, Limit, Model};
use leptos::prelude::*;

use super::{CREDIT, Learnt, tile};
use crate::training::settings::{Parts, group};
use crate::training::{self, Editor, Log, RunLog, Trainer};
use crate::widgets::format::decimal;
use crate::widgets::{Axis, Chart, Pen, Series, formula, paragraph, pixels, switch};

fn newest(log: &Log) -> Option<(Autoencoder, &Filters)> {
    let Model::Autoencoder(net) = log.experiment.runs[0].model else { return None };
    Some((net, log.runs().first()?.insides.last()?.1.filters.as_ref()?))
}

/// Every filter in one picture, with lines between them.
fn sheet(label: &str, Filters { side, filters, .. }: &Filters) -> AnyView {
    let (count, pitch) = (filters.len() / (3 * side * side), side + 1);
    let columns = ((count * 3 / 2).isqrt() + 1).min(count);
    let (width, height) = (columns * pitch + 1, count.div_ceil(columns) * pitch + 1);
    let pixel = |at: usize| {
        let (x, y) = ((at % width).checked_sub(1)?, (at / width).checked_sub(1)?);
        let first =
            ((y / pitch * columns + x / pitch) * side * side + y % pitch * side + x % pitch) * 3;
        let rgb =
            filters.get(first..first + 3).filter(|_| x % pitch < *side && y % pitch < *side)?;
        Some([rgb[0], rgb[1], rgb[2], 255])
    };
    pixels(label.into(), width, (0..width * height).map(|at| pixel(at).unwrap_or([0; 4])).collect())
}

fn rebuilt(Filters { side, patches, .. }: &Filters) -> AnyView {
    let pair = |pair: &[u8]| {
        let (patch, copy) = pair.split_at(pair.len() / 2);
        view! { <div>{tile(String::new(), *side, patch)} {tile(String::new(), *side, copy)}</div> }
    };
    view! { <div class="pairs" role="img" aria-label="Patches above their reconstructions">{patches.chunks(6 * side * side).map(pair).collect_view()}</div> }.into_any()
}

fn mean_curve(run: &RunLog) -> Vec<(f64, f64)> {
    let mean = |filters: &Filters| {
        f64::from(filters.means.iter().sum::<f32>()) / filters.means.len() as f64
    };
    run.insides
        .iter()
        .filter_map(|(step, inside)| Some(((*step).into(), mean(inside.filters.as_ref()?))))
        .collect()
}

pub fn view() -> AnyView {
    let trainer = Trainer::new("convolution", "autoencoder", |_, _| {});
    let (editor, Learnt(learnt)) = (Editor(trainer), expect_context());
    let now = Memo::new(move |_| {
        newest(trainer.log.read().as_ref()?).map(|(net, filters)| (net, filters.clone()))
    });
    Effect::new(move || now.get().into_iter().for_each(|(_, filters)| learnt.set(Some(filters))));
    let before = move || {
        let earlier = trainer.earlier.read();
        let (net, filters) = newest(earlier.last()?)?;
        let caption = if net.beta == 0.0 {
            "The run before, without sparsity"
        } else {
            "The run before, with sparsity"
        };
        Some(
            view! { <figure><figcaption><b>{caption}</b></figcaption>{sheet("The earlier filters", filters)}</figure> },
        )
    };
    let penalty = Signal::derive(move || {
        let Some((net, filters)) = now.get() else { return Vec::new() };
        let curve = Series::new(
            "the penalty",
            Pen::INK,
            filters.penalty.iter().map(|&(mean, penalty)| (mean.into(), penalty.into())).collect(),
        );
        let on_curve = |&mean: &f32| {
            let after = curve
                .points
                .partition_point(|point| point.0 < mean.into())
                .clamp(1, curve.points.len() - 1);
            let (a, b) = (curve.points[after - 1], curve.points[after]);
            (
                mean.into(),
                a.1 + (b.1 - a.1) * ((f64::from(mean) - a.0) / (b.0 - a.0)).clamp(0.0, 1.0),
            )
        };
        let units =
            Series::new("each unit", Pen::BLUE, filters.means.iter().map(on_curve).collect())
                .dots();
        vec![curve, Series::new("ρ", Pen::FAINT, vec![(net.rho, 0.0), (net.rho, 1.0)]), units]
    });
    let means = trainer.series(mean_curve);
    let means = Signal::derive(move || {
        let (mut all, end) =
            (means.get(), trainer.log.read().as_ref().map_or(0, Log::planned_steps));
        all.extend(now.get().map(|(net, _)| {
            Series::new("ρ", Pen::FAINT, vec![(0.0, net.rho), (end.into(), net.rho)])
        }));
        all
    });
    let finding = move || {
        let log = trainer.log.read();
        let run = log.as_ref()?.runs().first()?;
        let [mean, rho] =
            [run.metric("mean_activation")?, run.metric("rho")?].map(|value| decimal(value, 3));
        Some(paragraph(
            "finding",
            match now.get()?.0.beta {
                0.0 => format!(
                    "Without sparsity the units are active {mean} of the time, and each does a little of everything. The paper relies on the penalty to make each find one feature."
                ),
                _ => format!(
                    "The units' mean activation is {mean}, for ρ = {rho}. The paper expects such units to find edges: see for yourself whether these have."
                ),
            },
        ))
    };
    let beta: training::Field<f64> = |run| Some(&mut run.autoencoder()?.beta);
    let settings = vec![
        switch(
            "Sparsity",
            move || editor.get(beta) != Some(0.0),
            move |on| editor.set(beta, if on { Autoencoder::default().beta } else { 0.0 }),
        ),
        editor.real("Mean activation ρ", Limit::RHO, |run| Some(&mut run.autoencoder()?.rho)),
        editor.real("Penalty β", Limit::BETA, beta),
        editor.whole("Patch size", Limit::PATCH, |run| Some(&mut run.autoencoder()?.patch)),
        editor.whole("Hidden units", Limit::UNITS, |run| Some(&mut run.autoencoder()?.units)),
    ];
    view! {
        <section>
            <h1>"Learn filters without labels"</h1>
            <p class="lead">"An autoencoder rebuilds small patches from hidden units that must stay mostly silent. Each unit comes to look for one thing."</p>
            {training::buttons(trainer)}
            <div class="columns uneven">
                <figure class="filters">
                    <figcaption><b>"The filters"</b> " One square for each hidden unit: the patch that excites it."</figcaption>
                    {move || now.get().map_or(view! { <div class="blank">"Press Train."</div> }.into_any(), |(_, filters)| sheet("The filters", &filters))}
                </figure>
                <div class="filters">
                    {group(trainer, "The autoencoder", settings)}
                    {move || now.get().map(|(_, filters)| view! { <figure><figcaption><b>"Patches and their copies"</b> " Above, a whitened patch. Below, what the units make of it."</figcaption>{rebuilt(&filters)}</figure> })}
                    {before}
                </div>
            </div>
            {finding}
            <div class="columns">
                <Chart title="Mean activation" note="How much of the time the units are on. Sparsity pulls it to ρ." x=trainer.step_axis() y=Axis::covering("mean activation", 0.0, 0.5) series=means />
                <div>
                    <Chart title="The KL penalty" note="What a unit pays for its mean activation. It is 0 at ρ." x=Axis::fixed("a unit's mean activation", 0.0, 0.7) y=Axis::fixed("penalty", 0.0, 1.0) series=penalty />
                    {formula("KL = ρ log ( ρ / ρ̂ ) + ( 1 − ρ ) log ( ( 1 − ρ ) / ( 1 − ρ̂ ) )")}
                </div>
            </div>
            {training::drawers(trainer)}
            {paragraph("note", CREDIT)}
        </section>
    }
    .into_any()
}
