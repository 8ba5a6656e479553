//! Trial runs, checks of an output, new tests, and closer looks at a submission.

use problem::TestName;
use protocol::{
    BackgroundJobId, JobKind, JobSpec, LanguageSet, ProgramUpload, SubmissionId, TestSpec,
};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{LoadedSource, MAX_TEST_SIZE, MAX_TEXT_SIZE, Site, non_blank, require_within};
use crate::error::{Result, SiteError};
use crate::model::{RateKind, User};
use crate::policy::{Admin, BackgroundJobView, SubmissionView, Viewer, VisibleProblem};
use crate::store::{JobSubject, NewBackgroundJob, RateLimit};

/// A search keeps a core busy for up to half a minute.
const MAX_SEARCHES_PER_MINUTE: u32 = 2;

/// An output to be checked.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckRequest {
    pub input: String,
    pub output: String,
    /// The answer, instead of what the reference solution prints.
    pub answer: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct NewTest {
    pub input: Vec<u8>,
    /// The answer, instead of what the reference solution prints.
    pub answer: Option<Vec<u8>>,
    /// The name, instead of the next free number.
    pub name: Option<String>,
    pub sample: bool,
    /// The group of a secret test whose name has no folder.
    pub group: Option<String>,
}

impl Site {
    /// The languages for a job that validates an input and computes its answer.
    pub(super) async fn answering_languages(
        &self,
        problem: &VisibleProblem,
    ) -> Result<LanguageSet> {
        let metadata = problem.metadata();
        (self.choose_languages(&metadata.judging_languages, &metadata.answering_languages)).await
    }

    /// The languages for a job that also runs the generators.
    pub(super) async fn searching_languages(
        &self,
        problem: &VisibleProblem,
    ) -> Result<LanguageSet> {
        let mut needs = self.answering_languages(problem).await?;
        let generators = problem.metadata().generator_languages.iter();
        (needs.0).extend(generators.flat_map(|languages| languages.0.clone()));
        Ok(needs)
    }

    pub(super) async fn enqueue(
        &self,
        user: &User,
        problem: &VisibleProblem,
        needs: LanguageSet,
        spec: JobSpec,
    ) -> Result<BackgroundJobId> {
        let rate_limit = match spec.kind() {
            JobKind::Try | JobKind::Check => Some(self.user_limit(RateKind::TrialRuns, user)),
            JobKind::Inspect if !user.admin => Some(self.user_limit(RateKind::TrialRuns, user)),
            JobKind::Search => Some(RateLimit {
                per_minute: MAX_SEARCHES_PER_MINUTE,
                ..self.user_limit(RateKind::Searches, user)
            }),
            _ => None,
        };
        let job = NewBackgroundJob {
            owner: Some(user.id),
            problem: problem.summary.id,
            version: Some(problem.version.id),
            manifest: problem.version.manifest,
            needs,
            spec,
            rate_limit,
        };
        self.store.add_background_job(job).await
    }

    /// Runs a program on the samples, or on the user's own input, without recording a submission.
    pub async fn try_program(
        &self,
        user: &User,
        problem: &VisibleProblem,
        upload: ProgramUpload,
        input: Option<String>,
    ) -> Result<BackgroundJobId> {
        problem.require_trial_runs()?;
        let program = self.validate_program(problem, upload)?;
        let needs = match &input {
            Some(input) => {
                require_within("the input", input.len(), MAX_TEXT_SIZE)?;
                self.answering_languages(problem).await?
            }
            None if problem.metadata().judging.sample_tests == 0 => {
                return Err(SiteError::invalid("this problem has no samples"));
            }
            None => problem.metadata().judging_languages.clone(),
        };
        let needs = needs.with(&program.language);
        let spec = JobSpec::Try {
            program,
            input,
            without_reference: !problem.gives_reference_answers(),
        };
        self.enqueue(user, problem, needs, spec).await
    }

    /// Runs the problem's checker on an output.
    pub async fn check_output(
        &self,
        user: &User,
        problem: &VisibleProblem,
        request: CheckRequest,
    ) -> Result<BackgroundJobId> {
        problem.require_trial_runs()?;
        if !problem.allows_checks() {
            return Err(SiteError::invalid(
                "this problem is interactive or has several passes, so no output stands alone",
            ));
        }
        let answer_size = request.answer.as_ref().map_or(0, String::len);
        require_within("the input", request.input.len(), MAX_TEXT_SIZE)?;
        require_within("the output", request.output.len(), MAX_TEXT_SIZE)?;
        require_within("the answer", answer_size, MAX_TEXT_SIZE)?;
        let needs = self.answering_languages(problem).await?;
        let spec = JobSpec::Check {
            input: request.input,
            output: request.output,
            answer: request.answer,
            without_reference: !problem.gives_reference_answers(),
        };
        self.enqueue(user, problem, needs, spec).await
    }

