//! Registering teams, one by one or from a roster, and the slips with their passwords.

use askama::Template;
use axum::extract::Request;
use contest::Roster;
use problem::Size;
use protocol::TeamId;

use super::{OrganiserPage, address, heading};
use crate::error::{Result, SiteError};
use crate::policy::{Jury, VisibleContest};
use crate::site::{
    AccountPlan, MAX_FORM_SIZE, MAX_ROSTER_SIZE, NewTeam, RosterAccounts, RosterOutcome,
};
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, form_page, no_store, page, redirect};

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

/// The passwords are derived from the form and the session, so a reload shows the same slips
/// although none is stored.
async fn import<'a>(
    context: &'a PageContext,
    contest: &'a VisibleContest,
    form: &mut Form,
) -> Result<SlipsPage<'a>> {
    let identity = form.identity(context)?;
    let file = form.take_files("roster").pop();
    let file = file.ok_or_else(|| SiteError::invalid("choose a CSV file"))?;
    let roster = Roster::read(&file.name, &file.bytes)?;
    let plan = AccountPlan::new(&roster, &identity.secret(64))?;
    let register = async {
        let outcome = context.site.register_roster(contest.organiser()?, &plan);
        Ok(serde_json::json!(outcome.await?).to_string())
    };
    let outcome = identity.once(context, register).await?;
    let outcome: RosterOutcome = serde_json::from_str(&outcome).map_err(SiteError::internal)?;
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
    let limit = Size(MAX_ROSTER_SIZE.0 + MAX_FORM_SIZE.0);
    let mut form = Form::read(&context, request, limit).await?;
    match import(&context, &contest, &mut form).await {
        Ok(slips) => page(&slips).map(no_store),
        Err(error) => teams_page(&context, &contest, &form, Some(&error)),
    }
}
