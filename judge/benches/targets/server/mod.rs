//! The online judge: its pages, its lists and its queue, over HTTP on loopback.

mod contest;
mod fairness;
mod gradebook;
mod http;
mod lists;
#[allow(dead_code)]
#[path = "../../../tests/containment/processes.rs"]
mod processes;
mod queue;
mod responses;

use std::process::Command;

use crate::common::CommandOutput;
use crate::common::postgres::Postgres;
use crate::common::site::Site;
use crate::measure::Table;

pub fn site(table: &mut Table) {
    responses::run(table);
    for database in Database::both() {
        lists::run(table, &database);
    }
}

pub fn contest(table: &mut Table) {
    for database in Database::both() {
        contest::replay(table, &database);
    }
    contest::scale(table);
}

pub fn gradebook(table: &mut Table) {
    gradebook::run(table);
}

pub fn fairness(table: &mut Table) {
    fairness::waiting(table);
    fairness::storage(table);
}

pub fn queue(table: &mut Table) {
    for database in Database::both() {
        queue::throughput(table, &database);
        queue::claims(table, &database);
    }
}

/// The database under test. Both kinds sync to disk before they acknowledge, as in production.
enum Database {
    Sqlite,
    Postgres(Postgres),
}

impl Database {
    fn both() -> impl Iterator<Item = Self> {
        let postgres = std::iter::once_with(|| Self::Postgres(Postgres::start()));
        std::iter::once(Self::Sqlite).chain(postgres)
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Sqlite => "SQLite",
            Self::Postgres(_) => "PostgreSQL",
        }
    }

    fn site(&self, name: &str) -> Site {
        Site::new(match self {
            Self::Sqlite => None,
            Self::Postgres(postgres) => Some(postgres.database(name)),
        })
    }

    /// Runs statements in one transaction, and then checkpoints, as a long-running database would
    /// have.
    fn fill(&self, site: &Site, sql: &str) {
        match self {
            Self::Sqlite => {
                let mut command = Command::new("sqlite3");
                command
                    .arg("-bail")
                    .arg(site.folder.path("judge-data/judge.db"));
                let script = format!(
                    ".timeout 30000\nPRAGMA cache_size = -1000000; BEGIN IMMEDIATE; {sql}; COMMIT;
                    PRAGMA wal_checkpoint(TRUNCATE);"
                );
                CommandOutput::run(&mut command, script.as_bytes()).expect(0, &[]);
            }
            Self::Postgres(postgres) => {
                let name = site.database.as_ref().unwrap().rsplit('/').next().unwrap();
                for sql in [sql, "VACUUM ANALYZE", "CHECKPOINT"] {
                    postgres.sql(name, sql);
                }
            }
        }
    }
}

/// Begins a statement that has the table `numbers`, whose `n` runs through this range.
fn with_numbers(first: usize, last: usize) -> String {
    format!(
        "WITH RECURSIVE numbers (n) AS (
            SELECT CAST({first} AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})"
    )
}

/// Writes accounts directly, since hashing thousands of passwords takes minutes. Returns their
/// names, which are their tokens too.
fn add_accounts(database: &Database, site: &Site, count: usize) -> Vec<String> {
    const FIRST_ID: usize = 1000;
    let ids = FIRST_ID..FIRST_ID + count;
    let names = Vec::from_iter(ids.clone().map(|id| format!("team{id}")));
    let token = |(id, name): (usize, &String)| {
        format!(
            "('{}', 'api', {id}, '', 0)",
            protocol::Digest::of(name.as_bytes())
        )
    };
    let numbers = with_numbers(FIRST_ID, ids.end - 1);
    let sql = format!(
        "{numbers} INSERT INTO users (id, name, folded, skeleton, password, admin, created)
            SELECT n, 'team' || n, 'team' || n, 'team' || n, '', 0, 0 FROM numbers;
        {numbers} INSERT INTO storage (user_id, bytes) SELECT n, 0 FROM numbers;
        INSERT INTO tokens (digest, kind, user_id, label, created) VALUES {}",
        Vec::from_iter(ids.zip(&names).map(token)).join(", ")
    );
    database.fill(site, &sql);
    names
}

/// The IDs of a process and of its descendants.
fn process_tree(root: u32) -> Vec<i32> {
    let below = processes::descendants(root as i32).into_iter();
    below
        .map(|process| process.id)
        .chain([root as i32])
        .collect()
}
