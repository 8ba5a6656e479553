//! The statements and the title.

use std::path::PathBuf;

use super::domjudge::Ini;
use super::package::IcpcPackage;
use super::yaml::Node;
use crate::files::{entries, file_name};
use crate::text::read_config;
use crate::{Markup, Result, Statement};

/// The markup and the language that a name such as `problem.sv.tex` tells.
fn classify(name: &str) -> Option<(Markup, Option<String>)> {
    let rest = name.strip_prefix("problem.")?;
    let (language, extension) = rest.rsplit_once('.').unwrap_or(("en", rest));
    let markup = match extension {
        "txt" => Markup::Markdown,
        _ => Markup::from_extension(extension)?,
    };
    Some((markup, Some(language.to_owned())))
}

fn latex_title(statement: &Statement) -> Option<String> {
    let text = read_config(&statement.path)
        .ok()
        .filter(|_| statement.markup == Markup::Latex)?;
    let after = |mark, end| {
        let (_, rest) = text.split_once(mark)?;
        Some(rest.split_once(end)?.0.trim().to_owned())
    };
    after("%% plainproblemname:", '\n').or_else(|| after("\\problemname{", '}'))
}

impl IcpcPackage<'_> {
    /// The files that may be statements, none of which leads out of the package.
    fn statement_files(&mut self) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for name in ["statement", "problem_statement"] {
            let Some(folder) = self.tolerate(self.root.optional(name))?.flatten() else {
                continue;
            };
            if self.metadata.get("constants").is_some() {
                // The whole folder, since images must stay beside the text.
                let filled = self.materialize(&folder);
                if let Some(copy) = self.tolerate(filled)?.filter(|copy| *copy != folder) {
                    paths.extend(entries(&copy)?);
                    continue;
                }
            }
            let listed = self.tolerate(entries(&folder))?.unwrap_or_default();
            paths.extend(self.checked_statements(listed));
        }
        paths.extend(self.checked_statements(entries(&self.root.path)?));
        Ok(paths)
    }

    /// Keeps the statements that lie inside the package. A statement changes no verdict, so one
    /// that leads outside only gives a warning.
    fn checked_statements(&mut self, mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
        paths.retain(|path| classify(&file_name(path)).is_some());
        paths.retain(|path| self.root.check(path).map_err(|e| self.warn(e)).is_ok());
        paths
    }

    pub(super) fn read_statements(&mut self, ini: &Ini) -> Result<()> {
        let paths = self.statement_files()?;
        let statement = |path: PathBuf| {
            let (markup, language) = classify(&file_name(&path)).filter(|_| path.is_file())?;
            Some(Statement::new(path, markup, language))
        };
        let mut statements: Vec<_> = paths.into_iter().filter_map(statement).collect();
        statements.sort_by_key(|s| (!s.is_english(), s.markup == Markup::Pdf));
        let named = self.metadata.read("name", |name| {
            let translations = name.entries().unwrap_or_default();
            let first = translations.first().map(|(_, first)| first);
            Node::text(name.get("en").or(first).unwrap_or(name))
        });
        let title = self.tolerate(named)?.flatten().or(ini.get("name"));
        let in_latex = || statements.iter().find_map(latex_title);
        let title = title.map(Into::into).or_else(in_latex);
        if let Some(title) = title.filter(|title| !title.is_empty()) {
            self.problem.metadata.title = title;
        }
        let names = self
            .metadata
            .get("name")
            .and_then(|name| name.entries().ok());
        for (language, name) in names.unwrap_or_default() {
            (self.problem.metadata).add_title(language, name.text().unwrap_or_default());
        }
        self.problem.metadata.statements = statements;
        Ok(())
    }
}
