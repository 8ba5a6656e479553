//! Copies a whole site to another database, or to a backup file.

use std::fs::File;
use std::path::Path;

use futures_util::TryStreamExt;
use problem::Error;
use sqlx::any::{AnyRow, AnyTypeInfoKind};
use sqlx::{AssertSqlSafe, Column, Row};

use super::connection::Connection;
use super::dialect::Dialect;
use super::sql::{Args, args};
use super::{DatabaseLocation, Store};
use crate::error::{Result, SiteError};

/// Each table after those that it refers to, and whether it numbers its own rows.
pub(super) const TABLES: [(&str, bool); 26] = [
    ("settings", false),
    ("rates", false),
    ("users", true),
    ("tokens", true),
    ("chunks", false),
    ("blobs", false),
    ("problems", true),
    ("tallies", false),
    ("versions", true),
    ("submissions", true),
    ("sources", false),
    ("results", true),
    ("standings", false),
    ("tasks", true),
    ("jobs", true),
    ("workers", false),
    ("failed_rejudges", false),
    ("storage", false),
    ("source_files", false),
    ("sent_forms", false),
    ("classes", true),
    ("class_members", false),
    ("contests", true),
    ("contest_events", false),
    ("contest_problems", false),
    ("contest_users", false),
];

const MAX_BATCH_ROWS: usize = 200;
const MAX_BATCH_BYTES: usize = 4 << 20;

/// How many rows were copied, by table.
pub type RowCounts = Vec<(&'static str, u64)>;

/// The rows of one `INSERT`.
#[derive(Default)]
struct Batch {
    columns: String,
    rows: Vec<String>,
    args: Args,
    bytes: usize,
}

impl Batch {
    fn add(&mut self, row: &AnyRow) -> Result<()> {
        let mut placeholders = Vec::new();
        for column in row.columns() {
            let index = column.ordinal();
            placeholders.push(match column.type_info().kind() {
                AnyTypeInfoKind::Text => {
                    let text: Option<String> = row.try_get(index)?;
                    self.bytes += text.as_ref().map_or(0, String::len);
                    self.args.add(text)
                }
                AnyTypeInfoKind::Blob => {
                    let bytes: Vec<u8> = row.try_get(index)?;
                    self.bytes += bytes.len();
                    self.args.add(bytes)
                }
                _ => self.args.add(row.try_get::<Option<i64>, _>(index)?),
            });
        }
        if self.rows.is_empty() {
            let names: Vec<_> = row.columns().iter().map(Column::name).collect();
            self.columns = names.join(", ");
        }
        self.rows.push(format!("({})", placeholders.join(", ")));
        Ok(())
    }

    async fn write(&mut self, table: &str, target: &mut Connection) -> Result<u64> {
        let batch = std::mem::take(self);
        if batch.rows.is_empty() {
            return Ok(0);
        }
        let values = batch.rows.join(", ");
        let sql = format!("INSERT INTO {table} ({}) VALUES {values}", batch.columns);
        target.rows_affected(&sql, batch.args).await
    }
}

async fn copy_table(table: &str, source: &mut Connection, target: &mut Connection) -> Result<u64> {
    let mut batch = Batch::default();
    let mut count = 0;
    let mut rows =
        sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(source.raw().await?);
    while let Some(row) = rows.try_next().await? {
        batch.add(&row)?;
        if batch.rows.len() == MAX_BATCH_ROWS || batch.bytes > MAX_BATCH_BYTES {
            count += batch.write(table, target).await?;
        }
    }
    Ok(count + batch.write(table, target).await?)
}

impl Store {
    /// Copies a snapshot of the site into an empty database, in one transaction.
    pub async fn copy_to(&self, other: &Store) -> Result<RowCounts> {
        let mut source = self.begin_snapshot().await?;
        let mut target = other.begin_bulk().await?;
        for (table, _) in TABLES {
            let sql = format!("SELECT 1 FROM {table} LIMIT 1");
            if target.exists(&sql, args![]).await? {
                let error = Error::new("the database to copy to holds a site already");
                return Err(error.help("name an empty database".to_owned()).into());
            }
        }
        let mut copied = Vec::new();
        for (table, is_numbered) in TABLES {
            let count = copy_table(table, &mut source, &mut target).await?;
            if is_numbered && count > 0 && other.dialect == Dialect::Postgres {
                let sql = format!(
                    "SELECT setval(pg_get_serial_sequence('{table}', 'id'), MAX(id)) FROM {table}"
                );
                target.execute(&sql, args![]).await?;
            }
            copied.push((table, count));
        }
        target.commit().await?;
        if other.dialect == Dialect::Postgres {
            other.writer().execute("ANALYZE", args![]).await?;
        }
        Ok(copied)
    }

    /// Writes a snapshot of the site to a new SQLite file, while servers keep running.
    pub async fn backup(&self, path: &Path) -> Result<()> {
        let failed = |error: std::io::Error| SiteError::from(Error::io(path, &error));
        if path.symlink_metadata().is_ok() {
            return Err(Error::in_file(path, "it exists, and a backup overwrites nothing").into());
        }
        let absolute = std::path::absolute(path).map_err(failed)?;
        let folder = absolute.parent().unwrap_or(&absolute);
        let temp_dir = tempfile::Builder::new()
            .prefix(".backup")
            .tempdir_in(folder)
            .map_err(failed)?;
        // A temporary file is readable only by its owner, as the backup must be.
        let temp_file = tempfile::NamedTempFile::new_in(&temp_dir)
            .map_err(failed)?
            .into_temp_path();
        if self.dialect == Dialect::Sqlite {
            let name = temp_file
                .to_str()
                .ok_or_else(|| Error::in_file(path, "its path is not UTF-8"))?;
            self.reader().execute("VACUUM INTO $1", args![name]).await?;
        } else {
            let location = DatabaseLocation::Sqlite(temp_file.to_path_buf());
            let copy = Store::connect(&location, &self.temp_dir, false).await;
            let copy = copy.map_err(SiteError::Storage)?;
            self.copy_to(&copy).await?;
            let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
            let busy: bool = copy.writer().one(sql, args![]).await?;
            copy.close().await;
            if busy {
                return Err(SiteError::internal("the backup could not be finished"));
            }
        }
        File::open(&temp_file)
            .and_then(|file| file.sync_all())
            .map_err(failed)?;
        temp_file
            .persist_noclobber(path)
            .map_err(|error| failed(error.error))?;
        File::open(folder)
            .and_then(|folder| folder.sync_all())
            .map_err(failed)
    }
}
