//! Submissions: storing, finding and listing them.

use engine::Verdict;
use problem::{LanguageId, Size};
use protocol::{Priority, ProblemId, SubmissionId, SubmittedProgram, UserId};

use super::practice_progress::ProgressKey;
use super::queue::{NewJob, STATE_COLUMNS};
use super::sql::{args, from_row};
use super::{ContestEntry, JobSubject, Notification, RateLimit, Store, problems, scope};
use crate::error::{Result, SiteError};
use crate::model::{SubmissionRecord, Version};
use crate::policy::{Restricted, Scope};

pub struct NewSubmission<'a> {
    pub user: UserId,
    pub problem: ProblemId,
    pub version: &'a Version,
    pub program: SubmittedProgram,
    pub rate_limit: &'a RateLimit,
    /// The most that the user's submissions may take together.
    pub quota: Option<Size>,
    pub contest: Option<ContestEntry>,
}

/// The filters and the page of a list of submissions.
#[derive(Clone, Debug, Default)]
pub struct SubmissionQuery {
    pub user: Option<UserId>,
    pub problem: Option<ProblemId>,
    pub verdict: Option<Verdict>,
    pub language: Option<LanguageId>,
    pub before: Option<SubmissionId>,
    pub limit: usize,
}

from_row!(SubmissionRecord {
    id, author_id, author, problem, problem_title, language, file_name, size, submitted_at,
    verdict, totals, result, version, contest, withheld; visibility, job
});

const COLUMNS: &str = "s.id, s.user_id AS author_id, u.name AS author, p.slug AS problem,
    p.title AS problem_title, s.language, s.name AS file_name, s.size, s.created AS submitted_at,
    s.verdict, s.summary AS totals, s.withheld,
    (SELECT slug FROM contests WHERE id = s.contest_id) AS contest";

/// Outer joins make the planner start from the submissions. The preview of a rejudge is not shown.
const JOINS: &str =
    "LEFT JOIN users u ON u.id = s.user_id LEFT JOIN problems p ON p.id = s.problem_id
    LEFT JOIN jobs j ON j.submission_id = s.id AND j.rejudge IS NULL";

impl Store {
    /// Stores a submission together with its job. When this returns, both are on disk.
    pub async fn submit(&self, new: NewSubmission<'_>) -> Result<SubmissionId> {
        let NewSubmission {
            user,
            problem,
            version,
            program,
            contest,
            ..
        } = new;
        let name = program.files.keys().next().cloned().unwrap_or_default();
        let language = program.language.clone();
        let size = program.size();
        // Large files are stored before the transaction, and must not be if the limit is reached.
        let is_large = Self::has_large_files(&program);
        if is_large {
            self.consume(new.rate_limit).await?;
        }
        let source = self.stage(program, user, new.quota).await?;
        let mut tx = self.begin().await?;
        if !is_large {
            new.rate_limit.consume(&mut tx).await?;
        }
        let cost = source.charge(&mut tx, user, new.quota).await?;
        let admission = match &contest {
            Some(entry) => Some(entry.admit(&mut tx, problem, version.id).await?),
            None => None,
        };
        let is_withheld = admission.as_ref().is_some_and(|it| it.is_withheld);
        let repinned = admission.and_then(|it| it.repinned);
        let version = repinned.as_ref().unwrap_or(version);
        problems::require(&mut tx, problem).await?;
        let entry = contest.as_ref();
        let contest_id = entry.map(|entry| entry.contest);
        let sql = "INSERT INTO submissions (user_id, problem_id, language, name, size, contest_id, withheld, created)
            VALUES ($1, $2, $3, $4, $5, $6, $7, COALESCE($8, {now})) RETURNING id";
        let time = entry.map(|entry| entry.time);
        let args = args![
            user,
            problem,
            &language,
            name,
            size,
            contest_id,
            is_withheld,
            time
        ];
        let id = tx.one(sql, args).await?;
        source.insert(&mut tx, id, user, cost).await?;
        let job = NewJob {
            subject: JobSubject::Submission(id),
            version: Some(version.id),
            manifest: version.manifest,
            owner: Some(entry.map_or(user, |entry| entry.owner)),
            priority: entry.map_or(Priority::Submission, |entry| entry.priority),
            needs: version.metadata.judging_languages.with(&language),
        };
        job.enqueue_for(&mut tx, contest_id).await?;
        if !is_withheld {
            ProgressKey { user, problem }.count_attempt(&mut tx).await?;
        }
        if let Some(entry) = contest {
            entry.log(&mut tx, id, problem, language).await?;
        }
        tx.commit().await?;
        self.notifier.send(Notification::Queued);
        if contest_id.is_none() {
            // The submission is stored by now, so it must be acknowledged even if this fails.
            let _ = (self.requeue_if_outdated(problem, version.id, Some(id))).await;
        }
        Ok(id)
    }

    /// Reads a submission in one statement, so that it has either a job or a result.
    pub async fn submission(&self, id: SubmissionId) -> Result<Restricted<SubmissionRecord>> {
        let visibility = problems::visibility_columns();
        let sql = format!(
            "SELECT {COLUMNS}, {visibility}, {STATE_COLUMNS}, r.report AS result, v.number AS version
            FROM submissions s {JOINS} LEFT JOIN results r ON r.id = s.result_id AND j.id IS NULL
            LEFT JOIN versions v ON v.id = r.version_id WHERE s.id = $1"
        );
        let record = self.reader().optional(&sql, args![id]).await?;
        record.ok_or_else(|| SiteError::not_found("submission"))
    }

    /// The submissions in the scope, the latest first.
    pub async fn submissions(
        &self,
        scope: Scope,
        query: &SubmissionQuery,
    ) -> Result<Vec<Restricted<SubmissionRecord>>> {
        let mut args = args![query.before.map_or(i64::MAX, |id| id.0), query.limit];
        let mut conditions = format!("id < $1 AND {}", scope::submissions(scope, &mut args));
        if let Some(user) = query.user {
            conditions += &format!(" AND user_id = {}", args.add(user));
        }
        if let Some(problem) = query.problem {
            conditions += &format!(" AND problem_id = {}", args.add(problem));
        }
        // One user has few submissions to one problem, so that index is the best, and `|| ''` keeps
        // the planner from choosing another.
        let is_narrow = query.user.is_some() && query.problem.is_some();
        let unindexed = if is_narrow { " || ''" } else { "" };
        if let Some(verdict) = query.verdict {
            conditions += &format!(" AND verdict{unindexed} = {}", args.add(verdict));
            // A submission that is being rejudged shows no verdict.
            conditions += " AND (SELECT id FROM jobs WHERE submission_id = submissions.id) IS NULL";
        }
        if let Some(language) = &query.language {
            conditions += &format!(" AND language{unindexed} = {}", args.add(language));
        }
        let visibility = problems::visibility_columns();
        let sql = format!(
            "SELECT {COLUMNS}, {visibility}, j.needs, j.lease,
                NULL AS progress, NULL AS result, NULL AS version
            FROM (SELECT * FROM submissions WHERE {conditions} ORDER BY id DESC LIMIT $2) s
            {JOINS} ORDER BY s.id DESC"
        );
        self.reader().all(&sql, args).await
    }
}
