//! The activations and their derivatives, with a point to drag.

use lectern::spec::{Activation, Curve, Reply, Request};
use leptos::prelude::*;

use crate::engine::{Latest, Role, pick};
use crate::widgets::format::decimal;
use crate::widgets::{Axis, Chart, Pen, Series, formula, slider, switch};

const SPACING: f64 = 2.0 * Curve::REACH / (Curve::SAMPLES - 1) as f64;

fn definition(activation: Activation) -> &'static str {
    match activation {
        Activation::Relu => "max ( x , 0 )",
        Activation::Swish => "x σ ( β x )",
        Activation::Tanh => "tanh ( x )",
        Activation::Sigmoid => "σ ( x )",
        Activation::LeakyRelu => "max ( x , 0.1 x )",
        Activation::Gelu => "x Φ ( x )",
    }
}

pub fn view() -> AnyView {
    let (beta, shown) =
        (RwSignal::new(1.0), RwSignal::new(vec![Activation::Relu, Activation::Swish]));
    let sample = RwSignal::new(Curve::SAMPLES * 2 / 5);
    let put = move |x: f64| {
        sample.set((((x + Curve::REACH) / SPACING).round() as usize).min(Curve::SAMPLES - 1))
    };
    let latest = Latest::new(
        move || Some((Role::Scorer, Request::Curves { beta: beta.get() as f32 })),
        pick!(Reply::Curves(curves) => curves),
    );
    let curves = Memo::new(move |_| {
        let all = latest.get().unwrap_or_default();
        all.into_iter().filter(|curve| shown.read().contains(&curve.activation)).collect::<Vec<_>>()
    });
    let series = move |pick: fn(&Curve) -> &Vec<f32>| {
        let line_and_dot = move |curve: &Curve| {
            let (pen, point) = (Pen::activation(curve.activation), |index: usize| {
                (Curve::x(index), pick(curve)[index].into())
            });
            let line = Series::new(
                curve.activation.label(),
                pen,
                (0..Curve::SAMPLES).map(point).collect(),
            );
            [line, Series::new("", pen, vec![point(sample.get())])]
        };
        Signal::derive(move || curves.read().iter().flat_map(line_and_dot).collect())
    };
    let toggle = move |activation: Activation| {
        let set = move |on: bool| {
            shown.write().retain(|&other| other != activation);
            shown.write().extend(on.then_some(activation));
        };
        switch(activation.label(), move || shown.read().contains(&activation), set)
    };
    let row = move |curve: &Curve| {
        view! {
            <tr>
                <th scope="row">{Pen::activation(curve.activation).sample()} {curve.activation.label()}</th>
                <td>{formula(definition(curve.activation))}</td>
                <td>{decimal(curve.values[sample.get()], 3)}</td>
                <td>{decimal(curve.slopes[sample.get()], 3)}</td>
            </tr>
        }
    };
    let x = Axis::fixed("input x", -Curve::REACH, Curve::REACH);
    view! {
        {latest.failure()}
        <div class="columns">
            <Chart title="The function" note="Drag the point." x y=Axis::covering("output", -1.0, 5.0) series=series(|curve| &curve.values) on_drag=put />
            <Chart title="Its slope" note="At 0, no gradient gets through." x y=Axis::covering("derivative", -0.2, 1.2) series=series(|curve| &curve.slopes) on_drag=put />
        </div>
        <div class="columns">
            <div>
                {slider("Input x", (-Curve::REACH..=Curve::REACH, SPACING), |x| decimal(x, 2), move || Curve::x(sample.get()), put)}
                {slider("Swish's β", (0.0..=10.0, 0.1), |beta| decimal(beta, 1), move || beta.get(), move |to| beta.set(to))}
                <div class="fields">{Activation::ALL.map(toggle).collect_view()}</div>
            </div>
            <table data-testid="point">
                <thead><tr><td></td><th scope="col">"Formula"</th><th scope="col">"Output"</th><th scope="col">"Slope"</th></tr></thead>
                <tbody>{move || curves.read().iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}
