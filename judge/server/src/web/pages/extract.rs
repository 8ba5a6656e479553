//! The pages' middleware and extractors.

use axum::extract::{FromRequestParts, Path, Request, State};
use axum::http::header::VARY;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use serde::de::DeserializeOwned;

use super::context::PageContext;
use super::response::{PageError, error_page, error_response};
use crate::error::SiteError;
use crate::model::User;
use crate::policy::Admin;
use crate::web::AppState;
use crate::web::body::BodyAccount;

/// Gives a handler its [`PageContext`] and its locale, and renders the handler's error as a page.
pub async fn with_context(State(site): AppState, request: Request, next: Next) -> Response {
    let context = PageContext::new(site, &request);
    let mut response = context.locale.scope(handle(context, request, next)).await;
    let vary = HeaderValue::from_static("Accept-Language, Cookie");
    response.headers_mut().append(VARY, vary);
    response
}

async fn handle(mut context: PageContext, mut request: Request, next: Next) -> Response {
    if let Err(error) = context.authenticate(request.headers()).await {
        return error_response(&context, &error);
    }
    // Every other form needs a user, and answers a visitor in its own way.
    let is_always_open = matches!(context.path(), "/login" | "/signup" | "/language");
    if context.is_read_only
        && !is_always_open
        && let Err(error) = context.site.admit(context.viewer()).await
    {
        return error_response(&context, &error);
    }
    if let Some(user) = &context.user {
        BodyAccount::charge_to(request.extensions(), user.id);
    }
    request.extensions_mut().insert(context.clone());
    let response = next.run(request).await;
    match response.extensions().get::<PageError>() {
        Some(error) => error_response(&context, &error.0),
        None => response,
    }
}

pub async fn wrong_method(context: PageContext) -> Response {
    let message = t!("This address cannot be used in that way.").as_str();
    error_page(&context, StatusCode::METHOD_NOT_ALLOWED, message)
}

impl<S: Sync> FromRequestParts<S> for PageContext {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, PageError> {
        let context = parts.extensions.remove();
        Ok(context.ok_or_else(|| SiteError::not_found("page"))?)
    }
}

/// The context of a page that requires a logged-in user.
pub struct UserPage(pub PageContext, pub User);

impl<S: Sync> FromRequestParts<S> for UserPage {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, PageError> {
        let context = PageContext::from_request_parts(parts, state).await?;
        let user = (context.user.clone()).ok_or(SiteError::Unauthenticated("log in first"))?;
        Ok(Self(context, user))
    }
}

/// The context of a page that requires an admin.
pub struct AdminPage(pub PageContext, pub Admin);

impl<S: Sync> FromRequestParts<S> for AdminPage {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, PageError> {
        let UserPage(context, user) = UserPage::from_request_parts(parts, state).await?;
        Ok(Self(context, Admin::new(user)?))
    }
}

/// The path's parameters. Malformed ones give a 404.
pub struct PagePath<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for PagePath<T> {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, PageError> {
        match Path::from_request_parts(parts, state).await {
            Ok(Path(value)) => Ok(Self(value)),
            Err(_) => Err(SiteError::not_found("page").into()),
        }
    }
}
