//! The rules themselves: from a viewer and a record to what the viewer gets of it.

use contest::TestFeedback;
use protocol::{JobKind, ProblemKind, Slug, UserId};

use super::VisibleContest;
use crate::error::{Result, SiteError};
use crate::model::{
    BackgroundJobRecord, ProblemRecord, ProblemVisibility, SecretFigures, SubmissionRecord, User,
};

/// Whoever makes a request: a user, or a visitor who is not logged in.
#[derive(Clone, Copy, Debug)]
pub struct Viewer<'a> {
    user: Option<&'a User>,
    /// The contest that has a say in what the request is about.
    pub(super) contest: Option<&'a VisibleContest>,
}

impl<'a> Viewer<'a> {
    pub fn within(self, contest: Option<&'a VisibleContest>) -> Self {
        Self { contest, ..self }
    }

    pub(super) fn user(self) -> Option<&'a User> {
        self.user
    }

    pub fn is_admin(self) -> bool {
        self.user.is_some_and(|user| user.admin)
    }

    pub(super) fn is(self, user: UserId) -> bool {
        self.user.is_some_and(|viewer| viewer.id == user)
    }

    /// The problems whose rows the viewer's lists include. A property test checks that this agrees
    /// with the rules for a single problem and a single submission.
    pub fn scope(self) -> Scope {
        Scope {
            user: self.user.map(|user| user.id),
            includes_hidden: self.is_admin(),
            includes_login_only: self.user.is_some(),
            includes_own_hidden: false,
        }
    }

    /// The problems that a profile lists. Hidden ones count for nobody, whoever reads it.
    pub fn profile_scope(self) -> Scope {
        Scope {
            includes_hidden: false,
            ..self.scope()
        }
    }

    /// Only admins learn that an account is disabled.
    pub fn public_account(self, user: User) -> User {
        let disabled = user.disabled && self.is_admin();
        User { disabled, ..user }
    }

    /// Turns a visitor away from what is only for those who have logged in.
    pub fn require_login(self, is_required: bool) -> Result<()> {
        if is_required && self.user.is_none() {
            return Err(SiteError::Unauthenticated("log in first"));
        }
        Ok(())
    }

    /// To a viewer who may not see a problem, neither it nor its `noun` exists.
    pub(super) fn require_problem(self, problem: ProblemVisibility, noun: &str) -> Result<()> {
        if !self.sees_problem(problem) {
            return Err(SiteError::not_found(noun));
        }
        self.require_login(problem.login_required)
    }

    fn sees_problem(self, problem: ProblemVisibility) -> bool {
        let is_open = !problem.hidden || self.contest.is_some_and(|it| it.opens(problem));
        self.is_admin() || (is_open && problem.current_version.is_some())
    }

    pub(super) fn problem_access(
        self,
        problem: ProblemVisibility,
        kind: ProblemKind,
    ) -> ProblemAccess {
        // The inputs of an output-only problem are public, so a trial run or a check there would
        // be a submission that does not count.
        ProblemAccess {
            trial_runs: kind != ProblemKind::OutputOnly || self.is_admin(),
            reference_answers: self.is_admin()
                || (problem.disclosure.reference_answers
                    && self.contest.is_none_or(VisibleContest::answers_own_input)),
        }
    }

    /// To a viewer who may not see a submission, it does not exist.
    pub(super) fn submission_access(
        self,
        submission: &SubmissionRecord,
    ) -> Result<SubmissionAccess> {
        let visibility = submission.visibility;
        if submission.withheld {
            return self.withheld_submission_access(submission);
        }
        let source = self.is_admin() || self.is(submission.author_id);
        if !source {
            self.require_problem(visibility, "submission")?;
        }
        let problem = self.sees_problem(visibility);
        Ok(SubmissionAccess {
            feedback: if source && problem {
                self.own_feedback()
            } else {
                Feedback::Verdicts
            },
            figures: if self.is_admin() {
                SecretFigures::Shown
            } else {
                visibility.disclosure.secret_figures
            },
            problem,
            failing_input: self.is_admin()
                || (source && problem && visibility.disclosure.failing_inputs),
            source,
            worker: self.is_admin(),
            secret_tests: TestFeedback::Tests,
        })
    }

    /// Until a contest is published, a submission to it exists only for its team and the jury.
    fn withheld_submission_access(self, submission: &SubmissionRecord) -> Result<SubmissionAccess> {
        let contest = self
            .contest
            .filter(|it| Some(it.slug()) == submission.contest.as_ref());
        let is_jury = self.is_admin() || contest.is_some_and(VisibleContest::is_jury);
        let jury = SubmissionAccess {
            feedback: Feedback::Everything,
            figures: SecretFigures::Shown,
            problem: true,
            failing_input: self.is_admin(),
            source: true,
            worker: self.is_admin(),
            secret_tests: TestFeedback::Tests,
        };
        match contest {
            Some(contest) if is_jury && contest.yields(submission.visibility) => {
                Ok(SubmissionAccess {
                    feedback: Feedback::Samples,
                    figures: SecretFigures::Hidden,
                    ..jury
                })
            }
            _ if is_jury => Ok(jury),
            Some(contest)
                if contest.owns(submission.id, submission.author_id)
                    && contest.opens_tests(submission.visibility) =>
            {
                let problem = self.sees_problem(submission.visibility);
                Ok(SubmissionAccess {
                    feedback: Feedback::Tests,
                    problem,
                    ..jury
                })
            }
            Some(contest) if contest.owns(submission.id, submission.author_id) => {
                Ok(SubmissionAccess {
                    feedback: Feedback::Samples,
                    figures: if contest.shows_figures() {
                        submission.visibility.disclosure.secret_figures
                    } else {
                        SecretFigures::Hidden
                    },
                    problem: self.sees_problem(submission.visibility),
                    secret_tests: contest.team_feedback(),
                    ..jury
                })
            }
            _ => Err(SiteError::not_found("submission")),
        }
    }

    /// Users see their own trial runs, checks and searches, and admins see every job.
    pub(super) fn background_job_feedback(self, job: &BackgroundJobRecord) -> Result<Feedback> {
        let is_for_users = match job.kind {
            JobKind::Try | JobKind::Check | JobKind::Inspect => true,
            JobKind::Search => job.visibility.disclosure.failing_inputs,
            JobKind::Judge | JobKind::Prepare | JobKind::AddTest => false,
            JobKind::Harden | JobKind::Similarity => false,
        };
        let is_own = is_for_users && job.owner.is_some_and(|owner| self.is(owner));
        if self.is_admin() || (is_own && self.sees_problem(job.visibility)) {
            Ok(self.own_feedback())
        } else {
            Err(SiteError::not_found("task"))
        }
    }

    fn own_feedback(self) -> Feedback {
        if self.is_admin() {
            Feedback::Everything
        } else {
            Feedback::Samples
        }
    }
}

