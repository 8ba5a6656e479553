//! Authenticates callers, by HTTP Basic or by a token, and finds their contest.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::HeaderValue;
use axum::http::header::{AUTHORIZATION, ORIGIN};
use axum::http::request::Parts;
use base64::prelude::{BASE64_STANDARD, Engine};
use clics::Dialect;

use super::{Error, Result};
use crate::error::SiteError;
use crate::model::{Principal, User};
use crate::policy::VisibleContest;
use crate::site::Site;
use crate::web::api::{ApiPath, ApiQuery};
use crate::web::body::BodyAccount;
use crate::web::middleware::ClientAddress;

const NO_CREDENTIALS: SiteError =
    SiteError::Unauthenticated("send a name and a password by HTTP Basic, or a token by Bearer");

/// What a caller sent to prove who they are. Cookies do not count.
pub struct Credentials {
    header: Option<HeaderValue>,
    pub address: IpAddr,
}

impl Credentials {
    async fn user(&self, site: &Site) -> Result<Option<User>> {
        let Some(header) = &self.header else {
            return Ok(None);
        };
        let words = header.to_str().ok().and_then(|text| text.split_once(' '));
        let (scheme, secret) = words.ok_or(NO_CREDENTIALS)?;
        if scheme.eq_ignore_ascii_case("bearer") {
            return match site.authenticate(secret.trim()).await? {
                Some(Principal::Api(user)) => Ok(Some(user)),
                _ => Err(
                    SiteError::Unauthenticated("the token is not a user's, or was revoked").into(),
                ),
            };
        }
        let bytes = (BASE64_STANDARD.decode(secret.trim()).ok())
            .filter(|_| scheme.eq_ignore_ascii_case("basic"))
            .ok_or(NO_CREDENTIALS)?;
        // Python's `requests`, which the usual clients use, sends Latin-1.
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| error.as_bytes().iter().copied().map(char::from).collect());
        let (name, password) = text.split_once(':').ok_or(NO_CREDENTIALS)?;
        Ok(Some(
            site.check_password(self.address, name, password).await?,
        ))
    }

    /// The user, or a visitor if the site admits those.
    pub async fn admit(&self, site: &Site) -> Result<Option<User>> {
        let user = self.user(site).await?;
        site.admit(user.as_ref().into()).await?;
        Ok(user)
    }
}

impl FromRequestParts<Arc<Site>> for Credentials {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        let header = parts.headers.get(AUTHORIZATION).cloned();
        if !parts.method.is_safe() {
            // A browser that was given the password would send it with any other site's form.
            if parts.headers.contains_key(ORIGIN) {
                return Err(SiteError::Forbidden("a web page may only read this API").into());
            }
            header.as_ref().ok_or(NO_CREDENTIALS)?;
        }
        let Ok(ClientAddress(address)) = ClientAddress::from_request_parts(parts, site).await;
        Ok(Self { header, address })
    }
}

/// A request about the contest in the path.
pub struct Call {
    pub contest: VisibleContest,
    pub dialect: Dialect,
    /// The ID of an object, if the path has one.
    pub id: Option<String>,
    pub query: HashMap<String, String>,
    pub credentials: Credentials,
}

impl FromRequestParts<Arc<Site>> for Call {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct CallPath {
            contest: String,
            id: Option<String>,
        }

        let credentials = Credentials::from_request_parts(parts, site).await?;
        let user = credentials.admit(site).await?;
        if let Some(user) = &user {
            BodyAccount::charge_to(&parts.extensions, user.id);
        }
        let ApiPath(CallPath { contest, id }) = ApiPath::from_request_parts(parts, site).await?;
        Ok(Self {
            contest: site.clics_contest(user.as_ref().into(), &contest).await?,
            dialect: *parts.extensions.get().unwrap_or(&Dialect::Standard),
            id,
            query: ApiQuery::from_request_parts(parts, site).await?.0,
            credentials,
        })
    }
}
