//! The site over HTTP.

mod api;
mod body;
mod files;
mod guard;
mod listen;
mod pages;

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

pub use listen::listen;

use crate::fault::{Fault, Result};
use crate::site::Site;

/// The site, as a handler takes it.
type Here = State<Arc<Site>>;

/// Every route.
fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .nest("/api", api::router())
        .merge(pages::router(site.clone()))
        // Each route that reads a body does so through `body`, with a limit of its own.
        .layer(DefaultBodyLimit::disable())
        .layer(axum::middleware::from_fn_with_state(
            site.clone(),
            guard::guard,
        ))
        .with_state(site)
}

/// A server that cannot reach its database is of no use.
async fn health(State(site): Here) -> Result<&'static str> {
    site.store.check().await.map(|()| "ok\n")
}

async fn metrics(State(site): Here) -> Result<Response> {
    let kind = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    Ok(([(CONTENT_TYPE, kind)], site.metrics_text().await?).into_response())
}

impl Fault {
    fn status(&self) -> StatusCode {
        match self {
            Self::Invalid(_) => StatusCode::BAD_REQUEST,
            Self::Unauthenticated(_) => StatusCode::UNAUTHORIZED,
            Self::Forbidden(_) => StatusCode::FORBIDDEN,
            Self::NotFound(_) => StatusCode::NOT_FOUND,
            Self::Conflict(_) => StatusCode::CONFLICT,
            Self::TooLarge(..) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::TooMany(..) => StatusCode::TOO_MANY_REQUESTS,
            Self::Full(_) => StatusCode::INSUFFICIENT_STORAGE,
            Self::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// A response with this body and the fault's status. What the caller is not told is logged.
    fn respond(&self, body: impl IntoResponse) -> Response {
        let mut response = (self.status(), body).into_response();
        match self {
            Self::TooMany(_, seconds) => drop(
                response
                    .headers_mut()
                    .insert(RETRY_AFTER, (*seconds).into()),
            ),
            Self::Unauthenticated(_) => {
                response
                    .headers_mut()
                    .insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            }
            Self::Full(_) | Self::Unavailable(_) => {
                tracing::error!(cause = self.cause(), "a request failed")
            }
            _ => {}
        }
        response
    }
}