impl<'a> From<Option<&'a User>> for Viewer<'a> {
    fn from(user: Option<&'a User>) -> Self {
        Self {
            user,
            contest: None,
        }
    }
}

impl<'a> From<&'a User> for Viewer<'a> {
    fn from(user: &'a User) -> Self {
        Some(user).into()
    }
}

/// Proof that a user is an admin. Every operation for admins takes one.
#[derive(Clone, Debug)]
pub struct Admin(User);

impl Admin {
    pub fn new(user: User) -> Result<Self> {
        if !Viewer::from(&user).is_admin() {
            return Err(SiteError::Forbidden("only an admin may do this"));
        }
        Ok(Self(user))
    }

    pub fn user(&self) -> &User {
        &self.0
    }

    pub fn viewer(&self) -> Viewer<'_> {
        self.user().into()
    }
}

/// What a query for a list may return. The store turns it into SQL, and never sees a viewer.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    user: Option<UserId>,
    includes_hidden: bool,
    includes_login_only: bool,
    includes_own_hidden: bool,
}

impl Scope {
    /// The problems that count for the ranking, whoever reads it.
    pub const RANKING: Self = Self {
        user: None,
        includes_hidden: false,
        includes_login_only: true,
        includes_own_hidden: false,
    };

    /// This scope, with or without the user's own submissions to hidden problems.
    pub fn with_own_hidden(self, includes_own_hidden: bool) -> Self {
        Self {
            includes_own_hidden,
            ..self
        }
    }

    /// The user whose submissions are included even if their problem is hidden.
    pub fn hidden_author(self) -> Option<UserId> {
        self.user.filter(|_| self.includes_own_hidden)
    }

    /// The user whose progress a list of problems shows.
    pub fn user(self) -> Option<UserId> {
        self.user
    }

    /// Whether hidden problems, and those without a version, are included.
    pub fn includes_hidden(self) -> bool {
        self.includes_hidden
    }

    pub fn includes_login_only(self) -> bool {
        self.includes_login_only
    }
}

/// How much of a result a viewer gets. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feedback {
    /// Verdicts, scores, times and memory. No message is shown, since one may quote the source.
    Verdicts,
    /// The compiler's message, and the messages and outputs of samples.
    Samples,
    /// The names, messages and data of secret tests.
    Tests,
    /// The causes of judge errors, and what checkers say to the jury alone.
    Everything,
}

/// What a viewer who sees a problem may do besides reading it and submitting to it.
#[derive(Clone, Copy, Debug)]
pub struct ProblemAccess {
    /// Running a program, or checking an output, without submitting it.
    pub trial_runs: bool,
    /// Having the reference solution answer the input of such a run.
    pub reference_answers: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SubmissionAccess {
    pub feedback: Feedback,
    pub figures: SecretFigures,
    /// Whether the viewer sees the problem. Authors keep their submissions to a hidden one.
    pub problem: bool,
    /// Asking for a small input that the submission fails.
    pub failing_input: bool,
    /// The submitted files and their names.
    pub source: bool,
    /// The name of the worker that judged the submission.
    pub worker: bool,
    /// How much a contest tells about the secret tests.
    pub secret_tests: TestFeedback,
}

/// A record from the store. Anyone can wrap one, but only the policy can read it.
#[derive(Clone)]
pub struct Restricted<T>(pub(super) T);

impl<T> From<T> for Restricted<T> {
    fn from(record: T) -> Self {
        Self(record)
    }
}

// A record says which contest has to be loaded before the policy can decide on it.

impl Restricted<SubmissionRecord> {
    pub fn withholding_contest(&self) -> Option<&Slug> {
        self.0.contest.as_ref().filter(|_| self.0.withheld)
    }
}

impl Restricted<ProblemRecord> {
    pub fn visibility(&self) -> ProblemVisibility {
        self.0.visibility
    }
}

impl Restricted<BackgroundJobRecord> {
    pub fn visibility(&self) -> ProblemVisibility {
        self.0.visibility
    }
}

/// Each view has a private field of this type, so that other modules cannot construct one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sealed;
