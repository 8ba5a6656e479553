//! Who may see and do what in a contest. A [`VisibleContest`] is a contest, a viewer and a moment.

mod audit;
mod boards;
mod clarifications;
mod clics;
mod jury;
mod overview;
mod similarity;
mod submissions;

use contest::{Period, TestFeedback};
use protocol::{ContestId, ProblemId, Slug, TeamId, UserId};

pub use self::clics::{ClicsObjects, ClicsView, ContestFeed, FeedCursor, listed_contest};
pub use self::similarity::{SimilarPairView, SimilarityView};
pub use audit::{AuditAction, AuditEntry};
pub use boards::{Board, BoardKey, BoardPage, BoardProblem, BoardQuery, ROWS_PER_PAGE};
pub use clarifications::{ClarificationList, ClarificationView};
pub use jury::{BalloonView, RankChange, RejudgeView, VerdictChange};
pub use overview::{ContestProblemView, ContestSummary, ContestView, ProblemProgress, TeamView};
pub use submissions::{ContestSubmissionFilter, ContestSubmissionView};

use super::VisibleClass;
use super::access::{Restricted, Viewer};
use crate::error::{Result, SiteError};
use crate::model::{
    Contest, ContestProblem, ContestSnapshot, Phase, ProblemVisibility, Team, Timestamp, User,
};

/// Each role includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Public,
    Jury,
    Organiser,
}

#[derive(Clone, Debug)]
pub struct VisibleContest {
    snapshot: ContestSnapshot,
    user: Option<User>,
    role: Role,
    class: Option<VisibleClass>,
}

impl VisibleContest {
    /// `class` is the contest's, if it has one and the viewer sees that.
    pub fn new(
        viewer: Viewer,
        Restricted(snapshot): Restricted<ContestSnapshot>,
        class: Option<VisibleClass>,
    ) -> Result<Self> {
        let user = viewer.user().cloned();
        let state = &snapshot.contest;
        let role = if viewer.is_admin() || class.as_ref().is_some_and(VisibleClass::is_teacher) {
            Role::Organiser
        } else if state.jury.iter().any(|member| viewer.is(member.id)) {
            Role::Jury
        } else {
            Role::Public
        };
        let contest = Self {
            snapshot,
            user,
            role,
            class,
        };
        // Former students still reach their submissions.
        let is_known = contest.is_jury() || contest.class.is_some() || contest.team().is_some();
        if contest.is_assignment() && !is_known {
            return Err(SiteError::not_found("contest"));
        }
        Ok(contest)
    }

    pub(super) fn state(&self) -> &Contest {
        &self.snapshot.contest
    }

    pub fn is_assignment(&self) -> bool {
        self.state().settings.class.is_some()
    }

    /// The class of an assignment, unless the viewer is not in it.
    pub fn class(&self) -> Option<&VisibleClass> {
        self.class.as_ref()
    }

    fn is_former_student(&self) -> bool {
        self.is_assignment() && !self.class().is_some_and(VisibleClass::is_student)
    }

    /// Whether the viewer may know other teams' names and results.
    pub fn shows_other_teams(&self) -> bool {
        !self.is_assignment()
            || self.is_jury()
            || self.class().is_some_and(VisibleClass::shows_grades)
    }

    /// Whether problems earn their own points, and are not just solved or not.
    pub fn gives_points(&self) -> bool {
        self.state().settings.scoring != contest::ScoringKind::Icpc
    }

    /// Empty until the viewer may see them.
    pub fn problems(&self) -> &[ContestProblem] {
        if self.shows_problems() {
            &self.state().problems
        } else {
            &[]
        }
    }

    /// Whether the jury has no claim to a problem's tests. A teacher can assign any visible problem,
    /// which must not open the tests of a contest that an admin makes with it.
    pub fn yields(&self, problem: ProblemVisibility) -> bool {
        self.is_assignment() && problem.contested && !self.viewer().is_admin()
    }

    /// Tests stay secret while anyone has time left, here or in another contest with the problem.
    pub(super) fn opens_tests(&self, problem: ProblemVisibility) -> bool {
        self.state().settings.open_tests && self.state().is_over(self.now()) && !problem.awaited
    }

    pub fn id(&self) -> ContestId {
        self.state().id
    }

    pub fn slug(&self) -> &Slug {
        &self.state().slug
    }

    /// For the store alone. Its changes would tell when a frozen submission was judged.
    pub(crate) fn last_event(&self) -> u64 {
        self.state().last_event
    }

    pub fn title(&self) -> &str {
        &self.state().settings.title
    }

    pub fn now(&self) -> Timestamp {
        self.snapshot.now
    }

    /// An instant of this server, by the contest's clock.
    pub fn time_of(&self, instant: std::time::Instant) -> Timestamp {
        self.snapshot.time_of(instant)
    }

    pub fn phase(&self) -> Phase {
        self.state().phase(self.now())
    }

    /// Whether the public board is frozen now.
    pub fn is_frozen(&self) -> bool {
        self.state().frozen_since(self.now()).is_some()
    }

