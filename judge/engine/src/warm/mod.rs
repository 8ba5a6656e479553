//! Runs one program many times in a box that stays warm, through a fork server as in AFL.
//!
//! Runs in such a box share it, and their measurements come from inside it. So they never give a
//! verdict. They only sift out the inputs on which nothing happens; the rest need a fresh box.
//!
//! A request is three 32-bit numbers, then words with a zero byte after each, and the input. The
//! numbers are the length of the words, that of the input, and the CPU time in microseconds after
//! which the run is ended, or 0. The first word is `NAME=VALUE` for the environment, or empty, and
//! the others are arguments. A response is four 32-bit numbers, then the output. The numbers are the
//! wait status, the CPU time in microseconds, the peak memory in KiB, and the output's length. Bit 16
//! of the status is set if the program left a file, and bit 17 if it wrote over 16 MiB. All numbers
//! are in the host's byte order.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use problem::{LimitOverrides, Limits, Problem, Test};
use sandbox::Service;

use crate::compile::build_helper;
use crate::engine::Engine;
use crate::limits::sandbox_limits;
use crate::program::Program;

const C_SERVER: &str = include_str!("fork_server.c");
const PYTHON_SERVER: (&str, &str) = (".judge-server", include_str!("fork_server.py"));
/// A box's limit on CPU time is for all of its runs, so it is replaced after this long.
const MAX_BOX_TIME: Duration = Duration::from_secs(30);
/// The bits of a response's status that are a wait status.
const WAIT_STATUS_MASK: u64 = 0xffff;
const LEFT_FILE: u64 = 1 << 16;
const SIGPROF: u64 = 27;
/// A program whose box fails or is in doubt so many times in a row is better run in fresh ones.
const MAX_DOUBTS: u32 = 5;

#[derive(Clone, Copy, Debug, Default)]
pub struct WarmRequest<'a> {
    pub args: &'a [String],
    /// The name and the value of an environment variable. Give it in all runs or in none.
    pub env: Option<(&'a str, &'a str)>,
    pub input: &'a [u8],
    /// The CPU time after which the run is ended. Unlike the limits, this keeps the box.
    pub timeout: Option<Duration>,
}

#[derive(Debug)]
pub enum WarmRun {
    /// The program ended normally, and well within its limits.
    Finished {
        output: Vec<u8>,
        cpu: Duration,
    },
    /// The program exited with this status, which is not 0, or else by a signal.
    Failed(Option<u8>),
    TimedOut,
    /// Only a fresh box can tell what the program does.
    Unknown,
}

pub struct WarmExecutor<'a> {
    engine: &'a Engine,
    program: &'a Program,
    limits: Limits,
    hidden: Vec<PathBuf>,
    service: Option<(Service<'a>, Instant)>,
    doubts: u32,
}

impl Engine {
    pub fn warm_executor<'a>(
        &'a self,
        program: &'a Program,
        limits: Limits,
        hidden: Vec<PathBuf>,
    ) -> WarmExecutor<'a> {
        WarmExecutor {
            engine: self,
            program,
            limits,
            hidden,
            service: None,
            doubts: 0,
        }
    }
}

impl<'a> WarmExecutor<'a> {
    /// Whether the program is a script that Python's fork server can load once for all runs.
    fn is_python(&self) -> bool {
        let language = &self.program.language;
        language
            .tool_run
            .iter()
            .any(|word| word == "{python_launcher}")
            && self
                .program
                .run
                .last()
                .is_some_and(|word| word == "{program}/{main}")
    }

