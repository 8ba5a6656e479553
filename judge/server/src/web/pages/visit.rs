//! Who is at the browser, and whether a form is really theirs.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, Request, State};
use axum::http::header::{COOKIE, HOST, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, Uri};
use axum::middleware::Next;
use axum::response::Response;
use problem::LanguageId;
use serde::de::DeserializeOwned;

use super::reply::{self, Refusal};
use crate::fault::{Fault, Result};
use crate::model::{OUTPUTS, User};
use crate::site::{Admin, Site};
use crate::store::Bearer;
use crate::web::Here;

/// The cookie that holds a session's secret.
pub const SESSION: &str = "judge_session";
/// The cookie that forms are bound to before there is a session.
pub const GUEST: &str = "judge_guest";
/// As long as the store keeps a session.
const COOKIE_SECONDS: u32 = 30 * 24 * 3600;

/// One request for a page.
#[derive(Clone)]
pub struct Visit {
    /// The site that is asked.
    pub site: Arc<Site>,
    /// Who is logged in.
    pub user: Option<User>,
    /// The session's secret if someone is, and else that of the guest's cookie.
    pub secret: Option<String>,
    /// Whether a script asks, and wants no whole page.
    pub by_script: bool,
    /// Whether it changes nothing.
    pub is_reading: bool,
    is_https: bool,
    host: Option<HeaderValue>,
    uri: Uri,
}

fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    // Other programs on this host may have set cookies that are not ASCII.
    let pairs = (headers.get_all(COOKIE).iter())
        .flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
    pairs
        .filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='))
        .find(|(key, value)| *key == name && !value.is_empty())
        .map(|(_, value)| value)
}

/// Finds out who asks, refuses other sites' forms, and turns a handler's refusal into a page.
pub async fn receive(State(site): Here, mut request: Request, next: Next) -> Response {
    let headers = request.headers();
    let mut visit = Visit {
        site,
        user: None,
        secret: cookie(headers, GUEST).map(Into::into),
        by_script: headers.contains_key("judge-script"),
        is_reading: matches!(*request.method(), Method::GET | Method::HEAD),
        is_https: (headers.get("x-forwarded-proto"))
            .is_some_and(|scheme| scheme.as_bytes().to_ascii_lowercase().starts_with(b"https")),
        host: headers.get(HOST).cloned(),
        uri: request.uri().clone(),
    };
    let is_foreign =
        (headers.get("sec-fetch-site")).is_some_and(|from| from != "same-origin" && from != "none");
    if is_foreign && !visit.is_reading {
        return reply::explain(
            &visit,
            &Fault::Forbidden("this form came from another site"),
        );
    }
    if let Some(secret) = cookie(headers, SESSION).map(str::to_owned) {
        match visit.site.store.bearer(&secret).await {
            Ok(Some(Bearer::Session(user))) => {
                (visit.user, visit.secret) = (Some(user), Some(secret));
            }
            Ok(_) => {}
            Err(fault) => return reply::explain(&visit, &fault),
        }
    }
    request.extensions_mut().insert(visit.clone());
    let response = next.run(request).await;
    match response.extensions().get::<Refusal>() {
        Some(refusal) => reply::explain(&visit, &refusal.0),
        None => response,
    }
}

impl Visit {
    fn form_key(&self) -> Option<blake3::Hash> {
        let secret = self.secret.as_ref()?;
        Some(blake3::derive_key("judge: the token in forms", secret.as_bytes()).into())
    }

    /// What each form sends back. Only the holder of the cookie can know it.
    pub fn csrf(&self) -> String {
        self.form_key()
            .map(|key| key.to_string())
            .unwrap_or_default()
    }

    /// Fails unless this is the token of [`csrf`](Self::csrf).
    pub fn require_csrf(&self, token: &str) -> Result<()> {
        // Hashes are compared in constant time.
        match (self.form_key(), token.parse::<blake3::Hash>()) {
            (Some(key), Ok(sent)) if key == sent => Ok(()),
            _ => Err(Fault::Forbidden(
                "this form is out of date, or cookies are off; load its page again",
            )),
        }
    }

