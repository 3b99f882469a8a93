//! The `lectern` command, run as people run it.

mod data;
mod real_data;
mod usage;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

struct Ran {
    ok: bool,
    out: String,
    err: String,
}

impl Ran {
    /// Each line of a successful run's output.
    #[track_caller]
    fn json(&self) -> Vec<Value> {
        assert!(self.ok, "{}", self.err);
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn assert_fails(&self, cause: &str) {
        assert!(
            !self.ok && self.err.contains(cause) && !self.err.contains("panicked"),
            "{}{}",
            self.out,
            self.err
        );
    }
}

/// Runs in `folder`, which is the cache too.
fn lectern(folder: &Path, arguments: &[&str]) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lectern"));
    command
        .args(arguments)
        .current_dir(folder)
        .env_remove("LECTERN_DATA")
        .env("NO_PROXY", "127.0.0.1")
        .env("LECTERN_CACHE", folder);
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { ok: output.status.success(), out, err }
}
