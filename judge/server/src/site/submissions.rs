//! Submitting, reading and rejudging submissions.

use problem::LanguageId;
use protocol::{ProgramUpload, SubmissionId, SubmittedProgram};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{MemoryReservation, PAGE_SIZE, Site, non_blank, parse_cursor};
use crate::error::{Result, SiteError};
use crate::model::{Page, RateKind, SubmissionRecord, User};
use crate::policy::{
    Admin, ProblemInContest, Restricted, ResultView, SubmissionHead, SubmissionSummary,
    SubmissionView, Viewer, VisibleContest, VisibleProblem,
};
use crate::store::{ContestEntry, JobSubject, NewSubmission, RateLimit, SubmissionQuery};

/// The filters of a list of submissions, as the caller wrote them.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SubmissionFilter {
    /// The author's name.
    pub user: Option<String>,
    /// The problem's name or title.
    pub problem: Option<String>,
    /// A verdict such as `WA`.
    pub verdict: Option<String>,
    /// A language ID.
    pub language: Option<String>,
    /// Whether to list the caller's own submissions to hidden problems too.
    pub include_hidden: Option<bool>,
}

/// A submission's files, and their share of the server's memory.
pub struct LoadedSource {
    pub program: SubmittedProgram,
    pub _memory: MemoryReservation,
}

impl Site {
    pub(super) fn user_limit(&self, kind: RateKind, user: &User) -> RateLimit {
        RateLimit {
            kind,
            subject: user.id.to_string(),
            per_minute: self.config.submissions_per_minute,
        }
    }

    /// Stores a submission, to be judged by the problem's current version.
    pub async fn submit(
        &self,
        user: &User,
        slug: &str,
        upload: ProgramUpload,
    ) -> Result<SubmissionId> {
        let problem = self.problem(user.into(), slug).await?;
        if let Some(ProblemInContest { contest, label }) = &problem.contest {
            return Err(SiteError::Conflict(format!(
                "this is problem {label} of the contest {}; submit it there",
                contest.slug()
            )));
        }
        self.store_submission(user, &problem, upload, None).await
    }

    pub(super) async fn store_submission(
        &self,
        user: &User,
        problem: &VisibleProblem,
        upload: ProgramUpload,
        contest: Option<ContestEntry>,
    ) -> Result<SubmissionId> {
        let program = self.validate_program(problem, upload)?;
        let is_practice = contest.is_none();
        let limit = self.user_limit(RateKind::Submissions, user);
        let language = program.language.clone();
        let submission = NewSubmission {
            user: user.id,
            problem: problem.summary.id,
            version: &problem.version,
            program,
            rate_limit: &limit,
            contest,
            quota: (!Viewer::from(user).is_admin()).then_some(self.config.quota),
        };
        let id = self.store.submit(submission).await?;
        self.metrics.submissions.inc_by(is_practice.into());
        tracing::info!(submission = %id, user = %user.name, problem = %problem.summary.slug, %language, "submitted");
        Ok(id)
    }

    pub async fn submission_head(
        &self,
        viewer: Viewer<'_>,
        id: SubmissionId,
    ) -> Result<SubmissionHead> {
        let (record, contest) = self.submission_record(viewer, id).await?;
        SubmissionHead::new(viewer.within(contest.as_ref()), &record)
    }

    /// A submission, and the contest that decides who sees it, if one does.
    async fn submission_record(
        &self,
        viewer: Viewer<'_>,
        id: SubmissionId,
    ) -> Result<(Restricted<SubmissionRecord>, Option<VisibleContest>)> {
        let record = self.store.submission(id).await?;
        let contest = match record.withholding_contest() {
            Some(slug) => self.contest_if_visible(viewer, slug).await?,
            None => None,
        };
        Ok((record, contest))
    }

