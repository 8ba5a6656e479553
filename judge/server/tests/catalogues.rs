//! Compares the catalogues in `locales` with the messages in the sources. See docs/translating.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// A string literal, with its contents as the group.
const STRING: &str = r#""((?:\\(?s:.)|[^"\\])*)""#;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|it| it.unwrap().path())
}

/// The text of each file below a folder of `judge/`, without unit tests, by its path from there.
fn sources(folder: impl AsRef<Path>) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for path in entries(&root().join(folder)).filter(|it| it.file_stem().unwrap() != "tests") {
        if path.is_dir() {
            files.extend(sources(path));
            continue;
        }
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let lines = code.lines().filter(|it| !it.trim_start().starts_with("//"));
        let name = path.strip_prefix(root()).unwrap().to_string_lossy();
        files.insert(name.replace('\\', "/"), Vec::from_iter(lines).join("\n"));
    }
    files
}

fn unescape(literal: &str) -> String {
    let mut lines = literal.split("\\\n");
    let first = lines.next().unwrap_or_default().to_owned();
    (first + &String::from_iter(lines.map(str::trim_start))).replace("\\\"", "\"")
}

/// The context, the English text and the English plural.
type Key = (String, String, String);

struct Entry {
    file: String,
    key: Key,
    forms: Vec<String>,
}

/// The entries of each language, either those for `t!` or those of the files for errors.
fn catalogues(of_errors: bool) -> BTreeMap<PathBuf, Vec<Entry>> {
    let read = |folder: PathBuf| {
        let mut found = Vec::new();
        for (file, text) in sources(&folder) {
            if !file.ends_with(".po") || file.ends_with("errors.po") != of_errors {
                continue;
            }
            let text = text.trim_start_matches('\u{feff}');
            let parsed = polib::po_file::parse_from_reader(text.as_bytes()).unwrap();
            for it in parsed
                .messages()
                .filter(|it| it.is_translated() && !it.is_fuzzy())
            {
                let plural = it.msgid_plural().unwrap_or_default();
                let key = (
                    it.msgctxt().unwrap_or_default().into(),
                    it.msgid().into(),
                    plural.into(),
                );
                let forms = it
                    .msgstr_plural()
                    .cloned()
                    .unwrap_or_else(|_| vec![it.msgstr().unwrap().into()]);
                found.push(Entry {
                    file: file.clone(),
                    key,
                    forms,
                });
            }
        }
        (folder, found)
    };
    let folders = entries(&root().join("server/locales")).filter(|it| it.is_dir());
    folders.map(read).collect()
}

/// An entry to paste into a catalogue.
fn blank_entry(source: &str, (context, english, plural): &Key) -> String {
    let line = |name, text: &str| Some(format!("{name} {text:?}\n")).filter(|_| !text.is_empty());
    let lines = [
        line("msgctxt", context),
        line("msgid", english),
        line("msgid_plural", plural),
    ];
    let index = if plural.is_empty() { "" } else { "[0]" };
    format!(
        "#: {source}\n{}msgstr{index} \"\"\n",
        String::from_iter(lines.into_iter().flatten())
    )
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_catalogue_has_the_messages_of_the_pages_and_no_others() {
    let call = regex(&format!(
        r"\bt!\(\s*{STRING}(?:\s+in\s+{STRING}|,\s*{STRING})?"
    ));
    let mut used = BTreeMap::new();
    for (file, text) in ["server/templates", "server/src/web"]
        .into_iter()
        .flat_map(sources)
    {
        for found in call.captures_iter(&text) {
            let group = |index| {
                found
                    .get(index)
                    .map_or(String::new(), |it| unescape(it.as_str()))
            };
            used.insert((group(2), group(1), group(3)), file.clone());
        }
    }
    let mut faults = Vec::new();
    for (folder, entries) in catalogues(false) {
        let known = BTreeSet::from_iter(entries.iter().map(|entry| &entry.key));
        for (key, source) in used.iter().filter(|(key, _)| !known.contains(key)) {
            faults.push(format!(
                "# missing from {}\n{}",
                folder.display(),
                blank_entry(source, key)
            ));
        }
        for entry in entries.iter().filter(|it| !used.contains_key(&it.key)) {
            faults.push(format!("{}: unused: {:?}", entry.file, entry.key));
        }
    }
    assert_none(&faults);
}

#[test]
fn a_translation_has_the_placeholders_and_the_tags_of_its_message() {
    let mark = regex(r"\{\w*\}|</?\w[^<>]*>");
    let marks = |text: &str| {
        let mut marks = Vec::from_iter(mark.find_iter(text).map(|it| it.as_str().to_owned()));
        marks.sort();
        marks
    };
    let mut faults = Vec::new();
    for entries in [false, true]
        .into_iter()
        .flat_map(|it| catalogues(it).into_values())
    {
        let mut seen = BTreeMap::new();
        for entry @ Entry { file, key, forms } in &entries {
            if forms.iter().any(|form| marks(form) != marks(&key.1)) {
                faults.push(format!("{file}: other placeholders or tags: {key:?}"));
            }
            if let Some(other) = seen.insert(key, entry).filter(|it| it.forms != *forms) {
                faults.push(format!(
                    "{file}: {} translates {key:?} otherwise",
                    other.file
                ));
            }
        }
    }
    assert_none(&faults);
}

/// The strings of a Rust source that look like the text of an error or a note.
fn error_texts(source: &str) -> Vec<String> {
    let unseen = r"\b(?:t!|trace!|debug!|info!|warn!|error!|expect|derive_key|new_derive_key)";
    let token = regex(&format!(
        r#"'"'|{unseen}\((?:[^"()]|\([^()]*\)|"(?:\\.|[^"\\])*")*\)|(not_found\(|\.parse\w*(?:::<\w+>)?\((?:"\w+"|&cell\([^()]*\)), )?{STRING}"#
    ));
    let prose = regex(r"^(?:[a-z`{]|.*\.$)");
    let sql = regex(
        r"\b(?:SELECT|FROM|WHERE|AND|AS|SET|ORDER|JOIN|LIMIT|NULL)\b|=|\$\d|_\w+,|default-src|^judge: | > ",
    );
    let words = regex(r"[a-z]{2}");
    let texts = token.captures_iter(source).filter_map(|found| {
        let text = unescape(found.get(2)?.as_str());
        let is_prose = text.contains(' ') && prose.is_match(&text) && !sql.is_match(&text);
        (found.get(1).is_some() || (is_prose && words.is_match(&shape(&text)))).then_some(text)
    });
    texts.collect()
}

/// A pattern or a format string with `{}` for each placeholder, and without quotation marks.
fn shape(text: &str) -> String {
    let mut parts = text.split('{');
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once('}').map_or(part, |(_, after)| after));
    Vec::from_iter([first].into_iter().chain(rest))
        .join("{}")
        .replace('"', "")
}

