//! An assignment's first page, which stands in for a contest's overview.

use askama::Template;
use contest::{ScoringKind, TestFeedback};

use super::{Deadline, percent};
use crate::error::SiteError;
use crate::model::Phase;
use crate::policy::{AssignmentView, ClarificationView, ContestView, Grade, VisibleContest};
use crate::web::pages::contest::{ContestHeading, ContestTab};
use crate::web::pages::context::PageContext;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, form_page};

#[derive(Template)]
#[template(path = "class/assignment.html")]
struct AssignmentPage<'a> {
    context: &'a PageContext,
    contest: &'a VisibleContest,
    view: ContestView,
    assignment: AssignmentView,
    /// The viewer's own, if they are a student of the class.
    own: Option<Grade>,
    deadline: Deadline,
    announcements: Vec<ClarificationView>,
    error: Option<&'a SiteError>,
}

pub async fn page(
    context: &PageContext,
    contest: &VisibleContest,
    deadline: Deadline,
    announcements: Vec<ClarificationView>,
    error: Option<&SiteError>,
) -> PageResult {
    let (assignment, own) = context.site.own_grade(contest).await?;
    let template = AssignmentPage {
        context,
        contest,
        view: context.site.contest_view(contest).await?,
        assignment,
        own,
        deadline,
        announcements,
        error,
    };
    form_page(&template, error)
}
