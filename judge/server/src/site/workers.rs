//! The calls that workers make, and the queue as an admin sees it.

use std::time::{Duration, Instant};

use protocol::{
    Backlog, JobAssignment, JobId, JobRelease, JobResult, LeaseRenewal, NewVersion, RELEASE,
    SubmissionId, WorkerInfo, WorkerName,
};

use super::Site;
use crate::error::{Result, SiteError};
use crate::model::QueueStatus;
use crate::policy::Admin;
use crate::store::Notification;

const MAX_WAIT: Duration = Duration::from_secs(8);

impl Site {
    /// Fails unless this worker's verdicts can be trusted.
    fn check_worker(&self, info: &WorkerInfo) -> Result<()> {
        let actual = info.isolation;
        let required = self.config.min_isolation;
        let message = if info.instance.parse::<WorkerName>().is_err() {
            "`instance` has up to 64 letters and digits".into()
        } else if info.release != RELEASE {
            format!("the server is release {RELEASE}, and a worker must be the same")
        } else if info
            .build
            .as_ref()
            .is_some_and(|build| build != worker::BUILD)
        {
            "it was built from other source code than the server, so its verdicts may differ".into()
        } else if actual < required {
            format!(
                "it has {actual} isolation, and the server asks for {required} unless it is started with --sandbox {actual}"
            )
        } else {
            return Ok(());
        };
        Err(SiteError::invalid(message))
    }

    pub async fn record_heartbeat(&self, worker: &WorkerName, info: &WorkerInfo) -> Result<()> {
        self.check_worker(info)?;
        self.store.record_heartbeat(worker, info).await
    }

    pub async fn unregister_worker(&self, worker: &WorkerName, info: &WorkerInfo) -> Result<()> {
        self.check_worker(info)?;
        self.store.unregister_worker(worker, info).await
    }

    /// Long poll: returns when there is a job for this worker, or after some seconds.
    pub async fn wait_for_job(&self, info: &WorkerInfo) -> Result<()> {
        let mut subscription = self.store.subscribe(Notification::Queued);
        let start = Instant::now();
        while start.elapsed() < MAX_WAIT && !self.store.has_job_for(&info.languages).await? {
            tokio::select! {
                _ = subscription.changed() => {}
                () = self.stopped() => break,
            }
        }
        Ok(())
    }

    pub async fn claim(
        &self,
        worker: &WorkerName,
        info: &WorkerInfo,
    ) -> Result<Option<JobAssignment>> {
        self.check_worker(info)?;
        self.store.claim(worker, info).await
    }

    /// Who is waiting for jobs that this worker can run.
    pub async fn backlog(&self, info: &WorkerInfo) -> Result<Backlog> {
        let waiting = self.store.waiting_places(&info.languages).await?;
        let mut slots = 0;
        if !waiting.is_empty() {
            let workers = self.store.workers().await?.into_iter();
            let alive = workers.filter(|worker| worker.alive);
            slots = alive.fold(0, |sum: u32, worker| sum.saturating_add(worker.info.slots));
        }
        Ok(Backlog { waiting, slots })
    }

    pub async fn renew(&self, LeaseRenewal { lease, progress }: &LeaseRenewal) -> Result<()> {
        self.store.renew(lease, progress.as_ref()).await
    }

    pub async fn deliver(&self, worker: &WorkerName, result: JobResult) -> Result<()> {
        if let Some(version) = &result.version {
            self.require_files(version).await?;
        }
        let job = result.lease.job;
        let failure = result.outcome.judge_error().map(str::to_owned);
        let verdict = self.store.deliver(result).await?;
        self.metrics.count_result(verdict);
        let verdict = verdict.map(|verdict| verdict.code());
        match failure {
            Some(cause) => tracing::error!(%job, %worker, cause, "a job ended in a judge error"),
            None => tracing::info!(%job, %worker, verdict, "a job is done"),
        }
        Ok(())
    }

    pub async fn release(
        &self,
        JobRelease {
            lease,
            failure,
            checkpoint,
        }: &JobRelease,
    ) -> Result<()> {
        if let Some(checkpoint) = checkpoint {
            self.metrics.count_preemption();
            return self.store.preempt(lease, checkpoint).await;
        }
        let verdict = self.store.release(lease, failure.as_deref()).await?;
        self.metrics.count_result(verdict);
        Ok(())
    }

    pub(super) async fn release_expired_leases(&self) -> Result<()> {
        let verdicts = self.store.release_expired().await?;
        if let count @ 1.. = verdicts.len() {
            self.metrics.expired_leases.inc_by(count as u64);
            tracing::warn!(count, "leases ran out, and their jobs were taken back");
        }
        for verdict in verdicts {
            self.metrics.count_result(verdict);
        }
        Ok(())
    }

    /// Fails unless every file of a version is stored.
    async fn require_files(&self, NewVersion { manifest, metadata }: &NewVersion) -> Result<()> {
        let manifest = self.store.manifest(*manifest).await?;
        let mut digests: Vec<_> = manifest.files.values().map(|file| file.digest).collect();
        digests.extend(metadata.public_files.values().chain(&metadata.visualizer));
        for digest in digests {
            if self.store.blob_size(digest).await?.is_none() {
                let message = format!("the file {digest} of the version is not stored");
                return Err(SiteError::invalid(message));
            }
        }
        Ok(())
    }

    pub async fn cancel_job(&self, admin: &Admin, job: JobId) -> Result<()> {
        self.store.cancel(job).await?;
        tracing::info!(admin = %admin.user().name, %job, "a job was cancelled");
        Ok(())
    }

    pub async fn failed_rejudges(&self, _: &Admin) -> Result<Vec<SubmissionId>> {
        self.store.failed_rejudges().await
    }

    pub async fn queue_status(&self, _: &Admin) -> Result<QueueStatus> {
        self.store.queue_status().await
    }
}
