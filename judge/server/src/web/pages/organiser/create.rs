//! The admins' list of contests, and the form for a new one.

use askama::Template;
use axum::extract::Request;
use contest::{Settings, Span};

use super::settings_form::{SettingsFields, form_of, settings_of, wants_more_rows};
use crate::error::SiteError;
use crate::model::Page;
use crate::policy::ContestSummary;
use crate::web::pages::contest::heading::phase_tone;
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::AdminPage;
use crate::web::pages::form::Form;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, form_page, page, redirect};

const USUAL_DURATION: Span = Span::from_minutes(5 * 60);

#[derive(Template)]
#[template(path = "organiser/list.html")]
struct ListPage<'a> {
    context: &'a PageContext,
    list: Page<ContestSummary>,
}

pub async fn list(AdminPage(context, admin): AdminPage) -> PageResult {
    let next = context.query("next");
    let list = context
        .site
        .contests(admin.viewer(), next.as_deref())
        .await?;
    page(&ListPage {
        context: &context,
        list,
    })
}

#[derive(Template)]
#[template(path = "organiser/new.html")]
struct NewContestPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    fields: SettingsFields<'a>,
    error: Option<&'a SiteError>,
}

async fn new_page(context: &PageContext, form: &Form, error: Option<&SiteError>) -> PageResult {
    let fields = SettingsFields::load(context, form).await?;
    form_page(
        &NewContestPage {
            context,
            form,
            fields,
            error,
        },
        error,
    )
}

pub async fn show(AdminPage(context, _): AdminPage) -> PageResult {
    let defaults = Settings::new(String::new(), Vec::new(), USUAL_DURATION);
    new_page(&context, &form_of(&defaults), None).await
}

pub async fn add(AdminPage(context, admin): AdminPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    if wants_more_rows(&form) {
        return new_page(&context, &form, None).await;
    }
    let add = async {
        let settings = Settings {
            id: Some(form.text("id").trim().into()),
            ..settings_of(&form)?
        };
        let slug = context.site.add_contest(admin.user(), settings).await?;
        Ok(format!("/admin/contests/{slug}?created=1"))
    };
    match form.once(&context, add).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) => new_page(&context, &form, Some(&error)).await,
    }
}
