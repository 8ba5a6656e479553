//! What happens around every request.

use std::convert::Infallible;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{FromRequestParts, MatchedPath, Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::Here;
use crate::fault::Fault;
use crate::site::Site;

/// Nothing inline, and nothing from elsewhere.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// The address that a request comes from.
#[derive(Clone, Copy, Debug)]
pub struct Peer(pub IpAddr);

impl FromRequestParts<Arc<Site>> for Peer {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self, Infallible> {
        // Only the last entry is the proxy's own word.
        let forwarded = || {
            let header = parts
                .headers
                .get_all("x-forwarded-for")
                .iter()
                .next_back()?;
            header
                .to_str()
                .ok()?
                .rsplit(',')
                .next()?
                .trim()
                .parse()
                .ok()
                .map(Self)
        };
        let told = site.config.behind_proxy.then(forwarded).flatten();
        Ok(told
            .or(parts.extensions.get().copied())
            .unwrap_or(Self(Ipv4Addr::UNSPECIFIED.into())))
    }
}

/// Runs a request's handler, adds the safety headers that it left out, and counts and logs it.
pub async fn guard(State(site): Here, Peer(from): Peer, request: Request, next: Next) -> Response {
    let (start, method, uri) = (
        Instant::now(),
        request.method().clone(),
        request.uri().clone(),
    );
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map_or("other", MatchedPath::as_str);
    let is_reading = matches!(method, Method::GET | Method::HEAD);
    let mut response = if is_reading {
        next.run(request).await
    } else {
        // A client that hangs up must not stop a change between two of its steps.
        let handled = tokio::spawn(next.run(request)).await;
        handled.unwrap_or_else(|error| Fault::Unavailable(error.into()).into_response())
    };
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "private, no-cache"),
    ] {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    let (status, time) = (response.status().as_u16(), start.elapsed());
    site.metrics.count_request(route, status, time);
    let is_routine = status < 400 && (is_reading || route.starts_with("/api/v1/worker/"));
    let (path, ms) = (uri.path(), time.as_millis() as u64);
    match is_routine {
        true => tracing::debug!(%method, path, status, ms, %from, "request"),
        false => tracing::info!(%method, path, status, ms, %from, "request"),
    }
    response
}
