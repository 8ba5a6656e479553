//! The LaTeX that statements commonly use, to Markdown. Formulas stay as they are.

mod scan;
mod vocabulary;

use std::collections::BTreeSet;

use problem::files::Root;

use super::Markdown;
use scan::{argument, balanced, eat, optional, until};
use vocabulary::{ACCENTS, LAYOUT, LIGATURES, WORDS, WRAPPERS};

const DEEPEST: usize = 40;
const MOST_INPUTS: usize = 20;

/// Stands for a line's indentation, which is otherwise dropped.
const INDENT: char = '\u{f0000}';
/// Stand for the ends of a table's cell and row.
const CELL: char = '\u{f0001}';
const ROW: char = '\u{f0002}';
const ITEM: char = '\u{f0003}';

struct Converter<'a> {
    folder: &'a Root,
    result: &'a mut Markdown,
    unknown: BTreeSet<String>,
    depth: usize,
    inputs: usize,
}

/// Files that `\input` names are read from `folder`, and noted in `result` with any warning.
pub fn convert(latex: &str, folder: &Root, result: &mut Markdown) -> String {
    let mut converter = Converter {
        folder,
        result,
        unknown: BTreeSet::new(),
        depth: 0,
        inputs: 0,
    };
    let text = converter.text(latex);
    if !converter.unknown.is_empty() {
        let names: Vec<_> = converter.unknown.into_iter().take(10).collect();
        result
            .warnings
            .push(format!("this LaTeX is not converted: {}", names.join(", ")));
    }
    let mut tidy = String::new();
    for line in text
        .replace(ROW, "\\\n")
        .replace(CELL, " ")
        .replace(ITEM, "\n- ")
        .lines()
    {
        let line = line.trim().replace(INDENT, " ");
        if !line.is_empty() || !(tidy.is_empty() || tidy.ends_with("\n\n")) {
            tidy += &line;
            tidy.push('\n');
        }
    }
    tidy.replace("\\\n\n", "\n\n").trim_end().to_owned() + "\n"
}

fn display(formula: &str) -> String {
    format!("\n\n$${}$$\n\n", formula.trim())
}

fn code(text: &str) -> String {
    if text.contains('`') {
        format!("`` {text} ``")
    } else {
        format!("`{text}`")
    }
}