    /// Has the response set a cookie, or with an empty value remove it.
    pub fn with_cookie(&self, name: &str, value: &str, mut response: Response) -> Response {
        let seconds = if value.is_empty() { 0 } else { COOKIE_SECONDS };
        let secure = if self.is_https { "; Secure" } else { "" };
        let line =
            format!("{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}");
        if let Ok(line) = line.try_into() {
            response.headers_mut().append(SET_COOKIE, line);
        }
        response
    }

    fn parameters(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes())
    }

    /// A value in the query, unless it is empty.
    pub fn asked(&self, name: &str) -> Option<String> {
        self.parameters()
            .find(|(key, value)| key == name && !value.is_empty())
            .map(|(_, value)| value.into_owned())
    }

    /// An ID or a number in the query, which names a `what`.
    pub fn asked_for<T: std::str::FromStr>(&self, what: &str) -> Result<Option<T>> {
        let parsed = self.asked(what).map(|text| text.parse()).transpose();
        parsed.map_err(|_| Fault::missing(what))
    }

    /// The query for another part of the list that was asked for; with `None`, for its start.
    pub fn part(&self, next: Option<&str>) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.parameters().filter(|(key, _)| key != "next"));
        query.extend_pairs(next.map(|next| ("next", next))).finish()
    }

    /// The path that was asked for.
    pub fn path(&self) -> &str {
        self.uri.path()
    }

    /// The query that brings someone back here after logging in.
    pub fn way_back(&self) -> String {
        let here = match self.path() {
            "/login" | "/signup" => self.asked("next"),
            _ if self.is_reading => self.uri.path_and_query().map(ToString::to_string),
            _ => None,
        };
        let encoded = |here: String| {
            let pieces = form_urlencoded::byte_serialize(here.as_bytes());
            format!("?next={}", String::from_iter(pieces))
        };
        here.map(encoded).unwrap_or_default()
    }

    /// The site's address, as this browser knows it.
    pub fn origin(&self) -> String {
        let host = self.host.as_ref().and_then(|host| host.to_str().ok());
        let scheme = if self.is_https { "https" } else { "http" };
        format!("{scheme}://{}", host.unwrap_or("localhost"))
    }

    /// Whether an admin is logged in.
    pub fn is_admin(&self) -> bool {
        self.user.as_ref().is_some_and(|user| user.admin)
    }

    /// A language's name for people.
    pub fn language(&self, id: &str) -> String {
        match self.site.config.languages.get(&LanguageId::new(id)) {
            Ok(language) => language.name.clone(),
            Err(_) if id == OUTPUTS => "Outputs".into(),
            Err(_) => id.into(),
        }
    }
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        Ok(parts
            .extensions
            .remove()
            .ok_or_else(|| Fault::missing("page"))?)
    }
}

/// A visit by a user.
pub struct ByUser(pub Visit, pub User);

impl<S: Sync> FromRequestParts<S> for ByUser {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let visit = Visit::from_request_parts(parts, state).await?;
        let user = visit.user.clone();
        Ok(Self(
            visit,
            user.ok_or(Fault::Unauthenticated("log in first"))?,
        ))
    }
}

/// A visit by an admin.
pub struct ByAdmin(pub Visit, pub Admin);

impl<S: Sync> FromRequestParts<S> for ByAdmin {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let ByUser(visit, user) = ByUser::from_request_parts(parts, state).await?;
        Ok(Self(visit, Admin::new(user)?))
    }
}

/// The variable parts of the path. Malformed ones lead to no page.
pub struct At<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for At<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        match Path::from_request_parts(parts, state).await {
            Ok(Path(value)) => Ok(Self(value)),
            Err(_) => Err(Fault::missing("page").into()),
        }
    }
}
