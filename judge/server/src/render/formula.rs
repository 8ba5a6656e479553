//! One TeX formula to MathML, within bounds that `pulldown-latex` does not keep itself.

use std::convert::Infallible;
use std::thread;

use pulldown_latex::config::DisplayMode;
use pulldown_latex::event::{Content, Dimension, DimensionUnit, Event};
use pulldown_latex::{Parser, RenderConfig, Storage, write_mathml};

use super::{dialect, push_escaped};

/// The parser is quadratic in a formula's nesting.
const LONGEST: usize = 4096;
/// It recurses once for each command at worst. Only the stack that it touches takes memory.
const STACK_BYTES: usize = 256 << 20;
/// An array's rules are repeated in each row, so the MathML could be quadratic too.
const GROWTH: usize = 100;
/// How many bytes of TeX one statement may have converted, and what each formula costs on top.
const BUDGET: usize = 128 << 10;
const OVERHEAD: usize = 16;

/// Converts the formulas of one statement.
pub struct Formulas {
    budget: usize,
}

impl Formulas {
    pub fn new() -> Self {
        Self { budget: BUDGET }
    }

    /// MathML, or else the source as code. It still needs sanitising.
    pub fn html(&mut self, tex: &str, display: bool) -> String {
        let mut html = self.convert(tex, display).unwrap_or_else(|| {
            let mut code = r#"<code class="statement-tex">"#.to_owned();
            push_escaped(&mut code, tex.trim());
            code + "</code>"
        });
        if display {
            html = format!(r#"<span class="statement-formula">{html}</span>"#);
        }
        html
    }

    fn convert(&mut self, tex: &str, display: bool) -> Option<String> {
        if tex.len() > LONGEST {
            return None;
        }
        self.budget = self.budget.checked_sub(tex.len() + OVERHEAD)?;
        let tex = dialect::translate(tex)?;
        let work = move || {
            // MathJax takes rows outside any environment, so statements have them.
            let in_rows = || mathml(&format!("\\begin{{aligned}}{tex}\\end{{aligned}}"), display);
            let centred = || {
                mathml(
                    &format!("\\begin{{gathered}}{tex}\\end{{gathered}}"),
                    display,
                )
            };
            mathml(&tex, display)
                .or_else(|| tex.contains("\\\\").then(|| centred().or_else(in_rows))?)
        };
        // The thread also contains the parser's panics.
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        thread.ok()?.join().ok()?
    }
}

fn mathml(tex: &str, display: bool) -> Option<String> {
    let storage = Storage::new();
    let events = Parser::new(tex, &storage).map(|event| mend(event.ok()?));
    let events: Vec<_> = events.collect::<Option<_>>()?;
    let config = RenderConfig {
        display_mode: if display {
            DisplayMode::Block
        } else {
            DisplayMode::Inline
        },
        ..RenderConfig::default()
    };
    let mut buffer = vec![0; GROWTH * (tex.len() + OVERHEAD)];
    let mut room = buffer.as_mut_slice();
    write_mathml(
        &mut room,
        events.into_iter().map(Ok::<_, Infallible>),
        config,
    )
    .ok()?;
    let unused = room.len();
    buffer.truncate(buffer.len() - unused);
    String::from_utf8(buffer).ok()
}

/// Replaces or refuses the events that the writer gets wrong.
fn mend(event: Event) -> Option<Event> {
    let space = |em, height, depth| Event::Space {
        width: Some(Dimension::new(em, DimensionUnit::Em)),
        height,
        depth,
    };
    Some(match event {
        // It would be escaped, and shown as these six characters.
        Event::Content(Content::Text("&nbsp;")) => space(0.25, None, None),
        // It would not be escaped.
        Event::Content(Content::Function(name)) if name.contains(['<', '&']) => return None,
        // It would lack the start of its tag.
        Event::Space {
            width: None,
            height,
            depth,
        } => space(0.0, height, depth),
        other => other,
    })
}
