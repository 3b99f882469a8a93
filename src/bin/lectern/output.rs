//! Results go to standard output, for people or as JSON. Progress and notes go to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints one result in the form that was asked for.
    pub fn line(self, value: &impl Serialize, text: impl Display) -> io::Result<()> {
        let line =
            if self.json { serde_json::to_string(value)? } else { printable(&text.to_string()) };
        writeln!(io::stdout(), "{line}")
    }
}

/// Keeps text from a file from steering the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A bar that shows only on a terminal, and leaves nothing behind. `counts` is a part of its template.
pub fn bar(label: &str, length: u64, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!(
        "{{prefix}} {{wide_bar}} {counts}, {{eta}} left {{msg}}"
    ));
    let bar = ProgressBar::new(length).with_style(style.expect("a valid template"));
    bar.with_prefix(label.to_string()).with_finish(ProgressFinish::AndClear)
}
