//! `lectern score`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use lectern::data::own::{ScoredTable, Table};
use lectern::lab::texts::Scorer;
use lectern::spec::{Judgement, MAX_CHECKPOINT_BYTES, MAX_TABLE_BYTES, SHIPPED};
use serde::Serialize;

use crate::disk::{self, Cache};
use crate::output::{Output, bar};
use crate::own::ColumnNames;

/// Rows that are scored between two updates of the output.
const ROWS: usize = 4096;

#[derive(clap::Args)]
pub struct Arguments {
    /// The questions, each in quotes
    #[arg(required_unless_present = "file")]
    text: Vec<String>,
    /// A table (CSV, TSV, JSON Lines, xlsx), or a .txt file with a question a line
    #[arg(long, value_name = "TABLE", conflicts_with = "text")]
    file: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnNames,
    /// Write that table, with the scores beside it, to this CSV file instead of printing them
    #[arg(long, value_name = "FILE", requires = "file")]
    out: Option<PathBuf>,
    /// A model from `lectern train --out`, in place of the shipped one
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
}

#[derive(Serialize)]
struct Line<'a> {
    text: &'a str,
    score: Option<f32>,
    insincere: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    /// The end of an overlong text, which was not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    unread: Option<&'a str>,
}

pub async fn run(arguments: Arguments, device: &Device, output: Output) -> Result<()> {
    let scorer = match &arguments.weights {
        Some(path) => Scorer::from_file(&disk::read(path, MAX_CHECKPOINT_BYTES)?, device)
            .context(path.display().to_string())?,
        None => Scorer::load(SHIPPED, &Cache::locate(), device).await?,
    };
    if let Some(path) = &arguments.out {
        ensure!(
            !path.exists(),
            "{} is there already. Move it, or choose another name.",
            path.display()
        );
    }
    let read = |path: &PathBuf| {
        anyhow::Ok(Table::read(&path.display().to_string(), disk::read(path, MAX_TABLE_BYTES)?)?)
    };
    let table = arguments.file.as_ref().map(read).transpose()?;
    let table = table
        .as_ref()
        .map(|table| anyhow::Ok(ScoredTable::new(table, arguments.columns.find(table)?)?))
        .transpose()?;
    let texts = table
        .as_ref()
        .map_or_else(|| arguments.text.iter().map(String::as_str).collect(), ScoredTable::texts);
    ensure!(
        !texts.is_empty(),
        "{} holds no questions.",
        arguments.file.unwrap_or_default().display()
    );

    let (bar, mut csv) = (bar("Scoring", texts.len() as u64, "{pos}/{len}"), Vec::new());
    for (first, texts) in (0..).step_by(ROWS).zip(texts.chunks(ROWS)) {
        let judgements = scorer.judge(texts).await?;
        match table.as_ref().filter(|_| arguments.out.is_some()) {
            Some(table) => csv.extend(table.write(first, &judgements)),
            None => bar.suspend(|| {
                texts
                    .iter()
                    .zip(&judgements)
                    .try_for_each(|(text, judgement)| print(text, judgement, output))
            })?,
        }
        bar.inc(texts.len() as u64);
    }
    arguments.out.iter().try_for_each(|path| disk::write(path, &csv))
}

fn print(text: &str, judgement: &Judgement, output: Output) -> std::io::Result<()> {
    let line = Line {
        text,
        score: judgement.score.ok(),
        insincere: judgement.insincere(),
        reason: judgement.score.err().map(|reason| reason.to_string()),
        unread: judgement.cut.map(|cut| &text[cut..]),
    };
    let shown =
        judgement.cut.map_or(text.into(), |cut| format!("{}[too long: cut here]", &text[..cut]));
    let verdict = match (&judgement.class, line.insincere == Some(true)) {
        (None, true) => "insincere".into(),
        (None, false) => "sincere".into(),
        (Some(class), true) => class.clone(),
        (Some(class), false) => format!("not {class}"),
    };
    match judgement.score {
        Ok(score) => output.line(&line, format_args!("{score:.3}  {verdict:9}  {shown}")),
        Err(reason) => output.line(&line, format_args!("cannot judge      {shown}  ({reason})")),
    }
}
