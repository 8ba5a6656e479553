//! Metrics for Prometheus.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use engine::Verdict;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::Site;
use crate::error::{Result, SiteError};

type Labels<const N: usize> = [(&'static str, String); N];

/// The counters of this server. The gauges are the whole site's, and are read for each scrape.
#[derive(Clone)]
pub struct Metrics {
    requests: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    results: Family<Labels<1>, Counter>,
    pub(super) submissions: Counter,
    pub(super) expired_leases: Counter,
    preemptions: Counter,
    /// Whether some contest's board is frozen.
    is_frozen: Arc<AtomicBool>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 8));
        Self {
            requests: Family::default(),
            durations: Family::new_with_constructor(histogram),
            results: Family::default(),
            submissions: Counter::default(),
            expired_leases: Counter::default(),
            preemptions: Counter::default(),
            is_frozen: Arc::default(),
        }
    }

    /// `route` is the route's pattern and not the path, so that there are few labels.
    pub fn count_request(&self, route: &str, status: u16, time: Duration) {
        // How often a worker reports, or a team polls, depends on how many tests a program passes.
        let follows_judging =
            route.starts_with("/api/v1/worker/") || route.contains("/submissions/{id}");
        if follows_judging && self.is_frozen.load(Relaxed) {
            return;
        }
        let labels = [("route", route.into()), ("status", status.to_string())];
        self.requests.get_or_create(&labels).inc();
        let durations = self.durations.get_or_create(&[("route", route.into())]);
        durations.observe(time.as_secs_f64());
    }

    pub(super) fn set_frozen(&self, is_frozen: bool) {
        self.is_frozen.store(is_frozen, Relaxed);
    }

    pub(super) fn count_preemption(&self) {
        self.preemptions
            .inc_by((!self.is_frozen.load(Relaxed)).into());
    }

    pub(super) fn count_result(&self, verdict: Option<Verdict>) {
        if let Some(verdict) = verdict {
            let labels = [("verdict", verdict.to_string())];
            self.results.get_or_create(&labels).inc();
        }
    }
}

impl Site {
    /// The metrics in the OpenMetrics text format.
    pub async fn metrics_text(&self) -> Result<String> {
        let queue = self.store.practice_queue_length().await?;
        let workers = self.store.workers().await?;
        let alive = workers.iter().filter(|worker| worker.alive).count() as u64;
        let metrics = self.metrics.clone();
        let mut registry = Registry::with_prefix("judge");
        let help = "Requests by route and status";
        registry.register("http_requests", help, metrics.requests);
        let help = "Time to answer, by route";
        registry.register("http_request_duration_seconds", help, metrics.durations);
        registry.register("submissions", "Submissions stored", metrics.submissions);
        registry.register("results", "Programs judged, by verdict", metrics.results);
        let help = "Jobs taken back from silent workers";
        registry.register("expired_leases", help, metrics.expired_leases);
        let help = "Jobs that made way for others";
        registry.register("preemptions", help, metrics.preemptions);
        for (name, help, value) in [
            ("jobs_waiting", "Jobs that wait for a worker", queue.waiting),
            ("jobs_running", "Jobs that workers have", queue.running),
            ("workers", "Workers heard from in the last 30 s", alive),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        let mut text = String::new();
        encode(&mut text, &registry).map_err(SiteError::internal)?;
        Ok(text)
    }
}
