//! Runs the `judge` binary as a user would, in a folder of the test's own.

// Each test binary uses only some of these helpers.
#![allow(dead_code)]

#[cfg(feature = "server")]
pub mod contest;
pub mod postgres;
pub mod running;
#[cfg(feature = "server")]
pub mod site;
mod template;
#[cfg(feature = "server")]
pub mod weak;
pub mod zipped;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use serde_json::Value;
use tempfile::TempDir;

/// Solves the problem that [`Folder::with_sum`] writes.
pub const SUM_C: &str = r#"#include <stdio.h>
int main(void) { long long a, b; if (scanf("%lld %lld", &a, &b) == 2) printf("%lld\n", a + b); }
"#;

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Whether a finding of `verify` says that a time limit is too tight or too loose.
pub fn is_about_time_margin(finding: &Value) -> bool {
    let message = finding["message"].as_str().unwrap();
    message.starts_with("the time limit is tight") || message.starts_with("the time limit is loose")
}

/// Runs `work` on each item, on this many threads. Cases that mostly sleep can so overlap.
pub fn for_each_parallel<T: Send>(items: Vec<T>, threads: usize, work: impl Fn(T) + Sync) {
    let items = Mutex::new(items.into_iter());
    let next = || items.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| std::iter::from_fn(&next).for_each(&work));
        }
    });
}

/// The exit status and the output of a command.
#[derive(Debug)]
pub struct CommandOutput {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl CommandOutput {
    /// Runs a command to its end with this standard input. A panic fails the test.
    pub fn run(command: &mut Command, stdin: &[u8]) -> Self {
        let piped = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        // The command may exit without reading its input.
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        let run = Self {
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        };
        assert!(run.status != 101, "{run:#?}");
        run
    }

    /// Each line of standard output as JSON.
    #[track_caller]
    pub fn lines(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{self:#?}"));
        self.stdout.lines().map(parse).collect()
    }

    /// The one line of standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        let mut lines = self.lines();
        assert_eq!(lines.len(), 1, "{self:#?}");
        lines.remove(0)
    }

    /// Asserts the exit status, and that each phrase was printed.
    #[track_caller]
    pub fn expect(&self, status: i32, phrases: &[&str]) -> &Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.status, status, "{all}");
        for phrase in phrases {
            assert!(all.contains(phrase), "no {phrase:?} in:\n{all}");
        }
        self
    }
}

/// A temporary working folder.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with the problem `sum`, which has two tests and this `problem.toml`, and `sum.c`.
    pub fn with_sum(config: &str) -> Self {
        let folder = Self::new();
        folder.write("sum/problem.toml", config);
        folder.write("sum/tests/sample/1.in", "1 2\n");
        folder.write("sum/tests/sample/1.ans", "3\n");
        folder.write("sum/tests/secret/1.in", "20 22\n");
        folder.write("sum/tests/secret/1.ans", "42\n");
        folder.write("sum.c", SUM_C);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command that runs in this folder, with the tests' shared cache and none of the user's
    /// settings.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env(
                "JUDGE_CACHE",
                Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
            )
            .env("JUDGE_PROBLEMS", repository().join("problems"))
            .env(
                "JUDGE_LANGUAGES",
                repository().join("judge/tests/common/languages.toml"),
            )
            .env_remove("JUDGE_SANDBOX")
            .env_remove("JUDGE_ACCOUNTING");
        command
    }

    /// `judge` with these arguments, which are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_judge"));
        command.args(arguments.split_whitespace());
        command
    }

    /// Runs `judge` with these arguments.
    pub fn judge(&self, arguments: &str) -> CommandOutput {
        CommandOutput::run(&mut self.command(arguments), b"")
    }
}
