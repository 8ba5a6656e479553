//! Takes pieces off the start of LaTeX source.

/// Takes everything up to `end`, and that too; or else all that is left.
pub fn until<'a>(rest: &mut &'a str, end: &str) -> &'a str {
    let (taken, after) = rest.split_once(end).unwrap_or((rest, ""));
    *rest = after;
    taken
}

/// Takes everything up to the `close` that matches an `open` which was just taken.
pub fn balanced<'a>(rest: &mut &'a str, open: &str, close: &str) -> &'a str {
    let (mut depth, mut escaped) = (0, false);
    for (index, c) in rest.char_indices() {
        let here = &rest[index..];
        if !escaped && here.starts_with(close) {
            if depth == 0 {
                let taken = &rest[..index];
                *rest = &here[close.len()..];
                return taken;
            }
            depth -= 1;
        } else if !escaped && here.starts_with(open) {
            depth += 1;
        }
        escaped = !escaped && c == '\\';
    }
    std::mem::take(rest)
}

pub fn eat(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start)
        .map(|after| *rest = after)
        .is_some()
}

pub fn optional<'a>(rest: &mut &'a str) -> Option<&'a str> {
    eat(rest, "[").then(|| until(rest, "]"))
}

pub fn argument<'a>(rest: &mut &'a str) -> &'a str {
    optional(rest);
    *rest = rest.trim_start();
    if eat(rest, "{") {
        return balanced(rest, "{", "}");
    }
    let (taken, after) = rest.split_at(rest.chars().next().map_or(0, char::len_utf8));
    *rest = after;
    taken
}
