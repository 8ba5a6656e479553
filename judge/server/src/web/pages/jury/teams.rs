//! The teams, and the jury's rulings on one. Organisers also change its name and its members here.

use askama::Template;
use axum::extract::Request;
use contest::{ScoringKind, Span};
use protocol::TeamId;

use super::{JuryPage, address, heading};
use crate::error::{Result, SiteError};
use crate::policy::{Jury, TeamView};
use crate::site::TeamUpdate;
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, form_page, page, redirect};

const RULINGS: [&str; 5] = ["guest", "disqualified", "extra_time", "minutes", "points"];

#[derive(Template)]
#[template(path = "jury/teams.html")]
struct TeamsPage<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
}

pub async fn list(JuryPage(context, contest): JuryPage) -> PageResult {
    page(&TeamsPage {
        context: &context,
        jury: contest.jury()?,
    })
}

#[derive(Template)]
#[template(path = "jury/team.html")]
struct TeamPage<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    team: TeamView,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

fn find(jury: Jury, id: TeamId) -> Result<TeamView> {
    let team = jury.teams().into_iter().find(|team| team.id == id);
    team.ok_or_else(|| SiteError::not_found("team"))
}

fn form_of(team: &TeamView) -> Form {
    let members = Vec::from_iter(team.members.iter().map(|name| name.as_str()));
    let mut form = Form::default();
    form.set("name", &team.name);
    form.set("members", members.join(", "));
    form.set_flag("guest", team.guest);
    form.set_flag("disqualified", team.disqualified);
    form.set_some(
        "extra_time",
        Some(team.extra_time).filter(|&it| it > Span::ZERO),
    );
    form.set("minutes", team.adjustment.minutes);
    form.set("points", f64::from(team.adjustment.points));
    form.remember_shown();
    form
}

/// Only what was edited, so that a form that has stood open undoes nobody else's ruling.
fn update_of(form: &Form, team: &TeamView) -> Result<TeamUpdate> {
    let edited = |name| form.is_edited(name).then_some(name);
    let flag = |name| edited(name).map(|name| form.flag(name) == Some(true));
    let mut adjustment = team.adjustment;
    if form.is_edited("minutes") {
        adjustment.minutes = form
            .parse_number("minutes", "Penalty minutes")?
            .unwrap_or(0);
    }
    if form.is_edited("points") {
        adjustment.points = form.parse_points("points")?.unwrap_or_default();
    }
    let extra_time: Option<Span> = form.parse("extra_time", "Extra time")?;
    if form.text("reason").trim().is_empty() && RULINGS.iter().any(|name| form.is_edited(name)) {
        return Err(SiteError::invalid("give a reason, for the audit log"));
    }
    Ok(TeamUpdate {
        name: edited("name")
            .and_then(|name| form.optional(name))
            .map(Into::into),
        members: (edited("members").filter(|name| form.optional(name).is_some()))
            .map(|name| form.words(name)),
        guest: flag("guest"),
        disqualified: flag("disqualified"),
        extra_time: edited("extra_time").map(|_| extra_time.unwrap_or_default()),
        adjustment: Some(adjustment).filter(|&it| it != team.adjustment),
        reason: form.text("reason").into(),
    })
}

pub async fn show(
    JuryPage(context, contest): JuryPage,
    PagePath((_, id)): PagePath<(String, TeamId)>,
) -> PageResult {
    let jury = contest.jury()?;
    let team = find(jury, id)?;
    page(&TeamPage {
        context: &context,
        jury,
        form: &form_of(&team),
        team,
        error: None,
    })
}

pub async fn change(
    JuryPage(context, contest): JuryPage,
    PagePath((_, id)): PagePath<(String, TeamId)>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let jury = contest.jury()?;
    let team = find(jury, id)?;
    let change = async {
        context
            .site
            .change_team(jury, id, update_of(&form, &team)?)
            .await?;
        Ok(address(&jury, "/teams?saved=1"))
    };
    match form.once(&context, change).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) => {
            let error = Some(&error);
            form_page(
                &TeamPage {
                    context: &context,
                    jury,
                    team,
                    form: &form,
                    error,
                },
                error,
            )
        }
    }
}
