//! Asking the jury, and reading its answers and announcements.

use askama::Template;
use axum::extract::Request;

use super::{ContestHeading, ContestPage, ContestTab};
use crate::error::SiteError;
use crate::model::Phase;
use crate::policy::{ClarificationList, VisibleContest};
use crate::site::NewQuestion;
use crate::web::pages::context::PageContext;
use crate::web::pages::form::Form;
use crate::web::pages::response::{PageResult, form_page, page, redirect};

/// The fragment that a script polls.
#[derive(Template)]
#[template(path = "contest/messages.html")]
struct MessagesFragment<'a> {
    contest: &'a VisibleContest,
    list: ClarificationList,
}

#[derive(Template)]
#[template(path = "contest/clarifications.html")]
struct ClarificationsPage<'a> {
    context: &'a PageContext,
    contest: &'a VisibleContest,
    heading: ContestHeading,
    messages: MessagesFragment<'a>,
    /// A question that was refused.
    form: &'a Form,
    error: Option<&'a SiteError>,
}

fn clarifications_page(
    context: &PageContext,
    contest: &VisibleContest,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let template = ClarificationsPage {
        context,
        contest,
        heading: ContestHeading::new(contest, ContestTab::Clarifications),
        messages: MessagesFragment {
            contest,
            list: contest.clarifications(),
        },
        form,
        error,
    };
    form_page(&template, error)
}

pub async fn show(ContestPage(context, contest): ContestPage) -> PageResult {
    clarifications_page(&context, &contest, &Form::default(), None)
}

/// Long poll for the fragment.
pub async fn live(ContestPage(context, contest): ContestPage) -> PageResult {
    let after = context.query("after");
    let list = (context.site).watch_clarifications(contest.clone(), after.as_deref());
    page(&MessagesFragment {
        contest: &contest,
        list: list.await?,
    })
}

pub async fn ask(ContestPage(context, contest): ContestPage, request: Request) -> PageResult {
    contest.user()?;
    let form = Form::short(&context, request).await?;
    let question = NewQuestion {
        text: form.text("text").into(),
        problem: form.optional("problem").map(str::to_owned),
    };
    let ask = async {
        context.site.ask(&contest, question).await?;
        Ok(format!("/contests/{}/clarifications", contest.slug()))
    };
    match form.once(&context, ask).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) if context.is_fetch => Err(error.into()),
        Err(error) => clarifications_page(&context, &contest, &form, Some(&error)),
    }
}
