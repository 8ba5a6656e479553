//! The site's operations, which the pages and the API share. Each one reads or changes the store,
//! and returns what the [`policy`](crate::policy) lets the caller see.

mod accounts;
mod background_jobs;
mod basic_auth;
mod budget;
mod classes;
mod contests;
mod files;
mod folder;
mod hardening;
mod idempotency;
mod languages;
mod limits;
mod local_worker;
mod login;
mod long_poll;
mod metrics;
mod packages;
mod problems;
mod program;
mod rosters;
mod settings;
mod submissions;
mod users;
mod versions;
mod workers;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use engine::{Isolation, Languages};
use tokio::sync::watch;

pub use accounts::{NewToken, token_secret};
pub use background_jobs::{CheckRequest, NewTest};
pub use budget::{DiskReservation, MemoryReservation};
pub use classes::*;
pub use contests::{
    AddedContest, AddedProblem, CheckedContest, ContestFiles, ProblemFiles, ProblemState,
    contest_id_from, parse_id,
};
pub use contests::{
    ContestAction, JoinRequest, MAX_STARTER_SIZE, NewAnswer, NewQuestion, NewTeam, RejudgeRequest,
    RosterOutcome, TeamUpdate,
};
pub use contests::{FeedPermit, export_contest_to, zip_program};
pub use folder::FolderScan;
pub use hardening::HardeningRequest;
pub use languages::LanguageView;
pub use limits::*;
pub use local_worker::LocalClient;
pub use login::{Login, LoginOrigin};
pub use packages::{Upload, UploadedProblem};
pub use rosters::{AccountPlan, AddedAccount, RosterAccounts};
pub use submissions::{LoadedSource, SubmissionFilter};
pub use users::UserChange;
pub use versions::ProblemHistory;

use crate::error::Result;
use crate::store::{DatabaseLocation, Store};

/// The options of a server that affect what the site does.
#[derive(Clone, Debug)]
pub struct Config {
    /// The folder of problems that the server reads, if it has one.
    pub problems: Option<PathBuf>,
    /// Where symbolic links in that folder may lead.
    pub links: problem::LinkPolicy,
    pub languages: Languages,
    /// How often one user may submit in a minute, and as often make a trial run. 0 means no limit.
    pub submissions_per_minute: u32,
    /// Whether signing up is closed, whatever an admin sets.
    pub no_sign_up: bool,
    /// Whether visitors see nothing until they log in, whatever an admin sets.
    pub require_login: bool,
    /// Whether the folder's new problems start hidden, whatever an admin sets.
    pub hide_new_problems: bool,
    /// The most that the submissions of one user other than an admin may take together.
    pub quota: problem::Size,
    /// Whether a reverse proxy reports the client's address.
    pub behind_proxy: bool,
    /// The weakest isolation that a worker may have.
    pub min_isolation: Isolation,
    /// The length of a lease, instead of the default. Only tests set this.
    pub lease_ms: Option<u32>,
}

impl Config {
    /// The options for an operator's command, which serves no request.
    pub fn for_command(languages: Languages, links: problem::LinkPolicy) -> Self {
        Self {
            problems: None,
            links,
            languages,
            submissions_per_minute: 0,
            no_sign_up: false,
            require_login: false,
            hide_new_problems: false,
            quota: problem::Size(0),
            behind_proxy: false,
            min_isolation: Isolation::Full,
            lease_ms: None,
        }
    }
}

/// One server's state. Everything that must outlive the process is in the store.
pub struct Site {
    pub config: Config,
    pub metrics: metrics::Metrics,
    pub budget: budget::TransferBudget,
    store: Store,
    caches: problems::Caches,
    boards: contests::BoardCaches,
    feeds: contests::Feeds,
    checked_passwords: basic_auth::CheckedPasswords,
    worker_languages: Mutex<Option<languages::WorkerLanguages>>,
    stopping: watch::Sender<bool>,
}

impl Site {
    /// Opens the site's database, and creates it if there is none.
    pub async fn open(
        config: Config,
        location: &DatabaseLocation,
        temp_dir: &Path,
    ) -> anyhow::Result<Self> {
        let mut store = Store::open(location, temp_dir).await?;
        store.lease_ms = config.lease_ms.unwrap_or(store.lease_ms);
        Ok(Self {
            config,
            metrics: metrics::Metrics::new(),
            budget: budget::TransferBudget::new(),
            store,
            caches: problems::Caches::new(),
            boards: contests::BoardCaches::new(),
            feeds: contests::Feeds::new(),
            checked_passwords: basic_auth::CheckedPasswords::new(),
            worker_languages: Mutex::default(),
            stopping: watch::Sender::new(false),
        })
    }

    /// Fails unless the database answers.
    pub async fn check_health(&self) -> Result<()> {
        self.store.setting("").await.map(drop)
    }

    /// Ends all long polls.
    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }

    /// Returns once [`stop`](Self::stop) has been called.
    pub async fn stopped(&self) {
        let mut stopping = self.stopping.subscribe();
        let _ = stopping.wait_for(|stopping| *stopping).await;
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    /// Releases expired leases, logs the transitions of contests, and deletes what has expired, for
    /// ever. Every server runs this.
    pub async fn run_maintenance(&self) {
        tokio::join!(self.watch_leases(), self.collect_garbage());
    }

    async fn collect_garbage(&self) {
        tokio::time::sleep(Duration::from_secs(60)).await;
        for round in 0_u64.. {
            let mut result = self.store.delete_expired().await;
            if round % 6 == 0 && result.is_ok() {
                result = self.store.delete_unused_files().await.map(drop);
            }
            if let Err(error) = result {
                tracing::warn!(
                    cause = error.cause(),
                    "what has expired could not be deleted"
                );
            }
            tokio::time::sleep(Duration::from_secs(600)).await;
        }
    }

    async fn watch_leases(&self) {
        let mut was_failing = false;
        loop {
            let result = self.release_expired_leases().await;
            let result = result.and(self.maintain_contests().await);
            match (&result, was_failing) {
                (Err(error), false) => {
                    tracing::error!(cause = error.cause(), "the queue cannot be kept")
                }
                (Ok(()), true) => tracing::info!("the queue is kept again"),
                _ => {}
            }
            was_failing = result.is_err();
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}
