//! One line of a chart, or one set of dots.

use std::fmt::Write;

use leptos::prelude::*;

use super::{Axis, Pen};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Line,
    Dots,
    /// Wide, pale dots, to lie under others.
    Haloes,
    /// The line of an earlier experiment.
    Faded,
}

#[derive(Clone, PartialEq)]
pub struct Series {
    /// Without one, it stays out of the legend.
    pub label: String,
    pub pen: Pen,
    pub points: Vec<(f64, f64)>,
    /// The lowest and highest value at each point, or nothing.
    pub band: Vec<(f64, f64)>,
    form: Form,
}

impl Series {
    pub fn new(label: impl Into<String>, pen: Pen, points: Vec<(f64, f64)>) -> Self {
        Self { label: label.into(), pen, points, band: Vec::new(), form: Form::Line }
    }

    pub fn dots(self) -> Self {
        Self { form: Form::Dots, ..self }
    }

    pub fn haloed(self) -> Self {
        Self { form: Form::Haloes, ..self }
    }

    pub fn faded(self) -> Self {
        Self { form: Form::Faded, label: String::new(), band: Vec::new(), ..self }
    }

    pub(super) fn nearest(&self, x: f64) -> Option<(f64, f64)> {
        self.points.iter().copied().min_by(|a, b| (a.0 - x).abs().total_cmp(&(b.0 - x).abs()))
    }

    /// Whether it is a line that passes this x.
    pub(super) fn spans(&self, x: f64) -> bool {
        self.form == Form::Line
            && self.points.iter().any(|point| point.0 <= x)
            && self.points.iter().any(|point| point.0 >= x)
    }

    fn is_dots(&self) -> bool {
        matches!(self.form, Form::Dots | Form::Haloes) || self.points.len() == 1
    }

    pub(super) fn sample(&self) -> AnyView {
        if self.is_dots() { self.pen.sample_of("M20 6h0", "dots") } else { self.pen.sample() }
    }

    pub(super) fn draw(&self, x: Axis, y: Axis) -> AnyView {
        // A line of no length with round ends is a dot.
        let apart = self.is_dots();
        let path = |points: &mut dyn Iterator<Item = (f64, f64)>| {
            points.enumerate().fold(String::new(), |mut path, (index, point)| {
                let (verb, end) =
                    if apart { ('M', "h0") } else { (if index == 0 { 'M' } else { 'L' }, "") };
                let _ = write!(
                    path,
                    "{verb}{:.2} {:.2}{end}",
                    x.place(point.0),
                    100.0 - y.place(point.1)
                );
                path
            })
        };
        let edges = || self.points.iter().zip(&self.band);
        let lower = edges().map(|(point, band)| (point.0, band.0));
        let band = path(&mut lower.chain(edges().rev().map(|(point, band)| (point.0, band.1))));
        let class = match self.form {
            Form::Faded => "faded",
            Form::Dots => "dots",
            Form::Haloes => "dots haloes",
            Form::Line if apart => "line dot",
            Form::Line => "line",
        };
        view! { <g data-pen=self.pen.name()><path class="band" d=band /><path class=class d=path(&mut self.points.iter().copied()) /></g> }.into_any()
    }
}
