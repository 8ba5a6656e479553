//! Rebuilds any HTML as a shallow, well-nested tree of known elements, with its addresses resolved.
//!
//! The sanitiser's parser takes quadratic time on deep or misnested elements and on long lists of
//! attributes. It also cannot turn one element into another, as a missing image needs.

use super::elements::{BLOCKS, CLASSES, INLINE, MATH, attributes};
use super::markup::{Tag, Token, tokens};
use super::push_escaped;
use super::target::Target;

const DEEPEST: usize = 100;
/// Bounds the sanitiser's memory. Past this, only text is kept.
const MOST_ELEMENTS: usize = 100_000;
const VOID: [&str; 14] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source",
    "track", "wbr",
];
/// Elements whose content is not for reading.
const HIDDEN: [&str; 7] = [
    "annotation",
    "annotation-xml",
    "button",
    "object",
    "select",
    "svg",
    "template",
];
const RENAMED: [(&str, &str); 6] = [
    ("h1", "h2"),
    ("tt", "code"),
    ("strike", "s"),
    ("section", "div"),
    ("article", "div"),
    ("semantics", "mrow"),
];
/// Polygon marks by class what HTML has elements for.
const POLYGON: [(&str, &str); 7] = [
    ("section-title", "h2"),
    ("tex-font-style-bf", "strong"),
    ("tex-font-style-it", "em"),
    ("tex-font-style-sl", "em"),
    ("tex-font-style-tt", "code"),
    ("tex-font-style-underline", "u"),
    ("tex-font-style-striked", "s"),
];

/// An element that has not ended yet.
struct Open {
    name: String,
    /// What stands for it in the result.
    written: Option<&'static str>,
}

struct Tidier<'a> {
    file_url: &'a dyn Fn(&str) -> Option<String>,
    out: String,
    open: Vec<Open>,
    /// The index in `open` of the element that is being left out with all its content.
    hidden: Option<usize>,
    elements: usize,
    /// Whether a heading can no longer be the title.
    has_begun: bool,
    is_polygon: bool,
}

/// The result still needs sanitising.
pub fn tidy(html: &str, file_url: &dyn Fn(&str) -> Option<String>) -> String {
    let mut tidier = Tidier {
        file_url,
        out: String::new(),
        open: Vec::new(),
        hidden: None,
        elements: 0,
        has_begun: false,
        is_polygon: false,
    };
    for (token, _) in tokens(html) {
        match token {
            Token::Text(text) => tidier.text(text),
            Token::Open(tag) => tidier.start(&tag),
            Token::Close(name) => tidier.end(&name),
        }
    }
    tidier.close_from(0);
    tidier.out
}

