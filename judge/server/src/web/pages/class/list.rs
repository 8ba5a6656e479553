//! A user's classes, joining and creating one, and what is due in all of them.

use askama::Template;
use axum::extract::Request;

use super::{Deadline, Standing, percent};
use crate::error::{Result, SiteError};
use crate::model::User;
use crate::policy::VisibleClass;
use crate::site::{ClassJoinRequest, DueAssignment, NewClass};
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::UserPage;
use crate::web::pages::form::Form;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, form_page, html, redirect};

#[derive(Template)]
#[template(path = "class/list.html")]
struct ClassListPage<'a> {
    context: &'a PageContext,
    classes: Vec<VisibleClass>,
    may_add: bool,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

async fn list_page(
    context: &PageContext,
    user: &User,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let template = ClassListPage {
        context,
        classes: context.site.classes(user).await?,
        may_add: context.site.may_add_classes(user).await?,
        form,
        error,
    };
    form_page(&template, error)
}

pub async fn show(UserPage(context, user): UserPage) -> PageResult {
    list_page(&context, &user, &Form::default(), None).await
}

pub async fn add(UserPage(context, user): UserPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    let class = NewClass {
        id: form.text("id").into(),
        title: Some(form.text("title").into()),
        teachers: form.words("teachers"),
    };
    let add = async {
        let slug = context.site.add_class(&user, class).await?;
        Ok(format!("/classes/{slug}/members?created=1"))
    };
    match form.once(&context, add).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) => list_page(&context, &user, &form, Some(&error)).await,
    }
}

pub async fn join(UserPage(context, user): UserPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    let request = ClassJoinRequest {
        code: form.text("code").into(),
        display_name: Some(form.text("display_name").into()),
        student_id: Some(form.text("student_id").into()),
    };
    match context.site.join_class(&user, request).await {
        Ok(slug) => Ok(redirect(&context, &format!("/classes/{slug}"))),
        Err(error) => list_page(&context, &user, &form, Some(&error)).await,
    }
}

#[derive(Template)]
#[template(path = "class/due.html")]
struct DueList {
    assignments: Vec<DueAssignment>,
}

/// The HTML of what the viewer has to hand in, which is empty if there is nothing.
pub async fn due(context: &PageContext) -> Result<String> {
    let Some(user) = &context.user else {
        return Ok(String::new());
    };
    let assignments = context.site.due_assignments(user).await?;
    html(&DueList { assignments })
}
