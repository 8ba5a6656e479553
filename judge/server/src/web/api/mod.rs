//! JSON under `/api/v1`. Each route is declared once, for the router and for OpenAPI.

mod accounts;
mod admin;
mod admin_contests;
mod admin_problems;
mod classes;
mod contests;
mod extract;
mod jury;
mod problems;
mod similarity;
mod submissions;
mod worker;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use protocol::RELEASE;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;

use crate::error::{Result, SiteError};
use crate::site::Site;

pub(super) use extract::{ApiJson, ApiPath, ApiQuery};
pub(super) use submissions::MAX_BODY_SIZE;

type Routes = OpenApiRouter<Arc<Site>>;

/// The ID of something that has been stored durably.
#[derive(Serialize, ToSchema)]
#[schema(as = Created)]
struct CreatedId {
    id: String,
}

type Created<T = CreatedId> = Result<(StatusCode, Json<T>)>;

fn created<T>(body: T) -> (StatusCode, Json<T>) {
    (StatusCode::CREATED, Json(body))
}

fn created_id(id: impl ToString) -> (StatusCode, Json<CreatedId>) {
    created(CreatedId { id: id.to_string() })
}

fn no_content(_: ()) -> StatusCode {
    StatusCode::NO_CONTENT
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PageQuery {
    /// The `next` of the previous page.
    next: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LongPollQuery {
    /// The `stamp` of the previous response. The request then waits for a change, for at most 20 s.
    after: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct DeletionQuery {
    /// Delete its submissions too. Without this, having any is a conflict.
    #[serde(default)]
    with_submissions: bool,
}

/// The routes, to be nested at `/api`.
pub fn router() -> Router<Arc<Site>> {
    let all = [
        accounts::routes(),
        admin::routes(),
        admin_problems::routes(),
        admin_contests::routes(),
        classes::routes(),
        contests::routes(),
        jury::routes(),
        self::similarity::routes(),
        problems::routes(),
        submissions::routes(),
        worker::routes(),
    ];
    let routes = all.into_iter().fold(Routes::new(), Routes::merge);
    let (router, spec) = routes.split_for_parts();
    let document = axum::body::Bytes::from(document(json!(spec)).to_string());
    let wrong_method = async || {
        let error = error_json(&SiteError::invalid("this route does not take this method"));
        (StatusCode::METHOD_NOT_ALLOWED, error)
    };
    let openapi = async || ([(CONTENT_TYPE, "application/json")], document);
    let router = router
        .route("/openapi.json", get(openapi))
        .method_not_allowed_fallback(wrong_method);
    Router::new()
        .nest("/v1", router)
        .fallback(async || SiteError::not_found("route"))
}

/// Completes the OpenAPI document with what all routes share.
fn document(mut spec: Value) -> Value {
    let text = |nullable| json!({ "type": if nullable { json!(["string", "null"]) } else { json!("string") } });
    let error = json!({ "type": "object", "required": ["message"], "properties": {
        "message": text(false), "file": text(true), "line": { "type": ["integer", "null"] },
    }});
    spec["info"] = json!({ "title": "judge", "version": RELEASE });
    spec["components"]["securitySchemes"] =
        json!({ "token": { "type": "http", "scheme": "bearer" } });
    spec["components"]["schemas"]["Error"] =
        json!({ "type": "object", "required": ["error"], "properties": { "error": error } });
    let plain = |summary| {
        json!({ "get": {
            "tags": ["server"], "summary": summary, "responses": { "200": { "description": summary } },
        }})
    };
    let mut paths = json!({
        "/healthz": plain("Whether the server reaches its database"),
        "/metrics": plain("Metrics for Prometheus"),
        "/api/v1/openapi.json": plain("This document"),
    });
    for (path, item) in spec["paths"].as_object_mut().into_iter().flatten() {
        for (_, operation) in item.as_object_mut().into_iter().flatten() {
            for (status, response) in operation["responses"].as_object_mut().into_iter().flatten() {
                if response["description"].as_str().is_none_or(str::is_empty) {
                    let status = status.parse::<StatusCode>().unwrap_or_default();
                    response["description"] = json!(status.canonical_reason());
                }
            }
            operation["responses"]["default"] = json!({ "description": "An error", "content": {
                "application/json": { "schema": { "$ref": "#/components/schemas/Error" } },
            }});
        }
        paths[format!("/api/v1{}", path.replace("{*", "{"))] = item.take();
    }
    spec["paths"] = paths;
    spec
}

fn error_json(error: &SiteError) -> Json<Value> {
    let error = match error {
        SiteError::Invalid(error) => error.clone(),
        other => problem::Error::new(other),
    };
    let file = error.file.map(|file| file.display().to_string());
    let help = error.help.map(|help| format!("; {help}"));
    let message = error.message + &help.unwrap_or_default();
    Json(json!({ "error": { "message": message, "file": file, "line": error.line } }))
}

impl IntoResponse for SiteError {
    fn into_response(self) -> Response {
        self.respond(error_json(&self))
    }
}
