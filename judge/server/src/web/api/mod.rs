//! JSON under `/api/v1`. Each route is declared once, for the router and for OpenAPI.

mod accounts;
mod admin;
mod extract;
mod problems;
mod submissions;
mod worker;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;

use crate::fault::{Fault, Result};
use crate::model::RELEASE;
use crate::site::Site;

type Routes = OpenApiRouter<Arc<Site>>;

/// A new thing, once it is safely stored.
#[derive(Serialize, ToSchema)]
struct Created {
    /// Its ID.
    id: String,
}

type Made<T = Created> = Result<(StatusCode, Json<T>)>;

fn made<T>(thing: T) -> (StatusCode, Json<T>) {
    (StatusCode::CREATED, Json(thing))
}

fn created(id: impl ToString) -> (StatusCode, Json<Created>) {
    made(Created { id: id.to_string() })
}

fn no_content(_: ()) -> StatusCode {
    StatusCode::NO_CONTENT
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the part before.
    next: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Waiting {
    /// The `stamp` of the answer before. This one then waits for news, for at most 20 s.
    after: Option<String>,
}

/// The routes, to be nested at `/api`.
pub fn router() -> Router<Arc<Site>> {
    let all = [
        accounts::routes(),
        admin::routes(),
        problems::routes(),
        submissions::routes(),
        worker::routes(),
    ];
    let (router, described) = all
        .into_iter()
        .fold(Routes::new(), Routes::merge)
        .split_for_parts();
    let document = axum::body::Bytes::from(document(json!(described)).to_string());
    let wrong_method = async || {
        let error = error_json(&Fault::invalid("this route does not take this method"));
        (StatusCode::METHOD_NOT_ALLOWED, error)
    };
    let router = router
        .route(
            "/openapi.json",
            get(async || ([(CONTENT_TYPE, "application/json")], document)),
        )
        .method_not_allowed_fallback(wrong_method);
    Router::new()
        .nest("/v1", router)
        .fallback(async || Fault::missing("route"))
}

/// Adds to the routes' own descriptions what they all share.
fn document(mut described: Value) -> Value {
    let text = |nullable| json!({ "type": if nullable { json!(["string", "null"]) } else { json!("string") } });
    let error = json!({ "type": "object", "required": ["message"], "properties": {
        "message": text(false), "file": text(true), "line": { "type": ["integer", "null"] },
    }});
    described["info"] = json!({ "title": "judge", "version": RELEASE });
    described["components"]["securitySchemes"] =
        json!({ "token": { "type": "http", "scheme": "bearer" } });
    described["components"]["schemas"]["Error"] =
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
    for (path, item) in described["paths"].as_object_mut().into_iter().flatten() {
        for operation in item
            .as_object_mut()
            .into_iter()
            .flat_map(|item| item.values_mut())
        {
            operation["responses"]["default"] = json!({ "description": "An error", "content": {
                "application/json": { "schema": { "$ref": "#/components/schemas/Error" } },
            }});
        }
        paths[format!("/api/v1{}", path.replace("{*", "{"))] = item.take();
    }
    described["paths"] = paths;
    described
}

fn error_json(fault: &Fault) -> Json<Value> {
    let error = match fault {
        Fault::Invalid(error) => error.clone(),
        other => problem::Error::new(other),
    };
    let file = error.file.map(|file| file.display().to_string());
    let message = error
        .help
        .iter()
        .fold(error.message, |message, help| format!("{message}; {help}"));
    Json(json!({ "error": { "message": message, "file": file, "line": error.line } }))
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        self.respond(error_json(&self))
    }
}
