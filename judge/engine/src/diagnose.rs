//! From how a run ended to a verdict, and the words that explain it.

use problem::text::{Keep, excerpt};
use problem::{Limits, Size, Time};
use rustix::io::Errno;
use rustix::process::Signal;
use sandbox::Ending;

use crate::build::executable::loaded_bytes;
use crate::execute::wall_limit;
use crate::{Outcome, Program, Verdict};

const STDERR_LINES: usize = 12;
/// A runtime's last words are looked for in this many last lines.
const LAST_WORDS_LINES: usize = 60;

const SIGNALS: [(Signal, &str, &str); 10] = [
    (
        Signal::SEGV,
        "SIGSEGV",
        "usually an index out of bounds, a null pointer or endless recursion",
    ),
    (
        Signal::ABORT,
        "SIGABRT",
        "usually a failed assertion, an uncaught exception or a damaged heap",
    ),
    (Signal::FPE, "SIGFPE", "usually an integer division by zero"),
    (
        Signal::ILL,
        "SIGILL",
        "usually undefined behaviour, such as a function that lacks its return",
    ),
    (
        Signal::TRAP,
        "SIGTRAP",
        "usually undefined behaviour that the compiler turned into a trap",
    ),
    (
        Signal::BUS,
        "SIGBUS",
        "usually a misaligned or invalid address",
    ),
    (
        Signal::SYS,
        "SIGSYS",
        "it made a system call of another architecture",
    ),
    (
        Signal::PIPE,
        "SIGPIPE",
        "it wrote to a pipe that nothing reads",
    ),
    (
        Signal::KILL,
        "SIGKILL",
        "usually sent by the program itself",
    ),
    (
        Signal::TERM,
        "SIGTERM",
        "usually sent by the program itself",
    ),
];

/// What happened, to follow a subject such as "the compiler".
pub fn describe(ending: Ending, limits: Limits) -> String {
    match ending {
        Ending::Exited(status) => format!("exited with status {status}"),
        Ending::Signaled(number) => match SIGNALS.iter().find(|known| known.0.as_raw() == number) {
            Some((_, name, cause)) => format!("was killed by {name}: {cause}"),
            None => format!("was killed by signal {number}"),
        },
        Ending::CpuLimit => format!("used more than {} of CPU time", limits.time),
        Ending::WallLimit => format!(
            "was idle, sleeping or waiting for input, until it was stopped after {}",
            Time(wall_limit(limits.time))
        ),
        Ending::MemoryLimit => format!("needed more than {} of memory", limits.memory),
        Ending::AllocationRefused(bytes) => {
            format!(
                "asked for {} at once; the limit is {}",
                Size(bytes),
                limits.memory
            )
        }
        Ending::OutputLimit => format!("wrote more than {} of output", limits.output),
        Ending::TaskLimit => "started too many threads or processes".into(),
        Ending::NotStarted(errno) => {
            format!("cannot start: {}", std::io::Error::from_raw_os_error(errno))
        }
        Ending::Disturbed => "was held up by a busy host".into(),
        Ending::Stopped => "was interrupted".into(),
    }
}

/// Whether the end of standard error holds one of these, where `\n` also matches at its start.
fn says(stderr: &str, phrases: &[String]) -> bool {
    let start = stderr
        .rmatch_indices('\n')
        .nth(LAST_WORDS_LINES)
        .map_or(0, |(index, _)| index);
    let end = format!("\n{}", &stderr[start..]);
    phrases.iter().any(|phrase| end.contains(phrase))
}

/// Whether a tool that exited did so through a panic or an uncaught exception.
pub fn crashed(program: &Program, status: i32, stderr: &str) -> bool {
    // After a verdict, the message may quote whatever the contestant printed.
    if status == 0
        || ["wrong answer ", "wrong output format "]
            .iter()
            .any(|start| stderr.starts_with(start))
    {
        return false;
    }
    let language = &program.language;
    // A language without words for a crash dies of a signal instead.
    let has_words = !language.crash.is_empty();
    (language.is_executable() && script_failed(status, stderr))
        || (has_words && says(stderr, &language.out_of_memory))
        || language
            .crash
            .iter()
            .any(|phrase| format!("\n{stderr}").contains(phrase))
}

