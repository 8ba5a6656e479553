//! What an operator does to a site from the command line, whether or not it is being served.

use std::path::Path;

use anyhow::Result;
use tokio::runtime::Runtime;

use crate::fault::Fault;
use crate::model::{UserName, WorkerName};
use crate::secret::hash_password;
use crate::store::{Copied, Holder, Location, Store};

/// An open site.
pub struct Manager {
    store: Store,
    runtime: Runtime,
}

impl Manager {
    /// Opens a site, and makes it if there is none.
    pub fn open(location: &Location) -> Result<Self> {
        Self::new(Store::open(location, &std::env::temp_dir()))
    }

    /// Opens a site that exists.
    pub fn existing(location: &Location) -> Result<Self> {
        Self::new(Store::existing(location, &std::env::temp_dir()))
    }

    fn new(opening: impl Future<Output = Result<Store>>) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let store = runtime.block_on(opening)?;
        Ok(Self { store, runtime })
    }

    fn run<T>(&self, work: impl Future<Output = crate::fault::Result<T>>) -> Result<T> {
        self.runtime.block_on(work).map_err(Fault::into_error)
    }

    /// Makes an account.
    pub fn add_user(&self, name: &UserName, password: &str, admin: bool) -> Result<()> {
        self.run(async {
            self.store
                .add_user(name, &hash_password(password).await?, admin)
                .await
                .map(drop)
        })
    }

    /// Replaces a user's password, and ends their sessions and tokens.
    pub fn set_password(&self, name: &str, password: &str) -> Result<()> {
        self.run(async {
            let user = self.store.user(name).await?;
            self.store
                .set_password(user.id, &hash_password(password).await?, true)
                .await
        })
    }

    /// Makes a user an admin, or an ordinary user.
    pub fn set_admin(&self, name: &str, admin: bool) -> Result<()> {
        self.run(async {
            self.store
                .set_admin(self.store.user(name).await?.id, admin)
                .await
        })
    }

    /// Makes an API token for a user.
    pub fn user_token(&self, name: &str) -> Result<String> {
        self.run(async {
            let holder = Holder::Api(self.store.user(name).await?.id, "command line");
            Ok(self.store.add_token(holder).await?.1)
        })
    }

    /// Makes a token for a worker.
    pub fn worker_token(&self, name: &WorkerName) -> Result<String> {
        Ok(self.run(self.store.add_token(Holder::Worker(name)))?.1)
    }

    /// Revokes all of a user's API tokens, and says how many there were.
    pub fn revoke_user(&self, name: &str) -> Result<u64> {
        self.run(async {
            self.store
                .revoke_tokens(self.store.user(name).await?.id, None)
                .await
        })
    }

    /// Revokes all of a worker's tokens, and says how many there were.
    pub fn revoke_worker(&self, name: &WorkerName) -> Result<u64> {
        self.run(self.store.revoke_worker(name))
    }

    /// Writes the whole site to a new SQLite file.
    pub fn backup(&self, file: &Path) -> Result<()> {
        self.run(self.store.backup(file))
    }

    /// Copies the whole site into a database that holds none.
    pub fn copy_to(&self, location: &Location) -> Result<Copied> {
        self.run(async {
            let target = Store::open(location, self.store.temp_dir()).await?;
            let copied = self.store.copy_to(&target).await;
            target.close().await;
            copied
        })
    }
}

impl Drop for Manager {
    fn drop(&mut self) {
        self.runtime.block_on(self.store.close());
    }
}
