//! Registering teams, one by one or from a roster, and the slips with their passwords.

use askama::Template;
use axum::extract::Request;
use protocol::TeamId;

use super::{OrganiserPage, address, heading};
use crate::error::{Result, SiteError};
use crate::policy::{Jury, VisibleContest};
use crate::site::{MAX_ROSTER_SIZE, NewTeam, RosterAccounts, RosterOutcome};
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, form_page, no_store, page, redirect};
use crate::web::pages::roster::RosterUpload;

#[derive(Template)]
#[template(path = "organiser/teams.html")]
struct TeamsPage<'a> {
    context: &'a PageContext,
    contest: &'a VisibleContest,
    jury: Jury<'a>,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

fn teams_page(
    context: &PageContext,
    contest: &VisibleContest,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let jury = contest.jury()?;
    form_page(
        &TeamsPage {
            context,
            contest,
            jury,
            form,
            error,
        },
        error,
    )
}

pub async fn list(OrganiserPage(context, contest): OrganiserPage) -> PageResult {
    teams_page(&context, &contest, &Form::default(), None)
}

pub async fn add(OrganiserPage(context, contest): OrganiserPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    let team = NewTeam {
        name: Some(form.text("name").into()),
        members: form.words("members"),
        guest: form.flag("guest") == Some(true),
    };
    match context
        .site
        .add_teams(contest.organiser()?, vec![team])
        .await
    {
        Ok(_) => Ok(redirect(&context, &address(&contest, "/teams?added=1"))),
        Err(error) => teams_page(&context, &contest, &form, Some(&error)),
    }
}

pub async fn remove(
    OrganiserPage(context, contest): OrganiserPage,
    PagePath((_, team)): PagePath<(String, TeamId)>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let remove = async {
        context.site.remove_team(contest.organiser()?, team).await?;
        Ok(address(&contest, "/teams?removed=1"))
    };
    match form.once(&context, remove).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) => teams_page(&context, &contest, &form, Some(&error)),
    }
}

#[derive(Template)]
#[template(path = "organiser/slips.html")]
struct SlipsPage<'a> {
    context: &'a PageContext,
    contest: &'a VisibleContest,
    accounts: RosterAccounts,
    outcome: RosterOutcome,
}

async fn import<'a>(
    context: &'a PageContext,
    contest: &'a VisibleContest,
    form: &mut Form,
) -> Result<SlipsPage<'a>> {
    let upload = RosterUpload::take(context, form)?;
    let plan = upload.plan()?;
    let register = context.site.register_roster(contest.organiser()?, &plan);
    let outcome = upload.once(context, register).await?;
    let accounts = plan.accounts(&outcome.added);
    Ok(SlipsPage {
        context,
        contest,
        accounts,
        outcome,
    })
}

pub async fn upload(
    OrganiserPage(context, contest): OrganiserPage,
    request: Request,
) -> PageResult {
    let mut form = RosterUpload::read_form(&context, request).await?;
    match import(&context, &contest, &mut form).await {
        Ok(slips) => page(&slips).map(no_store),
        Err(error) => teams_page(&context, &contest, &form, Some(&error)),
    }
}
