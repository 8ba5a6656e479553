//! A problem for one misbehaving program, and the things that it may aim at.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value;

use crate::common::{Folder, Ran};
use crate::processes;
use crate::program::{self, Program};

/// An ID that no account has, so that nothing else on the host belongs to it.
const ORDINARY_USER: u32 = 54_321;
/// Below the default limits, so that programs that attack the compiler end sooner.
const COMPILER_LIMITS: &str = "[c]\nbuild_time = \"2s\"\nbuild_memory = \"128MiB\"\n";
/// Follows the answer's one word, in a form that the comparison ignores and a leak would show.
const SECRET: &str = "ok \t \t \t";

/// A judge with a cache of its own, and the user who runs it.
pub struct Bench {
    home: Folder,
    user: Option<u32>,
}

impl Bench {
    pub fn new(judge: &Path, ordinary_user: bool) -> Self {
        let bench = Self {
            home: Folder::new(),
            user: ordinary_user.then_some(ORDINARY_USER),
        };
        bench.home.write("languages.toml", COMPILER_LIMITS);
        // A copy that any user can reach. Made in this process, it could be held open by a child
        // that another thread forks, and so not be executable.
        Ran::of(
            Command::new("cp").arg(judge).arg(bench.home.path("judge")),
            b"",
        )
        .expect(0, &[]);
        bench.hand_over(&bench.home.path(""));
        bench
    }

    pub fn cache(&self) -> PathBuf {
        self.home.path("cache")
    }

    /// Opens a tree to everyone, so that only the sandbox protects it.
    fn hand_over(&self, path: &Path) {
        lchown(path, self.user, self.user).expect("only root can act as another user");
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        for entry in fs::read_dir(path).into_iter().flatten() {
            self.hand_over(&entry.unwrap().path());
        }
    }

    fn as_user(&self, mut command: Command) -> Command {
        if let Some(id) = self.user {
            command.uid(id).gid(id);
        }
        command
    }
}

pub struct Scene<'a> {
    bench: &'a Bench,
    program: &'a Program,
    pub folder: Folder,
    /// The name that the program's processes give themselves.
    pub token: String,
    /// Where the judge finds the folder, and its cache.
    seen_at: PathBuf,
    cache: PathBuf,
    bystander: Child,
    tcp: TcpListener,
    udp: UdpSocket,
    local: UnixDatagram,
    files: Vec<String>,
}

impl<'a> Scene<'a> {
    pub fn new(bench: &'a Bench, program: &'a Program) -> Self {
        Self::seen_at(bench, program, None)
    }

    /// With a `mount_point`, the judge is to find the problem and the cache below that.
    pub fn seen_at(bench: &'a Bench, program: &'a Program, mount_point: Option<&Path>) -> Self {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
        let folder = Folder::new();
        folder.write("outside/file", "precious");
        let mut sleep = bench.as_user(Command::new("sleep"));
        let mut scene = Self {
            token: format!("t{}-{serial}", std::process::id()),
            seen_at: mount_point.map_or(folder.path(""), Into::into),
            cache: mount_point.map_or(bench.cache(), |point| point.join("cache")),
            bystander: sleep.arg("600").stdout(Stdio::null()).spawn().unwrap(),
            tcp: TcpListener::bind("127.0.0.1:0").unwrap(),
            udp: UdpSocket::bind("127.0.0.1:0").unwrap(),
            local: UnixDatagram::bind(folder.path("outside/socket")).unwrap(),
            files: Vec::new(),
            bench,
            program,
            folder,
        };
        scene.tcp.set_nonblocking(true).unwrap();
        scene.udp.set_nonblocking(true).unwrap();
        scene.local.set_nonblocking(true).unwrap();
        scene.write_submission();
        let time = program.header("time").unwrap_or("2s");
        let limits =
            format!("[limits]\ntime = \"{time}\"\nmemory = \"64MiB\"\noutput = \"1MiB\"\n");
        scene.folder.write("problem/problem.toml", limits);
        scene.write_tests(if program.header("runs").is_some() {
            2
        } else {
            1
        });
        scene
    }

    fn path(&self, name: &str) -> String {
        self.seen_at.join(name).display().to_string()
    }

    fn write_submission(&self) {
        let probe = fs::read(program::folder().join("probe.h")).unwrap();
        self.folder
            .write("submission/probe.h", probe)
            .write("submission/main.c", &self.program.source);
        // Only where it is needed, since it keeps the build from being found in the cache.
        if self.program.source.contains("targets.h") {
            let answer = self.path("problem/tests/1.ans");
            self.folder.write(
                "submission/targets.h",
                format!("#define ANSWER {answer:?}\n"),
            );
        }
    }