    fn start(&self) -> Result<Service<'a>> {
        let Self {
            engine,
            program,
            limits,
            ..
        } = *self;
        let language = &program.language;
        let mut resource_limits =
            sandbox_limits(limits, language.extra_memory(), language.threads + 1);
        resource_limits.cpu += MAX_BOX_TIME;
        resource_limits.wall += MAX_BOX_TIME;
        let server = (!self.is_python())
            .then(|| build_helper(engine, C_SERVER, &[]).context("there is no C compiler"));
        let server = server.transpose()?;
        let (runner, mut command) = engine.start_runner(
            program,
            limits,
            resource_limits,
            &self.hidden,
            server.clone(),
        )?;
        let mut files = Vec::from_iter(
            program
                .data
                .iter()
                .map(|file| (file.path.as_path(), &file.bytes[..])),
        );
        if let Some(server) = server {
            command.argv.insert(0, server.into());
        } else {
            // The server takes the place of any launcher, before the script.
            let (name, text) = PYTHON_SERVER;
            let script = command.argv.pop();
            command.argv.truncate(
                command.argv.len()
                    - usize::from(program.run.iter().any(|word| word == "{python_launcher}")),
            );
            command.argv.extend([name.into()].into_iter().chain(script));
            files.push((Path::new(name), text.as_bytes()));
        }
        runner.into_service(&command, &files)
    }

    fn exchange(&self, service: &mut Service, request: WarmRequest) -> io::Result<WarmRun> {
        let limits = self.limits;
        let deadline = Instant::now() + limits.time.0;
        let give_up = &|| Instant::now() > deadline || self.engine.is_cancelled();
        let variable = request.env.map(|(name, value)| format!("{name}={value}"));
        let variable = variable.unwrap_or_default();
        let words = [&variable].into_iter().chain(request.args);
        let words = Vec::from_iter(words.flat_map(|word| word.bytes().chain([0])));
        let timeout = request.timeout.unwrap_or_default().as_micros();
        let mut message = Vec::new();
        for number in [words.len() as u128, request.input.len() as u128, timeout] {
            message.extend(
                u32::try_from(number)
                    .map_err(io::Error::other)?
                    .to_ne_bytes(),
            );
        }
        service.send(&[&message, &words, request.input].concat(), give_up)?;
        let mut head = [[0; 4]; 4];
        service.receive(head.as_flattened_mut(), give_up)?;
        let [status, micros, kib, length] = head.map(|bytes| u64::from(u32::from_ne_bytes(bytes)));
        let cpu = Duration::from_micros(micros);
        let is_clear = status == 0
            && cpu * 2 <= limits.time.0
            && (kib << 10) * 2 <= limits.memory.0 + self.program.language.extra_memory().0
            && length <= limits.output.0;
        Ok(match status & (WAIT_STATUS_MASK | LEFT_FILE) {
            0 if is_clear => {
                let mut output = vec![0; length as usize];
                service.receive(&mut output, give_up)?;
                WarmRun::Finished { output, cpu }
            }
            SIGPROF => WarmRun::TimedOut,
            status @ 1..=WAIT_STATUS_MASK => {
                let [signal, exit_status, ..] = status.to_le_bytes();
                WarmRun::Failed((signal == 0).then_some(exit_status))
            }
            _ => WarmRun::Unknown,
        })
    }

    pub fn run(&mut self, request: WarmRequest) -> WarmRun {
        if self.doubts >= MAX_DOUBTS {
            return WarmRun::Unknown;
        }
        self.doubts += 1;
        let running = self.service.take();
        let running = running.filter(|(_, started)| started.elapsed() < MAX_BOX_TIME);
        let start = || Some((self.start().ok()?, Instant::now()));
        let Some((mut service, started)) = running.or_else(start) else {
            return WarmRun::Unknown;
        };
        let run = (self.exchange(&mut service, request)).unwrap_or(WarmRun::Unknown);
        // After any doubt the box is dropped, with whatever the run has left in it.
        if !matches!(run, WarmRun::Unknown) {
            self.service = Some((service, started));
            self.doubts = 0;
        }
        run
    }

    /// The program's output, or `None` if it did not end normally and well within its limits.
    pub fn output(&mut self, args: &[String], input: &[u8]) -> Option<Vec<u8>> {
        let request = WarmRequest {
            args,
            input,
            ..WarmRequest::default()
        };
        match self.run(request) {
            WarmRun::Finished { output, .. } => Some(output),
            _ => None,
        }
    }
}

/// Whether a test is one run from standard input to standard output under the usual limits, which
/// is all that a warm box can do.
pub fn suits_warm_box(problem: &Problem, test: &Test) -> bool {
    let judging = &problem.judging;
    judging.input_file.is_none()
        && judging.output_file.is_none()
        && problem.has_standalone_outputs()
        && test.settings.files.is_empty()
        && test.settings.limits == LimitOverrides::default()
}
