//! Writes the tree as HTML.

use super::line_breaks::split_formula;
use crate::elements::{LITERAL, VOID};
use crate::escape::{escaped, push_escaped};
use crate::finding::{Finding, Findings};
use crate::folder::{IMAGE_EXTENSIONS, has_extension};
use crate::mathml::MathConverter;
use crate::read::{self, FormulaStore};
use crate::target::Target;
use crate::tree::{Element, Formula, Node};

/// What a statement does with a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileUsage {
    Image,
    Link,
}

/// Gives the URL of a file that a statement names, if there is such a file.
pub type FileUrl<'a> = &'a mut dyn FnMut(&str, FileUsage) -> Option<String>;

/// Writes a start tag, with any `url` in place of the element's own address.
pub fn push_start_tag(out: &mut String, element: &Element, url: Option<&str>) {
    out.extend(["<", element.name]);
    for (name, value) in &element.attributes {
        out.extend([" ", name, "=\""]);
        let url = url.filter(|_| ["href", "src"].contains(name));
        push_escaped(out, url.unwrap_or(value));
        out.push('"');
    }
    out.push('>');
}

/// Writes an element as an HTML block for Markdown: on one line, with its formulas as TeX.
pub fn push_source(out: &mut String, element: &Element, mut is_literal: bool) {
    is_literal |= LITERAL.contains(&element.name);
    push_start_tag(out, element, None);
    for node in &element.children {
        let text = match node {
            Node::Element(child) => {
                push_source(out, child, is_literal);
                continue;
            }
            Node::Text(text) if is_literal => text.clone(),
            Node::Text(text) => text.replace('$', "\\$").replace('\n', " "),
            // The reader does not search code for formulas, but takes a MathJax script anywhere.
            Node::Formula(Formula { tex, .. }) if is_literal => {
                let tex = tex.replace('<', "&lt;");
                out.extend(["<script type=\"math/tex\">", &tex, "</script>"]);
                continue;
            }
            Node::Formula(Formula { tex, display: true }) => format!("\\[{tex}\\]"),
            Node::Formula(Formula { tex, .. }) => format!("\\({tex}\\)"),
            Node::Title(_) => continue,
        };
        *out += &escaped(&text).replace('\n', "&#10;");
    }
    if !VOID.contains(&element.name) {
        out.extend(["</", element.name, ">"]);
    }
}

/// Writes the tree for a page, with its formulas as MathML. The result still needs sanitising.
pub fn page(nodes: &[Node], file_url: FileUrl, findings: &mut Findings) -> String {
    write(nodes, file_url, findings, Medium::Screen)
}

/// Like [`page`], but long formulas can wrap, since paper does not scroll.
pub fn printed_page(nodes: &[Node], file_url: FileUrl, findings: &mut Findings) -> String {
    write(nodes, file_url, findings, Medium::Paper)
}

#[derive(PartialEq)]
enum Medium {
    Screen,
    Paper,
}

fn write(nodes: &[Node], file_url: FileUrl, findings: &mut Findings, medium: Medium) -> String {
    let mut page = PageWriter {
        medium,
        file_url,
        findings,
        converter: MathConverter::new(),
        out: String::new(),
        in_link: false,
        in_literal: false,
    };
    page.nodes(nodes);
    page.out
}

struct PageWriter<'a, 'b> {
    medium: Medium,
    file_url: FileUrl<'a>,
    findings: &'b mut Findings,
    converter: MathConverter,
    out: String,
    in_link: bool,
    in_literal: bool,
}

