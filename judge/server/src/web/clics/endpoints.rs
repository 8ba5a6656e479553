//! The endpoints that answer with JSON.

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use clics::{Dialect, Endpoint, Object};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use super::Result;
use super::extract::{Call, Credentials};
use crate::error::SiteError;
use crate::web::AppState;

const JSON: &str = "application/json";
const OBJECTS_PER_CHUNK: usize = 32;

pub async fn api_information(Extension(dialect): Extension<Dialect>) -> Json<Value> {
    Json(dialect.api_information(protocol::RELEASE))
}

pub async fn contests(
    State(site): AppState,
    Extension(dialect): Extension<Dialect>,
    credentials: Credentials,
) -> Result<Json<Vec<Object>>> {
    credentials.admit(&site).await?;
    Ok(Json(site.clics_contests(dialect).await?))
}

pub async fn access(call: Call) -> Json<Value> {
    Json(call.contest.clics_access(call.dialect))
}

pub async fn account(call: Call) -> Result<Json<Value>> {
    Ok(Json(call.contest.clics_account()?))
}

pub async fn scoreboard(State(site): AppState, call: Call) -> Result<impl IntoResponse> {
    if call.query.contains_key("group_id") {
        return Err(SiteError::not_found("group").into());
    }
    let board = site.clics_scoreboard(&call.contest, call.dialect).await?;
    Ok(([(CONTENT_TYPE, JSON)], Bytes::from_owner(board)))
}

pub async fn object(
    State(site): AppState,
    Extension(endpoint): Extension<Endpoint>,
    call: Call,
) -> Result<Json<Object>> {
    let object = site.clics(&call.contest, call.dialect, |view| {
        view.object(endpoint, call.id.as_deref())
    });
    Ok(Json(object.await?))
}

/// A collection, filtered by its properties of the type ID. It is rendered as it is sent, so that
/// a slow client holds little memory.
pub async fn collection(
    State(site): AppState,
    Extension(endpoint): Extension<Endpoint>,
    call: Call,
) -> Result<impl IntoResponse> {
    let objects = site
        .clics(&call.contest, call.dialect, |view| {
            Ok(view.objects(endpoint))
        })
        .await?;
    let mut filters = call.query;
    filters.retain(|name, _| name.ends_with("_id"));
    let matches = move |object: &Object| {
        let has =
            |(name, id): (&String, &String)| json!(object)[name].as_str().unwrap_or_default() == id;
        filters.iter().all(has)
    };
    let mut separator: &[u8] = b"";
    let items = stream::iter(objects)
        .chunks(OBJECTS_PER_CHUNK)
        .map(move |objects| {
            let mut chunk = Vec::new();
            for object in objects.iter().filter(|object| matches(object)) {
                chunk.extend_from_slice(std::mem::replace(&mut separator, b","));
                serde_json::to_writer(&mut chunk, object)?;
            }
            serde_json::Result::Ok(chunk)
        });
    let bracket = |byte| stream::iter([Ok(vec![byte])]);
    let body = Body::from_stream(bracket(b'[').chain(items).chain(bracket(b']')));
    Ok(([(CONTENT_TYPE, JSON)], body))
}
