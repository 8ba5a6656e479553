//! Compiles the message catalogues in `locales` into a table, so that a new folder is a new language.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The Rust expression for the `Catalogue` of one language's folder.
fn compile(folder: &Path) -> Result<String> {
    let mut messages = BTreeMap::new();
    let mut errors = BTreeMap::new();
    let mut plural_rule = String::from("0");
    for path in entries(folder)? {
        if path.extension().is_none_or(|extension| extension != "po") {
            continue;
        }
        let in_file = |cause: &dyn Error| format!("{}: {cause}", path.display());
        let text = fs::read_to_string(&path).map_err(|cause| in_file(&cause))?;
        let file =
            polib::po_file::parse_from_reader(text.trim_start_matches('\u{feff}').as_bytes())
                .map_err(|cause| in_file(&cause))?;
        if file.metadata.plural_rules.nplurals > 1 {
            plural_rule.clone_from(&file.metadata.plural_rules.expr);
        }
        for message in file.messages() {
            if !message.is_translated() || message.is_fuzzy() {
                continue;
            }
            let forms = match message.msgstr() {
                Ok(text) => vec![text.to_owned()],
                Err(_) => message.msgstr_plural()?.clone(),
            };
            let english = message.msgid().to_owned();
            if path.to_string_lossy().ends_with("errors.po") {
                errors.insert(english, forms[0].clone());
            } else {
                let context = message.msgctxt().unwrap_or_default().to_owned();
                messages.insert((english, context), forms);
            }
        }
    }
    let tag = folder.file_name().unwrap_or_default().to_string_lossy();
    let messages = messages.iter();
    let messages =
        String::from_iter(messages.map(|(key, forms)| format!("({key:?}, &{forms:?}),")));
    Ok(format!(
        "Catalogue {{ tag: {tag:?}, plural_rule: {plural_rule:?}, messages: &[{messages}], errors: &{:?} }},",
        Vec::from_iter(errors)
    ))
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=locales");
    let mut table = String::new();
    for folder in entries(Path::new("locales"))? {
        if folder.is_dir() {
            table += &compile(&folder)?;
        }
    }
    let path = Path::new(&env::var("OUT_DIR")?).join("catalogues.rs");
    Ok(fs::write(path, format!("&[{table}]"))?)
}