    /// Validates and answers an input, and makes a version that has it as a test.
    pub async fn add_test(
        &self,
        admin: &Admin,
        slug: &str,
        test: NewTest,
    ) -> Result<BackgroundJobId> {
        let problem = self.problem(admin.viewer(), slug).await?;
        let name = non_blank(test.name.as_deref());
        let group = non_blank(test.group.as_deref());
        for path in name.iter().chain(&group) {
            path.parse::<TestName>().map_err(SiteError::invalid)?;
        }
        let answer_size = test.answer.as_ref().map_or(0, Vec::len);
        require_within("the input", test.input.len(), MAX_TEST_SIZE)?;
        require_within("the answer", answer_size, MAX_TEST_SIZE)?;
        let spec = JobSpec::AddTest(TestSpec {
            input: self.store.put_bytes(test.input).await?,
            answer: match test.answer {
                Some(answer) => Some(self.store.put_bytes(answer).await?),
                None => None,
            },
            name: name.map(str::to_owned),
            sample: test.sample,
            group: group.map(str::to_owned),
            exact: false,
        });
        let needs = self.answering_languages(&problem).await?;
        self.enqueue(admin.user(), &problem, needs, spec).await
    }

    /// A submission that is done, and the version of the problem that judged it.
    async fn judged(
        &self,
        user: &User,
        id: SubmissionId,
    ) -> Result<(SubmissionView, VisibleProblem)> {
        let view = self.submission(user.into(), id, None).await?;
        let problem = self
            .problem(user.into(), view.head.problem.as_str())
            .await?;
        let unjudged = || SiteError::Conflict("the submission is still being judged".into());
        let problem = self.problem_as_of(user.into(), problem, view.version.ok_or_else(unjudged)?);
        Ok((view, problem.await?))
    }

    /// Runs a submission again on one test, to show what it read and wrote.
    pub async fn inspect(
        &self,
        user: &User,
        id: SubmissionId,
        test: &str,
    ) -> Result<BackgroundJobId> {
        if !self
            .submission_head(user.into(), id)
            .await?
            .allows_inspection()
        {
            return Err(SiteError::Forbidden(
                "the tests of this submission are secret",
            ));
        }
        let (_, problem) = self.judged(user, id).await?;
        let LoadedSource { program, _memory } = self.source(user.into(), id).await?;
        let needs = problem.metadata().judging_languages.with(&program.language);
        // Other formats allow names that a test of our own could not have.
        let test = serde_json::from_value(test.into()).map_err(SiteError::invalid)?;
        self.enqueue(user, &problem, needs, JobSpec::Inspect { program, test })
            .await
    }

    /// Searches the problem's generators for a small input that a submission fails.
    pub async fn find_failing_input(
        &self,
        user: &User,
        id: SubmissionId,
    ) -> Result<BackgroundJobId> {
        let (view, problem) = self.judged(user, id).await?;
        view.head.require_failing_input(view.result.as_ref())?;
        problem.require_generators()?;
        let LoadedSource { program, _memory } = self.source(user.into(), id).await?;
        let needs = self
            .searching_languages(&problem)
            .await?
            .with(&program.language);
        self.enqueue(user, &problem, needs, JobSpec::Search { program })
            .await
    }

    /// With the stamp of an earlier view as `after`, this is a long poll.
    pub async fn background_job(
        &self,
        user: &User,
        id: BackgroundJobId,
        after: Option<&str>,
    ) -> Result<BackgroundJobView> {
        let read = || async move {
            let record = self.store.background_job(id).await?;
            let contest = self
                .contest_showing(user.into(), record.visibility())
                .await?;
            let viewer = Viewer::from(user).within(contest.as_ref());
            BackgroundJobView::new(viewer, record, &self.worker_languages().await?)
        };
        let subject = JobSubject::BackgroundJob(id);
        self.long_poll(subject, after, read, |job| &job.live).await
    }

    pub async fn job_spec(&self, job: &BackgroundJobView) -> Result<JobSpec> {
        self.store.job_spec(job).await
    }
}
