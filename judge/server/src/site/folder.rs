//! New versions of problems from the server's folder.

use std::collections::HashSet;

use problem::Error;
use protocol::{Slug, VersionOrigin};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Site;
use super::packages::{LoadedProblem, UploadedProblem};
use crate::error::{Result, SiteError};
use crate::store::RegisteredProblem;

/// The result of reading the server's folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = Reading)]
pub struct FolderScan {
    /// How many problems could be read.
    pub problems: usize,
    /// The problems that are new or have changed.
    pub changed: Vec<Slug>,
    /// Those of them whose new version is now the current one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub current: Vec<Slug>,
    /// Those of them whose version a task has yet to make, which may fail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<UploadedProblem>,
    /// What could not be read, or is not in use.
    pub warnings: Vec<String>,
}

impl Site {
    /// Makes a version of each problem in the server's folder that is new or has changed. A problem
    /// that cannot be read keeps the versions that it has.
    pub async fn scan_folder(&self) -> Result<FolderScan> {
        let mut scan = FolderScan::default();
        let mut names = HashSet::new();
        let packages = self.config.problems.as_deref().map(problem::list);
        for package in packages.transpose()?.unwrap_or_default() {
            let problems = self.load_package(package.clone(), self.config.links);
            for loaded in problems.await? {
                let import = async {
                    let loaded = loaded?;
                    let name = Slug::from_text(&loaded.problem.id);
                    let is_new_name = names.insert(name.as_str().to_lowercase());
                    let is_first = names.insert(format!("/{name}"));
                    // A site of schema 1 may have two problems whose names differ only in case.
                    let known = self.store.folder_problem(&name).await?;
                    if !is_first || (!is_new_name && known.is_none()) {
                        let message = format!("another problem is called {name} too");
                        return Err(Error::in_file(&package, message).into());
                    }
                    self.import_from_folder(name, known, loaded, &mut scan)
                        .await
                };
                match import.await {
                    Ok(()) | Err(SiteError::Conflict(_)) => scan.problems += 1,
                    Err(error @ SiteError::Invalid(_)) => scan.warnings.push(error.to_string()),
                    Err(other) => return Err(other),
                }
            }
        }
        Ok(scan)
    }

    /// Registers a problem that the site does not know by its name in the folder.
    async fn register_from_folder(
        &self,
        name: &Slug,
        loaded: &mut LoadedProblem,
    ) -> Result<RegisteredProblem> {
        if self.store.was_deleted(name, loaded.manifest).await? {
            return Err(SiteError::invalid(format!(
                "{name} was deleted on the site; it comes back if it changes in the folder"
            )));
        }
        let hidden = self.settings().await?.hide_new_problems == Some(true);
        let problem = self.store.register_problem(name, hidden).await?;
        let is_another = |own: &Slug| !own.as_str().eq_ignore_ascii_case(name.as_str());
        if let Some(other) = problem.folder_name.as_ref().filter(|own| is_another(own)) {
            return Err(SiteError::invalid(format!(
                "{name} is left out, since the folder's {other} has that name on the site"
            )));
        }
        let is_from_contest = problem.folder_name.is_none() && problem.source_path.is_some();
        if is_from_contest && problem.source_path.as_ref() != Some(&loaded.source_path) {
            loaded.default_time_limit(problem.given_time_ms)?;
            if problem.folder_digest != Some(loaded.manifest) {
                return Err(SiteError::invalid(format!(
                    "{name} is left out, since another problem of that name came with a contest; rename one of them"
                )));
            }
        }
        self.store.set_folder_name(problem.id, name).await?;
        Ok(problem)
    }

    async fn import_from_folder(
        &self,
        name: Slug,
        known: Option<RegisteredProblem>,
        mut loaded: LoadedProblem,
        scan: &mut FolderScan,
    ) -> Result<()> {
        if let Some(missing) = loaded.problem.missing_tests() {
            let warning = SiteError::Invalid(missing.clone());
            scan.warnings.push(warning.to_string());
        }
        let problem = match known {
            Some(problem) => problem,
            None => self.register_from_folder(&name, &mut loaded).await?,
        };
        loaded.default_time_limit(problem.given_time_ms)?;
        if problem.folder_digest == Some(loaded.manifest) {
            return Ok(());
        }
        self.store_snapshot(&loaded.snapshot).await?;
        let time_ms = problem.given_time_ms;
        self.add_from_disk(problem, &loaded, time_ms, scan).await
    }

    /// Makes a version of changed files that are stored already, or queues the job that does.
    pub(super) async fn add_from_disk(
        &self,
        problem: RegisteredProblem,
        loaded: &LoadedProblem,
        given_time_ms: Option<u64>,
        scan: &mut FolderScan,
    ) -> Result<()> {
        self.store
            .set_source(problem.id, &loaded.source_path, given_time_ms)
            .await?;
        let slug = &problem.slug;
        let origin = VersionOrigin::Folder;
        let current = self.store.current_lineage(problem.id).await?;
        let is_replaced = current
            .as_ref()
            .is_some_and(|lineage| lineage.base != origin);
        let added_tests =
            (current.filter(|_| !is_replaced)).map_or(Vec::new(), |it| it.added_tests);
        let not_current = |version: &str| {
            format!(
                "{slug} was changed on the site too, so the folder's is {version} but not the current one"
            )
        };
        if let Some(version) = loaded.version.as_ref().filter(|_| added_tests.is_empty()) {
            match self.store.add_folder_version(problem.id, version).await? {
                Some(added) if !added.is_current => {
                    scan.warnings
                        .push(not_current(&format!("version {}", added.number)));
                }
                _ => scan.current.push(slug.clone()),
            }
        } else {
            scan.warnings
                .extend(is_replaced.then(|| not_current("to be a version")));
            let task = self
                .prepare(loaded, problem.id, origin, added_tests, None)
                .await?;
            scan.pending.push(UploadedProblem {
                problem: slug.clone(),
                task,
                replaces: problem.folder_digest.is_some(),
            });
        }
        scan.changed.push(problem.slug);
        Ok(())
    }
}