#[test]
fn each_catalogue_has_the_errors_that_a_page_can_show_and_no_others() {
    let exempt = fs::read_to_string(root().join("server/locales/untranslated.txt")).unwrap();
    let exempt = Vec::from_iter(exempt.lines().filter(|line| !line.is_empty()));
    let mut shown = BTreeMap::new();
    for (file, source) in ["server/src", "contest/src"].into_iter().flat_map(sources) {
        if !exempt.iter().any(|path| file.starts_with(path)) {
            shown.extend(
                error_texts(&source)
                    .into_iter()
                    .map(|text| (text, file.clone())),
            );
        }
    }
    shown.retain(|text, _| !exempt.contains(&format!("\"{}\"", shape(text)).as_str()));
    let crates = entries(root())
        .map(|it| it.join("src"))
        .filter(|it| it.is_dir());
    let code = String::from_iter(crates.flat_map(sources).map(|(_, text)| unescape(&text)))
        .replace('"', "");
    let mut faults = Vec::new();
    for (folder, entries) in catalogues(true) {
        let known = BTreeSet::from_iter(entries.iter().map(|entry| shape(&entry.key.1)));
        for (text, source) in &shown {
            // A noun may be translated together with its count.
            if !known.contains(&shape(text)) && !known.contains(&format!("{{}} {text}")) {
                let entry = blank_entry(source, &(String::new(), text.clone(), String::new()));
                faults.push(format!(
                    "# missing from the errors of {}\n{entry}",
                    folder.display()
                ));
            }
        }
        for entry in &entries {
            let is_written = |part: &str| code.contains(part.trim().trim_end_matches('s'));
            if !shape(&entry.key.1).split("{}").all(is_written) {
                faults.push(format!("{}: unused: {:?}", entry.file, entry.key.1));
            }
        }
    }
    assert_none(&faults);
}

/// The words of a template that no catalogue can translate, and messages that are not escaped.
fn template_faults(template: &str) -> Vec<String> {
    let mut faults = Vec::new();
    let template = regex(r"(?s)\{#.*?#\}").replace_all(template, "");
    let code = regex(r"(?s)\{\{.*?\}\}|\{%.*?%\}");
    let message = regex(&format!(r"\bt!\({STRING}(?: in {STRING}|, {STRING})?\)"));
    let label = regex(r#""(?:[A-Z][a-z]|A )[^"]*""#);
    for code in code.find_iter(&template).map(|it| it.as_str()) {
        let has_tags = message.find_iter(code).any(|it| it.as_str().contains("</"));
        if code.contains("t!(")
            && (has_tags || code.contains("|safe")) != code.contains(".html()|safe")
        {
            faults.push(format!(
                "a message with tags, and only that, takes `.html()|safe`: {code}"
            ));
        }
        let rest = message.replace_all(code, "");
        faults.extend(label.find_iter(&rest).map(|it| it.as_str().to_owned()));
    }
    let html = code.replace_all(&template, "\n");
    let html =
        regex(r"(?s)<(?:samp|code|kbd)\b.*?</(?:samp|code|kbd)>|&\w+;").replace_all(&html, "\n");
    let attribute =
        regex(r#"\s(?:aria-label|title|placeholder|alt|label|data-confirm|data-busy)="([^"]*)""#);
    let attributes = attribute.captures_iter(&html).map(|it| it[1].to_owned());
    let text = regex(r"<[^>]*>").replace_all(&html, "\n");
    let word = regex("[A-Za-z]{2}");
    let is_name =
        |text: &str| ["Judge", "· Judge", "judge", "API"].contains(&text) || text.starts_with('/');
    let texts = text
        .lines()
        .map(|line| line.trim().to_owned())
        .chain(attributes);
    faults.extend(texts.filter(|text| word.is_match(text) && !is_name(text)));
    faults
}

#[test]
fn no_template_has_english_outside_a_message() {
    let mut faults = Vec::new();
    for (file, template) in sources("server/templates") {
        faults.extend(
            template_faults(&template)
                .iter()
                .map(|it| format!("{file}: {it}")),
        );
    }
    assert_none(&faults);
}

#[test]
fn the_scans_find_what_they_are_for() {
    let template = r#"<p title="Tip">{{ t!("Yes") }} or {{ tab("No") }}{{ t!("{x}")|safe }}</p>"#;
    assert_eq!(template_faults(template).len(), 4);
    let source =
        r#"invalid(format!("{x} is bad")); not_found("cat"); info!(n = f(), "a log line");"#;
    assert_eq!(error_texts(source), ["{x} is bad", "cat"]);
}
