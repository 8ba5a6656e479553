//! Writes the tree as Markdown, or as text for a terminal.

use problem::text::{column_width, pad};

use super::html::{push_source, push_start_tag};
use crate::elements::BLOCKS;
use crate::tree::{Element, Formula, Node, TableGrid, plain_text};

/// Deeper lists and quotations are not indented further, since each level is on every line.
const MAX_INDENTS: usize = 8;
/// In a table for a terminal, a longer text overflows its column.
const MAX_COLUMN_WIDTH: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    /// Markdown that parses back to the same tree, with HTML for what Markdown lacks.
    Markdown,
    /// Text that looks like Markdown, but has no HTML and no escapes.
    Text,
}

pub fn write(nodes: &[Node], flavour: Flavour) -> String {
    let writer = MarkdownWriter {
        flavour,
        indents: 0,
        one_line: false,
    };
    writer.blocks(nodes).join("\n\n") + "\n"
}

#[derive(Clone, Copy)]
struct MarkdownWriter {
    flavour: Flavour,
    indents: usize,
    /// Whether this is a heading or a table's cell.
    one_line: bool,
}

fn contains_element(nodes: &[Node], wanted: &dyn Fn(&Element) -> bool) -> bool {
    nodes.iter().any(|node| matches!(node, Node::Element(element) if wanted(element) || contains_element(&element.children, wanted)))
}

fn is_block(node: &Node) -> bool {
    match node {
        Node::Element(element) => {
            BLOCKS.contains(&element.name) || element.children.iter().any(is_block)
        }
        Node::Formula(formula) => formula.display,
        Node::Title(_) => true,
        Node::Text(_) => false,
    }
}

fn is_space(c: char) -> bool {
    c.is_ascii_whitespace()
}

impl MarkdownWriter {
    fn is_text(self) -> bool {
        self.flavour == Flavour::Text
    }

    fn blocks(self, nodes: &[Node]) -> Vec<String> {
        let mut blocks = Vec::new();
        for run in nodes.split_inclusive(is_block) {
            let (block, inline) = match run.split_last() {
                Some((last, inline)) if is_block(last) => (Some(last), inline),
                _ => (None, run),
            };
            blocks.push(self.paragraph(inline));
            match block {
                Some(Node::Element(element)) => blocks.extend(self.block(element)),
                Some(Node::Formula(formula)) => blocks.push(format!("$${}$$", formula.tex)),
                Some(Node::Title(title)) => blocks.push(format!("# {}", self.line(title))),
                _ => {}
            }
        }
        blocks.retain(|block| !block.trim().is_empty());
        blocks
    }

    fn block(self, element: &Element) -> Vec<String> {
        let children = &element.children;
        let indented = Self {
            indents: self.indents + 1,
            ..self
        };
        let is_lettered = element.get("type").is_some_and(|kind| kind != "1");
        vec![match element.name {
            "h2" | "h3" | "h4" | "h5" | "h6" => {
                let level = element.name[1..].parse().unwrap_or(2);
                format!("{} {}", "#".repeat(level), self.line(children))
            }
            "hr" => "---".to_owned(),
            "pre" => {
                let code = plain_text(children);
                let fence = fence(&code);
                format!("{fence}\n{}\n{fence}", code.trim_matches('\n'))
            }
            "table" => return self.table(element),
            _ if self.indents == MAX_INDENTS => return self.blocks(children),
            "blockquote" => format!(
                "> {}",
                indented.blocks(children).join("\n\n").replace('\n', "\n> ")
            ),
            "ol" if is_lettered && !self.is_text() => as_html(element),
            "ul" | "ol" => indented.list(element),
            _ => return self.blocks(children),
        }]
    }

    fn list(self, list: &Element) -> String {
        let start = list.get("start").and_then(|start| start.parse().ok());
        let start: u16 = start.unwrap_or(1);
        let mut items = Vec::new();
        for node in &list.children {
            let blocks = self.blocks(std::slice::from_ref(node));
            if blocks.is_empty() && !matches!(node, Node::Element(Element { name: "li", .. })) {
                continue;
            }
            let number = usize::from(start) + items.len();
            let marker = match (list.name, list.get("type")) {
                ("ul", _) => "- ".to_owned(),
                (_, Some(first @ ("a" | "A"))) if (1..=26).contains(&number) => {
                    format!("{}. ", char::from(first.as_bytes()[0] + number as u8 - 1))
                }
                _ => format!("{number}. "),
            };
            let mut item = String::new();
            for block in blocks {
                let is_sublist = block.starts_with("- ") || block.starts_with("1. ");
                let gap = if is_sublist && !item.ends_with(['>', '|']) {
                    "\n"
                } else {
                    "\n\n"
                };
                item.extend([if item.is_empty() { "" } else { gap }, &block]);
            }
            let indent = format!("\n{}", " ".repeat(marker.len()));
            let item = item.replace('\n', &indent);
            items.push(marker + &item.replace(&format!("{indent}\n"), "\n\n"));
        }
        items.join("\n")
    }

