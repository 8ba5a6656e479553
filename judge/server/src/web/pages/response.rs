//! The responses of pages: HTML, redirects and errors.

use std::sync::Arc;

use askama::Template;
use axum::http::header::{CACHE_CONTROL, LOCATION};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{Html, IntoResponse, Response};

use super::context::PageContext;
use super::format::sentence;
use crate::error::{Result, SiteError};

pub type PageResult = Result<Response, PageError>;

/// An error that the middleware renders, since that has the context for the page.
#[derive(Clone)]
pub struct PageError(pub Arc<SiteError>);

impl From<SiteError> for PageError {
    fn from(error: SiteError) -> Self {
        Self(Arc::new(error))
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        (self.0.status(), axum::Extension(self)).into_response()
    }
}

pub fn html(template: &impl Template) -> Result<String> {
    template.render().map_err(SiteError::internal)
}

pub fn page(template: &impl Template) -> PageResult {
    Ok(Html(html(template)?).into_response())
}

/// A page with a form. If it shows an error, it has that error's status.
pub fn form_page(template: &impl Template, error: Option<&SiteError>) -> PageResult {
    let page = page(template)?;
    Ok(match error {
        Some(error) => error.respond(page),
        None => page,
    })
}

/// Keeps a page that shows a secret out of every cache.
pub fn no_store(mut page: Response) -> Response {
    (page.headers_mut()).insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    page
}

/// A script cannot observe a redirect, so it gets the address in a 201 instead.
pub fn redirect(context: &PageContext, address: &str) -> Response {
    let status = if context.is_fetch {
        StatusCode::CREATED
    } else {
        StatusCode::SEE_OTHER
    };
    (status, [(LOCATION, address)]).into_response()
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    context: &'a PageContext,
    status: StatusCode,
    message: &'a str,
}

impl ErrorPage<'_> {
    fn title(&self) -> &'static str {
        match self.status {
            StatusCode::BAD_REQUEST => t!("Bad Request"),
            StatusCode::UNAUTHORIZED => t!("Unauthorized"),
            StatusCode::FORBIDDEN => t!("Forbidden"),
            StatusCode::NOT_FOUND => t!("Not Found"),
            StatusCode::METHOD_NOT_ALLOWED => t!("Method Not Allowed"),
            StatusCode::REQUEST_TIMEOUT => t!("Request Timeout"),
            StatusCode::CONFLICT => t!("Conflict"),
            StatusCode::PAYLOAD_TOO_LARGE => t!("Payload Too Large"),
            StatusCode::TOO_MANY_REQUESTS => t!("Too Many Requests"),
            StatusCode::SERVICE_UNAVAILABLE => t!("Service Unavailable"),
            StatusCode::INSUFFICIENT_STORAGE => t!("Insufficient Storage"),
            _ => t!("Error"),
        }
        .as_str()
    }
}

/// An error as a page, or as plain text for a script.
pub fn error_page(context: &PageContext, status: StatusCode, message: &str) -> Response {
    // An error page does not repeat its address, which may be a guess at a secret name.
    let mut context = context.clone();
    context.switch_target = None;
    let template = ErrorPage {
        context: &context,
        status,
        message,
    };
    match (!context.is_fetch).then(|| page(&template)) {
        Some(Ok(page)) => (status, page).into_response(),
        _ => (status, message.to_owned()).into_response(),
    }
}

/// Renders an error, or sends a visitor who must log in to do so.
pub fn error_response(context: &PageContext, error: &SiteError) -> Response {
    if matches!(error, SiteError::Unauthenticated(_)) && context.is_read_only && !context.is_fetch {
        return redirect(context, &format!("/login{}", context.return_query()));
    }
    error.respond(error_page(context, error.status(), &sentence(error)))
}

pub async fn no_such_page() -> PageError {
    SiteError::not_found("page").into()
}
