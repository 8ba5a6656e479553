//! Reading problems and their statements.

use std::sync::Arc;

use protocol::{StatementFormat, VersionId};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use statement::{Syntax, to_html};

use super::Site;
use crate::error::{Result, SiteError, blocking};
use crate::model::{Page, Version};
use crate::policy::{ProblemSummary, Viewer, VisibleProblem};
use crate::store::ProblemQuery;

const PAGE_SIZE: usize = 100;
/// Roughly how many bytes each cache holds.
const MAX_CACHE_BYTES: u64 = 8 << 20;

/// A version, the position of a statement, and the URL below which its files are.
type StatementKey = (VersionId, usize, String);

#[derive(Clone)]
struct ByteSize;

impl Weighter<VersionId, Arc<Version>> for ByteSize {
    fn weight(&self, _: &VersionId, version: &Arc<Version>) -> u64 {
        serde_json::json!(version.metadata).to_string().len() as u64
    }
}

impl Weighter<StatementKey, Arc<str>> for ByteSize {
    fn weight(&self, _: &StatementKey, html: &Arc<str>) -> u64 {
        html.len() as u64 + 1
    }
}

/// Versions never change, so these caches need no invalidation.
pub struct Caches {
    versions: Cache<VersionId, Arc<Version>, ByteSize>,
    statements: Cache<StatementKey, Arc<str>, ByteSize>,
}

impl Caches {
    pub fn new() -> Self {
        // So few expected items make a single shard, which then has room for a large item.
        Self {
            versions: Cache::with_weighter(32, MAX_CACHE_BYTES, ByteSize),
            statements: Cache::with_weighter(32, MAX_CACHE_BYTES, ByteSize),
        }
    }
}

impl Site {
    /// The problems whose name, title or source has all of the words in `search`.
    pub async fn problems(
        &self,
        viewer: Viewer<'_>,
        search: &str,
        next: Option<&str>,
    ) -> Result<Page<ProblemSummary>> {
        let query = ProblemQuery {
            search,
            after: next.unwrap_or_default(),
            limit: PAGE_SIZE + 1,
        };
        let records = self.store.problems(viewer.scope(), query).await?;
        let view = |record| ProblemSummary::new(viewer, record);
        let views = records.into_iter().map(view).collect::<Result<_>>()?;
        Ok(Page::of(views, PAGE_SIZE, |view| view.slug.to_string()))
    }

    pub(super) async fn problem_summary(
        &self,
        viewer: Viewer<'_>,
        slug: &str,
    ) -> Result<ProblemSummary> {
        ProblemSummary::new(viewer, self.store.problem(viewer.scope(), slug).await?)
    }

    /// The problem that a reader means by its name, in any case, or by its title.
    pub(super) async fn problem_called(
        &self,
        viewer: Viewer<'_>,
        text: &str,
    ) -> Result<ProblemSummary> {
        if let Some(found) = self.store.find_problem(text).await? {
            match self.problem_summary(viewer, found.slug.as_str()).await {
                Err(SiteError::NotFound(_)) => {}
                summary => return summary,
            }
        }
        let mut matches = self.problems(viewer, text, None).await?.items.into_iter();
        let is_meant = |title: &str| title.to_lowercase() == text.to_lowercase();
        let found = matches.find(|problem| problem.title.all().any(is_meant));
        found.ok_or_else(|| SiteError::not_found("problem"))
    }

    /// A problem with its current version. If the viewer sees it only through a contest, or is
    /// competing on it, it has the version and the rules of that contest.
    pub async fn problem(&self, viewer: Viewer<'_>, slug: &str) -> Result<VisibleProblem> {
        let record = self.store.problem(viewer.scope(), slug).await?;
        let contest = self.contest_showing(viewer, record.visibility()).await?;
        let viewer = viewer.within(contest.as_ref());
        self.with_version(viewer, ProblemSummary::new(viewer, record)?)
            .await
    }

    pub(super) async fn with_version(
        &self,
        viewer: Viewer<'_>,
        summary: ProblemSummary,
    ) -> Result<VisibleProblem> {
        let not_ready =
            || SiteError::Conflict(format!("the problem {} has no version yet", summary.slug));
        let id = summary.version_for(viewer).ok_or_else(not_ready)?;
        let load = async { self.store.version(id).await.map(Arc::new) };
        let version = self.caches.versions.get_or_insert_async(&id, load).await?;
        Ok(VisibleProblem::new(viewer, summary, version))
    }

    /// The problem as it was in the version of this number.
    pub async fn problem_as_of(
        &self,
        viewer: Viewer<'_>,
        problem: VisibleProblem,
        number: u32,
    ) -> Result<VisibleProblem> {
        if problem.version.number == number {
            return Ok(problem);
        }
        let summary = problem.summary;
        let viewer = viewer.within(problem.contest.as_ref().map(|it| &it.contest));
        let version = self.store.version_by_number(summary.id, number).await?;
        Ok(VisibleProblem::new(viewer, summary, version.into()))
    }

    /// The statement at this position as safe HTML, unless there is none or it is a PDF.
    pub async fn statement_html(
        &self,
        problem: &VisibleProblem,
        index: usize,
    ) -> Result<Option<Arc<str>>> {
        let Some(statement) = problem.metadata().statements.get(index) else {
            return Ok(None);
        };
        let syntax = match statement.markup {
            StatementFormat::Pdf => return Ok(None),
            StatementFormat::Html => Syntax::Html,
            StatementFormat::Markdown => Syntax::Markdown,
        };
        let render = async {
            let text = self.store.blob(problem.file(&statement.path)?).await?;
            let problem = problem.clone();
            let path = statement.path.clone();
            blocking(move || {
                let file_url = |name: &str| statement_file_url(&problem, &path, name);
                to_html(&String::from_utf8_lossy(&text), syntax, &file_url).into()
            })
            .await
        };
        let key = (problem.version.id, index, problem.url());
        let html = self.caches.statements.get_or_insert_async(&key, render);
        html.await.map(Some)
    }
}

/// The URL of a file that a statement refers to: beside the statement, or else at the top.
fn statement_file_url(problem: &VisibleProblem, statement: &str, name: &str) -> Option<String> {
    let folder = statement.rsplit_once('/').unwrap_or_default().0;
    let name = name.trim_start_matches("./");
    let paths = [&format!("{folder}/{name}"), name.trim_start_matches("../")];
    let path = paths.iter().find(|path| problem.file(path).is_ok())?;
    Some(problem.file_url(path))
}