    fn table(self, table: &Element) -> Vec<String> {
        let needs_html = |element: &Element| {
            element.span("colspan") > 1
                || element.span("rowspan") > 1
                || ["table", "pre", "ul", "ol"].contains(&element.name)
        };
        if !self.is_text() && contains_element(&table.children, &needs_html) {
            return vec![as_html(table)];
        }
        let grid = TableGrid::of(table);
        let cell = |cell: &Option<&Element>| {
            cell.map(|cell| self.line(&cell.children))
                .unwrap_or_default()
        };
        let cells = |row: &Vec<Option<&Element>>| Vec::from_iter(row.iter().map(cell));
        let mut rows = Vec::from_iter(grid.rows.iter().map(cells));
        if let Some(heading) = rows.first_mut() {
            heading.resize(grid.width(), String::new());
        }
        let mut widths = vec![1; grid.width()];
        if self.is_text() {
            for row in &rows {
                for (width, cell) in widths.iter_mut().zip(row) {
                    *width = column_width([cell.as_str()]).clamp(*width, MAX_COLUMN_WIDTH);
                }
            }
        }
        let mut lines = Vec::new();
        for mut row in rows {
            if self.is_text() {
                for (cell, width) in row.iter_mut().zip(&widths) {
                    *cell = pad(cell, *width);
                }
            }
            lines.push(format!("| {} |", row.join(" | ")));
            if lines.len() == 1 {
                let rules = widths.iter().map(|width| "-".repeat(width + 2) + "|");
                lines.push(format!("|{}", String::from_iter(rules)));
            }
        }
        [self.blocks(&grid.outside), vec![lines.join("\n")]].concat()
    }

    fn line(self, nodes: &[Node]) -> String {
        let line = Self {
            one_line: true,
            ..self
        }
        .inline(nodes);
        line.trim()
            .trim_start_matches("<br>")
            .trim_end_matches("<br>")
            .trim()
            .to_owned()
    }

    fn paragraph(self, nodes: &[Node]) -> String {
        let text = self.inline(nodes);
        let lines = text.split('\n').map(|line| line.trim_matches(is_space));
        let lines = lines.filter(|line| !line.trim().is_empty());
        if self.is_text() {
            return lines.collect::<Vec<_>>().join("\n");
        }
        lines
            .map(escape_line_start)
            .collect::<Vec<_>>()
            .join("\\\n")
    }

    /// A newline in the result is a line break.
    fn inline(self, nodes: &[Node]) -> String {
        let mut out = String::new();
        for (index, node) in nodes.iter().enumerate() {
            let next = match nodes.get(index + 1) {
                Some(Node::Text(text)) => text.chars().next(),
                Some(_) => Some('a'),
                None => None,
            };
            match node {
                Node::Text(text) => self.push_text(&mut out, text),
                Node::Formula(Formula { tex, display: true }) => out += &format!("$${tex}$$"),
                Node::Formula(Formula { tex, .. }) => out += &format!("${tex}$"),
                Node::Element(element) => self.push_element(&mut out, element, next),
                Node::Title(title) => out += &self.inline(title),
            }
        }
        out
    }