impl Converter<'_> {
    fn text(&mut self, mut rest: &str) -> String {
        if self.depth == DEEPEST {
            self.unknown.insert("deeply nested text".into());
            return rest.to_owned();
        }
        self.depth += 1;
        let (mut out, rest) = (String::new(), &mut rest);
        while let Some(c) = rest.chars().next() {
            if let Some((_, text)) = LIGATURES.iter().find(|(written, _)| eat(rest, written)) {
                out += text;
                continue;
            }
            *rest = &rest[c.len_utf8()..];
            match c {
                '%' => drop(until(rest, "\n")),
                '$' if eat(rest, "$") => out += &display(until(rest, "$$")),
                '$' => out += &format!("${}$", balanced(rest, "$", "$").trim()),
                '\\' => out += &self.command(rest),
                '{' => out += &self.group(balanced(rest, "{", "}")),
                '}' => {}
                '&' => out.push(CELL),
                '*' | '_' | '<' => out.extend(['\\', c]),
                _ => out.push(c),
            }
        }
        self.depth -= 1;
        out
    }

    fn group(&mut self, inside: &str) -> String {
        let text = self.text(inside);
        match inside.split_whitespace().next() {
            Some("\\bf") => format!("**{}**", text.trim()),
            Some("\\it" | "\\em") => format!("*{}*", text.trim()),
            Some("\\tt") => code(&unescape(text.trim())),
            _ => text,
        }
    }

    /// Converts what follows a backslash.
    fn command(&mut self, rest: &mut &str) -> String {
        let length = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        if length == 0 {
            return self.symbol(rest);
        }
        let name;
        (name, *rest) = rest.split_at(length);
        eat(rest, "*");
        if let Some((_, text)) = WORDS.iter().find(|word| word.0 == name) {
            return (*text).to_owned();
        }
        if let Some(count) = LAYOUT.iter().position(|names| names.contains(&name)) {
            (0..count).for_each(|_| _ = argument(rest));
            return String::new();
        }
        if let Some((_, before, after)) = WRAPPERS.iter().find(|wrapper| wrapper.0 == name) {
            return format!("{before}{}{after}", self.text(argument(rest)).trim());
        }
        match name {
            "texttt" | "t" => {
                let text = self.text(
                    &argument(rest)
                        .replace("--", "-{}-")
                        .replace("<<", "<{}<")
                        .replace(">>", ">{}>"),
                );
                if text.contains('$') {
                    text
                } else {
                    code(&unescape(&text))
                }
            }
            "verb" => {
                let mark = argument(rest);
                code(until(rest, mark))
            }
            "url" => format!("<{}>", argument(rest)),
            "href" => {
                let address = argument(rest);
                format!("[{}]({address})", self.text(argument(rest)))
            }
            "includegraphics" => self.image(argument(rest)),
            "illustration" => {
                let [_width, file, credit] = [(); 3].map(|()| argument(rest));
                format!("{}{}\n\n", self.image(file), self.text(credit))
            }
            "multicolumn" => {
                let [_columns, _alignment, text] = [(); 3].map(|()| argument(rest));
                self.text(text)
            }
            "item" => {
                let label = optional(rest).map(|label| format!("**{}** ", self.text(label)));
                *rest = rest.trim_start();
                format!("{ITEM}{}", label.unwrap_or_default())
            }
            "input" | "include" => self.input(argument(rest)),
            "begin" => self.environment(argument(rest), rest),
            _ => {
                self.unknown.insert(format!("\\{name}"));
                let mut written = format!("\\{name}");
                while eat(rest, "{") {
                    written += &format!("{{{}}}", balanced(rest, "{", "}"));
                }
                written
            }
        }
    }

    fn symbol(&mut self, rest: &mut &str) -> String {
        let Some(c) = rest.chars().next() else {
            return String::new();
        };
        *rest = &rest[c.len_utf8()..];
        if let Some((_, accent)) = ACCENTS.iter().find(|accent| accent.0 == c) {
            return match argument(rest) {
                "" => c.to_string(),
                letter => format!("{}{accent}", self.text(letter)),
            };
        }
        match c {
            '\\' => {
                optional(rest);
                *rest = rest.strip_prefix('\n').unwrap_or(rest);
                ROW.to_string()
            }
            '(' => format!("${}$", until(rest, "\\)").trim()),
            '[' => display(until(rest, "\\]")),
            ',' | ';' | ':' | '\n' => " ".to_owned(),
            '-' | '/' | '!' | '@' => String::new(),
            '$' | '_' | '#' => format!("\\{c}"),
            _ => c.to_string(),
        }
    }

    fn image(&self, name: &str) -> String {
        let name = super::image(self.folder, name).map_or(name.to_owned(), |found| found.0);
        if name.contains(' ') {
            format!("\n\n![](<{name}>)\n\n")
        } else {
            format!("\n\n![]({name})\n\n")
        }
    }

    fn input(&mut self, name: &str) -> String {
        self.inputs += 1;
        let found = super::find(self.folder, name, &["tex"]).filter(|_| self.inputs <= MOST_INPUTS);
        let Some((Ok(text), file)) = found.map(|file| (self.result.read(&file.1), file)) else {
            self.unknown.insert(format!("\\input{{{name}}}"));
            return String::new();
        };
        self.result.files.push(file);
        self.text(&text)
    }

    fn environment(&mut self, name: &str, rest: &mut &str) -> String {
        let mut body = balanced(
            rest,
            &format!("\\begin{{{name}}}"),
            &format!("\\end{{{name}}}"),
        );
        let kind = name.trim_end_matches('*');
        let arguments = match kind {
            // Polygon's: the title, the two files and the two limits.
            "problem" => 5,
            "wrapfigure" | "tabularx" => 2,
            "tabular" | "minipage" => 1,
            _ => 0,
        };
        optional(&mut body);
        (0..arguments).for_each(|_| _ = argument(&mut body));
        let converted = match kind {
            "verbatim" | "lstlisting" => {
                let lines = body.trim_matches('\n').replace(' ', &INDENT.to_string());
                format!("```\n{lines}\n```")
            }
            "equation" | "displaymath" => display(body),
            "align" | "eqnarray" | "gather" => {
                display(&format!("\\begin{{aligned}}{body}\\end{{aligned}}"))
            }
            "itemize" | "description" => list(&self.text(body), "- "),
            "enumerate" => list(&self.text(body), "1. "),
            "tabular" | "tabularx" => table(&self.text(body)),
            "quote" | "quotation" => format!("> {}", self.text(body).trim().replace('\n', "\n> ")),
            "Input" | "Output" | "Interaction" => format!("## {kind}\n\n{}", self.text(body)),
            "example" | "examplewide" | "comment" => String::new(),
            "problem" | "document" | "center" | "figure" | "table" | "wrapfigure" | "minipage"
            | "flushleft" | "flushright" => self.text(body),
            _ => {
                self.unknown.insert(format!("\\begin{{{name}}}"));
                self.text(body)
            }
        };
        format!("\n\n{converted}\n\n")
    }
}

