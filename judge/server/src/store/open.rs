//! Connects to a database and migrates its schema.

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe, ConnectOptions, Connection, SqlSafeStr};

use super::Store;
use super::dialect::Dialect;
use super::location::{DatabaseLocation, private_file};
use super::notifications::Notifier;

/// The position of a migration, from 1, is its version.
const MIGRATIONS: [(&str, &str); 4] = [
    (
        "first tables",
        include_str!("../../migrations/0001-first-tables.sql"),
    ),
    (
        "fair queue and quotas",
        include_str!("../../migrations/0002-fair-queue-and-quotas.sql"),
    ),
    (
        "contests",
        include_str!("../../migrations/0003-contests.sql"),
    ),
    ("classes", include_str!("../../migrations/0004-classes.sql")),
];

fn pool(dialect: Dialect, options: &AnyConnectOptions, size: u32) -> AnyPool {
    AnyPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(Duration::from_secs(dialect.choose(60, 5)))
        .test_before_acquire(false)
        .after_connect(move |connection, _| {
            Box::pin(async move {
                sqlx::raw_sql(dialect.init_sql())
                    .execute(connection)
                    .await
                    .map(drop)
            })
        })
        .before_acquire(move |connection, age| {
            Box::pin(async move {
                if dialect == Dialect::Postgres && age.idle_for > Duration::from_secs(1) {
                    connection.ping().await?;
                }
                // On a full disk SQLite ends a transaction by itself, and the driver loses count.
                Ok(!connection.is_in_transaction())
            })
        })
        .connect_lazy_with(options.clone())
}

async fn migrate(dialect: Dialect, connection: &mut AnyConnection) -> Result<()> {
    if dialect == Dialect::Sqlite {
        let sql = "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL";
        let result = sqlx::raw_sql(sql).execute(&mut *connection).await;
        result.map_err(|error| anyhow!("{error}"))?;
    }
    let migrations = (1..).zip(MIGRATIONS).map(|(number, (name, sql))| {
        let sql = AssertSqlSafe(dialect.expand(sql)).into_sql_str();
        Migration::new(number, name.into(), MigrationType::Simple, sql, false)
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    migrator.run(connection).await.map_err(|error| match error {
        MigrateError::VersionMissing(_) => {
            anyhow!("a later release of judge has changed it; use that release, or a backup")
        }
        other => anyhow!("{other}"),
    })
}

async fn has_site(dialect: Dialect, connection: &mut AnyConnection) -> sqlx::Result<bool> {
    let sql = match dialect {
        Dialect::Sqlite => "SELECT 1 FROM sqlite_schema WHERE name = 'tallies'",
        Dialect::Postgres => "SELECT 1 WHERE to_regclass('tallies') IS NOT NULL",
    };
    Ok(!sqlx::raw_sql(sql).fetch_all(connection).await?.is_empty())
}

impl Store {
    /// Opens a site, and creates it if there is none.
    pub async fn open(location: &DatabaseLocation, temp_dir: &Path) -> Result<Self> {
        location.refuse_empty_file()?;
        Self::connect(location, temp_dir, false).await
    }

    pub async fn open_existing(location: &DatabaseLocation, temp_dir: &Path) -> Result<Self> {
        location.refuse_empty_file()?;
        match location {
            DatabaseLocation::Sqlite(path) if !path.exists() => Err(location.no_site()),
            _ => Self::connect(location, temp_dir, true).await,
        }
    }

    pub(super) async fn connect(
        location: &DatabaseLocation,
        temp_dir: &Path,
        must_exist: bool,
    ) -> Result<Self> {
        sqlx::any::install_default_drivers();
        // Migrations take a lock of their own in PostgreSQL.
        let migrating = location.lock_file("migrating")?;
        migrating.iter().try_for_each(File::lock)?;
        let dialect = match location {
            // Closing any descriptor of the file would drop this process's locks on it.
            DatabaseLocation::Sqlite(path) if path.is_file() => Dialect::Sqlite,
            DatabaseLocation::Sqlite(path) => private_file(path).map(|_| Dialect::Sqlite)?,
            DatabaseLocation::Postgres(_) => Dialect::Postgres,
        };
        let unusable =
            |cause: &dyn fmt::Display| location.error(format!("cannot open the database: {cause}"));
        let url = location.url()?;
        let options: AnyConnectOptions = url.parse().map_err(|error| unusable(&error))?;
        let options = options.disable_statement_logging();
        let connecting = tokio::time::timeout(Duration::from_secs(20), options.connect());
        let connected = connecting
            .await
            .map_err(|_| unusable(&"it does not answer"))?;
        let mut connection = connected.map_err(|error| unusable(&error))?;
        if must_exist {
            let exists = has_site(dialect, &mut connection).await;
            if !exists.map_err(|error| unusable(&error))? {
                return Err(location.no_site());
            }
        }
        migrate(dialect, &mut connection)
            .await
            .map_err(|error| unusable(&error))?;
        connection.close().await.map_err(|error| unusable(&error))?;
        let (readers, writers, notifier) = match dialect {
            Dialect::Sqlite => (
                pool(dialect, &options, 4),
                pool(dialect, &options, 1),
                Notifier::local(),
            ),
            Dialect::Postgres => {
                let pool = pool(dialect, &options, 12);
                (pool.clone(), pool.clone(), Notifier::shared(url, pool)?)
            }
        };
        let store = Self {
            dialect,
            readers,
            writers,
            notifier,
            temp_dir: temp_dir.to_owned(),
            aging: Default::default(),
            contests: Default::default(),
            opened_at: std::time::Instant::now(),
            lease_ms: super::claims::DEFAULT_LEASE_MS,
        };
        let filled = store.fill_in_skeletons().await;
        filled.map_err(|error| unusable(&error.cause()))?;
        Ok(store)
    }
}