/// Whether a shell could not run a command, or complains of a line of its script.
fn script_failed(status: i32, stderr: &str) -> bool {
    let is_complaint = |line: &str| {
        let after_path = line
            .split_once("/main: ")
            .filter(|(path, _)| path.starts_with('/') && !path.contains(' '));
        after_path.is_some_and(|(_, rest)| {
            rest.trim_start_matches("line ")
                .starts_with(|c: char| c.is_ascii_digit())
        }) || line.contains(": can't open file '")
    };
    matches!(status, 126 | 127) || stderr.lines().any(is_complaint)
}

/// The message, followed by the end of standard error if there is any.
pub fn with_stderr(message: String, stderr: &str) -> String {
    match excerpt(stderr.trim_start_matches('\n'), Keep::End, STDERR_LINES) {
        end if end.is_empty() => message,
        end => format!("{message}\nstandard error:\n{end}"),
    }
}

/// The verdict on a submission's run, unless it ended well and its output is to decide.
pub fn verdict(program: &Program, ending: Ending, stderr: &str, limits: Limits) -> Option<Outcome> {
    let ready_made = program.language.is_executable();
    let mut why = describe(ending, limits);
    let verdict = match ending {
        Ending::Exited(0) => return None,
        Ending::CpuLimit | Ending::WallLimit => Verdict::TimeLimit,
        Ending::MemoryLimit | Ending::AllocationRefused(_) => Verdict::MemoryLimit,
        Ending::OutputLimit => Verdict::OutputLimit,
        Ending::TaskLimit => Verdict::RuntimeError,
        Ending::NotStarted(errno)
            if ready_made
                && [Errno::NOENT, Errno::NOEXEC, Errno::INVAL]
                    .contains(&Errno::from_raw_os_error(errno)) =>
        {
            why += "; is its loader or interpreter missing?";
            Verdict::CompileError
        }
        Ending::NotStarted(_) | Ending::Disturbed | Ending::Stopped => Verdict::JudgeError,
        Ending::Exited(1 | 127) if ready_made && loader_failed(stderr) => {
            why = "cannot start: it needs a library that this host lacks".into();
            Verdict::CompileError
        }
        Ending::Exited(_) | Ending::Signaled(_)
            if says(stderr, &program.language.out_of_memory) =>
        {
            why = format!("ran out of memory; the limit is {}", limits.memory);
            Verdict::MemoryLimit
        }
        Ending::Exited(_) | Ending::Signaled(_) => match unloadable(program, limits) {
            Some(size) => {
                why = format!(
                    "has {size} of global arrays; the limit is {}",
                    limits.memory
                );
                Verdict::MemoryLimit
            }
            None => Verdict::RuntimeError,
        },
    };
    if let Some(ceiling) = crate::stack_ceiling().filter(|&ceiling| ceiling < limits.memory)
        && ending == Ending::Signaled(Signal::SEGV.as_raw())
    {
        why += &format!(
            "\nnote: the judge was started with stacks limited to {ceiling}; see `judge doctor`"
        );
    }
    Some(Outcome::new(
        verdict,
        with_stderr(format!("the program {why}"), stderr),
    ))
}

fn loader_failed(stderr: &str) -> bool {
    let first = stderr.lines().next().unwrap_or_default();
    first.contains(": error while loading shared libraries: ")
        || first.contains("' not found (required by ")
}

/// The size of a binary that the kernel cannot even map, which ends in SIGSEGV during `exec`.
fn unloadable(program: &Program, limits: Limits) -> Option<Size> {
    let size = Size(loaded_bytes(&program.dir.join("main")));
    (size > limits.memory && sandbox::host_refuses_allocation(size.0)).then_some(size)
}
