//! Adding a contest together with its problems, from files that the operator names.
//!
//! The problems get versions as if they lay in the server's folder, so a later scan of that folder
//! finds them unchanged, or takes a correction.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use contest::{Label, Settings};
use problem::{Error, Time};
use protocol::{Digest, Slug};
use serde::Serialize;

use super::settings::{MAX_ID_BYTES, ensure_code, parse_id, require_known_languages};
use crate::error::{Result, SiteError};
use crate::policy::VisibleContest;
use crate::site::packages::{LoadedProblem, load_package};
use crate::site::{Config, FolderScan, Site};
use crate::store::RegisteredProblem;

/// A contest as its files describe it.
#[derive(Debug)]
pub struct ContestFiles {
    pub settings: Settings,
    /// One for each of the settings' problems.
    pub problems: Vec<ProblemFiles>,
    /// Where each key of the settings was written, as an error without a message.
    pub places: HashMap<String, Error>,
}

/// Where one of a contest's problems is.
#[derive(Debug)]
pub struct ProblemFiles {
    /// The package, or else the error to report unless the site has a problem of the entry's name.
    pub package: problem::Result<PathBuf>,
    /// The name on the site, instead of the package's.
    pub name: Option<Slug>,
    /// The limit for a package that states none.
    pub time_limit: Option<Time>,
    /// Where the problem is listed, as an error without a message.
    pub place: Error,
}

/// What adding a contest did with one of its problems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ProblemState {
    Added,
    /// The site had an earlier version from the same path.
    Updated,
    /// The site had it.
    Unchanged,
    /// A worker has yet to make its version.
    Pending,
}

#[derive(Debug, Serialize)]
pub struct AddedProblem {
    pub label: Label,
    pub problem: Slug,
    pub state: ProblemState,
}

#[derive(Debug)]
pub struct AddedContest {
    pub id: Slug,
    pub settings: Settings,
    pub problems: Vec<AddedProblem>,
    pub warnings: Vec<Error>,
}

struct Entry {
    name: Slug,
    files: ProblemFiles,
    package: Option<Package>,
}

struct Package {
    loaded: LoadedProblem,
    /// The manifest's hash without the contest's time limit, as a scan of the folder computes it.
    own_digest: Digest,
}

/// A contest whose files are all read and valid.
pub struct CheckedContest {
    id: Slug,
    settings: Settings,
    entries: Vec<Entry>,
    warnings: Vec<Error>,
}

/// Turns a folder's name into a contest's ID.
pub fn contest_id_from(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c));
    let mut id = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    id.truncate(MAX_ID_BYTES);
    match id.trim_matches(['-', '.']) {
        "" => "contest".into(),
        id => id.into(),
    }
}

fn at(place: &Error, message: impl ToString) -> Error {
    let message = message.to_string();
    Error {
        message,
        ..place.clone()
    }
}

fn load(
    path: &Path,
    limit: Option<Time>,
    config: &Config,
    temp_dir: &Path,
) -> problem::Result<Package> {
    let problems = load_package(path, config.links, &config.languages, temp_dir);
    let [loaded] = problems.try_into().map_err(|all: Vec<_>| {
        let help = "convert the one that you want with `judge import`".to_owned();
        Error::in_file(path, format!("it holds {} problems", all.len())).help(help)
    })?;
    let mut loaded = loaded?;
    let own_digest = loaded.manifest;
    loaded.default_time_limit(limit.map(|time| time.0.as_millis() as u64))?;
    Ok(Package { loaded, own_digest })
}

impl Entry {
    fn new(
        written: &str,
        files: ProblemFiles,
        config: &Config,
        temp_dir: &Path,
    ) -> problem::Result<Self> {
        let path = match &files.package {
            Ok(path) => path,
            Err(missing) => {
                let name = written.trim().parse().map_err(|_| missing.clone())?;
                return Ok(Self {
                    name,
                    files,
                    package: None,
                });
            }
        };
        let package = load(path, files.time_limit, config, temp_dir).map_err(|cause| Error {
            is_host_fault: cause.is_host_fault,
            ..at(
                &files.place,
                format!("the problem {written} cannot be read: {cause}"),
            )
            .help(cause.help)
        })?;
        let own_name = || Slug::from_text(&package.loaded.problem.id);
        Ok(Self {
            name: files.name.clone().unwrap_or_else(own_name),
            files,
            package: Some(package),
        })
    }

    fn warnings(&self) -> impl Iterator<Item = Error> {
        let problem = self.package.as_ref().map(|it| &it.loaded.problem);
        let own_limit = problem.map(|it| it.judging.limits.base.time);
        let limits = own_limit.zip(self.files.time_limit);
        let other_limit = limits.filter(|(own, listed)| own.0.as_millis() != listed.0.as_millis());
        let other_limit = other_limit.map(|(own, listed)| {
            let name = &self.name;
            at(
                &self.files.place,
                format!("{name} keeps its own time limit of {own}, and not {listed}"),
            )
        });
        problem
            .and_then(|it| it.missing_tests().cloned())
            .into_iter()
            .chain(other_limit)
    }
}

