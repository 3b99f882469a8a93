//! Downloads that survive a bad network: they resume where they broke off, in this run or the next.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use flate2::read::GzDecoder;
use lectern::{data::public::sha256, spec::Source};
use ureq::Agent;

use super::manifest;
use crate::output::bar;

/// Giving up takes this many attempts in a row that bring nothing new.
const ATTEMPTS: u32 = 3;
const PATIENCE: Duration = Duration::from_secs(20);
/// An archive's own size is not pinned, so it gets this limit.
const MAX_ARCHIVE_BYTES: u64 = 1_000_000_000;

fn source(entry: &Source) -> (&str, Option<&str>) {
    entry.source.split_once('#').map_or((&entry.source, None), |(url, member)| (url, Some(member)))
}

/// Where a download grows, away from the data that is in use.
fn partial(entry: &Source, downloads: &Path) -> PathBuf {
    downloads.join(sha256(source(entry).0.as_bytes()))
}

/// Forgets a download, whole or not.
pub fn discard(entry: &Source, downloads: &Path) {
    let _ = fs::remove_file(partial(entry, downloads));
}

/// The entry's bytes, verified. A download with the wrong hash is started afresh, once.
pub fn fetch(entry: &Source, downloads: &Path) -> Result<Vec<u8>> {
    let ((url, member), path) = (source(entry), partial(entry, downloads));
    let unpack = || match member {
        None => manifest::open(entry, &path),
        Some(member) => {
            let mut archive = tar::Archive::new(GzDecoder::new(File::open(&path)?));
            let mut files = archive.entries()?.map_while(Result::ok);
            let file = files.find(|file| file.path().is_ok_and(|path| path == Path::new(member)));
            manifest::verify(entry, file.with_context(|| format!("the archive has no {member}"))?)
        }
    };
    let mut result = unpack();
    for _ in 0..2 {
        if result.is_err() {
            let limit = if member.is_some() { MAX_ARCHIVE_BYTES } else { entry.bytes };
            download(url, &path, limit, &entry.file)
                .with_context(|| format!("{} cannot be downloaded", entry.file))?;
            result = unpack().inspect_err(|_| discard(entry, downloads));
        }
    }
    result
}

fn length(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

/// Tries for as long as the file grows.
fn download(url: &str, path: &Path, limit: u64, label: &str) -> Result<()> {
    let (mut longest, mut failures, mut patience) = (length(path), 0, PATIENCE);
    loop {
        let clock = std::time::Instant::now();
        let Err(error) = attempt(url, path, limit, patience, label) else {
            return Ok(());
        };
        failures = if length(path) > longest { 0 } else { failures + 1 };
        if failures == ATTEMPTS {
            return Err(error);
        }
        // A slow host that cannot resume has to be given the time to send everything at once.
        if failures == 0 && clock.elapsed() >= patience {
            patience *= 2;
        }
        longest = longest.max(length(path));
        std::thread::sleep(Duration::from_millis(250) * failures);
    }
}

fn attempt(url: &str, path: &Path, limit: u64, patience: Duration, label: &str) -> Result<()> {
    let config = Agent::config_builder().http_status_as_error(false).accept_encoding("identity");
    let config = config
        .timeout_connect(Some(PATIENCE))
        .timeout_recv_response(Some(patience))
        .timeout_recv_body(Some(patience));
    let have = length(path);
    let response =
        config.build().new_agent().get(url).header("Range", format!("bytes={have}-")).call()?;
    let start = match response.status().as_u16() {
        200 => 0,
        206 => have,
        // There is nothing after what we have.
        416 => return Ok(()),
        _ => bail!("the host answered {}", response.status()),
    };
    let mut file = File::options().create(true).write(true).truncate(false).open(path)?;
    file.set_len(start)?;
    io::Seek::seek(&mut file, io::SeekFrom::End(0))?;

    let body = response.into_body();
    let bar = bar(label, start + body.content_length().unwrap_or(0), "{bytes}/{total_bytes}")
        .with_position(start);
    io::copy(
        &mut bar.wrap_read(body.into_reader().take((limit + 1).saturating_sub(start))),
        &mut file,
    )?;
    Ok(())
}
