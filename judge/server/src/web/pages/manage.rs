//! What an admin does with one problem.

use askama::Template;
use axum::extract::Request;
use problem::Size;

use super::form::{Form, with_last_newline};
use super::reply::{Reply, form_page, onward};
use super::task::headline;
use super::text::Words;
use super::visit::{At, ByAdmin, Visit};
use crate::fault::Fault;
use crate::model::{ProblemSummary, Slug, TaskView, VersionSummary};
use crate::site::{Admin, LARGEST_FORM, LARGEST_TEST, NewTest};

/// Room for an input and an answer, with the form's own lines.
const LARGEST: Size = Size(2 * LARGEST_TEST.0 + LARGEST_FORM.0);

#[derive(Template)]
#[template(path = "admin/problem.html")]
struct Manage<'a> {
    visit: &'a Visit,
    problem: ProblemSummary,
    versions: Vec<VersionSummary>,
    tasks: Vec<TaskView>,
    queued: Option<usize>,
    form: &'a Form,
    fault: Option<&'a Fault>,
}

impl TaskView {
    fn headline(&self) -> Option<super::result::Headline> {
        self.outcome.as_ref().map(headline)
    }
}

async fn manage(
    visit: &Visit,
    admin: &Admin,
    slug: &Slug,
    form: &Form,
    fault: Option<&Fault>,
) -> Reply {
    let (problem, versions, tasks) = visit.site.history(admin, slug.as_str()).await?;
    let template = Manage {
        visit,
        problem,
        versions,
        tasks,
        queued: visit.asked_for("queued").unwrap_or_default(),
        form,
        fault,
    };
    form_page(&template, fault)
}

fn back(visit: &Visit, slug: &Slug, query: &str) -> Reply {
    let address = format!("/admin/problems/{}{query}", slug.in_url());
    Ok(onward(visit, &address))
}

/// The page.
pub async fn show(ByAdmin(visit, admin): ByAdmin, At(slug): At<Slug>) -> Reply {
    manage(&visit, &admin, &slug, &Form::default(), None).await
}

/// Hides or shows the problem.
pub async fn set_hidden(
    ByAdmin(visit, admin): ByAdmin,
    At(slug): At<Slug>,
    request: Request,
) -> Reply {
    let hidden = Form::short(&visit, request).await?.text("hidden") != "no";
    visit.site.set_hidden(&admin, slug.as_str(), hidden).await?;
    back(&visit, &slug, "")
}

/// Makes a version the current one.
pub async fn choose(ByAdmin(visit, admin): ByAdmin, At(slug): At<Slug>, request: Request) -> Reply {
    let number = Form::short(&visit, request).await?.text("version").parse();
    let number = number.map_err(|_| Fault::missing("version"))?;
    (visit.site.choose_version(&admin, slug.as_str(), number)).await?;
    back(&visit, &slug, "")
}

/// Has all of its submissions judged again.
pub async fn rejudge(
    ByAdmin(visit, admin): ByAdmin,
    At(slug): At<Slug>,
    request: Request,
) -> Reply {
    Form::short(&visit, request).await?;
    let queued = visit.site.rejudge_problem(&admin, slug.as_str()).await?;
    back(&visit, &slug, &format!("?queued={queued}"))
}

/// The file that was chosen for a field, or else what was typed into it.
fn contents(form: &mut Form, field: &str) -> Option<Vec<u8>> {
    let file = form.take_files(&format!("{field}_file")).pop();
    let typed = Some(form.text(field)).filter(|text| !text.trim().is_empty());
    (file.map(|file| file.bytes)).or_else(|| Some(with_last_newline(typed?).into()))
}

/// Starts the task that adds a test.
pub async fn add_test(
    ByAdmin(visit, admin): ByAdmin,
    At(slug): At<Slug>,
    request: Request,
) -> Reply {
    let mut form = Form::read(&visit, request, LARGEST).await?;
    let started = match contents(&mut form, "input") {
        Some(input) => {
            let test = NewTest {
                input,
                answer: contents(&mut form, "answer"),
                name: Some(form.text("name").into()),
                sample: !form.text("sample").is_empty(),
            };
            visit.site.add_test(&admin, slug.as_str(), test).await
        }
        None => Err(Fault::invalid("type an input, or choose its file")),
    };
    match started {
        Ok(id) => Ok(onward(&visit, &format!("/tasks/{id}"))),
        Err(fault) => manage(&visit, &admin, &slug, &form, Some(&fault)).await,
    }
}
