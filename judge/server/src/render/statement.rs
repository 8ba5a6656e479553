//! Statements in Markdown or HTML to safe HTML.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::elements::sanitise;
use super::formula::Formulas;
use super::tidy::tidy;
use super::{dollars, push_escaped};

#[cfg(test)]
mod tests;

const EXTENSIONS: Options = Options::ENABLE_MATH
    .union(Options::ENABLE_TABLES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_FOOTNOTES);

/// A Markdown statement as safe HTML for the inside of an element of class `statement`.
///
/// A leading title is dropped. Formulas become MathML; one that is not understood, defines a macro
/// or is over 4 KiB is shown as its source. Images on other sites become links.
///
/// `file_url` gives the URL of a file that the statement refers to, or `None` if there is none.
/// Its argument is the decoded relative path as written, so it is untrusted and may hold `..`.
pub fn statement_html(markdown: &str, file_url: &dyn Fn(&str) -> Option<String>) -> String {
    let markdown = markdown.trim_start_matches('\u{feff}');
    let mut formulas = Formulas::new();
    let (mut block, mut images) = (String::new(), 0_usize);
    let html = |html: String| Event::InlineHtml(html.into());
    let events = Parser::new_ext(markdown, EXTENSIONS).filter_map(|event| {
        match event {
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images = images.saturating_sub(1),
            _ => {}
        }
        Some(match event {
            // An image's description is plain text.
            _ if images > 0 => event,
            Event::InlineMath(tex) => html(formulas.html(&tex, false)),
            Event::DisplayMath(tex) => html(formulas.html(&tex, true)),
            // The parser looks for no formulas in a block of HTML, which it gives line by line.
            Event::Html(line) => {
                block += &line;
                return None;
            }
            Event::End(TagEnd::HtmlBlock) => {
                html(dollars::convert(&std::mem::take(&mut block), &mut formulas))
            }
            // The parser's own footnotes need ids.
            Event::FootnoteReference(label) => html(footnote_mark(&label)),
            Event::Start(Tag::FootnoteDefinition(label)) => html(format!(
                r#"<div class="statement-footnote">{}"#,
                footnote_mark(&label)
            )),
            Event::End(TagEnd::FootnoteDefinition) => html("</div>".to_owned()),
            _ => event,
        })
    });
    let mut unsafe_html = String::new();
    pulldown_cmark::html::push_html(&mut unsafe_html, events);
    sanitise(&tidy(&unsafe_html, file_url))
}

/// The same as [`statement_html`] for an HTML document or fragment.
///
/// Formulas stand between `$`, `$$`, `$$$`, `$$$$$$`, `\(` and `\)`, or `\[` and `\]`. The title,
/// limits and samples of a Polygon statement are dropped, as the page shows its own.
pub fn html_statement_html(html: &str, file_url: &dyn Fn(&str) -> Option<String>) -> String {
    let html = dollars::convert(html.trim_start_matches('\u{feff}'), &mut Formulas::new());
    sanitise(&tidy(&html, file_url))
}

fn footnote_mark(label: &str) -> String {
    let mut mark = "<sup>[".to_owned();
    push_escaped(&mut mark, label);
    mark + "]</sup>"
}
