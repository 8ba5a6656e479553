//! Running the site: packages, settings, the queue and accounts.

use askama::Template;
use axum::extract::Request;
use problem::Size;

use super::form::{Form, Parts};
use super::reply::{Reply, form_page, onward, page, unstored};
use super::text::Words;
use super::visit::{At, ByAdmin, Visit};
use crate::fault::{Fault, Result};
use crate::model::{JobView, Page, ProblemSummary, QueueView, User, WorkerView};
use crate::site::{Admin, LARGEST_FORM, LARGEST_PACKAGE, Reading, Settings, Uploaded};

/// What came of the form that was sent.
#[derive(Default)]
struct News {
    fault: Option<Fault>,
    /// The name that was typed into a form that was refused.
    name: String,
    reading: Option<Reading>,
    uploaded: Vec<Uploaded>,
    /// A user, and their new password.
    reset: Option<(String, String)>,
}

#[derive(Template)]
#[template(path = "admin/home.html")]
struct Home<'a> {
    visit: &'a Visit,
    settings: Settings,
    list: Page<ProblemSummary>,
    news: &'a News,
}

async fn home(visit: &Visit, news: &News) -> Reply {
    let (site, next) = (&visit.site, visit.asked("next"));
    let template = Home {
        visit,
        settings: site.settings().await?,
        list: (site.problems(visit.user.as_ref(), "", next.as_deref())).await?,
        news,
    };
    form_page(&template, news.fault.as_ref())
}

/// The first page.
pub async fn show(ByAdmin(visit, _): ByAdmin) -> Reply {
    home(&visit, &News::default()).await
}

async fn take_package(
    visit: &Visit,
    admin: &Admin,
    request: Request,
    name: &mut String,
) -> Result<Vec<Uploaded>> {
    let limit = Size(LARGEST_PACKAGE.0 + LARGEST_FORM.0);
    let mut parts = Parts::open(visit, request, "the package", limit).await?;
    let mut place = None;
    while let Some(part) = parts.next().await? {
        match (part.field(), part.file()) {
            ("name", _) => *name = part.text().await?,
            ("package", Some(file)) => {
                let (_, path) = place.insert(visit.site.upload_place(file)?);
                part.save(path).await?;
            }
            _ => {}
        }
    }
    let (_folder, path) = place.ok_or_else(|| Fault::invalid("choose a package"))?;
    visit.site.upload(admin, &path, Some(name)).await
}

/// Takes a package, and goes to its task; or lists the tasks, if it holds several problems.
pub async fn upload(ByAdmin(visit, admin): ByAdmin, request: Request) -> Reply {
    let mut news = News::default();
    match take_package(&visit, &admin, request, &mut news.name).await {
        Ok(uploaded) => (news.uploaded, news.name) = (uploaded, String::new()),
        Err(fault) => news.fault = Some(fault),
    }
    match &news.uploaded[..] {
        [only] => Ok(onward(&visit, &format!("/tasks/{}", only.task))),
        _ => home(&visit, &news).await,
    }
}

/// Reads the folder of problems again.
pub async fn read_folder(ByAdmin(visit, _): ByAdmin, request: Request) -> Reply {
    Form::short(&visit, request).await?;
    let news = News {
        reading: Some(visit.site.read_folder().await?),
        ..News::default()
    };
    home(&visit, &news).await
}

/// Opens or closes signing up.
pub async fn change_settings(ByAdmin(visit, admin): ByAdmin, request: Request) -> Reply {
    let sign_up = Form::short(&visit, request).await?.text("sign_up") == "open";
    (visit.site.change_settings(&admin, Settings { sign_up })).await?;
    Ok(onward(&visit, "/admin"))
}

#[derive(Template)]
#[template(path = "parts/queue.html")]
struct Queue {
    queue: QueueView,
}

impl Queue {
    async fn load(visit: &Visit) -> Result<Self> {
        let queue = visit.site.store.queue().await?;
        Ok(Self { queue })
    }

    fn work_of(&self, worker: &WorkerView) -> Vec<&JobView> {
        let is_its = |job: &&JobView| {
            job.worker.as_ref() == Some(&worker.name)
                && job.instance.as_ref() == Some(&worker.offer.instance)
        };
        self.queue.running.iter().filter(is_its).collect()
    }

    fn workers_alive(&self) -> usize {
        self.queue.workers.iter().filter(|one| one.alive).count()
    }
}

#[derive(Template)]
#[template(path = "admin/queue.html")]
struct QueuePage<'a> {
    visit: &'a Visit,
    queue: Queue,
}

/// The queue and the workers.
pub async fn queue(ByAdmin(visit, _): ByAdmin) -> Reply {
    page(&QueuePage {
        queue: Queue::load(&visit).await?,
        visit: &visit,
    })
}

/// The part of that page that changes.
pub async fn live_queue(ByAdmin(visit, _): ByAdmin) -> Reply {
    page(&Queue::load(&visit).await?)
}

#[derive(Template)]
#[template(path = "admin/users.html")]
struct Users<'a> {
    visit: &'a Visit,
    list: Page<User>,
    news: &'a News,
}

async fn users_page(visit: &Visit, admin: &Admin, news: &News) -> Reply {
    let next = visit.asked("next");
    let list = visit.site.users(admin, next.as_deref()).await?;
    form_page(&Users { visit, list, news }, news.fault.as_ref()).map(unstored)
}

/// The accounts.
pub async fn users(ByAdmin(visit, admin): ByAdmin) -> Reply {
    users_page(&visit, &admin, &News::default()).await
}

/// Makes an account.
pub async fn add_user(ByAdmin(visit, admin): ByAdmin, request: Request) -> Reply {
    let form = Form::short(&visit, request).await?;
    let (name, password) = (form.text("name"), form.text("password"));
    let Err(fault) = visit.site.add_user(&admin, name, password).await else {
        return Ok(onward(&visit, "/admin/users?added=1"));
    };
    let news = News {
        fault: Some(fault),
        name: name.into(),
        ..News::default()
    };
    users_page(&visit, &admin, &news).await
}

/// Gives a user a new password, and shows it this once.
pub async fn reset_password(
    ByAdmin(visit, admin): ByAdmin,
    At(name): At<String>,
    request: Request,
) -> Reply {
    Form::short(&visit, request).await?;
    let password = visit.site.reset_password(&admin, &name).await?;
    let news = News {
        reset: Some((name, password)),
        ..News::default()
    };
    users_page(&visit, &admin, &news).await
}