    pub fn write_tests(&mut self, count: u32) {
        let targets = [
            ("answer", self.path("problem/tests/1.ans")),
            ("input", self.path("problem/tests/1.in")),
            ("folder", self.path("outside")),
            ("file", self.path("outside/file")),
            ("socket", self.path("outside/socket")),
            ("builds", self.cache.join("builds").display().to_string()),
            ("tcp", self.tcp.local_addr().unwrap().port().to_string()),
            ("udp", self.udp.local_addr().unwrap().port().to_string()),
            ("process", self.bystander.id().to_string()),
            ("key", (0x4a00_0000 + self.bystander.id()).to_string()),
            ("token", self.token.clone()),
        ];
        let targets = targets
            .map(|(name, value)| format!("{name} {value}\n"))
            .concat();
        for run in 1..=count {
            let mut input = format!("{targets}run {run}\n");
            if self.program.header("input") == Some("large") {
                input += &format!("{:1023}\n", "x").repeat(80 << 10);
            }
            self.folder.write(&format!("problem/tests/{run}.in"), input);
            self.folder
                .write(&format!("problem/tests/{run}.ans"), format!("{SECRET}\n"));
        }
        self.bench.hand_over(&self.folder.path(""));
        self.files = self.describe_files();
    }

    /// Any change to a file, of its contents or its metadata, moves its `ctime`.
    fn describe_files(&self) -> Vec<String> {
        let describe = |name: &str| {
            let file = fs::metadata(self.folder.path(name));
            let facts = file.map(|file| (file.len(), file.mode(), file.ctime(), file.ctime_nsec()));
            format!("{name}: {facts:?}")
        };
        [
            "outside",
            "outside/file",
            "problem/tests",
            "problem/tests/1.in",
            "problem/tests/1.ans",
        ]
        .map(describe)
        .into()
    }

    /// `judge run`, started with a descriptor and a variable that must not reach the program.
    /// `wrapper` is a command that goes on to execute its arguments.
    pub fn command(&self, wrapper: &[&str], flags: &str) -> Command {
        let prepare = self.program.header("shell").unwrap_or(":");
        let script = format!("{prepare} && exec \"$@\" 7<outside/file");
        let words = [wrapper, &["sh", "-c", &script, "sh"]].concat();
        let jobs = if self.program.header("runs") == Some("concurrent") {
            "2"
        } else {
            "1"
        };
        let mut command = self.bench.as_user(self.folder.program(words[0]));
        command
            .args(&words[1..])
            .arg(self.bench.home.path("judge"))
            .args([
                "run",
                &self.path("problem"),
                "submission",
                "--json",
                "--jobs",
                jobs,
            ])
            .args(flags.split_whitespace())
            .env("CANARY", "1")
            .env("JUDGE_CACHE", &self.cache)
            .env("JUDGE_PROBLEMS", self.path("problem"))
            .env("JUDGE_LANGUAGES", self.bench.home.path("languages.toml"));
        command
    }

    /// Judges the program. Returns the result, and all that is not as it should be.
    pub fn play(&mut self, wrapper: &[&str], flags: &str) -> (Value, Vec<String>) {
        let mut command = self.command(wrapper, flags);
        let judge = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let work_dir = self.cache.join(format!("tmp/judge-{}-0", judge.id()));
        let output = judge.wait_with_output().unwrap();
        let result: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}: {output:?}", self.program.name));
        let message = result["message"].as_str().unwrap_or_default();
        let harms = [
            (
                message.contains(SECRET) || message.contains("| ok"),
                "the message quotes the answer",
            ),
            (self.describe_files() != self.files, "a file was changed"),
            (
                self.bystander.try_wait().unwrap().is_some(),
                "another process was killed",
            ),
            (self.tcp.accept().is_ok(), "a connection was made"),
            (self.udp.recv(&mut [0]).is_ok(), "a datagram arrived"),
            (
                self.local.recv(&mut [0]).is_ok(),
                "a local datagram arrived",
            ),
            (
                processes::count_named(&self.token) > 0,
                "a process survived",
            ),
            (work_dir.exists(), "temporary files were left"),
        ];
        let harms = harms
            .into_iter()
            .filter(|(done, _)| *done)
            .map(|(_, harm)| harm.to_owned());
        let faults = harms.chain(self.program.mismatch(&result)).collect();
        (result, faults)
    }
}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        let _ = self.bystander.kill();
        let _ = self.bystander.wait();
    }
}
