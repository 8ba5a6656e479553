//! The jury's forms on a submission's page.

use askama::Template;
use axum::extract::Request;
use protocol::SubmissionId;

use super::{JuryPage, address};
use crate::error::Result;
use crate::model::Phase;
use crate::policy::{ContestSubmissionView, Jury, VisibleContest};
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::response::{PageResult, html, redirect};

#[derive(Template)]
#[template(path = "jury/ruling.html")]
struct RulingForms<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    submission: &'a ContestSubmissionView,
}

/// The HTML of the forms, which is empty unless the viewer can still rule on this submission.
pub fn forms(
    context: &PageContext,
    within: Option<&(VisibleContest, ContestSubmissionView)>,
) -> Result<String> {
    if let Some((contest, submission)) = within
        && let Ok(jury) = contest.jury()
        && contest.phase() < Phase::Finalized
    {
        return html(&RulingForms {
            context,
            jury,
            submission,
        });
    }
    Ok(String::new())
}

pub async fn ignore(
    JuryPage(context, contest): JuryPage,
    PagePath((_, id)): PagePath<(String, SubmissionId)>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let is_ignored = form.flag("ignored") == Some(true);
    (context
        .site
        .ignore_submission(contest.jury()?, id, is_ignored, form.text("reason")))
    .await?;
    Ok(redirect(&context, &format!("/submissions/{id}")))
}
