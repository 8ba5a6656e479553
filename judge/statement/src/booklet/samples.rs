//! Writes a problem's samples for a booklet.

use std::path::Path;

use problem::files::{entries, natural_order};
use problem::{Format, Mode, Problem, Result, TestData};

use crate::escape::push_escaped;
use crate::samples::{read_lossy, read_samples};

const MAX_LINES: usize = 200;
const MAX_BYTES: usize = 16 << 10;
/// The longest line that fits into half of a page's width.
const HALF_PAGE_COLUMNS: usize = 38;
/// A sample of more lines may be split between pages.
const MAX_UNBROKEN_LINES: usize = 30;

enum Layout {
    InputAndOutput,
    /// The text of an ICPC `.interaction` file.
    Dialogue,
    InteractorInput,
}

struct PrintedSample {
    name: String,
    layout: Layout,
    input: String,
    answer: Option<String>,
}

fn is_dialogue(path: &Path) -> bool {
    path.extension() == Some("interaction".as_ref())
}

fn collect(problem: &Problem, warnings: &mut Vec<String>) -> Result<Vec<PrintedSample>> {
    let is_interactive = matches!(problem.judging.mode, Mode::Interactive(..));
    let mut samples = Vec::new();
    for sample in read_samples(problem)? {
        let name = sample.test.name.to_string();
        let layout = match &sample.test.settings.statement_data {
            Some((shown, _)) if shown.path().is_some_and(is_dialogue) => Layout::Dialogue,
            Some((_, None)) if is_interactive && sample.input.is_empty() => {
                warnings.push(format!("{name} is left out: it has no .interaction file"));
                continue;
            }
            None if is_interactive => Layout::InteractorInput,
            _ => Layout::InputAndOutput,
        };
        samples.push(PrintedSample {
            name,
            layout,
            input: sample.input,
            answer: sample.answer,
        });
    }
    if problem.package.format == Format::Icpc {
        add_dialogues_without_tests(problem, &mut samples)?;
    }
    Ok(samples)
}

/// An ICPC package may have an `.interaction` file with no `.in` beside it, which is not a test.
fn add_dialogues_without_tests(problem: &Problem, samples: &mut Vec<PrintedSample>) -> Result<()> {
    let root = problem.folder()?;
    let Some(folder) = root.optional("data/sample")? else {
        return Ok(());
    };
    for path in entries(&folder)? {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("sample/{stem}");
        if is_dialogue(&path) && samples.iter().all(|sample| sample.name != name) {
            root.check(&path)?;
            let data = TestData::File(path);
            let place = samples.partition_point(|other| natural_order(&other.name, &name).is_lt());
            let sample = PrintedSample {
                name,
                layout: Layout::Dialogue,
                input: read_lossy(problem.open_input(&data)?, &data)?,
                answer: None,
            };
            samples.insert(place, sample);
        }
    }
    Ok(())
}

pub fn write(problem: &Problem, warnings: &mut Vec<String>) -> Result<String> {
    let mut html = String::new();
    for (number, sample) in (1..).zip(collect(problem, warnings)?) {
        let name = &sample.name;
        let input = Excerpt::of(&sample.input);
        let answer = sample.answer.as_deref().map(Excerpt::of);
        let parts = || [&input].into_iter().chain(&answer);
        if parts().any(|part| part.is_cut) {
            warnings.push(format!("{name} is too long, so only its start is shown"));
        }
        let lines = || parts().flat_map(|part| part.text.lines());
        html += "<section class=\"sample";
        if lines().any(|line| problem::text::column_width([line]) > HALF_PAGE_COLUMNS) {
            html += " wide";
        }
        if parts().any(|part| part.text.lines().count() > MAX_UNBROKEN_LINES) {
            html += " long";
        }
        html += "\">\n";
        html += &match sample.layout {
            Layout::Dialogue => dialogue(number, &input),
            Layout::InteractorInput => {
                pane(&format!("Sample {number}: the interactor's input"), &input)
            }
            Layout::InputAndOutput => {
                let output = answer.map(|text| pane(&format!("Sample output {number}"), &text));
                pane(&format!("Sample input {number}"), &input) + &output.unwrap_or_default()
            }
        };
        html += "</section>\n";
    }
    Ok(format!("<div class=\"sample-tests\">\n{html}</div>\n"))
}

/// As much of a sample's text as is worth printing.
struct Excerpt<'a> {
    text: &'a str,
    is_cut: bool,
}

impl<'a> Excerpt<'a> {
    fn of(whole: &'a str) -> Self {
        let lines = whole.split_inclusive('\n').take(MAX_LINES);
        let end = whole.floor_char_boundary(lines.map(str::len).sum::<usize>().min(MAX_BYTES));
        Self {
            text: &whole[..end],
            is_cut: end < whole.len(),
        }
    }

    fn note(&self) -> &'static str {
        if self.is_cut {
            "<p class=\"cut\">Only the start is shown.</p>\n"
        } else {
            ""
        }
    }
}

/// Each line is an element, so that the rest of a line that wraps can be indented.
fn push_lines<'a>(html: &mut String, lines: impl Iterator<Item = &'a str>) {
    for line in lines {
        *html += "<span>";
        push_escaped(html, line);
        *html += "\n</span>";
    }
}

fn pane(heading: &str, excerpt: &Excerpt) -> String {
    let mut html = format!("<div><h2>{heading}</h2><pre>");
    push_lines(&mut html, excerpt.text.lines());
    html + "</pre>" + excerpt.note() + "</div>\n"
}

/// The program reads the lines that start with `<`, and writes those that start with `>`. A line
/// `---` starts another pass.
fn dialogue(number: usize, excerpt: &Excerpt) -> String {
    let mut html = format!(
        "<div class=\"dialogue\"><h2><span>Read</span> <span>Sample interaction {number}</span> \
         <span>Write</span></h2>\n"
    );
    let lines: Vec<_> = excerpt.text.lines().collect();
    for turn in lines.chunk_by(|a, b| a.chars().next() == b.chars().next()) {
        let (start_tag, marker_length) = match turn[0].chars().next() {
            Some('<') => ("<pre class=\"read\">", 1),
            Some('>') => ("<pre class=\"write\">", 1),
            _ if turn == ["---"] => {
                html += "<p class=\"pass\">Next pass</p>\n";
                continue;
            }
            None => continue,
            Some(_) => ("<pre>", 0),
        };
        html += start_tag;
        push_lines(&mut html, turn.iter().map(|line| &line[marker_length..]));
        html += "</pre>\n";
    }
    html + excerpt.note() + "</div>\n"
}