    fn push_text(self, out: &mut String, text: &str) {
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            let next = chars.peek().copied();
            let is_markup = match c {
                '\\' | '`' | '*' | '_' | '$' | '~' => true,
                '<' | '&' => next.is_none_or(|next| !is_space(next) && next != '='),
                // `\[` could open a formula, so a link is prevented at its other end.
                ']' => next.is_some_and(|next| "([:".contains(next)),
                '|' => self.one_line,
                _ => false,
            };
            out.extend((is_markup && !self.is_text()).then_some('\\'));
            if !is_space(c) {
                out.push(c);
            } else if !out.ends_with(' ') {
                out.push(' ');
            }
        }
    }

    /// `next` is the character that will follow.
    fn push_element(self, out: &mut String, element: &Element, next: Option<char>) {
        let line_break = match (self.one_line, self.flavour) {
            (false, _) => "\n",
            (true, Flavour::Markdown) => "<br>",
            (true, Flavour::Text) => " ",
        };
        let address = |name| destination(element.get(name).unwrap_or_default());
        match element.name {
            "br" => *out += line_break,
            "img" => {
                let alt = element.get("alt").unwrap_or_default();
                let alt = self.line(&[Node::Text(alt.replace(['[', ']'], ""))]);
                *out += &format!("![{alt}]({})", address("src"));
            }
            "code" | "kbd" | "samp" => self.push_code(out, &element.children),
            "math" if !self.is_text() => {
                push_start_tag(out, element, None);
                out.extend([&self.math(&element.children), "</math>"]);
            }
            "a" if element.get("href").is_some() => {
                *out += &format!("[{}]({})", self.line(&element.children), address("href"));
            }
            name if BLOCKS.contains(&name) => {
                out.extend(
                    (!out.trim().is_empty() && !out.ends_with(line_break)).then_some(line_break),
                );
                out.extend([self.inline(&element.children).trim(), line_break]);
            }
            name => self.push_styled(out, name, &self.inline(&element.children), next),
        }
    }

    fn math(self, nodes: &[Node]) -> String {
        let mut out = String::new();
        for node in nodes {
            let Node::Element(element) = node else {
                out += &self.line(std::slice::from_ref(node));
                continue;
            };
            push_start_tag(&mut out, element, None);
            out.extend([&self.math(&element.children), "</", element.name, ">"]);
        }
        out
    }

    fn push_styled(self, out: &mut String, name: &str, content: &str, next: Option<char>) {
        let inner = content.trim();
        let (before, after) = content.split_once(inner).unwrap_or_default();
        let (tag, mark) = match name {
            _ if inner.is_empty() => return out.push_str(content),
            "strong" | "b" => ("strong", "**"),
            "em" | "i" | "var" | "cite" => ("em", "*"),
            "s" | "del" => ("del", "~~"),
            "sup" | "sub" | "u" | "ins" | "mark" | "q" => (name, ""),
            _ => return out.push_str(content),
        };
        *out += before;
        // Markdown reads a mark as emphasis only if it does not stand between a letter and punctuation.
        let fits = |inside: Option<char>, outside: Option<char>| {
            let is_mark = |c| c == '*' || c == '~';
            !inside.is_some_and(is_mark)
                && outside.is_none_or(|c| {
                    is_space(c)
                        || ".,;:!?()".contains(c)
                        || (!is_mark(c) && inside.is_some_and(char::is_alphanumeric))
                })
        };
        let mark_fits = !mark.is_empty()
            && fits(inner.chars().next(), out.chars().next_back())
            && fits(inner.chars().next_back(), after.chars().next().or(next));
        match tag {
            // Without a mark, 10^9 would read as 109.
            "sup" if self.is_text() => out.extend(["^(", inner, ")"]),
            "sub" if self.is_text() => out.extend(["_(", inner, ")"]),
            _ if self.is_text() || mark_fits => out.extend([mark, inner, mark]),
            _ => out.extend(["<", tag, ">", inner, "</", tag, ">"]),
        }
        *out += after;
    }

    /// Code can hold formulas and styles in LaTeX and HTML, but only text between backticks.
    fn push_code(self, out: &mut String, nodes: &[Node]) {
        let needs_tags = |before: &str, text: &str| {
            before.ends_with('`') || text.contains('`') || (self.one_line && text.contains('|'))
        };
        for node in nodes {
            match node {
                Node::Text(text) if !self.is_text() && needs_tags(out, text) => {
                    *out += "<code>";
                    self.push_text(out, text);
                    *out += "</code>";
                }
                Node::Text(text) => out.extend(["`", &text.replace('\n', " "), "`"]),
                Node::Element(element) if !element.children.is_empty() => {
                    let mut code = String::new();
                    self.push_code(&mut code, &element.children);
                    self.push_styled(out, element.name, &code, Some('a'));
                }
                other => *out += &self.inline(std::slice::from_ref(other)),
            }
        }
    }
}

fn as_html(element: &Element) -> String {
    let mut html = String::new();
    push_source(&mut html, element, false);
    html
}

/// A run of backticks that is longer than any in `code`.
fn fence(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat((longest + 1).max(3))
}

fn destination(address: &str) -> String {
    let address = address
        .replace(['\n', '\t'], "")
        .replace('<', "%3C")
        .replace('>', "%3E");
    let address = address.replace('|', "%7C").replace('\\', "%5C");
    if address.contains([' ', '(', ')']) {
        format!("<{address}>")
    } else {
        address
    }
}

/// Keeps a line of text from being read as a list, a heading or a quotation.
fn escape_line_start(line: &str) -> String {
    let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let is_markup = if digits.is_empty() {
        rest.starts_with(['#', '>', '-', '+', '=', '|'])
    } else {
        rest.starts_with(['.', ')']) && rest[1..].chars().next().is_none_or(is_space)
    };
    format!("{digits}{}{rest}", if is_markup { "\\" } else { "" })
}
