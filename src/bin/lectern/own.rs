//! `--data`: a person's own files, read as the page reads them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use futures::future::LocalBoxFuture;
use lectern::data::Store;
use lectern::data::own::{self, Inbox, Table};
use lectern::spec::{Columns, DataSet, Experiment, MAX_PICTURE_BYTES, Model, Preview, Subject};

use crate::disk::{self, Cache};
use crate::output::printable;

/// The columns of a table, where the guess would be wrong.
#[derive(clap::Args)]
pub struct ColumnNames {
    /// The table's column of texts: its name, or its number from 1
    #[arg(long, value_name = "COLUMN")]
    text_column: Option<String>,
    /// Its column of labels
    #[arg(long, value_name = "COLUMN")]
    label_column: Option<String>,
}

impl ColumnNames {
    pub fn find(&self, table: &Table) -> Result<Columns> {
        let find = |name: &String| {
            let numbered = || {
                name.parse()
                    .ok()
                    .filter(|number| (1..=table.width()).contains(number))
                    .map(|number| number - 1)
            };
            table
                .cells(0)
                .position(|cell| cell.eq_ignore_ascii_case(name))
                .or_else(numbered)
                .with_context(|| format!("The table has no column “{name}”."))
        };
        let [text, label] =
            [&self.text_column, &self.label_column].map(|name| name.as_ref().map(find).transpose());
        Ok(Columns { text: text?, label: label? })
    }
}

/// The cache, and a data set that is only in memory.
pub struct WithOwn(Cache, HashMap<String, Vec<u8>>);

impl Store for WithOwn {
    fn find<'a>(&'a self, path: &'a str) -> LocalBoxFuture<'a, Result<Option<Vec<u8>>, String>> {
        match self.1.get(path) {
            Some(bytes) => Box::pin(std::future::ready(Ok(Some(bytes.clone())))),
            None => self.0.find(path),
        }
    }
}

/// Reads files or folders, says what they hold, and points the experiment at them.
pub fn read(
    paths: &[PathBuf],
    names: &ColumnNames,
    experiment: &mut Experiment,
) -> Result<WithOwn> {
    let subject = experiment.subject();
    let unlabelled = experiment.runs.iter().all(|run| matches!(run.model, Model::Autoencoder(_)));
    let (set, files) = match paths {
        [] => return Ok(WithOwn(Cache::locate(), HashMap::new())),
        [photo] if unlabelled && image::ImageFormat::from_path(photo).is_ok() => (
            DataSet::Photo,
            own::tiles(&photo.display().to_string(), &disk::read(photo, MAX_PICTURE_BYTES)?)?,
        ),
        _ => {
            let mut inbox = Inbox::new(subject);
            for path in paths {
                let name = std::path::absolute(path)?;
                let name = name.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
                add(&mut inbox, path, &name, subject == Subject::Pictures)?;
            }
            let columns = inbox.table().map(|table| names.find(table)).transpose()?;
            let (preview, files) = inbox.cut(columns.unwrap_or_default());
            describe(&preview).for_each(|line| eprintln!("{}", printable(&line)));
            (DataSet::Own, files.with_context(|| preview.refusal.unwrap_or_default())?)
        }
    };
    experiment.data = Some(set);
    Ok(WithOwn(Cache::locate(), files.indexed(set.kept(subject)).collect()))
}

fn add(inbox: &mut Inbox, path: &Path, name: &str, folders: bool) -> Result<()> {
    if !path.is_dir() {
        return Ok(inbox.add(name, disk::read(path, inbox.limit())?)?);
    }
    if !folders {
        bail!("{} is a folder, and this experiment takes one table.", path.display());
    }
    for entry in fs::read_dir(path).with_context(|| format!("{} cannot be read", path.display()))? {
        let entry = entry?;
        // A link to a folder could lead in a circle.
        if !(entry.file_type()?.is_symlink() && entry.path().is_dir()) {
            add(inbox, &entry.path(), &format!("{name}/{}", entry.file_name().display()), true)?;
        }
    }
    Ok(())
}

fn describe(preview: &Preview) -> impl Iterator<Item = String> {
    let column = |(role, column): (&str, Option<usize>)| {
        Some(format!("{role}: {}", preview.header[column?]))
    };
    let columns = [("Texts", preview.columns.text), ("Labels", preview.columns.label)]
        .into_iter()
        .filter_map(column);
    let classes: Vec<String> =
        preview.classes.iter().map(|(name, count)| format!("{name} ({count})")).collect();
    let classes = (!classes.is_empty()).then(|| format!("Classes: {}", classes.join(", ")));
    columns.chain(classes).chain(preview.skipped.iter().map(ToString::to_string))
}
