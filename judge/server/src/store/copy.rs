//! A whole site, from one database to another.

use std::fs::File;
use std::path::Path;

use anyhow::anyhow;
use futures_util::TryStreamExt;
use problem::Error;
use sqlx::any::{AnyRow, AnyTypeInfoKind};
use sqlx::{AssertSqlSafe, Column, Row};

use super::session::{Args, Holding, Session, args};
use super::{Dialect, Location, Store};
use crate::fault::{Fault, Result};

/// Each table after those that it refers to, and whether it numbers its own rows.
pub(super) const TABLES: [(&str, bool); 16] = [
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
];

const BATCH_ROWS: usize = 200;
const BATCH_BYTES: usize = 4 << 20;

/// How many rows were copied, by table.
pub type Copied = Vec<(&'static str, u64)>;

/// Rows on their way into one statement.
#[derive(Default)]
struct Batch {
    columns: String,
    rows: Vec<String>,
    args: Args,
    bytes: usize,
}

impl Batch {
    fn add(&mut self, row: &AnyRow) -> Result<()> {
        let mut places = Vec::new();
        for column in row.columns() {
            let index = column.ordinal();
            places.push(match column.type_info().kind() {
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
            self.columns = row
                .columns()
                .iter()
                .map(Column::name)
                .collect::<Vec<_>>()
                .join(", ");
        }
        self.rows.push(format!("({})", places.join(", ")));
        Ok(())
    }

    async fn write(&mut self, table: &str, target: &mut Session) -> Result<u64> {
        let Self {
            columns,
            rows,
            args,
            ..
        } = std::mem::take(self);
        if rows.is_empty() {
            return Ok(0);
        }
        target
            .run(
                &format!("INSERT INTO {table} ({columns}) VALUES {}", rows.join(", ")),
                args,
            )
            .await
    }
}

async fn copy_table(table: &str, source: &mut Session, target: &mut Session) -> Result<u64> {
    let (mut batch, mut count) = (Batch::default(), 0);
    let mut rows =
        sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(source.connection());
    while let Some(row) = rows.try_next().await? {
        batch.add(&row)?;
        if batch.rows.len() == BATCH_ROWS || batch.bytes > BATCH_BYTES {
            count += batch.write(table, target).await?;
        }
    }
    Ok(count + batch.write(table, target).await?)
}

async fn take_time(session: &mut Session) -> Result<()> {
    if session.dialect == Dialect::Postgres {
        session
            .run("SET LOCAL idle_in_transaction_session_timeout = 0", args![])
            .await?;
        session
            .run("SET LOCAL enable_seqscan = on", args![])
            .await?;
    }
    Ok(())
}

impl Store {
    /// Copies the site, as it is at one moment, into a database that holds none. All or nothing.
    pub async fn copy_to(&self, other: &Store) -> Result<Copied> {
        let begin = match self.dialect {
            Dialect::Sqlite => "BEGIN",
            Dialect::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
        };
        let mut source = self.session(Holding::Transaction(self.readers.begin_with(begin).await?));
        let mut target = other.begin().await?;
        take_time(&mut source).await?;
        take_time(&mut target).await?;
        for (table, _) in TABLES {
            if target
                .maybe::<(i64,)>(&format!("SELECT 1 FROM {table} LIMIT 1"), args![])
                .await?
                .is_some()
            {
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
                target.run(&sql, args![]).await?;
            }
            copied.push((table, count));
        }
        target.commit().await?;
        if other.dialect == Dialect::Postgres {
            other.write().await?.run("ANALYZE", args![]).await?;
        }
        Ok(copied)
    }

    /// Writes the site, as it is at one moment, to a new SQLite file. Servers go on meanwhile.
    pub async fn backup(&self, path: &Path) -> Result<()> {
        let failed = |error: std::io::Error| Fault::from(Error::io(path, &error));
        if path.symlink_metadata().is_ok() {
            return Err(Error::in_file(path, "it exists, and a backup overwrites nothing").into());
        }
        let whole = std::path::absolute(path).map_err(failed)?;
        let folder = whole.parent().unwrap_or(&whole);
        let drafts = tempfile::Builder::new()
            .prefix(".backup")
            .tempdir_in(folder)
            .map_err(failed)?;
        // Only its owner may read it.
        let draft = tempfile::NamedTempFile::new_in(&drafts)
            .map_err(failed)?
            .into_temp_path();
        if self.dialect == Dialect::Sqlite {
            let name = draft
                .to_str()
                .ok_or_else(|| Error::in_file(path, "its path is not UTF-8"))?;
            self.read()
                .await?
                .run("VACUUM INTO $1", args![name])
                .await?;
        } else {
            let copy = Store::open(&Location::File(draft.to_path_buf()), &self.folder).await?;
            self.copy_to(&copy).await?;
            let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
            let (busy, ..): (i64, i64, i64) = copy.write().await?.one(sql, args![]).await?;
            copy.close().await;
            if busy != 0 {
                return Err(anyhow!("the backup could not be finished").into());
            }
        }
        File::open(&draft)
            .and_then(|file| file.sync_all())
            .map_err(failed)?;
        draft
            .persist_noclobber(path)
            .map_err(|error| failed(error.error))?;
        File::open(folder)
            .and_then(|folder| folder.sync_all())
            .map_err(failed)
    }
}
