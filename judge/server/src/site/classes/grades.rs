//! The gradebook, extensions, grades that are set by hand, and what is due.

use contest::{Points, Span};
use protocol::Slug;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::{Result, SiteError, blocking};
use crate::model::{
    ClassMember, Event, ManualGrade, Person, Team, TeamChange, Timestamp, User, present,
};
use crate::policy::{
    AssignmentView, BoardQuery, Grade, Gradebook, GradedAssignment, MemberView, Teacher,
    VisibleClass, VisibleContest,
};
use crate::site::Site;
use crate::site::contests::{parse_reason, require_not_finalized};

/// A change to one student's assignment. What is left out stays.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GradeChange {
    /// The grade, instead of what the submissions earn. Null goes back to that.
    #[serde(deserialize_with = "present")]
    pub score: Option<Option<Points>>,
    /// How much later the student's deadline is, with its lateness tiers. `0s` takes it back.
    pub extension: Option<Span>,
    /// Required for a grade. The student sees it.
    pub reason: String,
}

/// An assignment that a student can still hand in, or that has yet to open.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DueAssignment {
    pub class: Slug,
    pub class_title: String,
    pub assignment: AssignmentView,
    /// The student's own deadline, and the time from which nothing counts.
    pub due: Option<Timestamp>,
    pub end: Option<Timestamp>,
    pub grade: Grade,
}

impl Site {
    /// Gives a student the team of one that an assignment knows them as.
    pub(in crate::site) async fn enrol(
        &self,
        assignment: &Slug,
        student: Person,
        name: &str,
    ) -> Result<()> {
        let enrol = self.store.change_contest(assignment, None, |contest, _| {
            let team = Team::new(contest.next_team_id(), name.into(), vec![student.clone()]);
            Ok(Vec::from_iter(
                contest
                    .team_of(student.id)
                    .is_none()
                    .then_some(Event::TeamAdded(team)),
            ))
        });
        enrol.await
    }

    async fn max_score(&self, contest: &VisibleContest) -> Result<Option<Points>> {
        let mut total = contest.shows_problems().then_some(Points::ZERO);
        for problem in contest.problems() {
            let mut max = problem.points;
            if max.is_none() {
                max = match self.contest_problem(contest, problem.label.as_str()).await {
                    Ok(problem) if problem.metadata().judging.scored && contest.gives_points() => {
                        problem.metadata().judging.max_score.map(Points::from)
                    }
                    Ok(_) => Some(Points::PASS),
                    Err(SiteError::NotFound(_) | SiteError::Conflict(_)) => None,
                    Err(other) => return Err(other),
                };
            }
            total = total.zip(max).map(|(total, max)| total + max);
        }
        Ok(total)
    }

    async fn graded(&self, contest: VisibleContest) -> Result<GradedAssignment> {
        Ok(GradedAssignment {
            board: self.board(&contest, BoardQuery::default()).await?,
            max_score: self.max_score(&contest).await?,
            contest,
        })
    }

    pub async fn assignments(&self, class: &VisibleClass) -> Result<Vec<VisibleContest>> {
        let mut contests = Vec::new();
        for slug in self.store.assignments(class.id()).await? {
            contests.extend(self.contest_if_visible(class.viewer(), &slug).await?);
        }
        Ok(contests)
    }

    /// With `only_own`, this has the assignments and at most the viewer's row.
    pub async fn gradebook(&self, class: &VisibleClass, only_own: bool) -> Result<Gradebook> {
        let mut graded = Vec::new();
        for contest in self.assignments(class).await? {
            graded.push(self.graded(contest).await?);
        }
        let members = self.store.class_members(class.slug()).await?;
        let class = class.clone();
        blocking(move || class.gradebook(graded, members, only_own)).await
    }

    /// An assignment with one cell of its gradebook, if that has a row for the member.
    async fn grade_of(
        &self,
        contest: &VisibleContest,
        member: Option<ClassMember>,
    ) -> Result<(AssignmentView, Option<Grade>)> {
        let graded = self.graded(contest.clone()).await?;
        let assignment = graded.view();
        let grade = contest.class().zip(member).and_then(|(class, member)| {
            let mut book = class.gradebook(vec![graded], vec![member], false);
            book.students.pop()?.grades.pop()
        });
        Ok((assignment, grade))
    }