/// Takes Markdown's escapes out of text that goes between backticks.
fn unescape(text: &str) -> String {
    let mut chars = text.chars();
    std::iter::from_fn(|| {
        chars.next().map(|c| {
            if c == '\\' {
                chars.next().unwrap_or(c)
            } else {
                c
            }
        })
    })
    .collect()
}

fn list(items: &str, marker: &str) -> String {
    let indent = format!("\n{}", INDENT.to_string().repeat(marker.len()));
    let item = |text: &str| {
        let lines: Vec<_> = text
            .trim()
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        format!("{marker}{}\n", lines.join(&indent))
    };
    let (before, items) = items.split_once(ITEM).unwrap_or(("", items));
    before.to_owned() + &items.split(ITEM).map(item).collect::<String>()
}

fn table(rows: &str) -> String {
    let mut out = String::new();
    for row in rows.split(ROW).filter(|row| !row.trim().is_empty()) {
        let cell = |cell: &str| {
            cell.split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
                .replace('|', "\\|")
        };
        let cells: Vec<_> = row.split(CELL).map(cell).collect();
        let rule = if out.is_empty() {
            format!("|{}\n", "---|".repeat(cells.len()))
        } else {
            String::new()
        };
        out += &format!("| {} |\n{rule}", cells.join(" | "));
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markdown(latex: &str) -> (String, Vec<String>) {
        let (folder, mut result) = (tempfile::TempDir::new().unwrap(), Markdown::default());
        std::fs::write(folder.path().join("loop.tex"), "\\input{loop}\\input{loop}").unwrap();
        (
            convert(latex, &Root::new(folder.path()).unwrap(), &mut result),
            result.warnings,
        )
    }

    #[test]
    fn converts_the_common_commands() {
        for (latex, expected) in [
            (
                "\\section*{Input} % note\n  \\emph{a} $x_1 \\le 5\\%$",
                "## Input\n\n*a* $x_1 \\le 5\\%$\n",
            ),
            ("``\\texttt{a\\_b--c}'' 5\\%---x", "“`a_b--c`” 5%—x\n"),
            (
                "\\begin{enumerate}\\item a\\begin{itemize}\\item b\\end{itemize}\\item c\\end{enumerate}",
                "1. a\n   - b\n1. c\n",
            ),
            (
                "\\begin{tabular}{|l|l|}\\hline a & b\\\\ 1 & 2\\\\\\hline\\end{tabular}",
                "| a | b |\n|---|---|\n| 1 | 2 |\n",
            ),
            (
                "\\begin{problem}{T}{in}{out}{1 s}{2 MB}x\\InputFile y\\end{problem}",
                "x\n\n## Input\n\ny\n",
            ),
            (
                "\\begin{verbatim}\n a_%\n\\end{verbatim}",
                "```\n a_%\n```\n",
            ),
        ] {
            assert_eq!(markdown(latex), (expected.to_owned(), vec![]));
        }
    }

    #[test]
    fn names_what_it_cannot_convert() {
        assert_eq!(markdown("\\odd{x}").0, "\\odd{x}\n");
        for (latex, named) in [
            ("\\odd", "\\odd"),
            ("\\input{loop}", "loop"),
            (&"{".repeat(10_000), "nested"),
        ] {
            assert!(markdown(latex).1[0].contains(named));
        }
    }
}
