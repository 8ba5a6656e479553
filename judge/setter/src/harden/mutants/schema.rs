//! A mutant schema: one source that holds many mutants, of which an environment variable chooses
//! one. Each site becomes a conditional, with the original text as its default.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use super::tokens::Tokens;
use super::{Grammar, Mutant, Site, SiteKind};

/// Holds the number of the chosen mutant, from 1, or 0 for the original.
pub const MUTANT_VARIABLE: &str = "JUDGE_MUTANT";

/// It needs no header, since the source's own must come first, and avoids `int`, which contestants
/// redefine.
const C_PRELUDE: &str = r#"static signed judge_mutant;
extern char **environ;
__attribute__((constructor)) static void judge_read_mutant(void) {
    for (char **judge_entry = environ; *judge_entry; ++judge_entry)
        if (__builtin_strncmp(*judge_entry, "JUDGE_MUTANT=", 13) == 0)
            for (char *judge_digit = *judge_entry + 13; *judge_digit; ++judge_digit)
                judge_mutant = judge_mutant * 10 + (*judge_digit - '0');
}
"#;
const RUST_EPILOGUE: &str = r#"
#[inline(always)]
fn judge_mutant() -> usize {
    static NUMBER: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *NUMBER.get_or_init(|| std::env::var("JUDGE_MUTANT").map_or(0, |it| it.parse().unwrap_or(0)))
}
"#;
const JAVA_EPILOGUE: &str = r#"
final class JudgeMutant {
    static final int NUMBER = Integer.parseInt(System.getenv().getOrDefault("JUDGE_MUTANT", "0"));
}
"#;
const PYTHON_PRELUDE: &str =
    "judge_mutant = int(__import__('os').environ.get('JUDGE_MUTANT', 0))\njudge_has_run = []\n";

pub struct Schema {
    pub text: String,
    /// Bytes of the text, and the mutants to blame for a compiler's error in them.
    spans: Vec<(Range<usize>, Range<usize>)>,
    /// The given mutants' indexes, in the order of their numbers.
    pub order: Vec<usize>,
}

struct Writer<'a> {
    source: &'a str,
    grammar: Grammar,
    /// The mutants in the order of their sites, outer ones first.
    mutants: Vec<(&'a Site, &'a Mutant)>,
    next: usize,
    text: String,
    spans: Vec<(Range<usize>, Range<usize>)>,
}

impl Writer<'_> {
    /// Copies a part of the source, and rewrites the sites in it.
    fn write_part(&mut self, part: Range<usize>) {
        let mut position = part.start;
        while let Some(&(site, _)) = self.mutants.get(self.next) {
            if site.range.start >= part.end {
                break;
            }
            let same = self.mutants[self.next..].iter();
            let count = same.take_while(|(other, _)| *other == site).count();
            let numbers = self.next..self.next + count;
            self.next = numbers.end;
            self.text += &self.source[position..site.range.start];
            self.write_site(site, numbers);
            position = site.range.end;
        }
        self.text += &self.source[position..part.end];
    }

    /// The line break and the indent with which a branch of a Python statement starts.
    fn python_line(&self, site: &Site) -> String {
        let before = self.source[..site.range.start].rsplit('\n').next();
        let before = before.unwrap_or_default();
        let indent = &before[..before.len() - before.trim_start().len()];
        let is_after_colon = indent.len() < before.len();
        format!("\n{indent}{}", if is_after_colon { " " } else { "" })
    }

    /// Each mutant gets lines of its own, so that a compiler's error points at it.
    fn write_site(&mut self, site: &Site, numbers: Range<usize>) {
        use {Grammar::*, SiteKind::*};
        let chosen = match self.grammar {
            C | Cpp | Python => "judge_mutant",
            Rust => "crate::judge_mutant()",
            Java => "JudgeMutant.NUMBER",
        };
        let line = self.python_line(site);
        let (open, otherwise, close) = match (self.grammar, site.kind) {
            (Python, Statement) => ("", format!("{line}else: "), ""),
            (Python | C | Cpp | Java, Expression) => ("(", "\n(".into(), "))"),
            (Rust, Expression) => ("(", "\n{".into(), "})"),
            (_, Statement) => ("{", "\n{".into(), "}}"),
        };
        let start = self.text.len();
        self.text += open;
        for index in numbers.clone() {
            let mutant = self.mutants[index].1;
            let code = mutant.apply_within(self.source, site.range.clone());
            let test = format!("{chosen} == {}", index + 1);
            let branch = match (self.grammar, site.kind) {
                (Python, Statement) => {
                    let keyword = if index == numbers.start { "if" } else { "elif" };
                    let once = " and (judge_has_run or judge_has_run.append(1))";
                    let once = if mutant.runs_once { once } else { "" };
                    format!("{line}{keyword} {test}{once}: {code}")
                }
                (Python, Expression) => format!("\n({code}) if {test} else"),
                (C | Cpp | Java, Expression) => format!("\n{test} ? ({code}) :"),
                (Rust, _) => format!("\nif {test} {{{code}}} else"),
                (C | Cpp | Java, Statement) => format!("\nif ({test}) {{{code}}} else"),
            };
            let branch_start = self.text.len() + 1;
            self.text += &branch;
            self.spans
                .push((branch_start..self.text.len(), index..index + 1));
        }
        self.text += &otherwise;
        self.write_part(site.range.clone());
        self.text += close;
        self.spans.push((start..self.text.len(), numbers));
    }
}

