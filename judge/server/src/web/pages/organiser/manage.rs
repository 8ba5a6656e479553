//! The organisers' page of a contest: its steps, its jury, its settings, and deleting it.

use askama::Template;
use axum::extract::Request;
use contest::{Registration, Settings};

use super::settings_form::{SettingsFields, form_of, patch_of, wants_more_rows};
use super::{OrganiserPage, address, heading};
use crate::error::{Result, SiteError};
use crate::model::{Phase, Unfinished};
use crate::policy::{ProblemSummary, VisibleContest};
use crate::site::ContestAction;
use crate::web::pages::context::PageContext;
use crate::web::pages::form::Form;
use crate::web::pages::response::{PageResult, form_page, redirect};

#[derive(Template)]
#[template(path = "organiser/manage.html")]
struct ManagePage<'a> {
    context: &'a PageContext,
    contest: &'a VisibleContest,
    settings: Settings,
    fields: SettingsFields<'a>,
    /// The problems that have no version yet.
    unready: Vec<ProblemSummary>,
    unfinished: Unfinished,
    /// Whether the contest has ended for every team.
    is_over: bool,
    is_thawed: bool,
    jury_names: &'a str,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

impl ManagePage<'_> {
    fn can_finalize(&self) -> bool {
        let Unfinished {
            unjudged,
            judge_errors,
            questions,
            rejudge,
        } = self.unfinished;
        self.is_over && unjudged + judge_errors + questions == 0 && !rejudge
    }
}

/// `form` is the one that was sent, whose fields stand in for the stored values.
async fn manage_page(
    context: &PageContext,
    contest: &VisibleContest,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let organiser = contest.organiser()?;
    let state = organiser.jury().state();
    let settings = context.site.contest_settings(organiser).await?;
    let stored = form_of(&settings);
    let is_settings = form.optional("title").is_some();
    let jury = Vec::from_iter(state.jury.iter().map(|member| member.name.as_str())).join(", ");
    let template = ManagePage {
        context,
        contest,
        settings,
        fields: SettingsFields::load(context, if is_settings { form } else { &stored }).await?,
        unready: context.site.unready_problems(organiser).await?,
        unfinished: organiser.jury().unfinished(),
        is_over: state.is_over(contest.now()),
        is_thawed: state.thawed_at.is_some(),
        jury_names: form.optional("jury").unwrap_or(&jury),
        form,
        error,
    };
    form_page(&template, error)
}

pub async fn show(OrganiserPage(context, contest): OrganiserPage) -> PageResult {
    manage_page(&context, &contest, &Form::default(), None).await
}

/// Runs a form's action, and then goes to `next`.
async fn finish(
    context: &PageContext,
    contest: &VisibleContest,
    form: &Form,
    next: String,
    action: impl Future<Output = Result<()>>,
) -> PageResult {
    match form
        .once(context, async { action.await.map(|()| next) })
        .await
    {
        Ok(address) => Ok(redirect(context, &address)),
        Err(error) => manage_page(context, contest, form, Some(&error)).await,
    }
}

pub async fn save(OrganiserPage(context, contest): OrganiserPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    if wants_more_rows(&form) {
        return manage_page(&context, &contest, &form, None).await;
    }
    let save = async {
        context
            .site
            .change_contest(contest.organiser()?, patch_of(&form)?)
            .await
    };
    finish(
        &context,
        &contest,
        &form,
        address(&contest, "?saved=1"),
        save,
    )
    .await
}

fn action_of(form: &Form) -> Result<ContestAction> {
    let action = match form.text("step") {
        "start" => ContestAction::Start,
        "extend" => {
            let missing = || SiteError::invalid("say how much longer the contest is to be");
            ContestAction::Extend(form.parse("by", "Extension")?.ok_or_else(missing)?)
        }
        "freeze" => ContestAction::Freeze,
        "thaw" => ContestAction::Thaw,
        "finalize" => ContestAction::Finalize,
        "reopen" => ContestAction::Reopen,
        "publish" => ContestAction::Publish,
        _ => return Err(SiteError::invalid("choose a step")),
    };
    // What these show cannot be made unseen.
    let is_final = matches!(
        action,
        ContestAction::Start | ContestAction::Thaw | ContestAction::Publish
    );
    if is_final && form.flag("confirmed") != Some(true) {
        return Err(SiteError::invalid(
            "this cannot be undone, so tick its box to confirm it",
        ));
    }
    Ok(action)
}

pub async fn take_step(
    OrganiserPage(context, contest): OrganiserPage,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let step = async {
        context
            .site
            .advance_contest(contest.organiser()?, action_of(&form)?)
            .await
    };
    finish(
        &context,
        &contest,
        &form,
        address(&contest, "?done=1"),
        step,
    )
    .await
}

pub async fn name_jury(
    OrganiserPage(context, contest): OrganiserPage,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let names = form.words("jury");
    let name = context.site.name_jury(contest.organiser()?, &names);
    finish(
        &context,
        &contest,
        &form,
        address(&contest, "?named=1"),
        name,
    )
    .await
}

pub async fn delete(
    OrganiserPage(context, contest): OrganiserPage,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let delete = async {
        form.require_confirmation(contest.slug().as_str())?;
        context
            .site
            .delete_contest(contest.organiser()?, true)
            .await
    };
    let list = if context.is_admin() {
        "/admin/contests?deleted=1"
    } else {
        "/contests"
    };
    finish(&context, &contest, &form, list.into(), delete).await
}