    /// With the stamp of an earlier view as `after`, this is a long poll.
    pub async fn submission(
        &self,
        viewer: Viewer<'_>,
        id: SubmissionId,
        after: Option<&str>,
    ) -> Result<SubmissionView> {
        let read = || async move {
            let (record, contest) = self.submission_record(viewer, id).await?;
            SubmissionView::new(
                viewer.within(contest.as_ref()),
                record,
                &self.worker_languages().await?,
            )
        };
        let subject = JobSubject::Submission(id);
        self.long_poll(subject, after, read, |view| &view.live)
            .await
    }

    /// Every result that a submission has had, the latest first.
    pub async fn results(&self, head: &SubmissionHead) -> Result<Vec<ResultView>> {
        let records = self.store.results(head.id).await?.into_iter();
        Ok(records.filter_map(|record| head.result(record)).collect())
    }

    pub async fn source(&self, viewer: Viewer<'_>, id: SubmissionId) -> Result<LoadedSource> {
        let head = self.submission_head(viewer, id).await?;
        let grant = head.source_grant()?;
        Ok(LoadedSource {
            _memory: self.budget.memory(head.size).await,
            program: self.store.source(grant).await?,
        })
    }

    async fn resolve_filter(
        &self,
        viewer: Viewer<'_>,
        filter: &SubmissionFilter,
        next: Option<&str>,
    ) -> Result<SubmissionQuery> {
        let verdict = non_blank(filter.verdict.as_deref()).map(str::parse);
        let mut query = SubmissionQuery {
            verdict: verdict.transpose().map_err(SiteError::invalid)?,
            language: non_blank(filter.language.as_deref()).map(LanguageId::new),
            before: parse_cursor(next)?,
            limit: PAGE_SIZE + 1,
            ..SubmissionQuery::default()
        };
        if let Some(name) = non_blank(filter.user.as_deref()) {
            query.user = Some(self.store.user(name).await?.id);
        }
        if let Some(slug) = non_blank(filter.problem.as_deref()) {
            query.problem = Some(self.problem_called(viewer, slug).await?.id);
        }
        Ok(query)
    }

    /// Submissions, the latest first. A filter for an unknown user or problem matches none.
    pub async fn submissions(
        &self,
        viewer: Viewer<'_>,
        filter: &SubmissionFilter,
        next: Option<&str>,
    ) -> Result<Page<SubmissionSummary>> {
        let scope = viewer
            .scope()
            .with_own_hidden(filter.include_hidden == Some(true));
        let records = match self.resolve_filter(viewer, filter, next).await {
            Err(SiteError::NotFound(_)) => Vec::new(),
            query => self.store.submissions(scope, &query?).await?,
        };
        let view = |record| SubmissionSummary::new(viewer, record);
        let views = records.into_iter().map(view).collect::<Result<_>>()?;
        Ok(Page::of(views, PAGE_SIZE, |view| view.head.id.to_string()))
    }

    /// Queues a submission for the current version, and returns how many that queued: 0 or 1.
    pub async fn rejudge_submission(&self, admin: &Admin, id: SubmissionId) -> Result<u64> {
        let head = self.submission_head(admin.viewer(), id).await?;
        if let Some(contest) = head.contest.filter(|_| head.is_withheld) {
            return Err(SiteError::Conflict(format!(
                "rejudge it in the contest {contest}, with a preview"
            )));
        }
        self.rejudge(admin, head.problem.as_str(), Some(id)).await
    }

    /// Queues a problem's submissions, or one of them, and returns how many that queued.
    pub async fn rejudge(
        &self,
        admin: &Admin,
        slug: &str,
        only: Option<SubmissionId>,
    ) -> Result<u64> {
        let problem = self.problem(admin.viewer(), slug).await?;
        let id = problem.summary.id;
        let queued = self.store.rejudge(id, &problem.version, only).await?;
        tracing::info!(admin = %admin.user().name, problem = slug, queued, "a rejudge was asked for");
        Ok(queued)
    }
}
