//! Writes one statement for each language, in a markup that the ICPC format allows.

use anyhow::Result;
use problem::Markup;
use statement::{Document, escape_latex};

use super::version::IcpcVersion;
use crate::convert::names::portable_name;
use crate::convert::package::{FileContents, PackageWriter};

/// Returns the statements' languages. A statement that names none is taken to be English.
pub fn write(package: &mut PackageWriter, version: IcpcVersion) -> Result<Vec<String>> {
    let problem = package.context.problem;
    let folder = version.pick("statement", "problem_statement");
    let render = |document: Option<&Document>, language: &str| match version {
        IcpcVersion::Current => {
            // Hydro's `file://` links point at files that the package has beside the statement.
            let body = document.map(Document::untitled).unwrap_or_default();
            let body = body.replace("](file://", "](").replace("=\"file://", "=\"");
            ("md", FileContents::text(format!("{body}\n")))
        }
        IcpcVersion::Legacy | IcpcVersion::Domjudge => {
            let plain = problem.metadata.title_in(Some(language)).replace('\n', " ");
            let title = escape_latex(problem.metadata.title_in(Some(language)));
            let comment = if plain == title {
                String::new()
            } else {
                format!("%% plainproblemname: {plain}\n")
            };
            let body = document.map(Document::latex).unwrap_or_default();
            let text = format!("{comment}\\problemname{{{title}}}\n\n{body}");
            ("tex", FileContents::text(text))
        }
    };
    let mut languages = Vec::new();
    for statement in &problem.metadata.statements {
        let language = portable_name(statement.language.as_deref().unwrap_or("en"));
        if languages.contains(&language) {
            continue;
        }
        let document = Document::read(problem, statement)?;
        let is_icpc_latex = || {
            problem::text::read_config(&statement.path)
                .is_ok_and(|text| text.contains("\\problemname"))
        };
        let (extension, contents) = match &document {
            None => ("pdf", FileContents::file(&statement.path)),
            Some(_) if statement.markup == Markup::Latex && is_icpc_latex() => {
                ("tex", FileContents::file(&statement.path))
            }
            Some(document) => {
                for finding in &document.findings {
                    package.warn(format!("the {language} statement: {finding}"));
                }
                render(Some(document), &language)
            }
        };
        package.add(format!("{folder}/problem.{language}.{extension}"), contents)?;
        for (name, path) in document.into_iter().flat_map(|document| document.files) {
            let vector_format = if extension == "md" { "svg" } else { "pdf" };
            let allowed = ["png", "jpg", "jpeg", "tex", vector_format];
            if !allowed.iter().any(|end| name.to_lowercase().ends_with(end)) {
                package.warn(format!(
                    "a judge may not show {name} in the {language} statement; make it a PNG"
                ));
            }
            if package.copy(&path, format!("{folder}/{name}")).is_err() {
                package.warn(format!(
                    "the {language} statement gets another language's {name}"
                ));
            }
        }
        languages.push(language);
    }
    if languages.is_empty() {
        package.warn("there is no statement, so the package has an empty one");
        let (extension, contents) = render(None, "en");
        package.add(format!("{folder}/problem.en.{extension}"), contents)?;
        languages.push("en".to_owned());
    }
    Ok(languages)
}
