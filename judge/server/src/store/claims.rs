//! Chooses the next job for a worker, and leases it.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};

use engine::lock;
use protocol::{
    Checkpoint, Digest, JobAssignment, JobId, JobProgress, JobSpec, LanguageSet, Lease, Priority,
    QueuePlace, WorkerInfo, WorkerName,
};

use super::connection::Connection;
use super::queue::lease_lost;
use super::sql::{args, from_row};
use super::{JobSubject, Notification, Store};
use crate::error::Result;

pub(super) const DEFAULT_LEASE_MS: u32 = 20_000;
/// After so many claims, or so much time, that passed over a less urgent job, it is that one's turn.
pub(super) const MAX_PASSED_OVER: u32 = 16;
const MAX_PASSED_OVER_TIME: Duration = Duration::from_secs(15);
/// How far a worker's backlog looks into each part of the queue.
const BACKLOG_DEPTH: usize = 64;

/// The first waiting job for each priority and set of languages. This is a skip scan of the index,
/// so its cost does not grow with the number of jobs.
const HEADS: &str = "WITH RECURSIVE heads (id) AS (
        SELECT (SELECT id FROM jobs WHERE lease IS NULL ORDER BY priority, needs, turn, id LIMIT 1)
        UNION ALL
        SELECT COALESCE(
            (SELECT id FROM jobs WHERE lease IS NULL AND priority = last.priority AND needs > last.needs
                ORDER BY needs, turn, id LIMIT 1),
            (SELECT id FROM jobs WHERE lease IS NULL AND priority > last.priority
                ORDER BY priority, needs, turn, id LIMIT 1))
        FROM heads JOIN jobs last ON last.id = heads.id)
    SELECT id, (SELECT priority FROM jobs WHERE id = heads.id) AS priority,
        (SELECT turn FROM jobs WHERE id = heads.id) AS turn,
        (SELECT needs FROM jobs WHERE id = heads.id) AS needs
    FROM heads WHERE id IS NOT NULL";
const WAITING_BEHIND_HEAD: &str =
    "FROM jobs WHERE lease IS NULL AND priority = $1 AND needs = $2 ORDER BY turn, id";

from_row!(
    struct Head {
        id: JobId,
        priority: Priority,
        turn: i64,
        needs: LanguageSet,
    }
);

struct ClaimedJob {
    id: JobId,
    tries: u32,
    manifest: Digest,
    checkpoint: Option<Checkpoint>,
    subject: JobSubject,
    place: QueuePlace,
}

from_row!(ClaimedJob { id, tries, manifest, checkpoint; subject, place });
from_row!(QueuePlace { priority, owner });

/// Keeps less urgent jobs from starving. Each server counts its own claims.
#[derive(Debug, Default)]
pub(super) struct Aging {
    /// How many claims in a row have passed over a less urgent job, and when the first did.
    passed_over: Option<(u32, Instant)>,
    last_promoted: HashMap<Priority, Instant>,
}

impl Aging {
    /// The priority that goes first in this claim, of those of the sorted `heads`.
    fn choose(&mut self, heads: &[Head]) -> Option<Priority> {
        let first = heads.first()?.priority;
        let others = heads
            .iter()
            .map(|head| head.priority)
            // Practice waits for as long as a contest has jobs.
            .filter(|&it| it > first && it.is_contest() == first.is_contest());
        let Some(starved) = others.min_by_key(|priority| self.last_promoted.get(priority)) else {
            self.passed_over = None;
            return Some(first);
        };
        let (count, since) = self.passed_over.get_or_insert_with(|| (0, Instant::now()));
        *count += 1;
        if *count <= MAX_PASSED_OVER && since.elapsed() < MAX_PASSED_OVER_TIME {
            return Some(first);
        }
        self.passed_over = None;
        self.last_promoted.insert(starved, Instant::now());
        Some(starved)
    }
}

