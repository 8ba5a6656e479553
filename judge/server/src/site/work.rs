//! The site's side of what workers ask, and the link for those in the same process.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use engine::Verdict;
use tokio::runtime::Handle;

use super::Site;
use crate::fault::{Fault, Result};
use crate::model::{
    Assignment, Delivery, Digest, Manifest, Offer, Package, RELEASE, Release, Renewal, WorkerName,
};
use crate::package::Content;
use crate::store::{CHUNK, Notice};
use crate::worker::{Link, Reply, Trouble};

const LONGEST_WAIT: Duration = Duration::from_secs(8);

impl Site {
    /// Fails unless this worker's verdicts can be trusted.
    fn admit(&self, offer: &Offer) -> Result<()> {
        if offer.instance.parse::<WorkerName>().is_err() {
            return Err(Fault::invalid("`instance` has up to 64 letters and digits"));
        }
        if offer.release != RELEASE {
            return Err(Fault::invalid(format!(
                "the server is release {RELEASE}, and a worker must be the same"
            )));
        }
        if offer.isolation < self.config.least_isolation {
            let (has, least) = (offer.isolation, self.config.least_isolation);
            return Err(Fault::invalid(format!(
                "it has {has} isolation, and the server asks for {least} unless it is started with --sandbox {has}"
            )));
        }
        Ok(())
    }

    /// Notes that a worker is there.
    pub async fn hello(&self, worker: &WorkerName, offer: &Offer) -> Result<()> {
        self.admit(offer)?;
        self.store.hear(worker, offer).await
    }

    /// Notes that it has left.
    pub async fn leave(&self, worker: &WorkerName, offer: &Offer) -> Result<()> {
        self.admit(offer)?;
        self.store.part(worker, offer).await
    }

    /// Returns when there is work for it, or after some seconds.
    pub async fn wait_for_work(&self, offer: &Offer) -> Result<()> {
        let (mut watch, start) = (self.store.watch(Notice::Queued), Instant::now());
        while start.elapsed() < LONGEST_WAIT && !self.store.has_work(&offer.languages).await? {
            tokio::select! {
                _ = watch.changed() => {}
                () = self.stopped() => break,
            }
        }
        Ok(())
    }

    /// Leases it a job.
    pub async fn claim(&self, worker: &WorkerName, offer: &Offer) -> Result<Option<Assignment>> {
        self.admit(offer)?;
        self.store.claim(worker, offer).await
    }

    /// Ends a job.
    pub async fn deliver(&self, worker: &WorkerName, delivery: Delivery) -> Result<()> {
        if let Some(package) = &delivery.package {
            self.require_stored(package).await?;
        }
        let job = delivery.lease.job;
        let failure = delivery.outcome.judge_error().map(str::to_owned);
        let verdict = self.store.deliver(delivery).await?;
        self.count_result(verdict);
        let verdict = verdict.map(|verdict| verdict.names().0);
        match failure {
            Some(cause) => tracing::error!(%job, %worker, cause, "a job ended in a judge error"),
            None => tracing::info!(%job, %worker, verdict, "a job is done"),
        }
        Ok(())
    }

    /// Takes a job back.
    pub async fn release(&self, Release { lease, failure }: &Release) -> Result<()> {
        self.count_result(self.store.release(lease, failure.as_deref()).await?);
        Ok(())
    }

    pub(super) fn count_result(&self, verdict: Option<Verdict>) {
        if let Some(verdict) = verdict {
            let label = [("verdict", verdict.to_string())];
            self.metrics.results.get_or_create(&label).inc();
        }
    }

    async fn require_stored(&self, Package { manifest, facts }: &Package) -> Result<()> {
        let manifest: Manifest =
            serde_json::from_slice(&self.store.blob(*manifest).await?).map_err(Fault::invalid)?;
        let files = manifest.files.into_values().map(|file| file.digest);
        let all: Vec<_> = files
            .chain(facts.public_files.values().copied())
            .chain(facts.visualizer)
            .collect();
        for digest in all {
            if self.store.blob_size(digest).await?.is_none() {
                return Err(Fault::invalid(format!(
                    "the file {digest} of the version is not stored"
                )));
            }
        }
        Ok(())
    }
}

/// The link of the workers inside a server.
pub struct LocalLink {
    site: Arc<Site>,
    runtime: Handle,
    name: WorkerName,
}

impl LocalLink {
    /// A link to this site, whose calls run on this runtime.
    pub fn new(site: Arc<Site>, runtime: Handle) -> anyhow::Result<Self> {
        Ok(Self {
            site,
            runtime,
            name: "local".parse().map_err(anyhow::Error::msg)?,
        })
    }

    fn call<T>(&self, call: impl Future<Output = Result<T>>) -> Reply<T> {
        self.runtime.block_on(call).map_err(|fault| match fault {
            Fault::Conflict(_) => Trouble::Lost,
            Fault::Full(_) | Fault::Unavailable(_) => Trouble::Down(fault.cause()),
            other => Trouble::Refused(other.to_string()),
        })
    }
}

impl Link for LocalLink {
    fn hello(&self, offer: &Offer) -> Reply {
        self.call(self.site.hello(&self.name, offer))
    }

    fn leave(&self, offer: &Offer) -> Reply {
        self.call(self.site.leave(&self.name, offer))
    }

    fn wait(&self, offer: &Offer) -> Reply {
        self.call(self.site.wait_for_work(offer))
    }

    fn claim(&self, offer: &Offer) -> Reply<Option<Assignment>> {
        self.call(self.site.claim(&self.name, offer))
    }

    fn renew(&self, renewal: &Renewal) -> Reply {
        self.call(
            self.site
                .store
                .renew(&renewal.lease, renewal.progress.as_ref()),
        )
    }

    fn deliver(&self, delivery: &Delivery) -> Reply {
        self.call(self.site.deliver(&self.name, delivery.clone()))
    }

    fn release(&self, release: &Release) -> Reply {
        self.call(self.site.release(release))
    }

    fn download(&self, digest: Digest, target: &mut File) -> Reply {
        let size = self.call(self.site.store.blob_size(digest))?;
        let size =
            size.ok_or_else(|| Trouble::Refused(format!("the file {digest} is not stored")))?;
        for part in 0..size.div_ceil(CHUNK) {
            let chunk = self.call(self.site.store.chunk(digest, part))?;
            target
                .write_all(&chunk)
                .map_err(|error| Trouble::Refused(error.to_string()))?;
        }
        Ok(())
    }

    fn upload(&self, digest: Digest, content: &Content) -> Reply {
        let source = content
            .open()
            .map_err(|error| Trouble::Refused(error.to_string()))?;
        self.call(self.site.store.put(digest, source))
    }
}
