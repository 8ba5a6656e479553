//! Trial runs, checks of an output, and new tests.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Admin, Draft, LARGEST_TEST, LARGEST_TEXT, Shown, Site, require_within};
use crate::fault::{Fault, Result};
use crate::model::{Audience, Kind, Needs, Outcome, TaskId, TaskView, User, Work};
use crate::package::Needed;
use crate::store::{NewTask, Notice};

/// An output to be checked.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckRequest {
    /// The input.
    pub input: String,
    /// The output.
    pub output: String,
    /// The answer, instead of what the reference solution prints.
    pub answer: Option<String>,
}

/// A test to be added.
#[derive(Clone, Debug, Default)]
pub struct NewTest {
    /// Its input.
    pub input: Vec<u8>,
    /// Its answer, instead of what the reference solution prints.
    pub answer: Option<Vec<u8>>,
    /// Its name, instead of the next free number.
    pub name: Option<String>,
    /// Whether it is a sample.
    pub sample: bool,
}

/// Where the inputs are public, either would be a submission that does not count.
fn require_secret_inputs(problem: &Shown, user: &User) -> Result<()> {
    match problem.version.facts.rules.kind == Kind::OutputOnly && !user.admin {
        true => Err(Fault::Forbidden(
            "outputs to an output-only problem can only be submitted",
        )),
        false => Ok(()),
    }
}

impl Site {
    /// Validators and the reference solution are asked for unless no running worker has them. A
    /// job that runs without says what it could not do, which is better than waiting for ever.
    pub(super) async fn best_needs(&self, needed: Needed) -> Result<Needs> {
        let must_settle =
            !self.can_do(&needed.answering).await? && self.can_do(&needed.judging).await?;
        Ok(if must_settle {
            needed.judging
        } else {
            needed.answering
        })
    }

    async fn answering_needs(&self, problem: &Shown) -> Result<Needs> {
        let facts = &problem.version.facts;
        self.best_needs(Needed {
            judging: facts.judging_needs.clone(),
            answering: facts.answering_needs.clone(),
        })
        .await
    }

    async fn queue(
        &self,
        user: &User,
        problem: &Shown,
        needs: Needs,
        work: Work,
    ) -> Result<TaskId> {
        let rate = self.rate("trial runs", user);
        let task = NewTask {
            user: Some(user.id),
            problem: problem.summary.row,
            version: Some(problem.version.id),
            manifest: problem.version.manifest,
            needs,
            rate: (!matches!(work, Work::AddTest { .. })).then_some(&rate),
            work,
        };
        self.store.add_task(task).await
    }

    /// Runs a program on the samples, or on the user's own input, without it counting.
    pub async fn try_program(
        &self,
        user: &User,
        slug: &str,
        draft: Draft,
        input: Option<String>,
    ) -> Result<TaskId> {
        let problem = self.problem(Some(user), slug).await?;
        require_secret_inputs(&problem, user)?;
        let (program, facts) = (self.program(&problem, draft)?, &problem.version.facts);
        let needs = match &input {
            Some(input) => {
                require_within("the input", input.len(), LARGEST_TEXT)?;
                self.answering_needs(&problem).await?
            }
            None if facts.rules.sample_tests == 0 => {
                return Err(Fault::invalid("this problem has no samples"));
            }
            None => facts.judging_needs.clone(),
        };
        self.queue(
            user,
            &problem,
            needs.and(&program.language),
            Work::Try { program, input },
        )
        .await
    }

    /// Asks the problem's checker about an output.
    pub async fn check_output(
        &self,
        user: &User,
        slug: &str,
        request: CheckRequest,
    ) -> Result<TaskId> {
        let problem = self.problem(Some(user), slug).await?;
        require_secret_inputs(&problem, user)?;
        if matches!(
            problem.version.facts.rules.kind,
            Kind::Interactive | Kind::MultiPass
        ) {
            return Err(Fault::invalid(
                "this problem is interactive or has several passes, so no output stands alone",
            ));
        }
        let CheckRequest {
            input,
            output,
            answer,
        } = request;
        require_within("the input", input.len(), LARGEST_TEXT)?;
        require_within("the output", output.len(), LARGEST_TEXT)?;
        require_within(
            "the answer",
            answer.as_ref().map_or(0, String::len),
            LARGEST_TEXT,
        )?;
        let needs = self.answering_needs(&problem).await?;
        self.queue(
            user,
            &problem,
            needs,
            Work::Check {
                input,
                output,
                answer,
            },
        )
        .await
    }

    /// Validates and answers an input, and makes a version that has it as a test.
    pub async fn add_test(&self, admin: &Admin, slug: &str, test: NewTest) -> Result<TaskId> {
        let problem = self.problem(Some(&admin.0), slug).await?;
        let name = test
            .name
            .map(|name| name.trim().to_owned())
            .filter(|name| !name.is_empty());
        name.as_deref()
            .map(str::parse::<problem::TestName>)
            .transpose()
            .map_err(Fault::invalid)?;
        require_within("the input", test.input.len(), LARGEST_TEST)?;
        require_within(
            "the answer",
            test.answer.as_ref().map_or(0, Vec::len),
            LARGEST_TEST,
        )?;
        let input = self.store.put_bytes(test.input).await?;
        let answer = match test.answer {
            Some(answer) => Some(self.store.put_bytes(answer).await?),
            None => None,
        };
        let (needs, work) = (
            self.answering_needs(&problem).await?,
            Work::AddTest {
                input,
                answer,
                name,
                sample: test.sample,
            },
        );
        self.queue(&admin.0, &problem, needs, work).await
    }

    /// A task of the user's own; for an admin, any. With the stamp of an earlier view, it waits for news.
    pub async fn task(&self, user: &User, id: TaskId, after: Option<&str>) -> Result<TaskView> {
        let look = || async move {
            let (mut view, owner, job) = self.store.task(id).await?;
            let audience = if user.admin {
                Audience::Admin
            } else {
                Audience::Author
            };
            if !user.admin {
                use crate::model::JobKind::{Check, Try};
                let is_own = owner == Some(user.id) && matches!(view.kind, Try | Check);
                match self.store.problem(Some(user), view.problem.as_str()).await {
                    Ok(_) if is_own => {}
                    Ok(_) | Err(Fault::NotFound(_)) => return Err(Fault::missing("task")),
                    Err(other) => return Err(other),
                }
            }
            view.outcome = view.outcome.map(|outcome| match outcome {
                Outcome::Judged(report) => Outcome::Judged(report.shown_to(audience)),
                Outcome::Failed { message } => Outcome::Failed {
                    message: audience.judge_error(message),
                },
                other => other,
            });
            view.live = self.live(job, view.status, audience, ()).await?;
            Ok(view)
        };
        self.news(Notice::Task(id), after, look, |view| &view.live)
            .await
    }

    /// What a task that the caller has been shown was to do.
    pub async fn task_request(&self, task: &TaskView) -> Result<Work> {
        self.store.task_request(task.id).await
    }
}
