//! Deletes expired rows, and the files that nothing refers to any more.

use std::collections::HashSet;

use protocol::{Checkpoint, Digest, JobKind, JobOutcome, JobSpec, ProblemMetadata};

use super::Store;
use super::lineage::Lineage;
use super::sql::{args, from_row};
use crate::error::{Result, SiteError};

/// A file that was stored this recently is kept, since its submission or version may be on its way.
/// This is also longer than the life of an inspection, whose outcome has files.
const GRACE_MS: i64 = 12 * 3600 * 1000;
/// How long the row of a refused upload stays, so that its admin can read why.
const DISCARDED_MS: i64 = 24 * 3600 * 1000;

from_row!(
    struct VersionFiles {
        manifest: Digest,
        facts: ProblemMetadata,
        lineage: Option<Lineage>,
    }
);

impl Store {
    /// Deletes expired sessions, trial runs, rate counters, workers, forms and refused uploads.
    pub async fn delete_expired(&self) -> Result<()> {
        for sql in [
            "DELETE FROM tokens WHERE expires < {now}",
            "DELETE FROM tasks WHERE expires < {now} AND outcome IS NOT NULL",
            "DELETE FROM rates WHERE since < {now} - 60000",
            "DELETE FROM workers WHERE heard < {now} - 86400000",
            "DELETE FROM sent_forms WHERE expires < {now}",
        ] {
            self.writer().execute(sql, args![]).await?;
        }
        let sql = "SELECT id FROM problems WHERE discarded < {now} - $1 AND version_id IS NULL
            AND NOT EXISTS (SELECT 1 FROM contest_problems WHERE problem_id = problems.id)";
        let discarded = self.reader().all(sql, args![DISCARDED_MS]).await?;
        for problem in discarded {
            self.delete_problem(problem, false).await?;
        }
        Ok(())
    }

    /// The hashes of all files that are in use at one moment.
    async fn files_in_use(&self) -> Result<HashSet<Digest>> {
        let mut snapshot = self.begin_snapshot().await?;
        let sql = "SELECT DISTINCT digest FROM source_files";
        let mut used = HashSet::from_iter(snapshot.all::<Digest>(sql, args![]).await?);
        let sql = "SELECT DISTINCT manifest FROM jobs";
        let mut manifests: Vec<Digest> = snapshot.all(sql, args![]).await?;
        let mut tests = Vec::new();
        let sql = "SELECT manifest, facts, lineage FROM versions";
        for version in snapshot.all::<VersionFiles>(sql, args![]).await? {
            manifests.push(version.manifest);
            used.extend(version.facts.public_files.into_values());
            used.extend(version.facts.visualizer);
            tests.extend(version.lineage.into_iter().flat_map(|it| it.added_tests));
        }
        let sql = "SELECT request FROM tasks t WHERE expires IS NULL
            AND (outcome IS NULL OR id IN (SELECT task_id FROM versions WHERE lineage IS NULL))";
        for request in snapshot.all(sql, args![]).await? {
            match request {
                JobSpec::AddTest(test) => tests.push(test),
                JobSpec::Prepare { added_tests, .. } => tests.extend(added_tests),
                JobSpec::AddTests { tests: added } => tests.extend(added),
                _ => {}
            }
        }
        let sql = "SELECT outcome FROM tasks WHERE expires IS NOT NULL AND kind = $1 AND outcome IS NOT NULL";
        for outcome in snapshot.all(sql, args![JobKind::Harden]).await? {
            if let JobOutcome::Hardened(report) = outcome {
                used.extend(report.files());
            }
        }
        let sql =
            "SELECT checkpoint FROM jobs WHERE task_id IS NOT NULL AND checkpoint IS NOT NULL";
        for checkpoint in snapshot.all::<Checkpoint>(sql, args![]).await? {
            used.extend(checkpoint.hardening.iter().flat_map(|it| it.report.files()));
        }
        drop(snapshot);
        used.extend(
            tests
                .iter()
                .flat_map(|test| test.answer.into_iter().chain([test.input])),
        );
        for digest in manifests {
            used.insert(digest);
            used.extend((self.manifest(digest).await?.files.values()).map(|file| file.digest));
        }
        Ok(used)
    }

    /// Deletes the files that nothing refers to, and returns how many there were.
    pub async fn delete_unused_files(&self) -> Result<usize> {
        let used = match self.files_in_use().await {
            // Another server has just deleted a manifest, so it is doing this work.
            Err(SiteError::NotFound(_)) => return Ok(0),
            used => used?,
        };
        let sql = "SELECT digest FROM blobs WHERE stored < {now} - $1";
        let old: Vec<Digest> = self.reader().all(sql, args![GRACE_MS]).await?;
        let mut count = 0;
        for digest in old.into_iter().filter(|digest| !used.contains(digest)) {
            let mut tx = self.begin().await?;
            // The file may have been stored again since the list was read.
            let sql = "DELETE FROM blobs WHERE digest = $1 AND stored < {now} - $2";
            if tx.rows_affected(sql, args![digest, GRACE_MS]).await? > 0 {
                let sql = "DELETE FROM chunks WHERE digest = $1";
                tx.execute(sql, args![digest]).await?;
                count += 1;
            }
            tx.commit().await?;
        }
        Ok(count)
    }
}
