//! Writes problems as one HTML file for printing, which needs no other file and has no script.

mod body;
mod samples;

use problem::natural_language::closest;
use problem::{LanguageId, Limits, Markup, Problem, Result, Statement};

use crate::Document;
use crate::escape::escaped;

const STYLES: &str = include_str!("booklet.css");
const CONTENT_POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub struct BookletOptions<'a> {
    pub title: Option<&'a str>,
    /// The code of the statements' language. Without it, each problem's preferred one is used.
    pub language: Option<&'a str>,
    /// Gives the name of a programming language that has limits of its own.
    pub language_name: &'a dyn Fn(&LanguageId) -> String,
}

pub struct Booklet {
    pub html: String,
    /// What the booklet does not show. Each starts with its problem's ID.
    pub warnings: Vec<String>,
}

/// The code of a statement's language. A statement that names none is taken to be English.
pub fn language_code(statement: &Statement) -> &str {
    statement.language.as_deref().unwrap_or("en")
}

/// Returns a problem's statements in `language`, or else those in its preferred language.
pub fn statements_in<'a>(
    problem: &'a Problem,
    language: Option<&str>,
    warnings: &mut Vec<String>,
) -> Vec<&'a Statement> {
    let all = &problem.metadata.statements;
    let Some(preferred) = all.first().map(language_code) else {
        return Vec::new();
    };
    let in_language = |code: &str| -> Vec<_> {
        let matches = |statement: &&Statement| language_code(statement).eq_ignore_ascii_case(code);
        all.iter().filter(matches).collect()
    };
    let wanted = language.unwrap_or(preferred);
    let codes = all.iter().map(language_code).map(|code| (code, code));
    if let Some(code) = closest(wanted, codes) {
        return in_language(code);
    }
    let mut codes: Vec<_> = all.iter().map(language_code).collect();
    codes.sort_unstable();
    codes.dedup();
    warnings.push(format!(
        "there is no statement in `{wanted}`, so the one in `{preferred}` is used; the languages are: {}",
        codes.join(", ")
    ));
    in_language(preferred)
}

/// Several problems get letters and a table of contents.
pub fn booklet(problems: &[Problem], options: &BookletOptions) -> Result<Booklet> {
    let mut body = String::new();
    let mut warnings = Vec::new();
    let title = match problems {
        [problem] => {
            if let Some(title) = options.title {
                body += &format!("<p class=\"series\" dir=\"auto\">{}</p>\n", escaped(title));
            }
            options
                .title
                .unwrap_or(problem.metadata.title_in(options.language))
        }
        _ => {
            let title = options.title.unwrap_or("Problems");
            body += &contents(problems, title, options.language);
            title
        }
    };
    for (index, problem) in problems.iter().enumerate() {
        let letter = (problems.len() > 1).then(|| letter(index));
        let mut own = Vec::new();
        body += &article(problem, letter, options, &mut own)?;
        warnings.extend(own.iter().map(|text| format!("{}: {text}", problem.id)));
    }
    let html = format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{CONTENT_POLICY}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{STYLES}</style>\n</head>\n<body>\n{body}</body>\n</html>\n",
        escaped(title)
    );
    Ok(Booklet { html, warnings })
}

/// A to Z, and then AA, AB and so on.
fn letter(index: usize) -> String {
    let mut letters = (index / 26).checked_sub(1).map(letter).unwrap_or_default();
    letters.push(char::from(b'A' + (index % 26) as u8));
    letters
}

fn time_limit(problem: &Problem) -> String {
    if problem.needs_time_limit() {
        "unstated".to_owned()
    } else {
        problem.judging.limits.base.time.to_string()
    }
}

fn contents(problems: &[Problem], title: &str, language: Option<&str>) -> String {
    let mut html = format!(
        "<nav>\n<h1 dir=\"auto\">{}</h1>\n<table>\n\
         <tr><th colspan=\"2\">Problem</th><th>Time limit</th><th>Memory limit</th></tr>\n",
        escaped(title)
    );
    for (index, problem) in problems.iter().enumerate() {
        html += &format!(
            "<tr><th>{0}</th><td><a href=\"#{0}\" dir=\"auto\">{1}</a></td><td>{2}</td><td>{3}</td></tr>\n",
            letter(index),
            escaped(problem.metadata.title_in(language)),
            time_limit(problem),
            problem.judging.limits.base.memory,
        );
    }
    html + "</table>\n</nav>\n"
}