impl Tidier<'_> {
    fn text(&mut self, text: &str) {
        if self.hidden.is_none() {
            self.has_begun |= !text.trim().is_empty();
            self.out += &text.replace('<', "&lt;");
        }
    }

    fn start(&mut self, tag: &Tag) {
        self.is_polygon |= tag.has_class("problem-statement");
        let mut element = element(tag);
        if let Some(element) = element.filter(|_| self.hidden.is_none()) {
            self.close_implied(element);
        }
        if self.open.len() == DEEPEST {
            return;
        }
        if self.hidden.is_none() && self.hides(tag) {
            self.hidden = Some(self.open.len());
        }
        self.elements += 1;
        element.take_if(|_| self.hidden.is_some() || self.elements > MOST_ELEMENTS);
        let written = match element {
            Some("img") => {
                self.image(tag);
                None
            }
            Some("a") => self.link(tag),
            Some(element) => {
                self.write(element, tag, None);
                Some(element)
            }
            None => None,
        };
        let is_void = VOID.contains(&tag.name.as_str());
        self.open.push(Open {
            name: tag.name.clone(),
            written: written.filter(|_| !is_void),
        });
        if is_void || tag.self_closing {
            self.close_from(self.open.len() - 1);
        }
    }

    /// The page shows the title, the limits and the samples itself.
    fn hides(&mut self, tag: &Tag) -> bool {
        HIDDEN.contains(&tag.name.as_str())
            || (tag.name == "h1" && !std::mem::replace(&mut self.has_begun, true))
            || (self.is_polygon && (tag.has_class("header") || tag.has_class("sample-tests")))
            // KaTeX writes each formula twice: as MathML, and as this.
            || tag.has_class("katex-html")
    }

    fn end(&mut self, name: &str) {
        if let Some(index) = self.open.iter().rposition(|open| open.name == name) {
            self.close_from(index);
        }
    }

    fn close_from(&mut self, index: usize) {
        for open in self.open.drain(index..).rev() {
            if let Some(element) = open.written {
                self.out.extend(["</", element, ">"]);
            }
        }
        self.hidden.take_if(|hidden| *hidden >= index);
    }

    fn innermost(&self, elements: &[&str]) -> Option<usize> {
        self.open
            .iter()
            .rposition(|open| open.written.is_some_and(|name| elements.contains(&name)))
    }

    /// Ends what HTML ends without an end tag when `element` starts.
    fn close_implied(&mut self, element: &str) {
        let parents: &[&str] = match element {
            "li" => &["ul", "ol"],
            "dt" | "dd" => &["dl"],
            "td" | "th" => &["tr", "table"],
            "tr" => &["thead", "tbody", "tfoot", "table"],
            "caption" | "thead" | "tbody" | "tfoot" => &["table"],
            _ => &[],
        };
        if let Some(parent) = self.innermost(parents) {
            self.close_from(parent + 1);
        }
        let ended: &[&str] = match element {
            "a" => &["a"],
            // A parser may copy an open link, however long its address, into each later block.
            _ if BLOCKS.contains(&element) => &["a", "p"],
            _ => &[],
        };
        while let Some(index) = self.innermost(ended) {
            self.close_from(index);
        }
    }

    fn link(&mut self, tag: &Tag) -> Option<&'static str> {
        let url = match Target::of(&tag.get("href")?) {
            Target::File(path) => (self.file_url)(&path)?,
            Target::External(url) => url,
            Target::Embedded(_) | Target::Nothing => return None,
        };
        self.write("a", tag, Some(&url));
        Some("a")
    }

    fn image(&mut self, tag: &Tag) {
        self.has_begun = true;
        let source = tag.get("src").unwrap_or_default();
        let (name, link) = match Target::of(&source) {
            Target::Embedded(url) => return self.write("img", tag, Some(&url)),
            Target::External(url) => (url.clone(), Some(url)),
            Target::File(path) => match (self.file_url)(&path) {
                // LaTeX takes a PDF as a figure, but a browser does not.
                Some(url) if !path.to_ascii_lowercase().ends_with(".pdf") => {
                    return self.write("img", tag, Some(&url));
                }
                url => (path, url),
            },
            Target::Nothing => ("image".to_owned(), None),
        };
        let end = match link.filter(|_| self.innermost(&["a"]).is_none()) {
            Some(url) => {
                self.write("a", tag, Some(&url));
                "</a>"
            }
            None => {
                self.out += r#"<span class="statement-missing">"#;
                "</span>"
            }
        };
        let alt = tag.get("alt").filter(|alt| !alt.trim().is_empty());
        push_escaped(&mut self.out, alt.as_deref().unwrap_or(&name));
        self.out += end;
    }

    /// Writes a start tag, with `url` in place of any address that `tag` has.
    fn write(&mut self, element: &str, tag: &Tag, url: Option<&str>) {
        self.out.extend(["<", element]);
        for &name in attributes(element).iter().chain(&["class"]) {
            let own = || tag.get(name).map(String::from);
            let value = match name {
                "href" | "src" => url.map(String::from),
                "class" => classes(element, tag),
                "align" => own().or_else(|| style(tag, "text-align")),
                // Black would vanish on a dark page.
                "mathcolor" => style(tag, "color").filter(|colour| colour != "rgb(0 0 0)"),
                _ => own(),
            };
            if let Some(value) = value {
                self.out.extend([" ", name, "=\""]);
                push_escaped(&mut self.out, &value);
                self.out.push('"');
            }
        }
        self.out.push('>');
    }
}

/// The allowed element that stands for `tag`.
fn element(tag: &Tag) -> Option<&'static str> {
    let classes = tag.get("class").unwrap_or_default();
    let by_class = POLYGON
        .iter()
        .find(|(class, _)| classes.split_whitespace().any(|other| other == *class));
    let renamed = by_class.or_else(|| RENAMED.iter().find(|(name, _)| *name == tag.name));
    let mut known = [MATH, INLINE, BLOCKS].into_iter().flatten().copied();
    renamed
        .map(|(_, element)| *element)
        .or_else(|| known.find(|name| *name == tag.name))
}

fn classes(element: &str, tag: &Tag) -> Option<String> {
    let written = tag.get("class")?;
    let prefixed = |class: &str| {
        if MATH.contains(&element) {
            format!("math-{}", class.trim_start_matches("menv-"))
        } else {
            class.to_owned()
        }
    };
    let kept: Vec<_> = written
        .split_whitespace()
        .take(CLASSES.len())
        .map(prefixed)
        .filter(|class| CLASSES.contains(&class.as_str()))
        .collect();
    (!kept.is_empty()).then(|| kept.join(" "))
}

/// One property of the `style` attribute, which the site's content policy forbids.
fn style(tag: &Tag, property: &str) -> Option<String> {
    let style = tag.get("style")?;
    let mut declarations = style.split(';').filter_map(|one| one.split_once(':'));
    let (_, value) = declarations.find(|(name, _)| name.trim().eq_ignore_ascii_case(property))?;
    Some(value.trim().to_owned())
}
