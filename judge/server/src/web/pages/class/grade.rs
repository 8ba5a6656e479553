//! One student's assignment, where a teacher gives an extension or sets the grade by hand.

use askama::Template;
use axum::extract::Request;
use protocol::{Slug, UserName};

use super::{Deadline, TeacherPage, address, percent};
use crate::error::{Result, SiteError};
use crate::policy::{
    AssignmentView, ContestSubmissionView, ContestView, Grade, MemberView, VisibleClass,
    VisibleContest,
};
use crate::site::GradeChange;
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, form_page, html, redirect};

type GradePath = PagePath<(String, String, String)>;

pub(super) fn address_of(class: &VisibleClass, assignment: &Slug, name: &UserName) -> String {
    let rest = format!("/gradebook/{assignment}/{}", name.url_encoded());
    address(class, &rest)
}

fn form_of(grade: &Grade) -> Form {
    let mut form = Form::default();
    form.set_some("extension", grade.extension);
    let manual = grade.score.filter(|_| grade.reason.is_some());
    form.set_some("score", manual.map(f64::from));
    form.set_some("reason", grade.reason.as_ref());
    form.remember_shown();
    form
}

/// Only what was edited, so that a form that has stood open undoes no other teacher's change.
fn change_of(form: &Form) -> Result<GradeChange> {
    let score = form.parse_points("score")?;
    let is_graded = form.is_edited("score") || (score.is_some() && form.is_edited("reason"));
    let extension = form.parse("extension", "Extension")?.unwrap_or_default();
    Ok(GradeChange {
        score: is_graded.then_some(score),
        extension: form.is_edited("extension").then_some(extension),
        reason: form.text("reason").into(),
    })
}

#[derive(Template)]
#[template(path = "class/grade-form.html")]
struct GradeForm<'a> {
    context: &'a PageContext,
    class: &'a VisibleClass,
    student: MemberView,
    assignment: AssignmentView,
    grade: Grade,
    form: Form,
}

impl<'a> GradeForm<'a> {
    async fn load(
        context: &'a PageContext,
        class: &'a VisibleClass,
        contest: &VisibleContest,
        name: &str,
    ) -> Result<Self> {
        let graded = context.site.student_grade(class.teacher()?, contest, name);
        let (student, assignment, grade) = graded.await?;
        Ok(Self {
            context,
            class,
            form: form_of(&grade),
            student,
            assignment,
            grade,
        })
    }

    fn address(&self) -> String {
        address_of(self.class, &self.assignment.id, &self.student.name)
    }
}

/// The HTML of the form for a submission's page. It is empty unless the viewer teaches its author.
pub async fn form_for_submission(
    context: &PageContext,
    within: Option<&(VisibleContest, ContestSubmissionView)>,
) -> Result<String> {
    if let Some((contest, submission)) = within
        && let Some(class) = contest.class().filter(|class| class.is_teacher())
    {
        return match GradeForm::load(context, class, contest, submission.user.as_str()).await {
            Err(SiteError::NotFound(_)) => Ok(String::new()),
            form => html(&form?),
        };
    }
    Ok(String::new())
}

#[derive(Template)]
#[template(path = "class/grade.html")]
struct GradePage<'a> {
    context: &'a PageContext,
    class: &'a VisibleClass,
    view: ContestView,
    editor: GradeForm<'a>,
    /// The address of the list of the student's submissions, unless they never opened the assignment.
    submissions: Option<String>,
    error: Option<&'a SiteError>,
}

async fn grade_page(
    TeacherPage(context, class): &TeacherPage,
    id: &str,
    name: &str,
    refused: Option<(Form, SiteError)>,
) -> PageResult {
    let contest = context.site.assignment(class, id).await?;
    let mut editor = GradeForm::load(context, class, &contest, name).await?;
    let (sent, error) = refused.unzip();
    editor.form = sent.unwrap_or(editor.form);
    let mut teams = contest.jury()?.teams().into_iter();
    let team = teams.find(|team| team.members.contains(&editor.student.name));
    let list = |team| format!("/contests/{}/submissions?team={team}", contest.slug());
    let template = GradePage {
        context,
        class,
        view: context.site.contest_view(&contest).await?,
        editor,
        submissions: team.map(|team| list(team.id)),
        error: error.as_ref(),
    };
    form_page(&template, error.as_ref())
}

pub async fn show(page: TeacherPage, PagePath((_, id, name)): GradePath) -> PageResult {
    grade_page(&page, &id, &name, None).await
}

pub async fn change(
    page: TeacherPage,
    PagePath((_, id, name)): GradePath,
    request: Request,
) -> PageResult {
    let TeacherPage(context, class) = &page;
    let form = Form::short(context, request).await?;
    let change = async {
        let change = change_of(&form)?;
        (context
            .site
            .change_grade(class.teacher()?, &id, &name, change))
        .await?;
        Ok(format!("{}?saved=1", context.path()))
    };
    let outcome = form.once(context, change).await;
    match outcome {
        Ok(address) => Ok(redirect(context, &address)),
        Err(error) => grade_page(&page, &id, &name, Some((form, error))).await,
    }
}
