//! Submitting, and what each reader sees of a submission.

use problem::LanguageId;

use super::accounts::cursor;
use super::{Admin, Draft, PAGE_SIZE, Site};
use crate::fault::{Fault, Result};
use crate::model::{
    Audience, Filter, Page, Program, ResultView, SubmissionId, SubmissionSummary, SubmissionView,
    User,
};
use crate::store::{Notice, Rate, Search, Stored};

impl Site {
    pub(super) fn rate(&self, what: &'static str, user: &User) -> Rate {
        Rate {
            what,
            whose: user.id.to_string(),
            most: self.config.submissions_per_minute,
        }
    }

    /// Stores a submission, to be judged by the problem's current version.
    pub async fn submit(&self, user: &User, slug: &str, draft: Draft) -> Result<SubmissionId> {
        let problem = self.problem(Some(user), slug).await?;
        let (program, rate) = (
            self.program(&problem, draft)?,
            self.rate("submissions", user),
        );
        let id = self
            .store
            .submit(
                user.id,
                problem.summary.row,
                &problem.version,
                &program,
                &rate,
            )
            .await?;
        self.metrics.submissions.inc();
        tracing::info!(submission = %id, user = %user.name, problem = slug, language = %program.language, "submitted");
        Ok(id)
    }

    /// A submission, unless its problem is hidden from this viewer.
    async fn visible(&self, viewer: Option<&User>, id: SubmissionId) -> Result<(Stored, Audience)> {
        let stored = self.store.submission(id).await?;
        let audience = match viewer {
            Some(user) if user.admin => Audience::Admin,
            _ if stored.hidden => return Err(Fault::missing("submission")),
            Some(user) if user.name == stored.head.user => Audience::Author,
            _ => Audience::Other,
        };
        Ok((stored, audience))
    }

    /// A submission. With the stamp of an earlier view, it waits for news.
    pub async fn submission(
        &self,
        viewer: Option<&User>,
        id: SubmissionId,
        after: Option<&str>,
    ) -> Result<SubmissionView> {
        let look = || async move {
            let (
                Stored {
                    head,
                    name,
                    job,
                    result,
                    ..
                },
                audience,
            ) = self.visible(viewer, id).await?;
            let (report, version) = result
                .map(|(report, number)| (report.shown_to(audience), number))
                .unzip();
            let last = (
                version,
                report
                    .as_ref()
                    .map(|report| (report.verdict, report.time_ms())),
            );
            let live = self.live(job, head.status, audience, last).await?;
            let submission = if audience == Audience::Other {
                id.to_string()
            } else {
                name
            };
            Ok(SubmissionView {
                head,
                submission,
                report,
                version,
                live,
            })
        };
        self.news(Notice::Submission(id), after, look, |view| &view.live)
            .await
    }

    /// Every result that a submission has had, the latest first.
    pub async fn results(
        &self,
        viewer: Option<&User>,
        id: SubmissionId,
    ) -> Result<Vec<ResultView>> {
        let (_, audience) = self.visible(viewer, id).await?;
        let shown = |result: ResultView| ResultView {
            report: result.report.shown_to(audience),
            worker: result.worker.filter(|_| audience == Audience::Admin),
            ..result
        };
        Ok(self
            .store
            .results(id)
            .await?
            .into_iter()
            .map(shown)
            .collect())
    }

    /// What was submitted.
    pub async fn source(&self, viewer: &User, id: SubmissionId) -> Result<Program> {
        match self.visible(Some(viewer), id).await?.1 {
            Audience::Other => Err(Fault::Forbidden(
                "only its author and admins may read a source",
            )),
            _ => self.store.source(id).await,
        }
    }

    /// Submissions, the latest first. A filter that names nothing that exists matches none.
    pub async fn submissions(
        &self,
        viewer: Option<&User>,
        filter: &Filter,
        next: Option<&str>,
    ) -> Result<Page<SubmissionSummary>> {
        fn given(text: &Option<String>) -> Option<&str> {
            text.as_deref()
                .map(str::trim)
                .filter(|text| !text.is_empty())
        }
        let search = async {
            let mut search = Search {
                verdict: given(&filter.verdict)
                    .map(str::parse)
                    .transpose()
                    .map_err(Fault::invalid)?,
                language: given(&filter.language).map(LanguageId::new),
                with_hidden: viewer.is_some_and(|user| user.admin),
                before: cursor(next)?,
                limit: PAGE_SIZE + 1,
                ..Search::default()
            };
            if let Some(name) = given(&filter.user) {
                search.user = Some(self.store.user(name).await?.id);
            }
            if let Some(slug) = given(&filter.problem) {
                search.problem = Some(self.store.problem(viewer, slug).await?.row);
            }
            Ok(search)
        };
        let found = match search.await {
            Err(Fault::NotFound(_)) => Vec::new(),
            search => self.store.submissions(&search?).await?,
        };
        Ok(Page::of(found, PAGE_SIZE, |submission| {
            submission.head.id.to_string()
        }))
    }

    /// Has a submission judged again by the current version. Says how many that queued: 0 or 1.
    pub async fn rejudge_submission(&self, admin: &Admin, id: SubmissionId) -> Result<u64> {
        let slug = self.store.submission(id).await?.head.problem;
        self.rejudge(admin, slug.as_str(), Some(id)).await
    }

    /// Has all of a problem's submissions judged again. Says how many that queued.
    pub async fn rejudge_problem(&self, admin: &Admin, slug: &str) -> Result<u64> {
        self.rejudge(admin, slug, None).await
    }

    async fn rejudge(&self, admin: &Admin, slug: &str, only: Option<SubmissionId>) -> Result<u64> {
        let problem = self.problem(Some(&admin.0), slug).await?;
        let queued = self
            .store
            .rejudge(problem.summary.row, &problem.version, only)
            .await?;
        tracing::info!(admin = %admin.0.name, problem = slug, queued, "a rejudge was asked for");
        Ok(queued)
    }
}