impl CheckedContest {
    pub fn new(files: ContestFiles, config: &Config, temp_dir: &Path) -> problem::Result<Self> {
        let ContestFiles {
            mut settings,
            problems,
            places,
        } = files;
        let at_key = |key: &str, error: Error| match places.get(key) {
            Some(place) => at(place, error.message).help(error.help),
            None => error,
        };
        let validate = |settings: &Settings| {
            settings
                .validate()
                .map_err(|invalid| at_key(invalid.key, Error::new(&invalid)))
        };
        let id =
            parse_id(settings.id.as_deref()).map_err(|error| at_key("id", Error::new(error)))?;
        validate(&settings)?;
        require_known_languages(&settings, &config.languages)
            .map_err(|error| at_key("languages", error))?;
        let mut entries = Vec::new();
        for (listed, files) in settings.problems.iter_mut().zip(problems) {
            let entry = Entry::new(&listed.problem, files, config, temp_dir)?;
            listed.problem = entry.name.to_string();
            entries.push(entry);
        }
        // Two paths may end in the same name.
        validate(&settings)?;
        let warnings = entries.iter().flat_map(Entry::warnings).collect();
        Ok(Self {
            id,
            settings,
            entries,
            warnings,
        })
    }

    /// Fails if a problem would have to be on the site already.
    pub fn require_all_packages(&self) -> problem::Result<()> {
        self.entries
            .iter()
            .try_for_each(|entry| entry.files.package.clone().map(drop))
    }
}

impl Site {
    /// Decides what to do with an entry, given the site's problem of its name. Changes nothing.
    async fn plan(
        &self,
        entry: &mut Entry,
        existing: Option<&RegisteredProblem>,
    ) -> Result<ProblemState> {
        let Some(existing) = existing else {
            entry.files.package.clone()?;
            return Ok(ProblemState::Added);
        };
        let Some(Package { loaded, own_digest }) = &mut entry.package else {
            return Ok(ProblemState::Unchanged);
        };
        loaded.default_time_limit(existing.given_time_ms)?;
        let versions = self.store.versions(existing.id).await?;
        let current = versions.iter().find(|it| it.current).map(|it| it.digest);
        let known = [existing.folder_digest, current];
        if known.contains(&Some(loaded.manifest)) {
            return Ok(ProblemState::Unchanged);
        }
        if known == [None, None] {
            return Ok(ProblemState::Added);
        }
        if known.contains(&Some(*own_digest))
            || existing.source_path.as_ref() == Some(&loaded.source_path)
        {
            return Ok(ProblemState::Updated);
        }
        let message = format!("the site has a different problem called {}", existing.slug);
        let help = "rename one of them, or delete the site's; to replace it, upload this one as its new version";
        Err(at(&entry.files.place, message).help(help.to_owned()).into())
    }

    /// Stores a contest and its problems. New problems are hidden from their first moment.
    pub async fn import_contest(&self, contest: CheckedContest) -> Result<AddedContest> {
        let CheckedContest {
            id,
            mut settings,
            mut entries,
            mut warnings,
        } = contest;
        match self.store.contest(&id, Instant::now()).await {
            Err(SiteError::NotFound(_)) => {}
            found => {
                found?;
                let help = "change it on the site, or add this as another one with --id".to_owned();
                return Err(Error::new(format!("there is a contest {id} already"))
                    .help(help)
                    .into());
            }
        }
        if let Some(class) = &settings.class
            && !self
                .store
                .class_exists(&Slug::from_stored(class.clone()))
                .await?
        {
            return Err(super::settings::unknown_class(class));
        }
        let hides = settings.hides_problems();
        let mut states = Vec::new();
        let mut visible = Vec::new();
        for entry in &mut entries {
            let existing = self.store.find_problem(entry.name.as_str()).await?;
            states.push(self.plan(entry, existing.as_ref()).await?);
            visible.extend(
                existing
                    .filter(|it| hides && !it.hidden)
                    .map(|it| it.slug.to_string()),
            );
        }
        let mut scan = FolderScan::default();
        let mut problems = Vec::new();
        for ((entry, mut state), label) in entries.iter().zip(states).zip(settings.labels()) {
            let changed = entry
                .package
                .as_ref()
                .filter(|_| state != ProblemState::Unchanged);
            if let Some(package) = changed {
                self.store_snapshot(&package.loaded.snapshot).await?;
            }
            let registered = self.store.register_problem(&entry.name, hides).await?;
            let (problem_id, problem) = (registered.id, registered.slug.clone());
            if let Some(Package { loaded, .. }) = changed {
                let time_ms = loaded.snapshot.manifest.time_limit_ms;
                match self
                    .add_from_disk(registered, loaded, time_ms, &mut scan)
                    .await
                {
                    // A server has just read the same files in its folder.
                    Err(SiteError::Conflict(_)) => {}
                    result => result?,
                }
            }
            let is_queued = scan.pending.iter().any(|it| it.problem == problem);
            if is_queued || self.store.current_lineage(problem_id).await?.is_none() {
                state = ProblemState::Pending;
            }
            problems.push(AddedProblem {
                label,
                problem,
                state,
            });
        }
        ensure_code(&mut settings)?;
        self.store_contest(None, settings.clone()).await?;
        // A deadline determines these, by the database's clock.
        let stored =
            VisibleContest::for_operator(self.store.contest(&id, Instant::now()).await?).summary();
        settings.start = stored.start;
        settings.duration = stored.duration;
        warnings.extend(scan.warnings.into_iter().map(Error::new));
        if !visible.is_empty() {
            let message = format!(
                "visible on the site until now, and hidden from now on: {}",
                visible.join(", ")
            );
            warnings.push(Error::new(message));
        }
        Ok(AddedContest {
            id,
            settings,
            problems,
            warnings,
        })
    }
}
