//! Zips and tarballs, unpacked within a limit.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

/// Why an archive gives no files. Each message follows the file's name.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum ArchiveError {
    #[error("unpacks to over {} MB. Use a part of it.", .0 / 1_000_000)]
    TooLarge(usize),
    #[error("is an archive that cannot be unpacked ({0}).")]
    Damaged(#[from] io::Error),
}

/// Whether these bytes are a zip, or packed with gzip.
pub fn is_packed(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\x1f\x8b")
}

/// Whether a file is one that an operating system left behind.
pub fn is_litter(path: &str) -> bool {
    let litter = |part: &str| {
        part.starts_with('.') && part.len() > 2
            || matches!(part, "__MACOSX" | "Thumbs.db" | "desktop.ini")
    };
    path.split('/').any(litter)
}

/// Hands each file's path and bytes to `visit`, for as long as that says to go on. No more than `limit`
/// bytes are ever unpacked, whatever the archive claims.
pub fn unpack(
    name: &str,
    bytes: &[u8],
    limit: usize,
    mut visit: impl FnMut(&str, Vec<u8>) -> bool,
) -> Result<(), ArchiveError> {
    let mut room = limit as u64;
    let mut take = |path: &str, claimed: u64, file: &mut dyn Read| {
        if claimed > room {
            return Err(ArchiveError::TooLarge(limit));
        }
        let mut content = Vec::with_capacity(claimed as usize);
        file.take(room + 1).read_to_end(&mut content)?;
        room = room.checked_sub(content.len() as u64).ok_or(ArchiveError::TooLarge(limit))?;
        Ok(is_litter(path) || visit(path, content))
    };
    if bytes.starts_with(b"PK") {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(io::Error::from)?;
        if zip.decompressed_size().is_some_and(|size| size > limit as u128) {
            return Err(ArchiveError::TooLarge(limit));
        }
        for index in 0..zip.len() {
            let mut file = zip.by_index(index).map_err(io::Error::from)?;
            let path = String::from_utf8_lossy(file.name_raw()).replace('\\', "/");
            if !path.ends_with('/') && !take(&path, file.size(), &mut file)? {
                break;
            }
        }
    } else if [".tar.gz", ".tgz"].iter().any(|ending| name.to_lowercase().ends_with(ending)) {
        for file in tar::Archive::new(MultiGzDecoder::new(bytes)).entries()? {
            let mut file = file?;
            let path = String::from_utf8_lossy(&file.path_bytes()).into_owned();
            if !path.ends_with('/') && !take(&path, file.size(), &mut file)? {
                break;
            }
        }
    } else {
        take(
            name.trim_end_matches(".gz").rsplit('/').next().unwrap_or(name),
            0,
            &mut MultiGzDecoder::new(bytes),
        )?;
    }
    Ok(())
}
