//! A problem's page, and its files.

use std::sync::Arc;

use askama::Template;
use axum::http::HeaderMap;

use super::editor::{Editor, Typed};
use super::reply::{Reply, html, page};
use super::text::Words;
use super::visit::{At, Visit};
use crate::fault::Fault;
use crate::model::{Facts, Kind, Markup, StatementFacts};
use crate::site::Shown;
use crate::web::files;

/// The usual languages of statements, each by its own name.
const TONGUES: [(&str, &str); 16] = [
    ("da", "Dansk"),
    ("de", "Deutsch"),
    ("en", "English"),
    ("es", "Español"),
    ("fi", "Suomi"),
    ("fr", "Français"),
    ("it", "Italiano"),
    ("ja", "日本語"),
    ("ko", "한국어"),
    ("nl", "Nederlands"),
    ("pl", "Polski"),
    ("pt", "Português"),
    ("ru", "Русский"),
    ("sv", "Svenska"),
    ("uk", "Українська"),
    ("zh", "中文"),
];

impl StatementFacts {
    fn label(&self) -> String {
        let code = self.language.as_deref().unwrap_or("Original");
        let known = TONGUES.iter().find(|(known, _)| *known == code);
        let form = match self.markup {
            Markup::Pdf => " (PDF)",
            Markup::Html => " (HTML)",
            Markup::Markdown => "",
        };
        format!("{}{form}", known.map_or(code, |(_, name)| name))
    }
}

impl Shown {
    pub(super) fn facts(&self) -> &Facts {
        &self.version.facts
    }

    pub(super) fn takes_outputs(&self) -> bool {
        self.facts().rules.kind == Kind::OutputOnly
    }

    /// Whether to offer trial runs. The site decides whether they are allowed.
    pub(super) fn offers_tries(&self, visit: &Visit) -> bool {
        !self.takes_outputs() || visit.is_admin()
    }

    /// The same for checks of an output.
    pub(super) fn offers_checks(&self, visit: &Visit) -> bool {
        matches!(self.facts().rules.kind, Kind::Batch | Kind::OutputOnly)
            && self.offers_tries(visit)
    }
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    visit: &'a Visit,
    problem: &'a Shown,
    chosen: usize,
    statement: Option<Arc<str>>,
    editor: Option<String>,
}

impl ProblemPage<'_> {
    /// The files that there are to download, each by its name and address, under their headings.
    fn downloads(&self) -> Vec<(&'static str, Vec<(&str, String)>)> {
        let below = |folder: &str| {
            let paths = self.problem.facts().public_files.keys();
            paths
                .filter_map(|path| Some((path.strip_prefix(folder)?, path)))
                .filter(|(name, _)| folder != "tests/" || name.ends_with(".in"))
                .map(|(name, path)| (name, self.problem.file_url(path)))
                .collect::<Vec<_>>()
        };
        let mut groups = vec![("Attachments", below("attachments/"))];
        if self.problem.takes_outputs() {
            groups.push(("Inputs", below("tests/")));
        }
        groups.retain(|(_, files)| !files.is_empty());
        groups
    }

    fn sample_url(&self, name: &str, ending: &str) -> String {
        self.problem.file_url(&format!("tests/{name}.{ending}"))
    }

    fn checking(&self) -> &'static str {
        match self.problem.facts().rules.checker.as_str() {
            "tokens" => "Compared word by word",
            "lines" => "Compared line by line",
            "exact" => "Compared byte by byte",
            "floats" => "Special: numbers within a tolerance",
            "interactor" => "Special: an interactor",
            _ => "Special: any right answer counts",
        }
    }
}

/// The page. For a visitor it takes one query, since versions and statements are remembered.
pub async fn show(visit: Visit, At(slug): At<String>) -> Reply {
    let problem = visit.site.problem(visit.user.as_ref(), &slug).await?;
    let chosen = visit.asked_for("statement")?.unwrap_or(0);
    if chosen > 0 && chosen >= problem.facts().statements.len() {
        return Err(Fault::missing("statement").into());
    }
    let editor = match visit.user {
        Some(_) => Some(html(
            &Editor::new(&visit, &problem, Typed::default()).await?,
        )?),
        None => None,
    };
    page(&ProblemPage {
        visit: &visit,
        problem: &problem,
        chosen,
        statement: visit.site.statement_html(&problem, chosen).await?,
        editor,
    })
}

/// One of its public files.
pub async fn file(
    visit: Visit,
    At((slug, path)): At<(String, String)>,
    headers: HeaderMap,
) -> Reply {
    let problem = visit.site.problem(visit.user.as_ref(), &slug).await?;
    Ok(files::public(&visit.site, &problem, &path, &headers).await?)
}

/// Its visualizer.
pub async fn visualizer(visit: Visit, At(slug): At<String>, headers: HeaderMap) -> Reply {
    let problem = visit.site.problem(visit.user.as_ref(), &slug).await?;
    Ok(files::visualizer(&visit.site, &problem, &headers).await?)
}
