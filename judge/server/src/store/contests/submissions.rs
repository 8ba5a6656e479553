//! What a submission and its result add to a contest.

use engine::Judgement;
use protocol::{ContestId, Priority, ProblemId, ResultId, SubmissionId, TeamId, UserId, VersionId};
use sqlx::any::AnyRow;

use super::log;
use crate::error::{Result, SiteError};
use crate::model::{
    ContestResult, ContestSubmission, Event, LogEntry, Person, Timestamp, Version, attempt_result,
    failed_in_public,
};
use crate::store::connection::Connection;
use crate::store::sql::{FromRow, args, column};
use crate::store::versions;

/// The place of a new submission in a contest.
#[derive(Clone, Debug)]
pub struct ContestEntry {
    pub contest: ContestId,
    pub author: Person,
    pub team: Option<TeamId>,
    /// When the request arrived.
    pub time: Timestamp,
    /// The user whose turns in the queue the whole team shares.
    pub owner: UserId,
    pub priority: Priority,
    /// The last event that was known when the submission was found to be allowed.
    pub validated_at: u64,
}

/// What the contest says about a new submission, while it is locked.
pub struct Admission {
    pub is_withheld: bool,
    /// The pinned version, if it is not the one that the submission was validated for.
    pub repinned: Option<Version>,
}

impl ContestEntry {
    pub(in crate::store) async fn admit(
        &self,
        tx: &mut Connection,
        problem: ProblemId,
        version: VersionId,
    ) -> Result<Admission> {
        let is_withheld = !log::lock(tx, self.contest).await?.published;
        let interferes = |entry: &LogEntry| match &entry.event {
            Event::Finalized => true,
            Event::TeamRemoved(team) => self.team == Some(*team),
            Event::TeamChanged { team, change, .. } => {
                self.team == Some(*team) && change.members.is_some()
            }
            _ => false,
        };
        if log::entries(tx, self.contest, self.validated_at)
            .await?
            .iter()
            .any(interferes)
        {
            let message = "the contest or your team has just changed; submit again";
            return Err(SiteError::Conflict(message.into()));
        }
        let sql =
            "SELECT version_id FROM contest_problems WHERE contest_id = $1 AND problem_id = $2";
        let pinned = tx.optional(sql, args![self.contest, problem]).await?;
        let pinned: Option<VersionId> = pinned.ok_or_else(|| SiteError::not_found("problem"))?;
        let repinned = match pinned.filter(|&pinned| pinned != version) {
            Some(pinned) => Some(versions::get(tx, pinned).await?),
            None => None,
        };
        Ok(Admission {
            is_withheld,
            repinned,
        })
    }

    pub(in crate::store) async fn log(
        self,
        tx: &mut Connection,
        id: SubmissionId,
        problem: ProblemId,
        language: problem::LanguageId,
    ) -> Result<()> {
        let event = Event::Submitted(ContestSubmission {
            id,
            author: self.author,
            team: self.team,
            problem,
            language,
            time: self.time,
            result: None,
            is_ignored: false,
            is_requeued: false,
            is_outdated: false,
        });
        log::append(tx, self.contest, None, event).await.map(drop)
    }
}

/// The contest that gets a job's result.
#[derive(Clone, Copy, Debug)]
pub struct ContestJob {
    pub contest: ContestId,
    /// The number of the rejudge that the job previews.
    pub rejudge: Option<u32>,
}

impl FromRow for Option<ContestJob> {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let rejudge = column(row, "rejudge")?;
        let contest: Option<_> = column(row, "contest_id")?;
        Ok(contest.map(|contest| ContestJob { contest, rejudge }))
    }
}

pub async fn log_result(
    tx: &mut Connection,
    job: ContestJob,
    submission: SubmissionId,
    version: VersionId,
    id: ResultId,
    judgement: &Judgement,
) -> Result<()> {
    let judging = versions::get(tx, version).await?.metadata.judging;
    let result = ContestResult {
        id,
        attempt: attempt_result(judgement, &judging),
        failed_in_public: failed_in_public(judgement),
        time_ms: judgement.max_time_ms(),
    };
    let event = match job.rejudge {
        Some(rejudge) => Event::Previewed {
            rejudge,
            submission,
            result,
        },
        None => Event::Judged { submission, result },
    };
    log::append(tx, job.contest, None, event).await.map(drop)
}
