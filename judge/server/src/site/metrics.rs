//! What a server counts for Prometheus.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::Site;
use crate::fault::Result;

type Labels<const N: usize> = [(&'static str, String); N];

/// Counters are this server's own; gauges are the whole site's.
pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    pub(super) submissions: Counter,
    pub(super) results: Family<Labels<1>, Counter>,
    pub(super) expired_leases: Counter,
    waiting: Gauge,
    running: Gauge,
    workers: Gauge,
}

impl Metrics {
    pub(super) fn new() -> Self {
        fn add<M: prometheus_client::registry::Metric + Clone>(
            registry: &mut Registry,
            name: &str,
            help: &str,
            metric: M,
        ) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("judge");
        let all = &mut registry;
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 8));
        Self {
            requests: add(
                all,
                "http_requests",
                "Requests by route and status",
                Family::default(),
            ),
            durations: add(
                all,
                "http_request_duration_seconds",
                "Time to answer, by route",
                Family::new_with_constructor(histogram),
            ),
            submissions: add(all, "submissions", "Submissions stored", Counter::default()),
            results: add(
                all,
                "results",
                "Programs judged, by verdict",
                Family::default(),
            ),
            expired_leases: add(
                all,
                "expired_leases",
                "Jobs taken back from silent workers",
                Counter::default(),
            ),
            waiting: add(
                all,
                "jobs_waiting",
                "Jobs that wait for a worker",
                Gauge::default(),
            ),
            running: add(
                all,
                "jobs_running",
                "Jobs that workers have",
                Gauge::default(),
            ),
            workers: add(
                all,
                "workers",
                "Workers heard from in the last 30 s",
                Gauge::default(),
            ),
            registry,
        }
    }

    /// Counts a request. The route is its pattern, of which there are few.
    pub fn count_request(&self, route: &str, status: u16, time: Duration) {
        self.requests
            .get_or_create(&[("route", route.into()), ("status", status.to_string())])
            .inc();
        self.durations
            .get_or_create(&[("route", route.into())])
            .observe(time.as_secs_f64());
    }
}

impl Site {
    /// The metrics in the OpenMetrics text format.
    pub async fn metrics_text(&self) -> Result<String> {
        let (waiting, running) = self.store.backlog().await?;
        let workers = self
            .store
            .workers()
            .await?
            .iter()
            .filter(|worker| worker.alive)
            .count();
        self.metrics.waiting.set(waiting as i64);
        self.metrics.running.set(running as i64);
        self.metrics.workers.set(workers as i64);
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.metrics.registry)
            .map_err(anyhow::Error::new)?;
        Ok(text)
    }
}
