//! Loads and stores packages, and makes versions from uploads.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use engine::{EngineError, Languages};
use problem::{Error, LinkPolicy, LoadOptions, PendingTests, Problem, Time};
use protocol::{
    BackgroundJobId, Digest, JobSpec, LanguageSet, NewVersion, ProblemId, Slug, TestSpec, UserId,
    VersionOrigin,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use worker::version::{
    Content, HashCache, PackageSnapshot, RequiredLanguages, describe, timing_languages,
};

use super::{Site, non_blank};
use crate::error::{Result, SiteError, blocking};
use crate::policy::Admin;
use crate::store::NewBackgroundJob;

/// A problem of an uploaded package.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Uploaded)]
pub struct UploadedProblem {
    pub problem: Slug,
    /// The task that verifies the problem and makes its version.
    pub task: BackgroundJobId,
    /// Whether the site already had a problem of this name.
    pub replaces: bool,
}

/// A package that an admin has sent.
#[derive(Clone, Copy, Debug)]
pub struct Upload<'a> {
    /// Where it was saved, from [`Site::upload_path`].
    pub package: &'a Path,
    /// The problem's name on the site, instead of the file's.
    pub name: Option<&'a str>,
    /// Whether it may become a new version of a problem that has its name.
    pub may_replace: bool,
}

/// A problem that is loaded and hashed, but not yet stored.
pub(super) struct LoadedProblem {
    /// The package's canonical path.
    pub source_path: String,
    /// This owns the temporary folder that a zip was unpacked into.
    pub problem: Problem,
    pub snapshot: PackageSnapshot,
    pub manifest: Digest,
    required: RequiredLanguages,
    /// The languages of the submissions from which a time limit is inferred.
    timing_languages: LanguageSet,
    /// The version, if no program has to run to make it.
    pub version: Option<NewVersion>,
}

impl LoadedProblem {
    /// Makes the version, if no program has to run for that.
    fn describe(&mut self) -> problem::Result<()> {
        let problem = &self.problem;
        if problem.pending == PendingTests::default() && !problem.needs_time_limit() {
            let version = describe(problem, self.required.clone(), &mut self.snapshot);
            let located = |error| problem.with_archive_path(package_error(error, &problem.root));
            self.version = Some(version.map_err(located)?);
        }
        self.manifest = self.snapshot.add_manifest();
        Ok(())
    }

    /// Gives a package that states no time limit this one, instead of one that is inferred.
    pub fn default_time_limit(&mut self, millis: Option<u64>) -> problem::Result<()> {
        let Some(millis) = millis.filter(|_| self.problem.needs_time_limit()) else {
            return Ok(());
        };
        self.problem
            .set_time_limit(Time(Duration::from_millis(millis)));
        self.snapshot.manifest.time_limit_ms = Some(millis);
        self.describe()
    }
}

pub(super) fn load_package(
    package: &Path,
    links: LinkPolicy,
    languages: &Languages,
    temp_dir: &Path,
) -> Vec<problem::Result<LoadedProblem>> {
    let options = LoadOptions {
        languages: &languages.ids(),
        temp_dir: &|| Ok(temp_dir.to_owned()),
        links,
    };
    let source_path = package.canonicalize().unwrap_or_else(|_| package.into());
    let mut hashes = HashCache::default();
    let mut hash = |number, problem: Problem| {
        let in_archive = |error| problem.with_archive_path(error);
        problem.require_tests().map_err(in_archive)?;
        let snapshot = PackageSnapshot::take(&problem, package, number, &mut hashes);
        let mut snapshot = snapshot.map_err(in_archive)?;
        let mut loaded = LoadedProblem {
            source_path: source_path.to_string_lossy().into(),
            version: None,
            manifest: snapshot.add_manifest(),
            timing_languages: timing_languages(&problem, languages),
            required: RequiredLanguages::of(&problem, languages),
            problem,
            snapshot,
        };
        loaded.describe().map(|()| loaded)
    };
    let problems = (1..).zip(Problem::load_all(package, options));
    (problems.map(|(number, problem)| hash(number, problem?))).collect()
}

fn package_error(error: EngineError, package: &Path) -> Error {
    match error {
        EngineError::Invalid { cause, .. } | EngineError::Host { cause, .. } => *cause,
        other => Error::in_file(package, other),
    }
}

/// Removes the server's temporary folder from the paths in an error about an upload.
fn without_folder(error: Error, package: &Path) -> Error {
    let folder = format!("{}/", package.parent().unwrap_or(package).display());
    let strip = |file: PathBuf| file.strip_prefix(&folder).map_or(file.clone(), Into::into);
    Error {
        file: error.file.map(strip),
        message: error.message.replace(&folder, ""),
        help: (error.help).and_then(|help| worker::without_flags(&help.replace(&folder, ""))),
        ..error
    }
}

