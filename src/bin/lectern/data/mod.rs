//! `lectern data`: other people's files, pinned by hash, fetched and cut into shards.

mod download;
mod manifest;
mod shards;

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lectern::data::{CATALOGUE, Store};
use lectern::spec::{Source, Subject};
use serde::Serialize;

use crate::disk::{self, Cache};
use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The sets to install: quora, news, reviews, acoustic, checkpoints, cifar10. The default is all
    set: Vec<String>,
    /// Copy the files from this folder instead of downloading them
    #[arg(long, value_name = "DIR", env = "LECTERN_DATA")]
    from: Option<PathBuf>,
    /// A manifest to use in place of the built-in one, for a mirror
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
}

#[derive(Serialize)]
struct Line<'a> {
    set: &'a str,
    installed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub async fn run(arguments: &Arguments, output: Output) -> Result<()> {
    let entries = manifest::read(arguments.manifest.as_deref())?;
    let sets: Vec<&[Source]> = entries.chunk_by(|a, b| a.set() == b.set()).collect();
    let names: Vec<&str> = sets.iter().map(|set| set[0].set()).collect();
    if let Some(unknown) = arguments.set.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("There is no data set “{unknown}”. The sets are {}.", names.join(", "));
    }

    let cache = Cache::locate();
    let downloads = cache.0.join("downloads");
    fs::create_dir_all(&downloads)
        .with_context(|| format!("{} cannot be made", downloads.display()))?;
    // A second `lectern data` waits here, so that two never write to one download.
    let lock = File::create(cache.0.join("data.lock"))?;
    lock.lock()?;

    let mut catalogue = (&cache as &dyn Store).catalogue().await.unwrap_or_default();
    let is_text = |entry: &&Source| Subject::Texts.sets().iter().any(|set| set.id() == entry.set());
    catalogue.sources = entries.iter().filter(is_text).cloned().collect();
    let mut missing = Vec::new();
    for (set, name) in sets.into_iter().zip(names) {
        if !arguments.set.is_empty() && !arguments.set.iter().any(|wanted| wanted == name) {
            continue;
        }
        let installed = install(set, &cache.0, arguments.from.as_deref(), &downloads)
            .and_then(|()| shards::cut(name, &cache.0, &mut catalogue));
        disk::write(&cache.0.join(CATALOGUE), &serde_json::to_vec(&catalogue)?)?;
        let line = Line {
            set: name,
            installed: installed.is_ok(),
            reason: installed.err().map(|error| format!("{error:#}")),
        };
        match &line.reason {
            None => output.line(
                &line,
                format_args!("{name}: installed in {}", cache.0.join("data").display()),
            )?,
            Some(reason) => output.line(&line, format_args!("{name}: missing: {reason}"))?,
        }
        missing.extend((!line.installed).then_some(name));
    }
    ensure!(
        missing.is_empty(),
        "Missing data sets: {}. Run this again when online, or give a local copy with --from. Lectern works without them.",
        missing.join(", ")
    );
    Ok(())
}

/// Makes sure that every file of a set is in place. A file gets its name only after its hash is checked.
fn install(set: &[Source], cache: &Path, from: Option<&Path>, downloads: &Path) -> Result<()> {
    for entry in set {
        let target = cache.join("data").join(&entry.file);
        if manifest::open(entry, &target).is_ok() {
            continue;
        }
        let bytes = match from {
            Some(folder) => manifest::open(entry, &folder.join(&entry.file))?,
            None => download::fetch(entry, downloads)?,
        };
        disk::write(&target, &bytes)?;
    }
    set.iter().for_each(|entry| download::discard(entry, downloads));
    Ok(())
}
