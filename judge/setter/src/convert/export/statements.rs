//! One statement for each language, in a markup that the format allows.

use anyhow::Result;
use problem::{Markup, Problem};

use super::Edition;
use crate::Markdown;
use crate::convert::portable;
use crate::convert::tree::{Contents, Tree};
use crate::statement::{escape_latex, to_latex};

/// Returns the languages. A statement that names none is taken to be English.
pub fn write(problem: &Problem, edition: Edition, tree: &mut Tree) -> Result<Vec<String>> {
    let folder = edition.pick("statement", "problem_statement");
    let render = |body: &str| match edition {
        Edition::Current => ("md", Contents::text(format!("{body}\n"))),
        Edition::Legacy => {
            let (plain, title) = (
                problem.title.replace('\n', " "),
                escape_latex(&problem.title),
            );
            let comment = if plain == title {
                String::new()
            } else {
                format!("%% plainproblemname: {plain}\n")
            };
            (
                "tex",
                Contents::text(format!(
                    "{comment}\\problemname{{{title}}}\n\n{}",
                    to_latex(body)
                )),
            )
        }
    };
    let mut languages = Vec::new();
    for statement in &problem.statements {
        let language = portable(statement.language.as_deref().unwrap_or("en"));
        if languages.contains(&language) {
            continue;
        }
        let markdown = Markdown::of(statement)?;
        let is_icpc_latex = || {
            problem::text::read_config(&statement.path)
                .is_ok_and(|text| text.contains("\\problemname"))
        };
        let (ending, contents) = match &markdown {
            None => ("pdf", Contents::file(&statement.path)),
            Some(_) if statement.markup == Markup::Latex && is_icpc_latex() => {
                ("tex", Contents::file(&statement.path))
            }
            Some(markdown) => {
                markdown
                    .warnings
                    .iter()
                    .for_each(|warning| tree.warn(format!("the {language} statement: {warning}")));
                render(markdown.untitled())
            }
        };
        tree.add(format!("{folder}/problem.{language}.{ending}"), contents)?;
        for (name, path) in markdown.into_iter().flat_map(|markdown| markdown.files) {
            let allowed = [
                "png",
                "jpg",
                "jpeg",
                "tex",
                if ending == "md" { "svg" } else { "pdf" },
            ];
            if !allowed
                .iter()
                .any(|allowed| name.to_lowercase().ends_with(allowed))
            {
                tree.warn(format!(
                    "a judge may not show {name} in the {language} statement; make it a PNG"
                ));
            }
            if tree.copy(&path, format!("{folder}/{name}")).is_err() {
                tree.warn(format!(
                    "the {language} statement gets another language's {name}"
                ));
            }
        }
        languages.push(language);
    }
    if languages.is_empty() {
        tree.warn("there is no statement, so the package has an empty one");
        let (ending, contents) = render("");
        tree.add(format!("{folder}/problem.en.{ending}"), contents)?;
        languages.push("en".to_owned());
    }
    Ok(languages)
}