impl PageWriter<'_, '_> {
    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text(text) => {
                    if !self.in_literal
                        && let Some(tex) = raw_tex(text)
                    {
                        self.findings.add(Finding::RawTex(tex.to_owned()));
                    }
                    push_escaped(&mut self.out, text);
                }
                Node::Formula(formula) => self.formula(formula),
                Node::Element(element) if element.name == "img" => self.image(element),
                Node::Element(element) if element.name == "a" => self.link(element),
                Node::Element(element) => self.element(element, None),
                Node::Title(_) => {}
            }
        }
    }

    fn element(&mut self, element: &Element, url: Option<&str>) {
        push_start_tag(&mut self.out, element, url);
        let was_in_link = self.in_link;
        let was_in_literal = self.in_literal;
        self.in_link |= element.name == "a";
        self.in_literal |= LITERAL.contains(&element.name);
        self.nodes(&element.children);
        self.in_link = was_in_link;
        self.in_literal = was_in_literal;
        if !VOID.contains(&element.name) {
            self.out.extend(["</", element.name, ">"]);
        }
    }

    fn formula(&mut self, formula: &Formula) {
        if formula.display {
            self.out += r#"<span class="statement-formula">"#;
        }
        match self.converter.convert(formula) {
            Ok(mathml) => {
                let nodes = read::html::parse(&mathml, FormulaStore::new(), self.findings);
                let parts = match &nodes[..] {
                    [Node::Element(math)] if self.medium == Medium::Paper => split_formula(math),
                    _ => None,
                };
                self.nodes(&parts.unwrap_or(nodes));
            }
            Err(cause) => {
                self.out += r#"<code class="statement-tex">"#;
                push_escaped(&mut self.out, &formula.tex);
                self.out += "</code>";
                self.findings.add(Finding::Formula {
                    tex: formula.tex.clone(),
                    cause,
                });
            }
        }
        if formula.display {
            self.out += "</span>";
        }
    }

    fn link(&mut self, link: &Element) {
        let address = link.get("href").unwrap_or_default();
        let url = match Target::of(address) {
            Target::File(path) => (self.file_url)(&path, FileUsage::Link),
            Target::External(url) => Some(url),
            Target::Embedded(_) | Target::Unsupported => None,
        };
        if url.is_some() {
            return self.element(link, url.as_deref());
        }
        if !address.is_empty() && !address.starts_with('#') {
            self.findings.add(Finding::BrokenLink(address.to_owned()));
        }
        self.nodes(&link.children);
    }

    fn image(&mut self, image: &Element) {
        let source = image.get("src").unwrap_or_default();
        let (finding, name, link) = match Target::of(source) {
            Target::Embedded(url) => return self.element(image, Some(&url)),
            Target::External(url) => (Finding::ExternalImage(url.clone()), url.clone(), Some(url)),
            Target::File(path) => match (self.file_url)(&path, FileUsage::Image) {
                Some(url) if has_extension(&path, &IMAGE_EXTENSIONS) => {
                    return self.element(image, Some(&url));
                }
                None if !has_extension(&path, &["eps", "mps", "ps", "tif", "tiff"]) => {
                    (Finding::MissingImage(path.clone()), path, None)
                }
                url => (Finding::UnshowableImage(path.clone()), path, url),
            },
            Target::Unsupported if source.starts_with("data:") => (
                Finding::UnshowableImage(source.into()),
                "image".into(),
                None,
            ),
            Target::Unsupported => (Finding::MissingImage(source.into()), "image".into(), None),
        };
        self.findings.add(finding);
        let alt = image.get("alt").filter(|alt| !alt.trim().is_empty());
        let text = alt.unwrap_or(&name);
        let (name, attribute) = match link.filter(|_| !self.in_link) {
            Some(url) => ("a", ("href", url)),
            None => ("span", ("class", "statement-missing".to_owned())),
        };
        let substitute = Element {
            name,
            attributes: vec![attribute],
            children: vec![Node::Text(text.to_owned())],
        };
        self.element(&substitute, None);
    }
}

/// The text from the first word that looks like TeX: a command, or a script in braces.
fn raw_tex(text: &str) -> Option<&str> {
    let is_tex = |(index, _): &(usize, &str)| match text.as_bytes()[*index..] {
        [b'\\', b'a'..=b'z', b'a'..=b'z', ..] => true,
        [b'^' | b'_', b'{', ..] | [b'$', b'$', ..] => true,
        [b'$', next, ..] => next.is_ascii_alphabetic(),
        _ => false,
    };
    let (index, _) = text.match_indices(['\\', '^', '_', '$']).find(is_tex)?;
    let start = text[..index]
        .trim_end_matches(|c: char| c.is_ascii_graphic())
        .len();
    Some(&text[start..])
}