/// The classes `problem-statement`, `header` and `sample-tests` are Polygon's. By them our HTML
/// reader leaves out the limits and the samples, so an exported problem does not show those twice.
fn article(
    problem: &Problem,
    letter: Option<String>,
    options: &BookletOptions,
    warnings: &mut Vec<String>,
) -> Result<String> {
    let id = letter.as_deref().unwrap_or("problem");
    let prefix = letter.as_ref().map(|letter| format!("Problem {letter}: "));
    let mut html = format!(
        "<article class=\"problem-statement\" id=\"{id}\">\n<div class=\"header\">\n\
         <h1>{}<bdi>{}</bdi></h1>\n<dl>\n",
        prefix.unwrap_or_default(),
        escaped(problem.metadata.title_in(options.language))
    );
    for (name, value) in facts(problem, options) {
        let (name, value) = (escaped(&name), escaped(&value));
        html += &format!("<div><dt>{name}:</dt> <dd>{value}</dd></div>\n");
    }
    html += "</dl>\n</div>\n";
    let statements = statements_in(problem, options.language, warnings);
    let text = statements.iter().find(|file| file.markup != Markup::Pdf);
    let document = text.map(|file| Document::read(problem, file)).transpose()?;
    if let Some((file, document)) = text.zip(document.flatten()) {
        html += &format!(
            "<div class=\"statement\" lang=\"{}\" dir=\"auto\">\n{}\n</div>\n",
            escaped(language_code(file)),
            body::write(problem, &document, warnings)?
        );
    } else if statements.is_empty() {
        warnings.push("there is no statement".to_owned());
    } else {
        let warning = "the statement is a PDF, which a booklet cannot hold; print it separately";
        warnings.push(warning.to_owned());
        html += "<p>The statement is in a separate document.</p>\n";
    }
    html += &samples::write(problem, warnings)?;
    Ok(html + "</article>\n")
}

/// The limits, and whatever else a contestant must know that a statement need not say.
fn facts(problem: &Problem, options: &BookletOptions) -> Vec<(String, String)> {
    let judging = &problem.judging;
    let base = judging.limits.base;
    let mut facts = Vec::new();
    let mut add = |name: &str, value: String| facts.push((name.to_owned(), value));
    add("Time limit", time_limit(problem));
    add("Memory limit", base.memory.to_string());
    for language in judging.limits.by_language.keys() {
        let Limits { time, memory, .. } = judging.limits.of(language);
        if (time, memory) != (base.time, base.memory) {
            let name = (options.language_name)(language);
            add(&format!("In {name}"), format!("{time}, {memory}"));
        }
    }
    let has_limits = |test: &&problem::Test| test.settings.limits != Default::default();
    if let count @ 1.. = problem.tests.iter().filter(has_limits).count() {
        add("Tests with other limits", count.to_string());
    }
    if let Some(name) = &judging.input_file {
        add("Input file", name.to_string());
    }
    if let Some(name) = &judging.output_file {
        add("Output file", name.to_string());
    }
    match judging.mode {
        problem::Mode::Interactive(..) => add("Type", "interactive".to_owned()),
        problem::Mode::OutputOnly => add("Type", "output only".to_owned()),
        problem::Mode::Batch => {}
    }
    let scoring = &problem.scoring;
    let max_points = scoring.groups.first().and_then(|all| all.max_points);
    if let Some(points) = max_points.filter(|_| scoring.scored) {
        add("Points", ((points * 1e6).round() / 1e6).to_string());
    }
    facts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_go_on_after_z() {
        let letters = [0, 25, 26, 27, 701, 702].map(letter);
        assert_eq!(letters, ["A", "Z", "AA", "AB", "ZZ", "AAA"]);
    }

    #[test]
    fn every_class_has_a_style() {
        for class in crate::elements::CLASSES {
            assert!(STYLES.contains(&format!(".{class}")), "{class}");
        }
    }
}