/// Where the code that reads [`MUTANT_VARIABLE`] goes, and that code.
fn prelude(source: &str, grammar: Grammar) -> (usize, &'static str) {
    match grammar {
        Grammar::C | Grammar::Cpp => {
            let first = Tokens::new(source, grammar).and_then(|it| Some(it.code.first()?.start));
            (first.unwrap_or(0), C_PRELUDE)
        }
        Grammar::Python => {
            let future = source.rfind("from __future__");
            let end = future.and_then(|start| Some(start + source[start..].find('\n')? + 1));
            (end.unwrap_or(0), PYTHON_PRELUDE)
        }
        Grammar::Rust => (source.len(), RUST_EPILOGUE),
        Grammar::Java => (source.len(), JAVA_EPILOGUE),
    }
}

/// The line that each error in a compiler's message is about.
fn error_lines(message: &str) -> BTreeSet<usize> {
    let mut lines = BTreeSet::new();
    let mut follows_error = false;
    for text in message.lines().map(str::trim_start) {
        let number = if text.starts_with("File \"") {
            text.rsplit(", line ").next()
        } else if text.contains(": error: ") || follows_error && text.starts_with("-->") {
            text.split(':').nth(1)
        } else {
            None
        };
        lines.extend(number.and_then(|number| number.parse::<usize>().ok()));
        follows_error = text.starts_with("error");
    }
    lines
}

impl Schema {
    /// Mutants that need a build of their own are left out.
    pub fn new(source: &str, grammar: Grammar, mutants: &[Mutant]) -> Self {
        let site_of = |index: usize| Some((index, mutants[index].site.as_ref()?));
        let mut sites = Vec::from_iter((0..mutants.len()).filter_map(site_of));
        sites.sort_by_key(|(_, site)| (site.range.start, Reverse(site.range.end), site.kind));
        let (position, code) = prelude(source, grammar);
        let mut writer = Writer {
            source,
            grammar,
            mutants: Vec::from_iter(sites.iter().map(|&(index, site)| (site, &mutants[index]))),
            next: 0,
            text: String::new(),
            spans: Vec::new(),
        };
        writer.write_part(0..position);
        writer.text += code;
        writer.write_part(position..source.len());
        Self {
            text: writer.text,
            spans: writer.spans,
            order: sites.into_iter().map(|(index, _)| index).collect(),
        }
    }

    /// The indexes of the given mutants that a compiler's message points at.
    pub fn blame(&self, message: &str) -> BTreeSet<usize> {
        let mut starts = vec![0];
        starts.extend(self.text.match_indices('\n').map(|(end, _)| end + 1));
        let span_of = |line: usize| {
            let start = *starts.get(line.checked_sub(1)?)?;
            let end = starts.get(line).map_or(self.text.len(), |next| next - 1);
            let touches = |(bytes, _): &&(Range<usize>, _)| bytes.start <= end && start < bytes.end;
            let spans = self.spans.iter().filter(touches);
            spans.min_by_key(|(bytes, _)| bytes.len())
        };
        let spans = error_lines(message).into_iter().filter_map(span_of);
        let numbers = spans.flat_map(|(_, numbers)| numbers.clone());
        numbers.map(|number| self.order[number]).collect()
    }
}
