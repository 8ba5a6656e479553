//! What a statement may hold, and the sanitiser that enforces it.

use std::collections::HashSet;

use ammonia::{Builder, UrlRelative};

use super::target::Target;

/// Elements that end a paragraph.
pub const BLOCKS: &[&str] = &[
    "blockquote",
    "caption",
    "center",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "figcaption",
    "figure",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "li",
    "ol",
    "p",
    "pre",
    "summary",
    "table",
    "tbody",
    "td",
    "tfoot",
    "th",
    "thead",
    "tr",
    "ul",
];
/// Elements within a line.
pub const INLINE: &[&str] = &[
    "a", "abbr", "b", "br", "cite", "code", "del", "em", "i", "img", "ins", "kbd", "mark", "q",
    "s", "samp", "small", "span", "strong", "sub", "sup", "u", "var",
];
/// The elements of MathML Core that only draw.
pub const MATH: &[&str] = &[
    "math",
    "mfrac",
    "mi",
    "mmultiscripts",
    "mn",
    "mo",
    "mover",
    "mpadded",
    "mphantom",
    "mprescripts",
    "mroot",
    "mrow",
    "mspace",
    "msqrt",
    "mstyle",
    "msub",
    "msubsup",
    "msup",
    "mtable",
    "mtd",
    "mtext",
    "mtr",
    "munder",
    "munderover",
];
const MATH_ATTRIBUTES: &[&str] = &[
    "accent",
    "accentunder",
    "depth",
    "display",
    "displaystyle",
    "height",
    "largeop",
    "linethickness",
    "mathcolor",
    "mathvariant",
    "maxsize",
    "minsize",
    "movablelimits",
    "scriptlevel",
    "stretchy",
    "symmetric",
    "width",
];
/// Every class that a statement may use. The prefixes keep them apart from the page's.
pub const CLASSES: &[&str] = &[
    "statement-formula",
    "statement-footnote",
    "statement-missing",
    "statement-tex",
    "math-align",
    "math-alignlike",
    "math-arraylike",
    "math-border-only",
    "math-cases",
    "math-cell-left",
    "math-cell-right",
    "math-cells-left",
    "math-cells-right",
    "math-hdashline",
    "math-hline",
    "math-left-dashed",
    "math-left-solid",
    "math-mop-negated",
    "math-right-dashed",
    "math-right-solid",
    "math-small",
];

/// The attributes of an element, apart from `class`.
pub fn attributes(element: &str) -> &'static [&'static str] {
    match element {
        "a" => &["href", "title"],
        "img" => &["src", "alt", "title", "width", "height"],
        "td" | "th" => &["align", "colspan", "rowspan"],
        "p" | "div" => &["align"],
        "ol" => &["start", "type"],
        "abbr" => &["title"],
        _ if MATH.contains(&element) => MATH_ATTRIBUTES,
        _ => &[],
    }
}

/// Removes everything that is not listed here.
pub fn sanitise(html: &str) -> String {
    let elements = || [BLOCKS, INLINE, MATH].into_iter().flatten().copied();
    let set = |names: &[&'static str]| names.iter().copied().collect::<HashSet<_>>();
    Builder::empty()
        .tags(elements().collect())
        .generic_attributes(HashSet::new())
        .tag_attributes(
            elements()
                .map(|name| (name, set(attributes(name))))
                .collect(),
        )
        .allowed_classes(elements().map(|name| (name, set(CLASSES))).collect())
        .url_schemes(set(&["http", "https", "mailto", "data"]))
        .url_relative(UrlRelative::PassThrough)
        .link_rel(Some("noopener noreferrer nofollow"))
        .attribute_filter(|_, attribute, value| {
            let is_data = || value.trim().to_ascii_lowercase().starts_with("data:");
            let allowed = match attribute {
                "href" => !is_data(),
                "src" => !is_data() || matches!(Target::of(value), Target::Embedded(_)),
                _ => true,
            };
            allowed.then_some(value.into())
        })
        .clean(html)
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sanitiser_needs_no_help() {
        let html = r#"<script>x</script><p id=a style="top:0" onclick=x>a</p><form><input></form><img src="data:image/svg+xml,x"><a href="data:text/html,x">b</a><a href="javascript:x">c</a>"#;
        let link = r#"<a rel="noopener noreferrer nofollow">"#;
        assert_eq!(
            sanitise(html),
            format!("<p>a</p><img>{link}b</a>{link}c</a>")
        );
    }

    #[test]
    fn every_class_has_a_style() {
        let css = include_str!("../../assets/render.css");
        for class in CLASSES {
            assert!(css.contains(&format!(".{class}")), "{class}");
        }
    }
}
