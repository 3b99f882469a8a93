//! `lectern data` against a server on the loopback address.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::mpsc;

use sha2::{Digest, Sha256};
use tempfile::{TempDir, tempdir};

use crate::{Ran, lectern};

/// How the server treats one request.
#[derive(Clone, Copy)]
enum Serve {
    Whole,
    /// Hangs up after this many bytes.
    Cut(usize),
    IgnoringRange,
    Corrupt,
    Unavailable,
}

fn content() -> Vec<u8> {
    (0..10_000_u32).map(|i| (i * i % 251) as u8).collect()
}

/// Answers one request for each entry of `plan`, then closes. Gives its URL, and each request's first byte.
fn server(body: Vec<u8>, plan: &[Serve]) -> (String, mpsc::Receiver<usize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, plan) = (format!("http://{}/file", listener.local_addr().unwrap()), plan.to_vec());
    let (log, starts) = mpsc::channel();
    std::thread::spawn(move || {
        for serve in plan {
            let mut stream = listener.accept().unwrap().0;
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .collect();
            let range = |line: &String| {
                line.to_lowercase()
                    .strip_prefix("range: bytes=")?
                    .trim_end_matches('-')
                    .parse()
                    .ok()
            };
            let start: usize = head.iter().find_map(range).unwrap_or(0);
            let _ = log.send(start);
            let (status, rest) = match serve {
                Serve::Whole | Serve::Cut(_) => (206, body[start..].to_vec()),
                Serve::IgnoringRange => (200, body.clone()),
                Serve::Corrupt => (200, b"<html>Please log in</html>".to_vec()),
                Serve::Unavailable => (503, Vec::new()),
            };
            write!(
                stream,
                "HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                rest.len()
            )
            .unwrap();
            stream
                .write_all(if let Serve::Cut(count) = serve { &rest[..count] } else { &rest })
                .unwrap();
        }
    });
    (url, starts)
}

/// A cache, with a manifest in which each of these files has `content()`.
fn cache(files: &[(&str, &str)]) -> TempDir {
    let hash: String = Sha256::digest(content()).iter().map(|byte| format!("{byte:02x}")).collect();
    let rows: String =
        files.iter().map(|(file, url)| format!("{file}\t10000\t{hash}\t{url}\n")).collect();
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("manifest.tsv"), format!("file\tbytes\tsha256\tsource\n{rows}"))
        .unwrap();
    folder
}

fn install(folder: &Path, more: &[&str]) -> Ran {
    lectern(folder, &[&["data", "--json", "--manifest", "manifest.tsv"], more].concat())
}

fn installed(folder: &Path, file: &str) -> Option<Vec<u8>> {
    fs::read(folder.join("data").join(file)).ok()
}

#[test]
fn a_broken_download_resumes_where_it_stopped() {
    let (url, starts) =
        server(content(), &[Serve::Cut(3000), Serve::Unavailable, Serve::Cut(4000), Serve::Whole]);
    let folder = cache(&[("toy/a", &url)]);
    assert_eq!(install(folder.path(), &[]).json()[0]["installed"], true);
    assert_eq!(starts.try_iter().collect::<Vec<_>>(), [0, 3000, 3000, 7000]);
    assert_eq!(installed(folder.path(), "toy/a"), Some(content()));
    assert_eq!(fs::read_dir(folder.path().join("downloads")).unwrap().count(), 0);
    // The server is gone by now, and is not needed.
    assert!(install(folder.path(), &[]).ok);
}

#[test]
fn a_failed_run_leaves_no_half_file_and_the_next_one_resumes() {
    let down = Serve::Unavailable;
    let (url, starts) = server(content(), &[Serve::Cut(3000), down, down, down, Serve::Whole]);
    let folder = cache(&[("toy/a", &url)]);
    install(folder.path(), &[]).assert_fails("Missing data sets: toy.");
    assert_eq!(installed(folder.path(), "toy/a"), None);
    assert!(install(folder.path(), &[]).ok);
    assert_eq!(starts.try_iter().last(), Some(3000));
}

#[test]
fn a_host_that_cannot_resume_or_first_sends_rubbish_still_works() {
    for plan in [[Serve::Cut(3000), Serve::IgnoringRange], [Serve::Corrupt, Serve::Whole]] {
        let folder = cache(&[("toy/a", &server(content(), &plan).0)]);
        assert!(install(folder.path(), &[]).ok);
        assert_eq!(installed(folder.path(), "toy/a"), Some(content()));
    }
}

#[test]
fn a_wrong_hash_is_never_installed_and_a_damaged_file_is_replaced() {
    let folder =
        cache(&[("toy/a", &server(content(), &[Serve::Corrupt, Serve::Corrupt, Serve::Whole]).0)]);
    assert!(install(folder.path(), &[]).out.contains("SHA-256"));
    assert_eq!(installed(folder.path(), "toy/a"), None);

    fs::create_dir_all(folder.path().join("data/toy")).unwrap();
    fs::write(folder.path().join("data/toy/a"), [0; 10_000]).unwrap();
    assert!(install(folder.path(), &[]).ok);
    assert_eq!(installed(folder.path(), "toy/a"), Some(content()));
}

#[test]
fn members_of_one_archive_take_one_download() {
    let mut archive =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for name in ["in/a", "in/b"] {
        let mut header = tar::Header::new_gnu();
        header.set_size(10_000);
        archive.append_data(&mut header, name, content().as_slice()).unwrap();
    }
    let (url, _) = server(archive.into_inner().unwrap().finish().unwrap(), &[Serve::Whole]);
    let folder = cache(&[("toy/a", &format!("{url}#in/a")), ("toy/b", &format!("{url}#in/b"))]);
    assert!(install(folder.path(), &[]).ok);
    assert_eq!(installed(folder.path(), "toy/b"), Some(content()));
}

#[test]
fn offline_it_names_the_missing_sets_and_takes_a_local_copy() {
    let (url, _) = server(content(), &[Serve::Unavailable; 9]);
    let folder = cache(&[("one/a", &url), ("two/a", &url), ("three/a", &url)]);
    install(folder.path(), &[]).assert_fails("Missing data sets: one, two, three.");

    for (set, bytes) in [("one", content()), ("two", vec![1; 10_000])] {
        fs::create_dir_all(folder.path().join("copy").join(set)).unwrap();
        fs::write(folder.path().join("copy").join(set).join("a"), bytes).unwrap();
    }
    install(folder.path(), &["--from", "copy"]).assert_fails("Missing data sets: two, three.");
    assert_eq!(installed(folder.path(), "one/a"), Some(content()));
    install(folder.path(), &["four"]).assert_fails("The sets are one, two, three.");
}
