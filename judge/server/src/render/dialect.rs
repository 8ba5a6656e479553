//! Rewrites the TeX that statements use as the TeX that `pulldown-latex` knows.

/// A macro can expand to gigabytes before the parser checks its own limit.
const DEFINITIONS: [&str; 6] = [
    "def",
    "let",
    "futurelet",
    "newcommand",
    "renewcommand",
    "providecommand",
];
const ALIASES: &[(&str, &str)] = &[
    ("bm", "\\boldsymbol"),
    ("mathscr", "\\mathcal"),
    ("mathds", "\\mathbb"),
    ("mod", "\\;\\text{mod}\\;"),
    ("bmod", "\\;\\text{mod}\\;"),
    ("lcm", "\\operatorname{lcm}"),
    ("dots", "\\ldots"),
    ("space", "\\ "),
    ("thinspace", "\\,"),
    ("newline", "\\\\"),
    ("boxed", ""),
    ("ensuremath", ""),
    ("nonumber", ""),
    ("notag", ""),
    ("small", ""),
    ("large", ""),
    ("Large", ""),
    // Between \left and \right the parser takes these for another \left or \right.
    ("leftarrow", "\\gets"),
    ("rightarrow", "\\to"),
    ("leftrightarrow", "\\mathrel{↔}"),
];
/// Commands whose argument is text, and the parser's command for that font.
const TEXT: &[(&str, &str)] = &[
    ("text", "text"),
    ("mbox", "text"),
    ("hbox", "text"),
    ("textnormal", "text"),
    ("textrm", "text"),
    ("textsc", "text"),
    ("textup", "text"),
    ("textbf", "textbf"),
    ("textit", "textit"),
    ("emph", "textit"),
    ("textsf", "textsf"),
    ("texttt", "texttt"),
    ("t", "texttt"),
];
/// Commands that stand between their two arguments.
const INFIX: [(&str, &str); 2] = [("over", "\\frac"), ("choose", "\\binom")];
const DEEPEST: usize = 30;

/// `None` for a formula that is unbalanced or too deep, or that defines a macro.
pub fn translate(tex: &str) -> Option<String> {
    math(tex, 0)
}

fn math(mut rest: &str, depth: usize) -> Option<String> {
    if depth > DEEPEST {
        return None;
    }
    let mut out = String::new();
    while let Some(c) = take_char(&mut rest) {
        match c {
            '%' => rest = rest.split_once('\n').unwrap_or_default().1,
            '{' => out.extend(["{", &math(group(&mut rest)?, depth + 1)?, "}"]),
            '\\' => {
                let name = command(&mut rest)?;
                if DEFINITIONS.contains(&name) {
                    return None;
                } else if let Some(prefix) = look_up(&INFIX, name) {
                    return Some(format!("{prefix}{{{out}}}{{{}}}", math(rest, depth + 1)?));
                } else if let Some(font) = look_up(TEXT, name) {
                    out += &text(argument(&mut rest)?, font, depth + 1)?;
                } else if name == "label" {
                    argument(&mut rest)?;
                } else if name == "tag" {
                    let tag = format!("({})", argument(&mut rest)?);
                    out.extend(["\\qquad", &text(&tag, "text", depth + 1)?]);
                } else if let Some(alias) = look_up(ALIASES, name) {
                    out.extend([" ", alias, " "]);
                } else {
                    // The space keeps a dropped comment from joining two names into a third.
                    let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic());
                    let is_joined = is_word && rest.starts_with('%');
                    out.extend(["\\", name, if is_joined { " " } else { "" }]);
                    if name == "operatorname" {
                        rest = rest.strip_prefix('*').unwrap_or(rest);
                    }
                }
            }
            _ => out.push(c),
        }
    }
    Some(out)
}

/// The parser shows text as it is written, so escapes and inner formulas are taken out of it.
fn text(mut rest: &str, font: &str, depth: usize) -> Option<String> {
    if depth > DEEPEST {
        return None;
    }
    let (mut out, mut run) = (String::new(), String::new());
    loop {
        let piece = match take_char(&mut rest) {
            None => None,
            Some('$') => {
                let formula;
                (formula, rest) = rest.split_once('$')?;
                Some(format!("{{{}}}", math(formula, depth + 1)?))
            }
            Some('\\') => match command(&mut rest)? {
                name if let Some(font) = look_up(TEXT, name) => {
                    Some(text(argument(&mut rest)?, font, depth + 1)?)
                }
                name @ ("{" | "}" | "%" | "ldots" | "dots") => Some(format!("\\{name} ")),
                "textbackslash" => Some("\\backslash ".to_owned()),
                name => {
                    run += match name {
                        "_" | "#" | "&" | "$" => name,
                        " " | "," | ";" | "quad" => " ",
                        "tt" | "bf" | "it" | "rm" => "",
                        _ => return None,
                    };
                    continue;
                }
            },
            Some('%') => Some("\\%".to_owned()),
            Some('{' | '}') => continue,
            Some(c) => {
                run.push(if c == '~' { ' ' } else { c });
                continue;
            }
        };
        if !run.is_empty() {
            out += &format!("\\{font}{{{}}}", std::mem::take(&mut run));
        }
        match piece {
            Some(piece) => out += &piece,
            None => return Some(format!("{{{out}}}")),
        }
    }
}

fn look_up(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table
        .iter()
        .find(|entry| entry.0 == name)
        .map(|entry| entry.1)
}

fn take_char(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

/// Takes the name after a backslash: letters, or one other character.
fn command<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
    let name;
    (name, *rest) = rest.split_at(letters.max(rest.chars().next()?.len_utf8()));
    Some(name)
}

/// Takes what is left of a group whose opening brace was just taken.
fn group<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let (start, mut depth) = (*rest, 1_usize);
    while depth > 0 {
        match take_char(rest)? {
            '\\' => _ = take_char(rest),
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
    }
    Some(&start[..start.len() - rest.len() - 1])
}

fn argument<'a>(rest: &mut &'a str) -> Option<&'a str> {
    *rest = rest.trim_start();
    let start = *rest;
    match take_char(rest)? {
        '{' => group(rest),
        c => Some(&start[..c.len_utf8()]),
    }
}
