//! HTML to Markdown.

use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, Options};

/// The converter recurses into each element, so this bounds its stack.
const MOST_TAGS: usize = 10_000;
const STACK_BYTES: usize = 256 << 20;
/// Within a formula, characters that Markdown would escape travel as these private ones.
const STAND_INS: [(char, char); 5] = [
    ('\\', '\u{f0000}'),
    ('_', '\u{f0001}'),
    ('*', '\u{f0002}'),
    ('[', '\u{f0003}'),
    (']', '\u{f0004}'),
];
const SCRIPTS: [(&str, &str); 4] = [
    ("<sup>", "^("),
    ("</sup>", ")"),
    ("<sub>", "\u{f0001}("),
    ("</sub>", ")"),
];

pub fn convert(html: &str) -> Result<String, String> {
    if html.matches('<').count() > MOST_TAGS {
        return Err(format!("a statement may have at most {MOST_TAGS} tags"));
    }
    // Codeforces writes formulas between three dollar signs.
    let html = html.replace("$$$", "$");
    let mut guarded = String::new();
    for (index, piece) in html.split('$').enumerate() {
        guarded.extend((index > 0).then_some('$'));
        guarded.extend(piece.chars().map(|c| {
            let pair = STAND_INS.iter().find(|pair| index % 2 == 1 && pair.0 == c);
            pair.map_or(c, |pair| pair.1)
        }));
    }
    // Dropped, as Markdown has none, they would turn 10^9 into 109.
    for (tag, text) in SCRIPTS {
        guarded = guarded
            .replace(tag, text)
            .replace(&tag.to_uppercase(), text);
    }
    let work = move || {
        let options = Options {
            bullet_list_marker: BulletListMarker::Dash,
            ul_bullet_spacing: 1,
            ol_number_spacing: 1,
            ..Options::default()
        };
        HtmlToMarkdown::builder()
            .options(options)
            .skip_tags(vec!["head", "script", "style"])
            .build()
            .convert(&guarded)
    };
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(work);
    let converted = thread.map_err(|error| error.to_string())?.join();
    let markdown = converted
        .map_err(|_| "the HTML cannot be converted")?
        .map_err(|error| error.to_string())?;
    let restore = |c| {
        STAND_INS
            .iter()
            .find(|pair| pair.1 == c)
            .map_or(c, |pair| pair.0)
    };
    Ok(markdown.chars().map(restore).chain(['\n']).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_formulas_powers_and_images() {
        let html = r#"<h2>Input</h2><p>$$$a_i \le b$$$ &lt; 10<sup>9</sup> <img src="a.png"></p>"#;
        assert_eq!(
            convert(html).unwrap(),
            "## Input\n\n$a_i \\le b$ < 10^(9) ![](a.png)\n"
        );
    }

    #[test]
    fn deep_nesting_is_converted_or_refused() {
        assert_eq!(convert(&("<span>".repeat(MOST_TAGS) + "x")).unwrap(), "x\n");
        assert!(convert(&"<span>".repeat(MOST_TAGS + 1)).is_err());
    }
}
