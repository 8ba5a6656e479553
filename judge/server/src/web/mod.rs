//! HTTP: the pages, the JSON API, and what they share.

mod api;
mod body;
mod clics;
mod files;
mod highlight;
mod listen;
mod middleware;
mod pages;
mod spreadsheet;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::get;

pub use self::clics::clics_routes;
pub use listen::listen;
pub use pages::page_routes;

use crate::error::{Result, SiteError};
use crate::site::Site;

type AppState = State<Arc<Site>>;

fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .nest("/api", api::router())
        .merge(self::clics::router())
        .merge(pages::router(site.clone()))
        // Each route that reads a body does so through `body`, with a limit of its own.
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(site.clone(), middleware::wrap_request))
        .with_state(site)
}

async fn health(State(site): AppState) -> Result<&'static str> {
    site.check_health().await.map(|()| "ok\n")
}

async fn metrics(State(site): AppState) -> Result<Response> {
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(CONTENT_TYPE, kind)], site.metrics_text().await?).into_response())
}

impl SiteError {
    fn status(&self) -> StatusCode {
        match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::TooLarge(..) | Self::OverQuota(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooSlow(_) => StatusCode::REQUEST_TIMEOUT,
            Self::RateLimited { .. } | Self::Busy(_) => StatusCode::TOO_MANY_REQUESTS,
            Self::DiskFull(_) => StatusCode::INSUFFICIENT_STORAGE,
            Self::Storage(_) | Self::Internal(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// A response with this body and the error's status. The cause of a server error is logged.
    fn respond(&self, body: impl IntoResponse) -> Response {
        let mut response = (self.status(), body).into_response();
        let headers = response.headers_mut();
        if let Self::RateLimited { retry_after_s, .. } = self {
            headers.insert(RETRY_AFTER, (*retry_after_s).into());
        } else if let Self::Busy(_) = self {
            headers.insert(RETRY_AFTER, 10.into());
        } else if let Self::Unauthenticated(_) = self {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        } else if self.status().is_server_error() {
            tracing::error!(cause = self.cause(), "a request failed");
        }
        response
    }
}
