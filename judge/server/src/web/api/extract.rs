//! Who is calling and what they sent. Every refusal is a [`Fault`], so it is JSON too.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use problem::Size;
use serde::de::DeserializeOwned;

use crate::fault::{Fault, Result};
use crate::model::{User, WorkerName};
use crate::site::{Admin, LARGEST_FORM, Site};
use crate::store::Bearer;
use crate::web::body::Incoming;

const NO_TOKEN: Fault = Fault::Unauthenticated("send a token, as `Authorization: Bearer TOKEN`");

/// Cookies count for nothing here, so no other site can make a browser call the API.
async fn bearer(parts: &Parts, site: &Site) -> Result<Option<Bearer>> {
    let Some(header) = parts.headers.get(AUTHORIZATION) else {
        return Ok(None);
    };
    let words = header.to_str().ok().and_then(|text| text.split_once(' '));
    let (_, secret) = words
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or(NO_TOKEN)?;
    match site.store.bearer(secret.trim()).await? {
        None | Some(Bearer::Session(_)) => Err(Fault::Unauthenticated(
            "the token is unknown, or was revoked",
        )),
        known => Ok(known),
    }
}

/// A user or a visitor.
pub struct Anyone(pub Option<User>);

impl FromRequestParts<Arc<Site>> for Anyone {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        match bearer(parts, site).await? {
            None => Ok(Self(None)),
            Some(Bearer::Api(user)) => Ok(Self(Some(user))),
            Some(_) => Err(Fault::Forbidden(
                "a worker's token is good only for judging",
            )),
        }
    }
}

/// A user.
pub struct AsUser(pub User);

impl FromRequestParts<Arc<Site>> for AsUser {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        Anyone::from_request_parts(parts, site)
            .await?
            .0
            .map(Self)
            .ok_or(NO_TOKEN)
    }
}

/// An admin.
pub struct AsAdmin(pub Admin);

impl FromRequestParts<Arc<Site>> for AsAdmin {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        Admin::new(AsUser::from_request_parts(parts, site).await?.0).map(Self)
    }
}

/// A worker.
pub struct AsWorker(pub WorkerName);

impl FromRequestParts<Arc<Site>> for AsWorker {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        match bearer(parts, site).await?.ok_or(NO_TOKEN)? {
            Bearer::Worker(name) => Ok(Self(name)),
            _ => Err(Fault::Forbidden(
                "this takes a worker's token, which `judge token NAME --worker` makes",
            )),
        }
    }
}

/// The variable parts of the path. IDs are opaque, so one that is malformed is merely unknown.
pub struct At<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Arc<Site>> for At<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        let found = Path::from_request_parts(parts, site).await;
        found
            .map(|Path(value)| Self(value))
            .map_err(|_| Fault::missing("ID"))
    }
}

/// The query.
pub struct Asked<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<Arc<Site>> for Asked<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &Arc<Site>) -> Result<Self> {
        let found = Query::try_from_uri(&parts.uri);
        found
            .map(|Query(value)| Self(value))
            .map_err(|error| Fault::invalid(error.body_text()))
    }
}

/// A body of JSON, of at most so many bytes.
pub struct Sent<T, const LIMIT: u64 = { LARGEST_FORM.0 }>(pub T);

impl<T: DeserializeOwned, const LIMIT: u64> FromRequest<Arc<Site>> for Sent<T, LIMIT> {
    type Rejection = Fault;

    async fn from_request(request: Request, _: &Arc<Site>) -> Result<Self> {
        let bytes = Incoming::new(request, "the request", Size(LIMIT))?
            .bytes()
            .await?;
        serde_json::from_slice(&bytes).map(Self).map_err(|error| {
            let cause: String = error.to_string().chars().take(300).collect();
            Fault::invalid(format!(
                "the request is not the JSON that this route takes: {cause}"
            ))
        })
    }
}
