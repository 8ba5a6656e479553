//! Markdown to the LaTeX of ICPC statements.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

/// What plain LaTeX cannot take as it is.
const SPELLINGS: &[(char, &str)] = &[
    ('\\', "\\textbackslash{}"),
    ('~', "\\textasciitilde{}"),
    ('^', "\\textasciicircum{}"),
    ('<', "\\textless{}"),
    ('>', "\\textgreater{}"),
    ('|', "\\textbar{}"),
    ('≤', "$\\le$"),
    ('≥', "$\\ge$"),
    ('≠', "$\\ne$"),
    ('×', "$\\times$"),
    ('·', "$\\cdot$"),
    ('−', "$-$"),
    ('→', "$\\to$"),
    ('…', "\\ldots{}"),
    ('—', "---"),
    ('–', "--"),
    ('“', "``"),
    ('”', "''"),
];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/// Plain text as LaTeX.
pub fn escape(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        if let Some((_, spelling)) = SPELLINGS.iter().find(|pair| pair.0 == c) {
            out += spelling;
        } else if let Some(digit) = SUPERSCRIPTS.chars().position(|known| known == c) {
            out += &format!("$^{digit}$");
        } else {
            out.extend("#$%&_{}".contains(c).then_some('\\').into_iter().chain([c]));
        }
    }
    out
}

/// The body of a statement.
pub fn to_latex(markdown: &str) -> String {
    let mut out = String::new();
    // What closes each open element.
    let mut closers: Vec<&str> = Vec::new();
    let (mut verbatim, mut first_cell) = (false, true);
    for event in super::parse(markdown) {
        match event {
            Event::Start(tag) => {
                let (open, close) = match tag {
                    Tag::Paragraph => (String::new(), "\n\n"),
                    Tag::Heading {
                        level: HeadingLevel::H1 | HeadingLevel::H2,
                        ..
                    } => ("\\section*{".into(), "}\n\n"),
                    Tag::Heading { .. } => ("\\subsection*{".into(), "}\n\n"),
                    Tag::BlockQuote(_) => ("\\begin{quote}\n".into(), "\\end{quote}\n\n"),
                    Tag::CodeBlock(_) => {
                        verbatim = true;
                        ("\\begin{verbatim}\n".into(), "\\end{verbatim}\n\n")
                    }
                    Tag::List(None) => ("\\begin{itemize}\n".into(), "\\end{itemize}\n\n"),
                    Tag::List(Some(_)) => ("\\begin{enumerate}\n".into(), "\\end{enumerate}\n\n"),
                    Tag::Item => ("\\item{} ".into(), "\n"),
                    Tag::Emphasis => ("\\emph{".into(), "}"),
                    Tag::Strong => ("\\textbf{".into(), "}"),
                    Tag::Link { dest_url, .. } => (
                        format!(
                            "\\href{{{}}}{{",
                            dest_url.replace('%', "\\%").replace('#', "\\#")
                        ),
                        "}",
                    ),
                    Tag::Image { dest_url, .. } if dest_url.contains(':') => {
                        (format!("\\url{{{dest_url}}} "), "")
                    }
                    Tag::Image { dest_url, .. } => (
                        format!("\\includegraphics[width=0.6\\textwidth]{{{dest_url}}}\n\n"),
                        "",
                    ),
                    Tag::Table(columns) => (
                        format!(
                            "\\begin{{tabular}}{{|{}}}\n\\hline\n",
                            "l|".repeat(columns.len())
                        ),
                        "\\end{tabular}\n\n",
                    ),
                    Tag::TableHead | Tag::TableRow => {
                        first_cell = true;
                        (String::new(), " \\\\ \\hline\n")
                    }
                    Tag::TableCell if !std::mem::take(&mut first_cell) => (" & ".into(), ""),
                    _ => (String::new(), ""),
                };
                out += &open;
                closers.push(close);
            }
            Event::End(tag) => {
                verbatim &= tag != TagEnd::CodeBlock;
                out += closers.pop().unwrap_or_default();
            }
            Event::Text(text) if verbatim => out += &text,
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                out += &escape(&text)
            }
            Event::Code(text) => {
                out += &format!("\\texttt{{{}}}", escape(&text).replace("--", "-{}-"))
            }
            Event::InlineMath(formula) => out += &format!("${formula}$"),
            Event::DisplayMath(formula) => out += &format!("\\[{formula}\\]"),
            Event::SoftBreak | Event::Rule => out.push('\n'),
            Event::HardBreak => out += "\\\\\n",
            Event::FootnoteReference(_) | Event::TaskListMarker(_) => {}
        }
    }
    out.trim_end().to_owned() + "\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_text_but_not_formulas() {
        let latex = super::to_latex("## In\n\n5% of `a_b` ≤ $a_b$\n");
        assert_eq!(
            latex,
            "\\section*{In}\n\n5\\% of \\texttt{a\\_b} $\\le$ $a_b$\n"
        );
    }
}
