//! Starts `harden` on a problem, and adds the tests that it found.

use engine::Verdict;
use problem::Size;
use protocol::{
    AcceptedSubmission, BackgroundJobId, HardeningSpec, JobSpec, ProblemKind, ProposedTest,
    TestSpec,
};
use serde::Deserialize;
use utoipa::ToSchema;

use super::Site;
use crate::error::{Result, SiteError};
use crate::policy::{Admin, OutcomeView, SubmissionSummary, VisibleProblem};
use crate::store::SubmissionQuery;

const DEFAULT_SECONDS: u32 = 120;
const MAX_SECONDS: u32 = 1800;
/// The bounds on the accepted submissions, whose sources are part of the job.
const MAX_SUBMISSIONS: usize = 100;
const MAX_SUBMISSION_SIZE: Size = Size(64 << 10);

/// How to search for what the tests miss.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HardeningRequest {
    /// About how long to search, from 1 to 1800. The default is 120.
    pub seconds: Option<u32>,
    /// Determines the order of the mutants and of the inputs. The default is a new one each time.
    pub seed: Option<u64>,
}

impl Site {
    /// The latest accepted submissions that are within the bounds, and whether there are others.
    async fn accepted_submissions(
        &self,
        admin: &Admin,
        problem: &VisibleProblem,
    ) -> Result<(Vec<AcceptedSubmission>, bool)> {
        let mut submissions = Vec::new();
        if problem.metadata().judging.kind == ProblemKind::OutputOnly {
            return Ok((submissions, false));
        }
        let viewer = admin.viewer();
        let query = SubmissionQuery {
            problem: Some(problem.summary.id),
            verdict: Some(Verdict::Accepted),
            limit: MAX_SUBMISSIONS + 1,
            ..SubmissionQuery::default()
        };
        let records = self.store.submissions(viewer.scope(), &query).await?;
        let count = records.len();
        for record in records.into_iter().take(MAX_SUBMISSIONS) {
            let head = SubmissionSummary::new(viewer, record)?.head;
            if head.size <= MAX_SUBMISSION_SIZE.0 {
                submissions.push(AcceptedSubmission {
                    program: self.store.source(head.source_grant()?).await?,
                    id: head.id,
                    user: head.user,
                });
            }
        }
        let is_cut = submissions.len() < count;
        Ok((submissions, is_cut))
    }

    /// Searches for what the current version's tests miss. The job changes nothing.
    pub async fn harden(
        &self,
        admin: &Admin,
        slug: &str,
        request: HardeningRequest,
    ) -> Result<BackgroundJobId> {
        let problem = self.problem(admin.viewer(), slug).await?;
        let seconds = request.seconds.unwrap_or(DEFAULT_SECONDS);
        if !(1..=MAX_SECONDS).contains(&seconds) {
            let message = format!("the search takes from 1 to {MAX_SECONDS} seconds");
            return Err(SiteError::invalid(message));
        }
        let seed = match request.seed {
            Some(seed) => seed,
            None => u64::from_str_radix(&protocol::random_hex(4)?, 16).unwrap_or_default(),
        };
        let (submissions, submissions_cut) = self.accepted_submissions(admin, &problem).await?;
        let needs = self.searching_languages(&problem).await?;
        let mut wanted = needs.clone();
        (wanted.0).extend(submissions.iter().map(|it| it.program.language.clone()));
        let needs = self.choose_languages(&needs, &wanted).await?;
        let spec = JobSpec::Harden(HardeningSpec {
            seconds,
            seed,
            version: problem.version.number,
            submissions,
            submissions_cut,
        });
        self.enqueue(admin.user(), &problem, needs, spec).await
    }

    /// Makes one version from the current one and the tests that a finished search found.
    pub async fn add_found_tests(
        &self,
        admin: &Admin,
        id: BackgroundJobId,
    ) -> Result<BackgroundJobId> {
        let job = self.background_job(admin.user(), id, None).await?;
        let report = match job.outcome {
            Some(OutcomeView::Hardened(report)) if !report.found.is_empty() => report,
            _ => return Err(SiteError::Conflict("this task has found no tests".into())),
        };
        let spec = |test: &ProposedTest| TestSpec {
            input: test.input.file,
            answer: None,
            name: None,
            sample: false,
            group: report.group.clone(),
            exact: true,
        };
        let tests = report.found.iter().map(spec).collect();
        let problem = self.problem(admin.viewer(), job.problem.as_str()).await?;
        let needs = self.answering_languages(&problem).await?;
        let spec = JobSpec::AddTests { tests };
        self.enqueue(admin.user(), &problem, needs, spec).await
    }
}
