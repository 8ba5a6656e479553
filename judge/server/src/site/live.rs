//! What the workers can do just now, and waiting for news of a job.

use std::sync::Arc;
use std::time::{Duration, Instant};

use engine::lock;

use super::Site;
use crate::fault::Result;
use crate::model::{Audience, Digest, LanguageView, Live, Needs, Status};
use crate::store::{JobState, Notice};

const LONGEST_WAIT: Duration = Duration::from_secs(20);
const FRESH_FOR: Duration = Duration::from_secs(1);

/// The languages of each running worker, and when they were read.
pub type Workforce = (Arc<[Needs]>, Instant);

impl Site {
    pub(super) async fn workforce(&self) -> Result<Arc<[Needs]>> {
        let known = lock(&self.workforce).clone();
        if let Some((languages, _)) = known.filter(|(_, read)| read.elapsed() < FRESH_FOR) {
            return Ok(languages);
        }
        let alive = self
            .store
            .workers()
            .await?
            .into_iter()
            .filter(|worker| worker.alive);
        let languages: Arc<[_]> = alive.map(|worker| worker.offer.languages).collect();
        *lock(&self.workforce) = Some((languages.clone(), Instant::now()));
        Ok(languages)
    }

    /// Whether a running worker has all of these languages.
    pub async fn can_do(&self, needs: &Needs) -> Result<bool> {
        Ok(self
            .workforce()
            .await?
            .iter()
            .any(|languages| needs.are_met_by(languages)))
    }

    /// The languages that may be submitted in.
    pub async fn languages(&self) -> Result<Vec<LanguageView>> {
        let workforce = self.workforce().await?;
        let view = |language: &Arc<engine::Language>| LanguageView {
            id: language.id.clone(),
            name: language.name.clone(),
            extensions: language.extensions.clone(),
            available: workforce
                .iter()
                .any(|languages| languages.0.contains(&language.id)),
        };
        Ok(self.config.languages.iter().map(view).collect())
    }

    /// How a job is going, as this reader may see it. `last` tells one result from the next.
    pub(super) async fn live(
        &self,
        job: Option<JobState>,
        status: Status,
        audience: Audience,
        last: impl serde::Serialize,
    ) -> Result<Live> {
        let mut live = Live::default();
        if let Some(job) = job {
            live.no_worker = !job.leased && !self.can_do(&job.needs).await?;
            live.progress = job.progress;
        }
        live.progress
            .iter_mut()
            .for_each(|progress| audience.censor(&mut progress.tests));
        let state = serde_json::json!((&live, status, last)).to_string();
        live.stamp = Digest::of(state.as_bytes()).to_string()[..16].to_owned();
        Ok(live)
    }

    /// Looks until the stamp is another than `after`, or for long enough.
    pub(super) async fn news<T, F: Future<Output = Result<T>>>(
        &self,
        notice: Notice,
        after: Option<&str>,
        look: impl Fn() -> F,
        live: fn(&T) -> &Live,
    ) -> Result<T> {
        let (mut watch, start) = (self.store.watch(notice), Instant::now());
        loop {
            let seen = look().await?;
            if after != Some(&live(&seen).stamp)
                || start.elapsed() > LONGEST_WAIT - Duration::from_secs(2)
            {
                return Ok(seen);
            }
            tokio::select! {
                _ = watch.changed() => {}
                () = self.stopped() => return Ok(seen),
            }
        }
    }
}
