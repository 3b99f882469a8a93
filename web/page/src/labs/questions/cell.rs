//! One unit at one step: the cell's diagram and equations, with their real numbers.

use lectern::spec::{Cell, Explanation, Network};
use leptos::prelude::*;

use crate::widgets::{format::decimal, formula};

/// The height of a row of the diagram.
const ROW: usize = 62;

/// A number that can follow a plus or a times sign.
fn term(value: f32) -> String {
    let text = decimal(value, 2);
    if text.starts_with('−') { format!("( {text} )") } else { text }
}

pub fn view(explanation: &Explanation, index: usize) -> Option<AnyView> {
    let network = explanation.network?;
    let heading = format!(
        "Unit {} as it reads “{}”",
        explanation.unit + 1,
        explanation.steps[index].piece.replace("##", "…")
    );
    let cell = view! {
        <h3>{heading}</h3>
        <div class="columns">
            {diagram(network, explanation, index)}
            <div>
                {equations(network, explanation, index).iter().map(|equation| formula(equation)).collect_view()}
                <p class="note">"x is the word's vector and h the state before it. U x includes its bias or batch norm. σ is the sigmoid."</p>
            </div>
        </div>
    };
    Some(cell.into_any())
}

/// The unit's state and memory before this step.
fn before(explanation: &Explanation, index: usize) -> (f32, f32) {
    explanation.steps[..index].last().map_or((0.0, 0.0), |step| (step.state, step.memory))
}

fn equations(network: Network, explanation: &Explanation, index: usize) -> Vec<String> {
    let (cell, step, (h, c)) =
        (network.cell, &explanation.steps[index], before(explanation, index));
    let phi = network.activation.label().replace(' ', "\u{2011}");
    let part = |(part, (symbol, _)): (usize, &(&str, &str))| {
        let candidate = part + 1 == cell.parts().len();
        let function = if candidate { phi.as_str() } else { "σ" };
        let state = if candidate && cell == Cell::Gru { "( r ∘ h )" } else { "h" };
        let (ux, wh, value) = (
            decimal(step.inputs[part], 2),
            term(step.feedback[part]),
            decimal(step.values[part], 2),
        );
        format!("{symbol} = {function} ( U x + W {state} ) = {function} ( {ux} + {wh} ) = {value}")
    };
    let mut lines: Vec<String> = cell.parts().iter().enumerate().map(part).collect();
    let value = |part: usize| term(step.values[part]);
    let (candidate, state, memory) =
        (value(step.values.len() - 1), decimal(step.state, 2), decimal(step.memory, 2));
    match cell {
        Cell::Rnn => lines.push(format!("h′ = n = {state}")),
        Cell::Gru | Cell::LightGru => {
            let (z, rest, h) = (value(0), term(1.0 - step.values[0]), term(h));
            lines.push(format!(
                "h′ = z h + ( 1 − z ) n = {z} × {h} + {rest} × {candidate} = {state}"
            ));
        }
        Cell::Lstm => lines.extend([
            format!(
                "c′ = i g + f c = {} × {candidate} + {} × {} = {memory}",
                value(0),
                value(1),
                term(c)
            ),
            format!("h′ = o tanh ( c′ ) = {} × tanh ( {memory} ) = {state}", value(2)),
        ]),
    }
    lines
}

fn diagram(network: Network, explanation: &Explanation, index: usize) -> AnyView {
    let (cell, step, (h, c)) =
        (network.cell, &explanation.steps[index], before(explanation, index));
    let (parts, gated) = (cell.parts(), cell != Cell::Rnn);
    // The top row is the path on which the old state, or memory, passes the gates.
    let rows = parts.len() + usize::from(gated);
    let (height, middle) = (rows.max(2) * ROW, rows.max(2) * ROW / 2);
    let y = |part: usize| if gated { (part + 1) * ROW + ROW / 2 } else { middle };
    let node = |x: usize, y: usize, width: usize, name: String, value: String| {
        view! {
            <rect x=x y=y - 23 width=width height="46" rx="8" />
            <text x=x + width / 2 y=y - 4>{name}</text>
            {leptos::svg::text().attr("translate", "no").class("value").attr("x", x + width / 2).attr("y", y + 15).child(value)}
        }
    };
    let wire = |from: (usize, usize), to: (usize, usize)| {
        let bend = from.0.midpoint(to.0);
        format!("M{} {}C{bend} {} {bend} {} {} {}", from.0, from.1, from.1, to.1, to.0, to.1)
    };
    let (old, word, new) = ((96, ROW / 2), (96, height - ROW / 2), (334, middle));
    let mut wires: String = (0..parts.len())
        .flat_map(|part| [old, word].map(|from| wire(from, (150, y(part)))))
        .collect();
    for part in 0..parts.len() {
        wires += &match (cell, part) {
            (Cell::Gru, 1) => format!("M215 {}V{}", y(1), y(2)),
            _ => wire((280, y(part)), new),
        };
    }
    if gated {
        wires += &format!("M96 {}H280{}", old.1, wire((280, old.1), new).replacen('M', "L", 1));
    }
    let state = |h: f32, c: f32| match cell {
        Cell::Lstm => format!("{}, {}", decimal(h, 2), decimal(c, 2)),
        _ => decimal(h, 2),
    };
    let names = if cell == Cell::Lstm {
        ["old h, c", "new h′, c′"]
    } else {
        ["old state h", "new state h′"]
    };
    let part = |(part, (symbol, name)): (usize, &(&str, &str))| {
        node(150, y(part), 130, format!("{name} {symbol}"), decimal(step.values[part], 2))
    };
    view! {
        <svg class="cell" viewBox=format!("-2 0 434 {height}") role="img" aria-label=format!("The {} cell", cell.label())>
            <path d=wires />
            {node(0, old.1, 96, names[0].into(), state(h, c))}
            {node(0, word.1, 96, "word x".into(), step.piece.replace("##", "…").chars().take(10).collect())}
            {parts.iter().enumerate().map(part).collect_view()}
            {node(new.0, new.1, 96, names[1].into(), state(step.state, step.memory))}
        </svg>
    }
    .into_any()
}
