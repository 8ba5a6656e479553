//! The list of contests, and a contest's first page: its problems, its rules, and taking part.

use askama::Template;
use axum::extract::Request;
use contest::{Registration, ScoringKind, Span, TestFeedback};

use super::heading::phase_tone;
use super::{ContestHeading, ContestPage, ContestTab};
use crate::error::{Result, SiteError};
use crate::model::{Page, Phase};
use crate::policy::{ClarificationView, ContestSummary, ContestView, VisibleContest};
use crate::site::JoinRequest;
use crate::web::pages::class::{Deadline, assignment};
use crate::web::pages::context::PageContext;
use crate::web::pages::form::Form;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, form_page, page, redirect};

const LATEST_ANNOUNCEMENTS: usize = 3;

#[derive(Template)]
#[template(path = "contest/list.html")]
struct ContestListPage<'a> {
    context: &'a PageContext,
    list: Page<ContestSummary>,
}

pub async fn list(context: PageContext) -> PageResult {
    let next = context.query("next");
    let list = context.site.contests(context.viewer(), next.as_deref());
    page(&ContestListPage {
        list: list.await?,
        context: &context,
    })
}

#[derive(Template)]
#[template(path = "contest/overview.html")]
struct OverviewPage<'a> {
    context: &'a PageContext,
    contest: &'a VisibleContest,
    heading: ContestHeading,
    view: ContestView,
    announcements: Vec<ClarificationView>,
    /// What was typed into a form that was refused.
    form: &'a Form,
    error: Option<&'a SiteError>,
}

impl OverviewPage<'_> {
    fn is_open(&self) -> bool {
        self.view.summary.phase <= Phase::Running
    }

    /// Whether to offer leaving. The site has the last word on it.
    fn offers_leaving(&self) -> bool {
        self.view.team.as_ref().is_some_and(|team| {
            let has_begun = self.view.problems.iter().any(|problem| problem.tried)
                || (self.view.window.is_some() && team.start.is_some());
            let is_voluntary = self.view.summary.registration != Registration::Closed;
            team.r#virtual || (self.is_open() && is_voluntary && !has_begun && !team.disqualified)
        })
    }

    fn language_names(&self) -> Option<String> {
        let ids = self.view.languages.as_ref()?.iter();
        let names: Vec<_> = ids.map(|id| self.context.language(id.as_str())).collect();
        Some(names.join(", "))
    }
}

async fn overview_page(
    context: &PageContext,
    contest: &VisibleContest,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let messages = contest.clarifications().items.into_iter();
    let announcements = messages.filter(|it| it.from.is_none() && it.to.is_none());
    let announcements = announcements.take(LATEST_ANNOUNCEMENTS).collect();
    if let Some(deadline) = Deadline::of(contest) {
        return assignment::page(context, contest, deadline, announcements, error).await;
    }
    let template = OverviewPage {
        context,
        contest,
        heading: ContestHeading::new(contest, ContestTab::Overview),
        view: context.site.contest_view(contest).await?,
        announcements,
        form,
        error,
    };
    form_page(&template, error)
}

pub async fn show(ContestPage(context, contest): ContestPage) -> PageResult {
    overview_page(&context, &contest, &Form::default(), None).await
}

/// Reads one of the page's forms. Nothing is read from a visitor.
async fn read_form(ContestPage(context, contest): &ContestPage, request: Request) -> Result<Form> {
    contest.user()?;
    Form::short(context, request).await
}

/// Makes a form's change, and shows the page again.
async fn change(
    ContestPage(context, contest): &ContestPage,
    form: &Form,
    action: impl Future<Output = Result<()>>,
) -> PageResult {
    let action = async {
        action
            .await
            .map(|()| format!("/contests/{}", contest.slug()))
    };
    match form.once(context, action).await {
        Ok(address) => Ok(redirect(context, &address)),
        Err(error) => overview_page(context, contest, form, Some(&error)).await,
    }
}

pub async fn join(page: ContestPage, request: Request) -> PageResult {
    let form = read_form(&page, request).await?;
    let field = |name| form.optional(name).map(str::to_owned);
    let request = JoinRequest {
        code: field("code"),
        team: field("team"),
        invite: field("invite"),
        guest: form.flag("guest") == Some(true),
    };
    change(&page, &form, page.0.site.join_contest(&page.1, request)).await
}

pub async fn leave(page: ContestPage, request: Request) -> PageResult {
    let form = read_form(&page, request).await?;
    change(&page, &form, page.0.site.leave_contest(&page.1)).await
}

/// Starts a window or a virtual participation.
pub async fn start(page: ContestPage, request: Request) -> PageResult {
    let form = read_form(&page, request).await?;
    change(&page, &form, page.0.site.start_participation(&page.1)).await
}
