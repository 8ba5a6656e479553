//! A problem's page, and its files.

use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;
use axum::http::HeaderMap;
use axum::response::Response;
use problem::natural_language::closest;
use problem::{CheckerKind, Size};
use serde::Deserialize;

use super::context::PageContext;
use super::editor::{EditorForm, EditorState};
use super::extract::PagePath;
use super::format::{DisplayLimits, Label, subtask_label};
use super::locale::Message;
use super::response::{PageResult, html, page, redirect};
use crate::error::{Result, SiteError};
use crate::policy::VisibleProblem;
use crate::web::files;

/// The path of a problem: its name, or a contest and its label there.
#[derive(Deserialize)]
pub struct ProblemPath {
    contest: Option<String>,
    #[serde(alias = "label")]
    slug: String,
    /// One of the problem's files.
    #[serde(default)]
    path: String,
}

impl ProblemPath {
    pub fn is_in_contest(&self) -> bool {
        self.contest.is_some()
    }

    pub async fn load(&self, context: &PageContext) -> Result<VisibleProblem> {
        let site = &context.site;
        match &self.contest {
            Some(id) => {
                let contest = site.contest(context.viewer(), id).await?;
                site.contest_problem(&contest, &self.slug).await
            }
            None => site.problem(context.viewer(), &self.slug).await,
        }
    }

    /// Sends someone who sees a problem only through a contest to the same page of that contest.
    pub fn redirect_into_contest(
        &self,
        context: &PageContext,
        problem: &VisibleProblem,
        page: &str,
    ) -> Option<Response> {
        (problem.contest.is_some() && !self.is_in_contest()).then(|| {
            let address = format!("{}{page}?{}", problem.url(), context.page_query(None));
            redirect(context, address.trim_end_matches('?'))
        })
    }
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    context: &'a PageContext,
    problem: &'a VisibleProblem,
    chosen: usize,
    statement: Option<Arc<str>>,
    editor: Option<String>,
}

impl ProblemPage<'_> {
    /// The name and the URL of each file to download, under their headings.
    fn downloads(&self) -> Vec<(Message, Vec<(&str, String)>)> {
        let below = |folder: &str| {
            let paths = self.problem.metadata().public_files.keys();
            paths
                .filter_map(|path| Some((path.strip_prefix(folder)?, path)))
                .filter(|(name, _)| folder != "tests/" || name.ends_with(".in"))
                .map(|(name, path)| (name, self.problem.file_url(path)))
                .collect::<Vec<_>>()
        };
        let mut groups = vec![(t!("Attachments"), below("attachments/"))];
        if self.problem.is_output_only() {
            groups.push((t!("Inputs"), below("tests/")));
        }
        groups.retain(|(_, files)| !files.is_empty());
        groups
    }

    /// The memory that languages get on top of the limit, each amount with its languages' names.
    fn memory_allowances(&self) -> BTreeMap<Size, Vec<&str>> {
        let mut allowances = BTreeMap::<_, Vec<_>>::new();
        let languages = self.context.site.config.languages.iter();
        for language in languages.filter(|it| it.id == it.base && it.memory_allowance.0 > 0) {
            let names = allowances.entry(language.memory_allowance).or_default();
            names.push(language.name.as_str());
        }
        allowances
    }

    fn sample_url(&self, name: &str, extension: &str) -> String {
        self.problem.file_url(&format!("tests/{name}.{extension}"))
    }

    fn output_checker(&self) -> Message {
        match self.problem.metadata().judging.checker {
            CheckerKind::Tokens => t!("Compared word by word"),
            CheckerKind::Lines => t!("Compared line by line"),
            CheckerKind::Exact => t!("Compared byte by byte"),
            CheckerKind::Floats => t!("Special: numbers within a tolerance"),
            CheckerKind::Interactor => t!("Special: an interactor"),
            _ => t!("Special: any right answer counts"),
        }
    }
}

/// For a visitor this takes one query, since versions and statements are cached.
pub async fn show(context: PageContext, PagePath(path): PagePath<ProblemPath>) -> PageResult {
    let problem = path.load(&context).await?;
    if let Some(response) = path.redirect_into_contest(&context, &problem, "") {
        return Ok(response);
    }
    let statements = problem.metadata().statements.iter().enumerate();
    let languages = statements.filter_map(|(index, it)| Some((it.language.as_deref()?, index)));
    let for_reader = closest(context.locale.tag(), languages);
    let chosen = context
        .parse_query("statement")?
        .or(for_reader)
        .unwrap_or(0);
    if chosen > 0 && chosen >= problem.metadata().statements.len() {
        return Err(SiteError::not_found("statement").into());
    }
    let editor = match context.user {
        Some(_) => Some(html(
            &EditorForm::new(&context, &problem, EditorState::default()).await?,
        )?),
        None => None,
    };
    page(&ProblemPage {
        context: &context,
        problem: &problem,
        chosen,
        statement: context.site.statement_html(&problem, chosen).await?,
        editor,
    })
}

pub async fn file(
    context: PageContext,
    PagePath(path): PagePath<ProblemPath>,
    headers: HeaderMap,
) -> PageResult {
    let problem = path.load(&context).await?;
    Ok(files::public(&context.site, &problem, &path.path, &headers).await?)
}

pub async fn visualizer(
    context: PageContext,
    PagePath(path): PagePath<ProblemPath>,
    headers: HeaderMap,
) -> PageResult {
    let problem = path.load(&context).await?;
    Ok(files::visualizer(&context.site, &problem, &headers).await?)
}
