//! The jobs that make a version of a problem.

use std::collections::HashSet;
use std::num::NonZeroUsize;

use problem::{Error, Format, Problem, TestData, TestKind};
use protocol::{
    AddedTestSummary, CarriedTest, JobOutcome, NewVersion, RevisionReport, Slug, TestSpec,
    Verification, VerificationFinding, VersionOrigin,
};
use setter::{ProblemLock, SetterError, Severity, TestCandidate, TestNaming};

use super::context::{JobContext, Result};
use crate::error::{JobError, without_flags};
use crate::version::{self, HashCache, PackageSnapshot, RequiredLanguages};

/// A job's outcome, and the version that it made.
type Revision = (JobOutcome, Option<NewVersion>);

impl JobContext<'_> {
    /// Describes the new version, and uploads those of its files that the site lacks.
    fn upload_version(
        &self,
        problem: &Problem,
        languages: RequiredLanguages,
        mut snapshot: PackageSnapshot,
        report: RevisionReport,
    ) -> Result<Revision> {
        self.leased.set_activity("storing the version");
        let version = version::describe(problem, languages, &mut snapshot)?;
        let stored_files = self.folder.manifest.files.values();
        let stored: HashSet<_> = stored_files.map(|file| file.digest).collect();
        for (digest, content) in &snapshot.contents {
            if !stored.contains(digest) {
                self.leased.retry(|| self.api.upload(*digest, content))?;
            }
        }
        Ok((JobOutcome::Revised(report), Some(version)))
    }

    /// Makes a version from the stored package, with those of the `added_tests` that are still valid.
    pub fn prepare(&self, origin: VersionOrigin, added_tests: &[TestSpec]) -> Result<Revision> {
        let mut problem = self.stored_problem()?;
        let mut languages = RequiredLanguages::of(&problem, self.engine.languages());
        let mut snapshot = PackageSnapshot::from_stored(self.folder.manifest.clone());
        self.complete(&mut problem)?;
        if problem.needs_time_limit() {
            let progress = |activity: &str| self.leased.set_activity(activity);
            self.engine
                .infer_time_limit(&mut problem, NonZeroUsize::MIN, &progress)?;
            let limit = problem.judging.limits.base.time;
            snapshot.manifest.time_limit_ms = Some(limit.0.as_millis() as u64);
        }
        let mut report = RevisionReport::default();
        let mut extended = None;
        for test in added_tests {
            let dropped = match self.carry_over(&problem, &mut extended, test) {
                Err(JobError::Problem(error)) => Some(reason(error)),
                result => result.map(|()| None)?,
            };
            let name = test.name.clone().unwrap_or_default();
            report.carried.push(CarriedTest { name, dropped });
        }
        let is_extended = report.carried.iter().any(|test| test.dropped.is_none());
        if let Some(extended) = extended.filter(|_| is_extended) {
            (languages, snapshot) = self.snapshot(&extended)?;
            problem = extended;
        }
        if origin == VersionOrigin::Upload {
            report.verified = Some(self.verify(&problem));
        }
        self.upload_version(&problem, languages, snapshot, report)
    }

    fn verify(&self, problem: &Problem) -> Verification {
        let mut report = Verification::from(self.with_setter(problem, |tools| {
            setter::verify(tools, engine::RunCacheMode::InMemory)
        }));
        // A site can judge tests that come with no solution at all.
        if let (Err(lack), []) = (problem.any_solution(), &problem.programs.submissions[..]) {
            let is_error = |finding: &VerificationFinding| finding.severity == Severity::Error;
            (report.findings).retain(|finding| !finding.message.contains(&lack.message));
            report.ok = !report.findings.iter().any(is_error);
            report.findings.push(VerificationFinding {
                severity: Severity::Warning,
                message: "the package has no solution, so its answers were not checked".into(),
            });
        }
        report
    }

    /// Adds a test to `extended`, which starts as `original` in the native format. If the package
    /// has taken the test's name, the test gets the next free number in its folder.
    fn carry_over(
        &self,
        original: &Problem,
        extended: &mut Option<Problem>,
        test: &TestSpec,
    ) -> Result<()> {
        let problem = match extended {
            Some(problem) => problem,
            None => extended.insert(self.in_native_format(original.clone())?.0),
        };
        let mut test = test.clone();
        let is_taken = |name: &mut String| {
            (problem.tests.iter()).any(|own| own.name.as_str().eq_ignore_ascii_case(name))
        };
        if let Some(name) = test.name.take_if(is_taken) {
            test.group = name.rsplit_once('/').map(|(folder, _)| folder.into());
        }
        self.add_to(problem, &test).map(drop)
    }

    /// The problem in the format to which tests can be added, and notes on its conversion.
    fn in_native_format(&self, problem: Problem) -> Result<(Problem, Vec<String>)> {
        if problem.package.format == Format::Native {
            return Ok((problem, Vec::new()));
        }
        let name = Slug::from_text(&problem.id);
        let folder = self.folder.path("imported").join(name.as_str());
        let imported = self.with_setter(&problem, |tools| setter::import(tools, &folder))?;
        let mut notes = vec!["the package was converted to the judge's own format".to_owned()];
        notes.extend(imported.warnings);
        Ok((self.load(&folder)?, notes))
    }

    /// Stores a test in the job's copy of a problem, and loads the problem again.
    fn add_to(&self, problem: &mut Problem, test: &TestSpec) -> Result<Option<AddedTestSummary>> {
        let name = test.name.as_deref().map(str::parse).transpose();
        let naming = TestNaming {
            name: name.map_err(Error::new)?,
            kind: TestKind::sample_if(test.sample),
            group: test.group.clone(),
        };
        let fetch = |digest| self.fetch(digest).map(TestData::File);
        let candidate = TestCandidate {
            origin: "the input".into(),
            input: fetch(test.input)?,
            answer: test.answer.map(fetch).transpose()?,
        };
        let lock = ProblemLock::acquire(&problem.root)?;
        let mut added = self.with_setter(problem, |tools| {
            setter::add_tests(tools, &lock, &[candidate], &naming, test.exact)
        })?;
        *problem = self.load(&problem.root)?;
        Ok(added.pop().map(AddedTestSummary::from))
    }

    fn snapshot(&self, problem: &Problem) -> Result<(RequiredLanguages, PackageSnapshot)> {
        let snapshot = PackageSnapshot::take(problem, &problem.root, 1, &mut HashCache::default())?;
        Ok((
            RequiredLanguages::of(problem, self.engine.languages()),
            snapshot,
        ))
    }

    /// The problem may have changed since the tests were found, so a refused one is only left out.
    pub fn add_tests(&self, tests: &[TestSpec]) -> Result<Revision> {
        let (mut problem, _) = self.in_native_format(self.problem()?)?;
        let mut report = RevisionReport::default();
        for (number, test) in (1..).zip(tests) {
            let (name, dropped) = match self.add_to(&mut problem, test) {
                Err(JobError::Problem(error)) => {
                    (format!("found test {number}"), Some(reason(error)))
                }
                added => (added?.map(|added| added.name).unwrap_or_default(), None),
            };
            report.found.push(CarriedTest { name, dropped });
        }
        let refusal =
            |test: &CarriedTest| Some(format!("{}: {}", test.name, test.dropped.as_ref()?));
        if let Some(refusals) = report.found.iter().map(refusal).collect::<Option<Vec<_>>>() {
            let message = format!("none of the tests can be added:\n{}", refusals.join("\n"));
            return Ok((JobOutcome::Refused { message }, None));
        }
        let (languages, snapshot) = self.snapshot(&problem)?;
        self.upload_version(&problem, languages, snapshot, report)
    }

    pub fn add_test(&self, test: &TestSpec) -> Result<Revision> {
        let (mut problem, mut notes) = self.in_native_format(self.problem()?)?;
        let mut added = self.add_to(&mut problem, test)?;
        if let Some(added) = &mut added {
            notes.extend(added.notes.iter().filter_map(|note| without_flags(note)));
            added.notes = notes;
        }
        let report = RevisionReport {
            added,
            ..RevisionReport::default()
        };
        let (languages, snapshot) = self.snapshot(&problem)?;
        self.upload_version(&problem, languages, snapshot, report)
    }
}

/// Why a test was not added, without the advice for a new one.
fn reason(error: SetterError) -> String {
    problem::text::escape_controls(&error.to_string())
}
