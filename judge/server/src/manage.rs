//! The operator's commands on a site's database, which work whether or not it is being served.

use std::path::Path;

use anyhow::Result;
use protocol::{UserName, WorkerName};
use tokio::runtime::{Builder, Runtime};

use crate::error::SiteError;
use crate::model::ClassMember;
use crate::password::hash_password;
use crate::policy::ContestSummary;
use crate::site::{AccountPlan, parse_id};
pub use crate::site::{
    AddedContest, AddedProblem, ContestFiles, ProblemFiles, ProblemState, contest_id_from,
};
use crate::site::{CheckedContest, Config, Site};
pub use crate::site::{ClassImport, MAX_ROSTER_SIZE};
use crate::store::{DatabaseLocation, NameCheck, RowCounts, Store, TokenOwner};

/// A blocking interface to a site's database.
pub struct Manager {
    store: Store,
    runtime: Runtime,
}

impl Manager {
    /// Opens a site, and creates it if there is none.
    pub fn open(location: &DatabaseLocation) -> Result<Self> {
        Self::new(Store::open(location, &std::env::temp_dir()))
    }

    pub fn open_existing(location: &DatabaseLocation) -> Result<Self> {
        Self::new(Store::open_existing(location, &std::env::temp_dir()))
    }

    fn new(open: impl Future<Output = Result<Store>>) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let store = runtime.block_on(open)?;
        Ok(Self { store, runtime })
    }

    fn run<T>(&self, work: impl Future<Output = Result<T, SiteError>>) -> Result<T> {
        let result = self.runtime.block_on(work);
        result.map_err(SiteError::into_cli_error)
    }

    pub fn add_user(&self, name: &UserName, password: &str, admin: bool) -> Result<()> {
        let hash = self.run(hash_password(password))?;
        self.run(self.store.add_user(name, &hash, admin, NameCheck::Lenient))
            .map(drop)
    }

    /// Replaces a user's password, and revokes their sessions and tokens.
    pub fn set_password(&self, name: &str, password: &str) -> Result<()> {
        let user = self.run(self.store.user(name))?;
        let hash = self.run(hash_password(password))?;
        self.run(self.store.reset_password(user.id, &hash))
    }

    pub fn set_admin(&self, name: &str, admin: bool) -> Result<()> {
        let user = self.run(self.store.user(name))?;
        self.run(self.store.set_admin(user.id, admin))
    }

    pub fn add_user_token(&self, name: &str) -> Result<String> {
        let owner = TokenOwner::Api(self.run(self.store.user(name))?.id, "command line");
        Ok(self.run(self.store.add_token(owner))?.1)
    }

    pub fn add_worker_token(&self, name: &WorkerName) -> Result<String> {
        Ok(self.run(self.store.add_token(TokenOwner::Worker(name)))?.1)
    }

    /// Returns how many tokens there were.
    pub fn revoke_user_tokens(&self, name: &str) -> Result<u64> {
        let user = self.run(self.store.user(name))?;
        self.run(self.store.revoke_api_tokens(user.id, None))
    }

    /// Returns how many tokens there were.
    pub fn revoke_worker_tokens(&self, name: &WorkerName) -> Result<u64> {
        self.run(self.store.revoke_worker_tokens(name))
    }

    /// All contests, the latest first.
    pub fn contests(&self) -> Result<Vec<ContestSummary>> {
        let records = self.run(self.store.contests(None, u32::MAX as usize))?;
        Ok(records.into_iter().map(ContestSummary::new).collect())
    }

    pub fn add_teacher(&self, class: &str, name: &str) -> Result<()> {
        self.run(async {
            let class = parse_id(Some(class))?;
            let user = self.store.user(name).await?;
            let mut members = self.store.class_members(&class).await?.into_iter();
            let old = members.find(|member| member.user_id == user.id);
            let member = ClassMember {
                teacher: true,
                ..old.unwrap_or(ClassMember::new(user.id, user.name))
            };
            self.store.save_class_members(&class, &[member]).await
        })
    }

    /// Writes the whole site to a new SQLite file.
    pub fn backup(&self, file: &Path) -> Result<()> {
        self.run(self.store.backup(file))
    }

    /// Writes a contest's package to a new file, and returns how many submissions it has.
    pub fn export_contest(
        &self,
        id: &str,
        languages: &engine::Languages,
        path: &Path,
    ) -> Result<usize> {
        let export = crate::site::export_contest_to(&self.store, languages, id, path);
        self.run(export)
    }

    /// Copies the whole site into an empty database.
    pub fn copy_to(&self, location: &DatabaseLocation) -> Result<RowCounts> {
        let open = Store::open(location, self.store.temp_dir());
        let target = self.runtime.block_on(open)?;
        let counts = self.run(self.store.copy_to(&target));
        self.runtime.block_on(target.close());
        counts
    }
}

/// Stores a contest with its problems, and creates the site if there is none. Everything is read and
/// validated first, so a mistake in the files changes nothing.
pub fn add_contest(
    location: &DatabaseLocation,
    config: Config,
    files: ContestFiles,
) -> Result<AddedContest> {
    let temp_dir = std::env::temp_dir();
    let contest = CheckedContest::new(files, &config, &temp_dir)?;
    if matches!(location, DatabaseLocation::Sqlite(file) if !file.exists()) {
        contest.require_all_packages()?;
    }
    let runtime = Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let site = Site::open(config, location, &temp_dir).await?;
        let added = site.import_contest(contest).await;
        site.close().await;
        added.map_err(SiteError::into_cli_error)
    })
}

/// Fills a class from a roster, and creates the class and the site if they are missing. The roster
/// is validated first, so a mistake in it changes nothing.
pub fn import_class(
    location: &DatabaseLocation,
    class: &str,
    title: &str,
    roster: &contest::Roster,
) -> Result<ClassImport> {
    let slug = parse_id(Some(class)).map_err(SiteError::into_cli_error)?;
    let plan =
        AccountPlan::new(roster, &protocol::random_hex(32)?).map_err(SiteError::into_cli_error)?;
    let manager = Manager::open(location)?;
    let outcome = manager.run(crate::site::import_class(
        &manager.store,
        &slug,
        title,
        &plan,
    ))?;
    Ok(ClassImport::new(slug, plan, outcome))
}

impl Drop for Manager {
    fn drop(&mut self) {
        self.runtime.block_on(self.store.close());
    }
}
