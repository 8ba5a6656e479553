//! The kinds of answer: a page, a way onward, or a refusal.

use std::sync::Arc;

use askama::Template;
use axum::http::header::{CACHE_CONTROL, LOCATION};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{Html, IntoResponse, Response};

use super::text::sentence;
use super::visit::Visit;
use crate::fault::{Fault, Result};

/// What a handler gives.
pub type Reply = Result<Response, Refusal>;

/// A fault on its way to [`explain`], which knows whom to draw the page for.
#[derive(Clone)]
pub struct Refusal(pub Arc<Fault>);

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self(Arc::new(fault))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0.status(), axum::Extension(self)).into_response()
    }
}

/// A template, filled in.
pub fn html(template: &impl Template) -> Result<String> {
    (template.render()).map_err(|error| Fault::Unavailable(error.into()))
}

/// A page, or a part of one.
pub fn page(template: &impl Template) -> Reply {
    Ok(Html(html(template)?).into_response())
}

/// A page with a form, which has the status of the fault that it tells of, if there is one.
pub fn form_page(template: &impl Template, fault: Option<&Fault>) -> Reply {
    let page = page(template)?;
    Ok(match fault {
        Some(fault) => fault.respond(page),
        None => page,
    })
}

/// Keeps a page that shows a secret out of every cache.
pub fn unstored(mut page: Response) -> Response {
    (page.headers_mut()).insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    page
}

/// Sends the browser on. A script is only told the address, since it could not see a redirect.
pub fn onward(visit: &Visit, address: &str) -> Response {
    let status = match visit.by_script {
        true => StatusCode::CREATED,
        false => StatusCode::SEE_OTHER,
    };
    (status, [(LOCATION, address)]).into_response()
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    visit: &'a Visit,
    status: StatusCode,
    message: &'a str,
}

fn error_page(visit: &Visit, status: StatusCode, message: &str) -> Response {
    let template = ErrorPage {
        visit,
        status,
        message,
    };
    let page = (!visit.by_script).then(|| page(&template).ok()).flatten();
    (
        status,
        page.unwrap_or_else(|| message.to_owned().into_response()),
    )
        .into_response()
}

/// Tells of a fault: in a page, or to a script in plain text.
pub fn explain(visit: &Visit, fault: &Fault) -> Response {
    if matches!(fault, Fault::Unauthenticated(_)) && visit.is_reading && !visit.by_script {
        return onward(visit, &format!("/login{}", visit.way_back()));
    }
    fault.respond(error_page(visit, fault.status(), &sentence(fault)))
}

/// Answers for an address that has no route.
pub async fn no_such_page() -> Refusal {
    Fault::missing("page").into()
}

/// Answers for a route that does not take this method.
pub async fn wrong_method(visit: Visit) -> Response {
    let message = "This address cannot be used in that way.";
    error_page(&visit, StatusCode::METHOD_NOT_ALLOWED, message)
}
