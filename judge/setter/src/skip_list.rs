//! Adds numbers to the `skip` lists of `[[generate]]` entries, and leaves the rest of
//! `problem.toml` as its author wrote it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use serde::Deserialize;
use toml::Spanned;

#[derive(Deserialize)]
struct Config {
    generate: Vec<Spanned<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    name: Spanned<String>,
    count: Option<Spanned<u32>>,
    skip: Option<Spanned<BTreeSet<u32>>>,
}

/// Returns the text with more numbers skipped, which are given by their entry's position.
pub fn with_skipped(text: &str, skipped: &BTreeMap<usize, BTreeSet<u32>>) -> Result<String> {
    let body = text.trim_start_matches('\u{feff}');
    let config: Config = toml::from_str(body)?;
    let mut edited = body.to_owned();
    // Later entries come first, so that the spans of earlier ones stay valid.
    for (&position, numbers) in skipped.iter().rev() {
        let entry = config.generate.get(position).context("it has changed")?;
        let Entry { name, count, skip } = entry.get_ref();
        let all = numbers | &skip.clone().map(Spanned::into_inner).unwrap_or_default();
        let list = toml::Value::from(Vec::from_iter(all));
        let end = count.as_ref().map_or(name.span(), Spanned::span).end;
        if let Some(skip) = skip {
            edited.replace_range(skip.span(), &list.to_string());
        } else if body[entry.span()].starts_with('{') {
            edited.insert_str(end, &format!(", skip = {list}"));
        } else {
            let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
            let rest = body[end..].find(['\r', '\n']);
            let line_end = rest.map_or(body.len(), |length| end + length);
            edited.insert_str(line_end, &format!("{newline}skip = {list}"));
        }
    }
    edited.insert_str(0, &text[..text.len() - body.len()]);
    Ok(edited)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lists_change() {
        let skipped = BTreeMap::from([(0, [2].into()), (1, [1, 3].into())]);
        for (before, after) in [
            (
                "\u{feff}[[generate]]\r\nname = 'é'\r\ncount = 2 # two\r\n\r\n[[generate]]\r\nname = 'b'",
                "\u{feff}[[generate]]\r\nname = 'é'\r\ncount = 2 # two\r\nskip = [2]\r\n\r\n[[generate]]\r\nname = 'b'\r\nskip = [1, 3]",
            ),
            (
                "generate = [{ name = 'a' }, { skip = [\n2,\n3], name = 'b' }] # c\n",
                "generate = [{ name = 'a', skip = [2] }, { skip = [1, 2, 3], name = 'b' }] # c\n",
            ),
        ] {
            assert_eq!(with_skipped(before, &skipped).unwrap(), after);
        }
    }
}
