//! The report as one HTML file, with no script and no other resource.

use problem::text::{escape_controls, pluralize};
use similarity::{CAUTION, Corpus, Mark, Pair, marked_lines};

use super::sources::Submission;

/// The bounds on the pairs that are shown, so that a browser can open the file.
const MAX_PAIRS: usize = 100;
const MAX_BYTES: usize = 16 << 20;

const HEAD: &str = concat!(
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n",
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Similar solutions</title>\n<style>\n",
    include_str!("report.css"),
    "</style>\n<h1 id=\"top\">Similar solutions</h1>\n",
);

const LEGEND: &str = "<p><mark class=\"match-1\">Matching parts</mark> have the same colour and number on \
    both sides; the number leads to the other side. <mark class=\"discounted\">Grey code</mark> is starter \
    code, or is common to many solutions.</p>\n";

fn escaped(text: &str) -> String {
    let mut html = String::new();
    statement::push_escaped(&mut html, &escape_controls(text));
    html
}

/// One side of a pair. `own` and `other` start the IDs of the parts on each side.
fn pane(submission: &Submission, marks: &[Mark], [own, other]: [&str; 2]) -> String {
    let mut html = String::from("<div class=\"pane\" tabindex=\"0\">");
    for (index, file) in submission.files.iter().enumerate() {
        html += &format!("<h3>{}</h3><pre>", escaped(&file.path.to_string_lossy()));
        for line in marked_lines(&file.text, index, marks) {
            html += "<span class=\"line\">";
            for segment in line {
                if let Some(part) = segment.starts {
                    html += &format!(
                        "<a class=\"part\" id=\"{own}{part}\" href=\"#{other}{part}\">{part}</a>"
                    );
                }
                let text = escaped(segment.text);
                html += &match segment.kind {
                    Some(kind) => format!("<mark class=\"{}\">{text}</mark>", kind.class()),
                    None => text,
                };
            }
            html += "</span>\n";
        }
        html += "</pre>";
    }
    html + "</div>\n"
}

pub fn report(corpus: &Corpus, submissions: &[Submission], pairs: &[Pair]) -> String {
    let mut rows = String::new();
    let mut sections = String::new();
    let mut shown = 0;
    for pair in pairs.iter().take(MAX_PAIRS) {
        if sections.len() > MAX_BYTES {
            break;
        }
        shown += 1;
        let [a, b] = [pair.a, pair.b].map(|number| &submissions[number]);
        let [name_a, name_b] = [a, b].map(|submission| escaped(&submission.name));
        let score = format!("{:.2}", pair.score);
        rows += &format!("<tr><td><a href=\"#pair{shown}\">{score}</a><td>{name_a}<td>{name_b}\n");
        let [marks_a, marks_b] = corpus.marks(pair);
        let [left, right] = ["a", "b"].map(|side| format!("pair{shown}{side}"));
        sections += &format!(
            "<section id=\"pair{shown}\"><h2>Pair {shown}: score {score} <a href=\"#top\">All pairs</a></h2>\n\
            <div class=\"sides\">{}{}</div></section>\n",
            pane(a, &marks_a, [&left, &right]),
            pane(b, &marks_b, [&right, &left]),
        );
    }
    let mut summary = format!(
        "{} among {}.",
        pluralize(pairs.len(), "pair"),
        pluralize(submissions.len(), "solution")
    );
    if shown < pairs.len() {
        summary += &format!(" The first {shown} are shown.");
    }
    let mut page = format!("{HEAD}<p>{CAUTION}</p>\n<p>{summary}</p>\n");
    if shown > 0 {
        page += &format!(
            "<table>\n<tr><th>Score<th>One solution<th>The other\n{rows}</table>\n{LEGEND}{sections}"
        );
    }
    page
}