    /// The viewer, with what this contest lets them see of its problems and submissions.
    pub fn viewer(&self) -> Viewer<'_> {
        Viewer::from(self.user.as_ref()).within(Some(self))
    }

    pub fn user(&self) -> Result<&User> {
        (self.user.as_ref()).ok_or(SiteError::Unauthenticated("log in first"))
    }

    pub fn is_jury(&self) -> bool {
        self.role >= Role::Jury
    }

    pub fn is_organiser(&self) -> bool {
        self.role == Role::Organiser
    }

    pub fn jury(&self) -> Result<Jury<'_>> {
        let user = self.user()?;
        let jury = self.is_jury().then_some(Jury {
            contest: self,
            user,
        });
        jury.ok_or(SiteError::Forbidden("only the contest's jury may do this"))
    }

    pub fn organiser(&self) -> Result<Organiser<'_>> {
        let user = self.user()?;
        let organiser = self.is_organiser().then_some(Organiser(Jury {
            contest: self,
            user,
        }));
        organiser.ok_or(SiteError::Forbidden(
            "only the contest's organisers may do this",
        ))
    }

    /// The viewer's own team, which may know all that is recorded about it.
    pub fn team(&self) -> Option<&Team> {
        self.state().team_of(self.user.as_ref()?.id)
    }

    fn is_own(&self, team: Option<TeamId>) -> bool {
        team.is_some() && self.team().map(|own| own.id) == team
    }

    /// The period of the viewer's team, once it has begun.
    fn started_period(&self) -> Option<Period> {
        (self.state().period(self.team()?)).filter(|period| period.start <= self.now())
    }

    /// Whether the clock of the viewer's team is running.
    pub fn is_competing(&self) -> bool {
        !self.is_former_student()
            && self
                .started_period()
                .is_some_and(|it| it.contains(self.now()))
    }

    /// Whether the viewer's team has pressed Start, and still has time.
    pub fn is_in_window(&self) -> bool {
        self.state().settings.window.is_some() && self.is_competing()
    }

    /// With windows, those who have not pressed Start must not learn the problems from anyone.
    pub fn shows_problems(&self) -> bool {
        let is_public = match self.state().settings.window {
            None => self.phase() > Phase::Upcoming,
            Some(_) => self.state().is_over(self.now()),
        };
        self.is_jury() || is_public || self.started_period().is_some()
    }

    /// Whether the contest shows a problem that practice does not. Once it is over, it keeps a later
    /// contest's problem from all who have not seen it here.
    pub(super) fn opens(&self, problem: ProblemVisibility) -> bool {
        let knows_it = self.is_jury() || self.team().is_some();
        let gives_way = problem.awaited && !knows_it && self.state().is_over(self.now());
        self.phase() < Phase::Published && !gives_way && self.problem_by_id(problem.id).is_some()
    }

    /// Before the start, no label is known to exist.
    pub fn problem(&self, label: &str) -> Result<&ContestProblem> {
        let problem = self
            .state()
            .problem_labelled(label)
            .filter(|_| self.shows_problems());
        problem.ok_or_else(|| SiteError::not_found("problem"))
    }

    pub fn problem_by_id(&self, id: ProblemId) -> Option<&ContestProblem> {
        self.state().problem(id).filter(|_| self.shows_problems())
    }

    pub fn allows_language(&self, language: &problem::LanguageId) -> bool {
        self.state().settings.allows(language)
    }

    /// Whether the contest lets the reference solution answer the viewer's own input.
    pub(super) fn answers_own_input(&self) -> bool {
        self.is_jury() || self.state().settings.own_input || self.phase() == Phase::Published
    }

    /// The team for which the viewer submits now. The jury submits for none.
    pub fn submitting_team(&self) -> Result<Option<&Team>> {
        self.user()?;
        let refusal = match self.team() {
            _ if self.is_former_student() && self.is_jury() => return Ok(None),
            _ if self.is_former_student() => "you are no longer in the class",
            Some(team) if team.is_disqualified => "your team is disqualified",
            Some(team) if self.started_period().is_some() => return Ok(Some(team)),
            _ if self.is_jury() => return Ok(None),
            _ if self.phase() == Phase::Upcoming => "the contest has not started",
            Some(_) if self.phase() == Phase::Running => "press Start first",
            _ if self.phase() == Phase::Running => "join the contest first",
            _ => "the contest is over",
        };
        Err(SiteError::Forbidden(refusal))
    }

    /// What a team learns about the secret tests of its own submissions.
    pub(super) fn team_feedback(&self) -> TestFeedback {
        match self.state().settings.test_feedback() {
            TestFeedback::None if self.state().thawed_at.is_some() => TestFeedback::Verdict,
            feedback => feedback,
        }
    }

    pub(super) fn shows_figures(&self) -> bool {
        self.state().settings.figures
    }

    /// Whether a submission is the viewer's or their team's.
    pub(super) fn owns(&self, id: protocol::SubmissionId, author: UserId) -> bool {
        let team = self
            .state()
            .submission(id)
            .and_then(|submission| submission.team);
        self.viewer().is(author) || self.is_own(team)
    }
}

impl Restricted<ContestSnapshot> {
    /// The class that has to be loaded before the policy can decide on the contest.
    pub fn class(&self) -> Option<&str> {
        self.0.contest.settings.class.as_deref()
    }
}

/// Proof that a user is in a contest's jury, which sees everything as it happens.
#[derive(Clone, Copy, Debug)]
pub struct Jury<'a> {
    contest: &'a VisibleContest,
    user: &'a User,
}

impl<'a> Jury<'a> {
    pub fn user(self) -> &'a User {
        self.user
    }

    pub fn contest(self) -> &'a VisibleContest {
        self.contest
    }

    pub fn state(self) -> &'a Contest {
        self.contest.state()
    }
}

/// Proof that a user may change a contest's settings, teams and jury.
#[derive(Clone, Copy, Debug)]
pub struct Organiser<'a>(Jury<'a>);

impl<'a> Organiser<'a> {
    pub fn jury(self) -> Jury<'a> {
        self.0
    }
}
