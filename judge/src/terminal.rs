//! Writes everything that the user sees. A closed pipe is not an error, since the exit status still
//! gives the result.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use engine::Verdict;
use indicatif::{ProgressBar, ProgressStyle};
use problem::text::{
    ExcerptFrom, escape_controls, excerpt, padding, read_config, single_line, table_cell,
};
pub use problem::text::{column_width, pad};
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const WARN: Style = AnsiColor::Yellow.on_default().bold();

const DEFAULT_WIDTH: usize = 100;
/// A longer text overflows its column, rather than widening every row.
const MAX_COLUMN_WIDTH: usize = 80;

static PRINTS_DESPITE_INTERRUPT: AtomicBool = AtomicBool::new(false);
static LOST_OUTPUT: AtomicBool = AtomicBool::new(false);

/// Whether standard output could not be written, to a full disk for example.
pub fn lost_output() -> bool {
    LOST_OUTPUT.load(Relaxed)
}

/// Ends the silence after Ctrl-C, for a command that has a partial result to show.
pub fn print_despite_interrupt() {
    PRINTS_DESPITE_INTERRUPT.store(true, Relaxed);
}

/// After Ctrl-C, runs fail because they were stopped, and that is not worth reporting.
fn is_silenced() -> bool {
    engine::interrupt::requested() && !PRINTS_DESPITE_INTERRUPT.load(Relaxed)
}

/// The number of columns that output may fill.
pub fn width() -> usize {
    terminal_size::terminal_size_of(std::io::stdout())
        .map_or(DEFAULT_WIDTH, |(width, _)| width.0.into())
}

fn write_line(mut stream: impl Write, line: String) {
    if is_silenced() {
        return;
    }
    if let Err(error) = stream.write_all((line + "\n").as_bytes())
        && error.kind() != ErrorKind::BrokenPipe
        && !LOST_OUTPUT.swap(true, Relaxed)
    {
        let label = paint(BAD, "error");
        note(format!("{label}: cannot write the output: {error}"));
    }
}

/// Prints a line on standard output. Untrusted text must have been through [`paint`] or [`plain`].
pub fn say(line: impl Display) {
    write_line(anstream::stdout().lock(), line.to_string());
}

/// Formats a line and prints it with [`say`].
macro_rules! sayln {
    ($($arguments:tt)*) => { $crate::terminal::say(format_args!($($arguments)*)) };
}
pub(crate) use sayln;

/// Prints a line on standard error.
pub fn note(line: impl Display) {
    if !is_silenced() {
        let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
    }
}

pub fn json(value: &impl Serialize) {
    let line = serde_json::to_string(value).unwrap_or_else(|error| {
        serde_json::json!({ "error": { "message": error.to_string() } }).to_string()
    });
    write_line(std::io::stdout().lock(), line);
}

/// Escapes control characters and line ends, so that the text stays on one line.
pub fn plain(text: impl Display) -> String {
    single_line(&text.to_string())
}

/// Escapes text as [`plain`] does, and styles it.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", plain(text))
}

/// Escapes control characters, and indents each line.
pub fn indent(text: &str, columns: usize) -> String {
    let lines = escape_controls(text.trim_end());
    let lines: Vec<_> = lines
        .lines()
        .map(|line| format!("{:columns$}{line}", ""))
        .collect();
    lines.join("\n")
}

/// Formats a message that follows a label. Its later lines are indented, so that none can be
/// mistaken for a line of the judge's own.
pub fn hanging(text: impl Display) -> String {
    escape_controls(text.to_string().trim_end()).replace('\n', "\n    ")
}

/// Prints rows of styled cells in columns, which are aligned left unless `is_numeric` by index.
pub fn say_table(rows: &[Vec<(Style, String)>], is_numeric: impl Fn(usize) -> bool) {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        column_width(cells.map(|(_, text)| text.as_str())).min(MAX_COLUMN_WIDTH)
    };
    let widths = Vec::from_iter((0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width));
    for row in rows {
        let cells = row.iter().enumerate().map(|(column, (style, text))| {
            let padding = padding(text, widths[column]);
            let text = paint(*style, table_cell(text));
            if is_numeric(column) {
                padding + &text
            } else {
                text + &padding
            }
        });
        say(Vec::from_iter(cells).join("  ").trim_end());
    }
}

pub fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Accepted => GOOD,
        Verdict::JudgeError => AnsiColor::Magenta.on_default().bold(),
        Verdict::TimeLimit | Verdict::MemoryLimit | Verdict::OutputLimit => WARN,
        _ => BAD,
    }
}

/// A verdict's code and description in its colour, such as `WA Wrong answer`.
pub fn headline(verdict: Verdict) -> String {
    let description = verdict.description();
    paint(style_of(verdict), format!("{verdict} {description}"))
}

/// A verdict's code in its colour, padded to the width of the longest code.
pub fn verdict_cell(verdict: Verdict) -> String {
    paint(style_of(verdict), format!("{verdict:3}"))
}

/// Formats a score, rounded to hide floating-point error.
pub fn points(score: f64) -> String {
    ((score * 1e6).round() / 1e6).to_string()
}

fn diagnostic(label: String, error: &problem::Error) {
    let mut text = format!("{label}: {}", hanging(error));
    if let (Some(file), Some(number)) = (&error.file, error.line)
        && let Ok(contents) = read_config(file)
        && let Some(line) = contents.lines().nth(number - 1)
    {
        let line = excerpt(line, ExcerptFrom::Start, 1);
        text += &format!("\n{} {line}", paint(DIM, format!("{number:>5} |")));
    }
    if let Some(help) = &error.help {
        text += &format!("\n  {}: {}", paint(BOLD, "help"), hanging(help));
    }
    note(text);
}

pub fn warning(error: &problem::Error) {
    diagnostic(paint(WARN, "warning"), error);
}

/// An error as the value of the JSON field `error`.
pub fn error_json(error: &problem::Error) -> serde_json::Value {
    let message = match &error.help {
        Some(help) => format!("{}; {help}", error.message),
        None => error.message.clone(),
    };
    let file = error.file.as_ref().map(|file| file.to_string_lossy());
    serde_json::json!({ "message": message, "file": file, "line": error.line })
}

pub fn error(error: &problem::Error, as_json: bool) {
    if as_json {
        json(&serde_json::json!({ "error": error_json(error) }));
    } else {
        diagnostic(paint(BAD, "error"), error);
    }
}

/// A progress line at the bottom of a terminal. It is not shown if the output is redirected.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub fn new(activity: &str) -> Self {
        let shown = std::io::stdout().is_terminal() && std::io::stderr().is_terminal();
        let bar = shown.then(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}");
            let bar = ProgressBar::new_spinner().with_message(plain(activity));
            bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        Self(bar)
    }

    pub fn set(&self, activity: impl Display) {
        if let Some(bar) = &self.0 {
            bar.set_message(plain(activity));
        }
    }

    /// Prints a line on standard output, above the progress line.
    pub fn say(&self, line: impl Display) {
        self.suspend(|| say(line));
    }

    /// Hides the progress line while `print` runs.
    pub fn suspend(&self, print: impl FnOnce()) {
        match &self.0 {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