/// The heads that a worker with these languages can run, in the order of the queue.
async fn runnable(connection: &mut Connection, languages: &LanguageSet) -> Result<Vec<Head>> {
    let mut heads: Vec<Head> = connection.all(HEADS, args![]).await?;
    heads.retain(|head| head.needs.0.is_subset(&languages.0));
    heads.sort_by_key(|head| (head.priority, head.turn, head.id));
    Ok(heads)
}

impl Store {
    pub async fn has_job_for(&self, languages: &LanguageSet) -> Result<bool> {
        Ok(!runnable(&mut self.reader(), languages).await?.is_empty())
    }

    /// Who waits at the front of the queue for a worker with these languages.
    pub async fn waiting_places(&self, languages: &LanguageSet) -> Result<Vec<QueuePlace>> {
        let mut reader = self.reader();
        let sql =
            format!("SELECT priority, NULLIF(owner, 0) AS owner {WAITING_BEHIND_HEAD} LIMIT $3");
        let mut places = BTreeSet::<QueuePlace>::new();
        for head in runnable(&mut reader, languages).await? {
            let args = args![head.priority, head.needs, BACKLOG_DEPTH];
            places.extend(reader.all::<QueuePlace>(&sql, args).await?);
        }
        Ok(places.into_iter().collect())
    }

    async fn lease_next(
        &self,
        worker: &WorkerName,
        info: &WorkerInfo,
        key: &str,
    ) -> Result<Option<ClaimedJob>> {
        let sql = format!(
            "UPDATE jobs
            SET lease = $3, lease_until = {{now}} + $4, worker = $5, instance = $6, tries = tries + 1
            WHERE id = (SELECT id {WAITING_BEHIND_HEAD} LIMIT 1 {{skip}})
            RETURNING id, tries, manifest, checkpoint, submission_id, task_id, priority, NULLIF(owner, 0) AS owner"
        );
        let mut writer = self.writer();
        let mut heads = runnable(&mut writer, &info.languages).await?;
        let first = lock(&self.aging).choose(&heads);
        heads.sort_by_key(|head| Some(head.priority) != first);
        for head in heads {
            let args = args![
                head.priority,
                head.needs,
                key,
                self.lease_ms,
                worker,
                &info.instance
            ];
            if let Some(job) = writer.optional(&sql, args).await? {
                return Ok(Some(job));
            }
        }
        Ok(None)
    }

    /// Leases the first job that this worker can run.
    pub async fn claim(
        &self,
        worker: &WorkerName,
        info: &WorkerInfo,
    ) -> Result<Option<JobAssignment>> {
        let key = protocol::random_hex(16)?;
        let Some(job) = self.lease_next(worker, info, &key).await? else {
            return Ok(None);
        };
        let spec = match job.subject {
            JobSubject::BackgroundJob(id) => self.request(id).await?,
            JobSubject::Submission(id) => JobSpec::Judge {
                program: self.program(id).await?,
            },
        };
        self.notifier.send(Notification::Changed(job.subject));
        Ok(Some(JobAssignment {
            lease: Lease { job: job.id, key },
            lease_ms: self.lease_ms,
            tries: job.tries,
            manifest: job.manifest,
            spec,
            place: job.place,
            checkpoint: job.checkpoint,
        }))
    }

    /// Extends a lease, and records its job's progress.
    pub async fn renew(&self, lease: &Lease, progress: Option<&JobProgress>) -> Result<()> {
        let sql = "UPDATE jobs SET lease_until = {now} + $3, progress = COALESCE($4, progress)
            WHERE id = $1 AND lease = $2 RETURNING submission_id, task_id";
        let args = args![lease.job, &lease.key, self.lease_ms, progress];
        let subject = self.writer().optional(sql, args).await?;
        let subject = subject.ok_or_else(lease_lost)?;
        if progress.is_some() {
            self.notifier.send(Notification::Changed(subject));
        }
        Ok(())
    }
}
