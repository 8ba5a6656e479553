//! Submissions: storing, finding and listing them.

use engine::Verdict;
use problem::LanguageId;

use super::queue::{self, JobState, NewJob};
use super::session::{Json, args, storable};
use super::{Notice, Rate, Store, standings};
use crate::fault::{Fault, Result};
use crate::model::{
    Figures, Moment, ProblemId, Program, Report, Slug, Status, SubmissionHead, SubmissionId,
    SubmissionSummary, UserId, UserName, Version,
};

/// Which submissions to list.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// Only this user's.
    pub user: Option<UserId>,
    /// Only those to this problem.
    pub problem: Option<ProblemId>,
    /// Only those with this verdict.
    pub verdict: Option<Verdict>,
    /// Only those in this language.
    pub language: Option<LanguageId>,
    /// Whether those to hidden problems are included.
    pub with_hidden: bool,
    /// Only those before this one.
    pub before: Option<SubmissionId>,
    /// How many to give.
    pub limit: usize,
}

/// A submission as it is at one moment, uncensored.
#[derive(Clone, Debug)]
pub struct Stored {
    /// Which it is.
    pub head: SubmissionHead,
    /// The name of its first file.
    pub name: String,
    /// Whether its problem is hidden.
    pub hidden: bool,
    /// Its job, until it is done.
    pub job: Option<JobState>,
    /// Its result and the number of the version that gave it, when it is done.
    pub result: Option<(Report, u32)>,
}

const HEAD: &str = "s.id, u.name, p.slug, p.title, s.language, s.size, s.created";
/// Outer joins, so that the planner starts from the submissions.
const JOINS: &str =
    "LEFT JOIN users u ON u.id = s.user_id LEFT JOIN problems p ON p.id = s.problem_id
    LEFT JOIN jobs j ON j.submission_id = s.id";

type Head = (SubmissionId, UserName, Slug, String, String, i64, Moment);

fn head(row: Head, job: Option<&JobState>) -> SubmissionHead {
    let (id, user, problem, problem_title, language, size, submitted_at) = row;
    SubmissionHead {
        id,
        status: JobState::status(job),
        user,
        problem,
        problem_title,
        language: LanguageId::new(language),
        size: size.unsigned_abs(),
        submitted_at,
    }
}

impl Store {
    /// Stores a submission together with its job. When this returns, both are on disk.
    pub async fn submit(
        &self,
        user: UserId,
        problem: ProblemId,
        version: &Version,
        program: &Program,
        rate: &Rate,
    ) -> Result<SubmissionId> {
        let name = storable(program.files.keys().next().map_or("", String::as_str));
        let mut tx = self.begin().await?;
        rate.spend(&mut tx).await?;
        let sql = "INSERT INTO submissions (user_id, problem_id, language, name, size, created)
            VALUES ($1, $2, $3, $4, $5, {now}) RETURNING id";
        let args = args![
            user,
            problem,
            program.language.as_str(),
            name,
            program.size() as i64
        ];
        let (id,) = tx.one(sql, args).await?;
        let sql = "INSERT INTO sources (submission_id, program) VALUES ($1, $2)";
        tx.run(sql, args![id, Json(program)]).await?;
        let job = NewJob {
            submission: Some(id),
            task: None,
            version: Some(version.id),
            manifest: version.manifest,
            owner: Some(user),
            needs: &version.facts.judging_needs.and(&program.language),
        };
        queue::add(&mut tx, job).await?;
        standings::count_attempt(&mut tx, user, problem).await?;
        tx.commit().await?;
        self.notices.send(Notice::Queued);
        // It is stored by now, so it must be acknowledged whatever comes of this.
        let _ = self.catch_up(problem, version.id, Some(id)).await;
        Ok(id)
    }

    /// One submission. It is read in one statement, so it has either a job or a result.
    pub async fn submission(&self, id: SubmissionId) -> Result<Stored> {
        let sql = format!(
            "SELECT {HEAD}, s.name, p.hidden, j.needs, j.lease, j.progress, r.report, v.number
            FROM submissions s {JOINS} LEFT JOIN results r ON r.id = s.result_id AND j.id IS NULL
            LEFT JOIN versions v ON v.id = r.version_id WHERE s.id = $1"
        );
        let row = self.read().await?.maybe(&sql, args![id]).await?;
        let (a, b, c, d, e, f, g, name, hidden, needs, lease, progress, report, number) =
            row.ok_or_else(|| Fault::missing("submission"))?;
        let (hidden, report, number): (i64, Option<Json<Report>>, Option<i64>) =
            (hidden, report, number);
        let job = JobState::new(needs, lease, progress);
        Ok(Stored {
            head: head((a, b, c, d, e, f, g), job.as_ref()),
            name,
            hidden: hidden != 0,
            job,
            result: report
                .zip(number)
                .map(|(Json(report), number)| (report, number as u32)),
        })
    }

    /// What was submitted.
    pub async fn source(&self, id: SubmissionId) -> Result<Program> {
        let sql = "SELECT program FROM sources WHERE submission_id = $1";
        let (Json(program),) = self.read().await?.one(sql, args![id]).await?;
        Ok(program)
    }

    /// Submissions, the latest first.
    pub async fn submissions(&self, search: &Search) -> Result<Vec<SubmissionSummary>> {
        let mut args = args![];
        let before = args.add(search.before.unwrap_or(SubmissionId(i64::MAX)));
        let mut conditions = format!("id < {before}");
        // One user has few submissions to one problem, so theirs is the index to use, and no other.
        let is_narrow = search.user.is_some() && search.problem.is_some();
        let unindexed = if is_narrow { " || ''" } else { "" };
        if let Some(user) = search.user {
            conditions += &format!(" AND user_id = {}", args.add(user));
        }
        if let Some(problem) = search.problem {
            conditions += &format!(" AND problem_id = {}", args.add(problem));
        }
        if let Some(verdict) = search.verdict {
            conditions += &format!(
                " AND verdict{unindexed} = {}",
                args.add(verdict.to_string())
            );
        }
        if let Some(language) = &search.language {
            conditions += &format!(
                " AND language{unindexed} = {}",
                args.add(storable(language.as_str()))
            );
        }
        if !search.with_hidden {
            conditions += " AND problem_id NOT IN (SELECT id FROM problems WHERE hidden = 1)";
        }
        let limit = args.add(search.limit as i64);
        let sql = format!(
            "SELECT {HEAD}, j.needs, j.lease, s.verdict, s.summary
            FROM (SELECT * FROM submissions WHERE {conditions} ORDER BY id DESC LIMIT {limit}) s
            {JOINS} ORDER BY s.id DESC"
        );
        let summary = |(a, b, c, d, e, f, g, needs, lease, verdict, figures)| {
            let (verdict, figures): (Option<String>, Option<Json<Figures>>) = (verdict, figures);
            let head = head(
                (a, b, c, d, e, f, g),
                JobState::new(needs, lease, None).as_ref(),
            );
            let is_done = head.status == Status::Done;
            SubmissionSummary {
                head,
                verdict: verdict
                    .filter(|_| is_done)
                    .and_then(|verdict| verdict.parse().ok()),
                figures: figures
                    .filter(|_| is_done)
                    .map(|json| json.0)
                    .unwrap_or_default(),
            }
        };
        Ok(self
            .read()
            .await?
            .all(&sql, args)
            .await?
            .into_iter()
            .map(summary)
            .collect())
    }
}
