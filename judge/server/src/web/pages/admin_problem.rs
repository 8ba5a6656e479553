//! The admins' page for one problem.

use askama::Template;
use axum::extract::Request;
use problem::Size;
use protocol::{Slug, Subtask};

use super::background_job::headline;
use super::context::PageContext;
use super::extract::{AdminPage, PagePath};
use super::form::{Form, with_final_newline};
use super::format::{Label, subtask_label};
use super::response::{PageResult, form_page, redirect};
use super::result_panel::Headline;
use crate::error::{Result, SiteError};
use crate::model::{DisclosureOverrides, ProblemChange, VersionSummary};
use crate::policy::{Admin, BackgroundJobView, ProblemSummary};
use crate::site::{MAX_FORM_SIZE, MAX_TEST_SIZE, NewTest};
use crate::web::files;

/// Room for an input and an answer, and for the form's overhead.
const MAX_BODY_SIZE: Size = Size(2 * MAX_TEST_SIZE.0 + MAX_FORM_SIZE.0);

#[derive(Template)]
#[template(path = "admin/problem.html")]
struct ProblemAdminPage<'a> {
    context: &'a PageContext,
    problem: ProblemSummary,
    overrides: DisclosureOverrides,
    groups: Vec<Subtask>,
    versions: Vec<VersionSummary>,
    tasks: Vec<BackgroundJobView>,
    queued: Option<usize>,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

impl ProblemAdminPage<'_> {
    fn headline(&self, job: &BackgroundJobView) -> Option<Headline> {
        job.outcome.as_ref().map(headline)
    }
}

async fn render(
    context: &PageContext,
    admin: &Admin,
    slug: &Slug,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let history = context.site.history(admin, slug.as_str()).await?;
    let mut groups = Vec::new();
    if history.problem.current_version.is_some() {
        let problem = context.site.problem(admin.viewer(), slug.as_str()).await?;
        groups.clone_from(&problem.metadata().judging.groups);
    }
    let template = ProblemAdminPage {
        overrides: history.overrides,
        groups,
        context,
        problem: history.problem,
        versions: history.versions,
        tasks: history.tasks,
        queued: context.parse_query("queued").unwrap_or_default(),
        form,
        error,
    };
    form_page(&template, error)
}

fn address(slug: &Slug) -> String {
    format!("/admin/problems/{}", slug.url_encoded())
}

/// Runs a form's action once, and redirects to the address that it gives, or shows its error.
pub async fn apply(
    context: &PageContext,
    admin: &Admin,
    slug: &Slug,
    form: &Form,
    action: impl Future<Output = Result<String>>,
) -> PageResult {
    match form.once(context, action).await {
        Ok(address) => Ok(redirect(context, &address)),
        Err(error) => render(context, admin, slug, &Form::default(), Some(&error)).await,
    }
}

pub async fn show(
    AdminPage(context, admin): AdminPage,
    PagePath(slug): PagePath<Slug>,
) -> PageResult {
    render(&context, &admin, &slug, &Form::default(), None).await
}

/// Applies those of a problem's settings that the form has.
pub async fn change(
    AdminPage(context, admin): AdminPage,
    PagePath(slug): PagePath<Slug>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let version = form.optional("version").map(str::parse).transpose();
    let inheritable = |name| form.optional(name).map(|_| form.flag(name));
    let change = ProblemChange {
        hidden: form.flag("hidden"),
        version: version.map_err(|_| SiteError::not_found("version"))?,
        name: form.optional("name").map(Into::into),
        login_required: form.flag("login_required"),
        secret_figures: form
            .optional("secret_figures")
            .map(|value| value.parse().ok()),
        reference_answers: inheritable("reference_answers"),
        failing_inputs: inheritable("failing_inputs"),
    };
    let action = async {
        let slug = context
            .site
            .change_problem(&admin, slug.as_str(), &change)
            .await?;
        let query = if change.name.is_some() {
            "?saved=1"
        } else {
            ""
        };
        Ok(address(&slug) + query)
    };
    apply(&context, &admin, &slug, &form, action).await
}

pub async fn rejudge(
    AdminPage(context, admin): AdminPage,
    PagePath(slug): PagePath<Slug>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let action = async {
        let queued = context.site.rejudge(&admin, slug.as_str(), None).await?;
        Ok(format!("{}?queued={queued}", address(&slug)))
    };
    apply(&context, &admin, &slug, &form, action).await
}

pub async fn delete(
    AdminPage(context, admin): AdminPage,
    PagePath(slug): PagePath<Slug>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let action = async {
        form.require_confirmation(slug.as_str())?;
        context
            .site
            .delete_problem(&admin, slug.as_str(), true)
            .await?;
        Ok("/admin?deleted=1".into())
    };
    apply(&context, &admin, &slug, &form, action).await
}

pub async fn download_version(
    AdminPage(context, admin): AdminPage,
    PagePath((slug, number)): PagePath<(String, u32)>,
) -> PageResult {
    Ok(files::version(&context.site, &admin, &slug, number).await?)
}

pub async fn delete_version(
    AdminPage(context, admin): AdminPage,
    PagePath((slug, number)): PagePath<(Slug, u32)>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let action = async {
        context
            .site
            .delete_version(&admin, slug.as_str(), number)
            .await?;
        Ok(address(&slug))
    };
    apply(&context, &admin, &slug, &form, action).await
}

/// The file that was chosen for a field, or else what was typed into it.
fn contents(form: &mut Form, field: &str) -> Option<Vec<u8>> {
    let file = form.take_files(&format!("{field}_file")).pop();
    let typed = Some(form.text(field)).filter(|text| !text.trim().is_empty());
    (file.map(|file| file.bytes)).or_else(|| Some(with_final_newline(typed?).into()))
}

pub async fn add_test(
    AdminPage(context, admin): AdminPage,
    PagePath(slug): PagePath<Slug>,
    request: Request,
) -> PageResult {
    let mut form = Form::read(&context, request, MAX_BODY_SIZE).await?;
    let identity = form.identity(&context)?;
    let input = contents(&mut form, "input");
    let answer = contents(&mut form, "answer");
    let add = async {
        let test = NewTest {
            input: input.ok_or_else(|| SiteError::invalid("type an input, or choose its file"))?,
            answer,
            name: Some(form.text("name").into()),
            sample: !form.text("sample").is_empty(),
            group: Some(form.text("group").into()),
        };
        let id = context.site.add_test(&admin, slug.as_str(), test).await?;
        Ok(format!("/tasks/{id}"))
    };
    match identity.once(&context, add).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) if context.is_fetch => Err(error.into()),
        Err(error) => render(&context, &admin, &slug, &form, Some(&error)).await,
    }
}