impl Site {
    pub(super) async fn load_package(
        &self,
        package: PathBuf,
        links: LinkPolicy,
    ) -> Result<Vec<problem::Result<LoadedProblem>>> {
        let languages = self.config.languages.clone();
        let temp_dir = self.store.temp_dir().to_owned();
        blocking(move || load_package(&package, links, &languages, &temp_dir)).await
    }

    pub(super) async fn store_snapshot(&self, snapshot: &PackageSnapshot) -> Result<()> {
        for (digest, content) in &snapshot.contents {
            let with_path = |cause: &dyn Display| match content {
                Content::File(path) => SiteError::Invalid(Error::in_file(path, cause)),
                Content::Bytes(_) => SiteError::invalid(cause),
            };
            let source = content.open().map_err(|error| with_path(&error))?;
            match self.store.put(*digest, source).await {
                Err(SiteError::Invalid(error)) => return Err(with_path(&error)),
                result => result?,
            }
        }
        Ok(())
    }

    /// Queues the job that makes a version from a stored problem.
    pub(super) async fn prepare(
        &self,
        loaded: &LoadedProblem,
        problem: ProblemId,
        origin: VersionOrigin,
        added_tests: Vec<TestSpec>,
        owner: Option<UserId>,
    ) -> Result<BackgroundJobId> {
        let RequiredLanguages {
            judging, answering, ..
        } = &loaded.required;
        let mut needs = self.choose_languages(judging, answering).await?;
        // A time limit that is inferred without the slower languages would be too tight for them.
        let workers = self.worker_languages().await?;
        for language in &loaded.timing_languages.0 {
            if needs.with(language).is_covered_by(&workers) {
                needs = needs.with(language);
            }
        }
        let job = NewBackgroundJob {
            owner,
            problem,
            version: None,
            manifest: loaded.manifest,
            needs,
            spec: JobSpec::Prepare {
                origin,
                added_tests,
            },
            rate_limit: None,
        };
        self.store.add_background_job(job).await
    }

    /// Imports a package. A new problem is hidden, and one whose name exists becomes a version of
    /// that problem.
    pub async fn upload(&self, admin: &Admin, upload: Upload<'_>) -> Result<Vec<UploadedProblem>> {
        let package = upload.package;
        let name = non_blank(upload.name).map(str::parse::<Slug>).transpose();
        let name = name.map_err(SiteError::invalid)?;
        let extension = package.extension().unwrap_or_default();
        if !problem::archive::is_zip(package) && !extension.eq_ignore_ascii_case("xml") {
            let message = "a package is a zip file, or a Free Problem Set's XML";
            return Err(without_folder(Error::in_file(package, message), package).into());
        }
        let problems = self.load_package(package.to_owned(), LinkPolicy::Inside);
        let problems: problem::Result<Vec<_>> = problems.await?.into_iter().collect();
        let problems = problems.map_err(|error| without_folder(error, package))?;
        let name_of = |(number, loaded): (usize, &LoadedProblem)| match &name {
            Some(name) if problems.len() == 1 => name.clone(),
            Some(name) => Slug::from_text(&format!("{name}-{number}")),
            None => Slug::from_text(&loaded.problem.id),
        };
        let names: Vec<_> = (1..).zip(&problems).map(name_of).collect();
        for name in names.iter().filter(|_| !upload.may_replace) {
            self.require_new_name(admin, name).await?;
        }
        let mut uploaded = Vec::new();
        for (name, loaded) in names.iter().zip(&problems) {
            self.store_snapshot(&loaded.snapshot).await?;
            let registered = self.store.register_problem(name, true).await?;
            let current = self.store.current_lineage(registered.id).await?;
            let replaces = current.is_some();
            let added_tests = current.map_or(Vec::new(), |lineage| lineage.added_tests);
            let owner = Some(admin.user().id);
            let task = self.prepare(
                loaded,
                registered.id,
                VersionOrigin::Upload,
                added_tests,
                owner,
            );
            let task = task.await?;
            let problem = registered.slug;
            tracing::info!(admin = %admin.user().name, %problem, "a package was uploaded");
            uploaded.push(UploadedProblem {
                problem,
                task,
                replaces,
            });
        }
        Ok(uploaded)
    }

    async fn require_new_name(&self, admin: &Admin, name: &Slug) -> Result<()> {
        let Some(existing) = self.store.find_problem(name.as_str()).await? else {
            return Ok(());
        };
        let existing = self
            .problem_summary(admin.viewer(), existing.slug.as_str())
            .await?;
        if existing.current_version.is_none() {
            return Ok(());
        }
        let state = if existing.hidden {
            "hidden"
        } else {
            "visible to users"
        };
        Err(SiteError::Conflict(format!(
            "the problem {} exists already: \"{}\", which is {state}; give the upload another name, or choose to replace that problem",
            existing.slug,
            existing.title.original()
        )))
    }
}