    /// An assignment, with the viewer's grade if they are a student of its class.
    pub async fn own_grade(
        &self,
        contest: &VisibleContest,
    ) -> Result<(AssignmentView, Option<Grade>)> {
        let user = contest.user()?;
        let is_student = contest.class().is_some_and(VisibleClass::is_student);
        let own = is_student.then(|| ClassMember::new(user.id, user.name.clone()));
        self.grade_of(contest, own).await
    }

    pub async fn student_grade(
        &self,
        teacher: Teacher<'_>,
        contest: &VisibleContest,
        name: &str,
    ) -> Result<(MemberView, AssignmentView, Grade)> {
        let student = self.class_member(teacher, name).await?;
        let (assignment, grade) = self.grade_of(contest, Some(student.clone())).await?;
        let grade = grade.ok_or_else(|| SiteError::not_found("student"))?;
        Ok((teacher.member(student), assignment, grade))
    }

    /// The assignments that a user has submitted to as a student, also in classes that they have left.
    pub async fn submitted_assignments(&self, user: &User) -> Result<Vec<VisibleContest>> {
        let mut contests = Vec::new();
        for slug in self.store.contests_of(user.id).await? {
            contests.extend(self.contest_if_visible(user.into(), &slug).await?);
        }
        contests.retain(|it| it.is_assignment() && it.has_own_submissions());
        contests.sort_by_key(|it| std::cmp::Reverse(it.id()));
        Ok(contests)
    }

    /// What a student has to do in all of their classes, the earliest deadline first.
    pub async fn due_assignments(&self, user: &User) -> Result<Vec<DueAssignment>> {
        let mut all = Vec::new();
        for record in self
            .store
            .classes(crate::policy::Viewer::from(user).scope(), false)
            .await?
        {
            let class = VisibleClass::new(user.into(), record)?;
            if !class.is_student() {
                continue;
            }
            for contest in self.assignments(&class).await? {
                let end = contest.own_team().and_then(|team| team.end);
                if end.is_some_and(|end| end <= contest.now()) {
                    continue;
                }
                let (assignment, grade) = self.own_grade(&contest).await?;
                all.push(DueAssignment {
                    class: class.slug().clone(),
                    class_title: class.title().into(),
                    due: end.map(|end| end - assignment.late.grace()),
                    end,
                    assignment,
                    grade: grade.unwrap_or_default(),
                });
            }
        }
        all.sort_by_key(|it| (it.due.is_none(), it.due));
        Ok(all)
    }

    /// One of a class's assignments.
    pub async fn assignment(&self, class: &VisibleClass, id: &str) -> Result<VisibleContest> {
        let contest = self.contest(class.viewer(), id).await?;
        let is_its = contest.class().is_some_and(|own| own.id() == class.id());
        is_its
            .then_some(contest)
            .ok_or_else(|| SiteError::not_found("contest"))
    }

    pub async fn change_grade(
        &self,
        teacher: Teacher<'_>,
        assignment: &str,
        name: &str,
        change: GradeChange,
    ) -> Result<()> {
        let contest = self.assignment(teacher.class(), assignment).await?;
        let student = self.class_member(teacher, name).await?;
        let reason = parse_reason(&change.reason)?;
        if student.teacher {
            return Err(SiteError::not_found("student"));
        }
        if let Some(Some(score)) = change.score {
            if reason.is_empty() {
                return Err(SiteError::invalid("give a reason for the grade"));
            }
            if score < Points::ZERO {
                return Err(SiteError::invalid("a grade is not negative"));
            }
        }
        let person = Person {
            id: student.user_id,
            name: student.name.clone(),
        };
        self.enrol(contest.slug(), person, student.shown_name())
            .await?;
        self.change_as(contest.jury()?, |contest, _| {
            let team = contest
                .team_of(student.user_id)
                .ok_or_else(|| SiteError::not_found("student"))?;
            let mut events = Vec::new();
            if let extra_time @ Some(_) = change.extension.filter(|&it| it != team.extra_time) {
                let change = TeamChange {
                    extra_time,
                    ..TeamChange::default()
                };
                events.push(Event::TeamChanged {
                    team: team.id,
                    change,
                    reason: reason.clone(),
                });
            }
            let grade = change
                .score
                .map(|score| score.map(|score| ManualGrade { score, reason }));
            if let Some(grade) = grade.filter(|grade| *grade != team.manual_grade) {
                events.push(Event::Graded {
                    team: team.id,
                    grade,
                });
            }
            require_not_finalized(contest).map(|()| events)
        })
        .await
    }
}
