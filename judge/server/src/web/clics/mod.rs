//! The ICPC's Contest API: version 2026-01 below `/clics`, and DOMjudge's dialect below `/api/v4`.

mod endpoints;
mod extract;
mod feed;
mod posts;
mod sources;

use std::sync::Arc;

use axum::extract::Path;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, any, get, post};
use axum::{Extension, Json, Router};
use clics::{Dialect, Endpoint};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::error::SiteError;
use crate::site::Site;

/// DOMjudge's `submit` client leaves the version out of its paths.
const BASES: [(&str, Dialect); 3] = [
    ("/clics", Dialect::Standard),
    ("/api/v4", Dialect::Domjudge),
    ("/api", Dialect::Domjudge),
];

/// Each route below a base, with its method.
fn routes() -> Vec<(Method, String, MethodRouter<Arc<Site>>)> {
    let of_contest = [
        (Method::GET, "/access", get(endpoints::access)),
        (Method::GET, "/account", get(endpoints::account)),
        (Method::GET, "/scoreboard", get(endpoints::scoreboard)),
        (Method::GET, "/event-feed", get(feed::event_feed)),
        (Method::GET, "/package", get(sources::package)),
        (Method::GET, "/submissions/{id}/files", get(sources::files)),
        (
            Method::GET,
            "/submissions/{id}/source-code",
            get(sources::source_code),
        ),
        (Method::POST, "/submissions", post(posts::submit)),
        (Method::POST, "/clarifications", post(posts::clarify)),
    ];
    let mut routes = vec![(Method::GET, "/contests".into(), get(endpoints::contests))];
    let mut add = |method, path: &str, handler| {
        routes.push((method, format!("/contests/{{contest}}{path}"), handler))
    };
    for (method, path, handler) in of_contest {
        add(method, path, handler);
    }
    for &endpoint in Endpoint::VARIANTS {
        let mut path = match endpoint {
            Endpoint::Contest => String::new(),
            _ => format!("/{endpoint}"),
        };
        if endpoint.is_collection() {
            add(
                Method::GET,
                &path,
                get(endpoints::collection).layer(Extension(endpoint)),
            );
            path += "/{id}";
        }
        add(
            Method::GET,
            &path,
            get(endpoints::object).layer(Extension(endpoint)),
        );
    }
    routes
}

/// The method and the path of each route below `/clics` and `/api/v4`, for the test of roles.
#[doc(hidden)]
pub fn clics_routes() -> Vec<(String, String)> {
    let routes = routes().into_iter();
    routes
        .map(|(method, path, _)| (method.to_string(), path))
        .collect()
}

pub fn router() -> Router<Arc<Site>> {
    let mut router = Router::new();
    for (base, dialect) in BASES {
        let mut all: Vec<_> = routes()
            .into_iter()
            .map(|(_, path, it)| (path, it))
            .collect();
        // The rest of `/api` is the site's own API.
        if base != "/api" {
            all.extend(["", "/"].map(|path| (path.into(), get(endpoints::api_information))));
            all.push((
                "/{*rest}".into(),
                any(async || Error(SiteError::not_found("route"))),
            ));
        }
        for (path, handler) in all {
            router = router.route(&format!("{base}{path}"), handler.layer(Extension(dialect)));
        }
    }
    let wrong_method = async || {
        let status = StatusCode::METHOD_NOT_ALLOWED;
        (
            status,
            error_json(status, "this route does not take this method"),
        )
    };
    // Browsers send no cookie and no password with a request that only `*` allows.
    let allow_any_origin =
        async |response: Response| ([(ACCESS_CONTROL_ALLOW_ORIGIN, "*")], response);
    // DOMjudge's client tells its user to look here.
    let submission_page = async |Path(id): Path<u64>| Redirect::to(&format!("/submissions/{id}"));
    router
        .method_not_allowed_fallback(wrong_method)
        .route_layer(map_response(allow_any_origin))
        .route("/team/submission/{id}", get(submission_page))
}

/// A [`SiteError`] that is answered in the form of CLICS.
pub struct Error(SiteError);

type Result<T> = std::result::Result<T, Error>;

impl From<SiteError> for Error {
    fn from(error: SiteError) -> Self {
        Self(error)
    }
}

fn error_json(status: StatusCode, message: &str) -> Json<Value> {
    Json(json!({ "code": status.as_u16(), "message": message }))
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let mut response = self
            .0
            .respond(error_json(self.0.status(), &self.0.to_string()));
        if let Some(challenge) = response.headers_mut().get_mut(WWW_AUTHENTICATE) {
            *challenge = HeaderValue::from_static("Basic realm=\"judge\", charset=\"UTF-8\"");
        }
        response
    }
}
