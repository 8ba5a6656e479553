//! The API's extractors. Every rejection is a [`SiteError`], so it is JSON too.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use problem::Size;
use protocol::WorkerName;
use serde::de::DeserializeOwned;

use crate::error::{Result, SiteError};
use crate::model::{Principal, User};
use crate::policy::{Admin, Viewer, VisibleClass, VisibleContest};
use crate::site::{MAX_FORM_SIZE, Site};
use crate::web::body::{BodyAccount, BodyReader};

const NO_TOKEN: SiteError =
    SiteError::Unauthenticated("send a token, as `Authorization: Bearer TOKEN`");

/// Cookies are ignored, so that no other site can make a browser call the API.
async fn authenticate(parts: &Parts, site: &Site) -> Result<Option<Principal>> {
    let Some(header) = parts.headers.get(AUTHORIZATION) else {
        return Ok(None);
    };
    let words = header.to_str().ok().and_then(|text| text.split_once(' '));
    let (_, secret) = words
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or(NO_TOKEN)?;
    match site.authenticate(secret.trim()).await? {
        None | Some(Principal::Session(_)) => Err(SiteError::Unauthenticated(
            "the token is unknown, or was revoked",
        )),
        known => Ok(known),
    }
}

/// A user or a visitor, even on a site that shows visitors nothing.
pub struct AnyCaller(Option<User>);

/// A user, or a visitor if the site admits those.
pub struct OptionalUser(Option<User>);

impl OptionalUser {
    pub fn viewer(&self) -> Viewer<'_> {
        self.0.as_ref().into()
    }
}

impl FromRequestParts<Arc<Site>> for OptionalUser {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        let caller = Self(AnyCaller::from_request_parts(parts, site).await?.0);
        site.admit(caller.viewer()).await.map(|()| caller)
    }
}

impl FromRequestParts<Arc<Site>> for AnyCaller {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        match authenticate(parts, site).await? {
            None => Ok(Self(None)),
            Some(Principal::Api(user)) => {
                BodyAccount::charge_to(&parts.extensions, user.id);
                Ok(Self(Some(user)))
            }
            Some(_) => Err(SiteError::Forbidden(
                "a worker's token is good only for judging",
            )),
        }
    }
}

pub struct AuthUser(pub User);

impl FromRequestParts<Arc<Site>> for AuthUser {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        let AnyCaller(user) = AnyCaller::from_request_parts(parts, site).await?;
        user.map(Self).ok_or(NO_TOKEN)
    }
}

pub struct AuthAdmin(pub Admin);

impl FromRequestParts<Arc<Site>> for AuthAdmin {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        Admin::new(AuthUser::from_request_parts(parts, site).await?.0).map(Self)
    }
}

/// The class in the path, as the caller sees it.
pub struct InClass(pub VisibleClass);

impl FromRequestParts<Arc<Site>> for InClass {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct ClassPath {
            class: String,
        }

        let AuthUser(user) = AuthUser::from_request_parts(parts, site).await?;
        let ApiPath(ClassPath { class }) = ApiPath::from_request_parts(parts, site).await?;
        site.class((&user).into(), &class).await.map(Self)
    }
}

/// The contest in the path, as the caller sees it.
pub struct InContest(pub VisibleContest);

impl FromRequestParts<Arc<Site>> for InContest {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct ContestPath {
            contest: String,
        }

        let caller = OptionalUser::from_request_parts(parts, site).await?;
        if !parts.method.is_safe() && caller.0.is_none() {
            return Err(NO_TOKEN);
        }
        let ApiPath(ContestPath { contest }) = ApiPath::from_request_parts(parts, site).await?;
        site.contest(caller.viewer(), &contest).await.map(Self)
    }
}

/// The same, refusing all but its jury before the body is read.
pub struct AsJury(pub VisibleContest);

impl FromRequestParts<Arc<Site>> for AsJury {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        let InContest(contest) = InContest::from_request_parts(parts, site).await?;
        contest.jury()?;
        Ok(Self(contest))
    }
}

/// The same, for its organisers.
pub struct AsOrganiser(pub VisibleContest);

impl FromRequestParts<Arc<Site>> for AsOrganiser {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        let InContest(contest) = InContest::from_request_parts(parts, site).await?;
        contest.organiser()?;
        Ok(Self(contest))
    }
}

pub struct AuthWorker(pub WorkerName);

impl FromRequestParts<Arc<Site>> for AuthWorker {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        match authenticate(parts, site).await?.ok_or(NO_TOKEN)? {
            Principal::Worker(name) => Ok(Self(name)),
            _ => Err(SiteError::Forbidden(
                "this takes a worker's token, which `judge token NAME --worker` makes",
            )),
        }
    }
}

/// The path's parameters. IDs are opaque, so a malformed one is reported as unknown.
pub struct ApiPath<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Arc<Site>> for ApiPath<T> {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        let path = Path::from_request_parts(parts, site).await;
        Ok(Self(path.map_err(|_| SiteError::not_found("ID"))?.0))
    }
}

pub struct ApiQuery<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<Arc<Site>> for ApiQuery<T> {
    type Rejection = SiteError;

    async fn from_request_parts(parts: &mut Parts, _: &Arc<Site>) -> Result<Self> {
        let query = Query::try_from_uri(&parts.uri).map(|Query(value)| Self(value));
        query.map_err(|error| SiteError::invalid(error.body_text()))
    }
}

/// A JSON body of at most `LIMIT` bytes. An empty one is null.
pub struct ApiJson<T, const LIMIT: u64 = { MAX_FORM_SIZE.0 }>(pub T);

impl<T: DeserializeOwned, const LIMIT: u64> FromRequest<Arc<Site>> for ApiJson<T, LIMIT> {
    type Rejection = SiteError;

    async fn from_request(request: Request, _: &Arc<Site>) -> Result<Self> {
        let body = BodyReader::new(request, "the request", Size(LIMIT))?;
        let bytes = body.bytes().await?;
        let json: &[u8] = if bytes.is_empty() { b"null" } else { &bytes };
        serde_json::from_slice(json).map(Self).map_err(|error| {
            let cause: String = error.to_string().chars().take(300).collect();
            SiteError::invalid(format!(
                "the request is not the JSON that this route takes: {cause}"
            ))
        })
    }
}
