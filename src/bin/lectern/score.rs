//! `lectern score`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use burn::tensor::Device;
use lectern::data::table::{self, Table};
use lectern::lab::questions::Scorer;
use lectern::spec::{Judgement, MAX_CHECKPOINT_BYTES};
use serde::Serialize;

use crate::disk::{self, Cache};
use crate::output::{Output, bar};

#[derive(clap::Args)]
pub struct Arguments {
    /// The questions, each in quotes
    #[arg(required_unless_present = "file")]
    text: Vec<String>,
    /// A CSV or TSV file with a column "question_text", or a .txt file with a question a line
    #[arg(long, value_name = "TABLE", conflicts_with = "text")]
    file: Option<PathBuf>,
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
        None => Scorer::shipped(&Cache::locate(), device).await?,
    };
    let table;
    let texts: Vec<&str> = match &arguments.file {
        Some(path) => {
            table = Table::read(&path.display().to_string(), &disk::read(path, table::MAX_BYTES)?)?;
            ensure!(table.texts().len() > 0, "{} holds no questions.", path.display());
            table.texts().collect()
        }
        None => arguments.text.iter().map(String::as_str).collect(),
    };

    let bar = bar("Scoring", texts.len() as u64, "{pos}/{len}");
    for texts in texts.chunks(4096) {
        let judgements = scorer.judge(texts).await?;
        bar.suspend(|| {
            texts
                .iter()
                .zip(&judgements)
                .try_for_each(|(text, judgement)| print(text, judgement, output))
        })?;
        bar.inc(texts.len() as u64);
    }
    Ok(())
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
    let verdict = if line.insincere == Some(true) { "insincere" } else { "sincere" };
    match judgement.score {
        Ok(score) => output.line(&line, format_args!("{score:.3}  {verdict:9}  {shown}")),
        Err(reason) => output.line(&line, format_args!("cannot judge      {shown}  ({reason})")),
    }
}
