//! Source code to highlighted HTML, in one pass.

use lexer::Class;
use statement::push_escaped;

#[cfg(test)]
mod tests;

fn css_class(class: Class) -> &'static str {
    match class {
        Class::Comment => "source-comment",
        Class::String => "source-string",
        Class::Constant => "source-constant",
        Class::Keyword => "source-keyword",
        Class::Type => "source-type",
        Class::Call => "source-call",
        Class::Meta => "source-meta",
    }
}

/// Escaped HTML for the inside of `<pre class="source"><code>`.
///
/// Each line, with its newline, is a `<span class="line">`. A language that is not known is plain
/// text. The text content equals `source`, but for NUL, which HTML cannot hold: it becomes U+FFFD.
pub fn highlight(source: &str, language_id: &str) -> String {
    let mut lines = Lines::default();
    match lexer::tokens(source, language_id) {
        Some(tokens) => tokens.for_each(|token| lines.push(token.text, token.class.map(css_class))),
        None => lines.push(source, None),
    }
    lines.finish()
}

#[derive(Default)]
struct Lines {
    html: String,
    is_open: bool,
}

impl Lines {
    fn push(&mut self, text: &str, class: Option<&str>) {
        for piece in text.split_inclusive('\n') {
            if !std::mem::replace(&mut self.is_open, true) {
                self.html += r#"<span class="line">"#;
            }
            let content = piece.trim_end_matches('\n');
            match class.filter(|_| !content.is_empty()) {
                Some(class) => {
                    self.html.extend([r#"<span class=""#, class, r#"">"#]);
                    push_escaped(&mut self.html, content);
                    self.html += "</span>";
                }
                None => push_escaped(&mut self.html, content),
            }
            if piece.ends_with('\n') {
                self.html += "\n</span>";
                self.is_open = false;
            }
        }
    }

    fn finish(self) -> String {
        self.html + if self.is_open { "</span>" } else { "" }
    }
}
