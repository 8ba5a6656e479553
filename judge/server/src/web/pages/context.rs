//! The context of a request for a page: the session, the CSRF token and the query.

use std::str::FromStr;
use std::sync::Arc;

use axum::extract::Request;
use axum::http::header::{ACCEPT_LANGUAGE, COOKIE, HOST, REFERER, SET_COOKIE};
use axum::http::{HeaderMap, HeaderValue, Method, Uri};
use axum::response::Response;
use problem::LanguageId;

use super::locale::Locale;
use crate::error::{Result, SiteError};
use crate::model::{Principal, User};
use crate::policy::Viewer;
use crate::site::Site;

pub const SESSION_COOKIE: &str = "judge_session";
/// The cookie that CSRF tokens are derived from before there is a session.
pub const GUEST_COOKIE: &str = "judge_guest";
/// The cookie that holds the device tokens of the accounts that this browser has logged in to.
pub const DEVICE_COOKIE: &str = "judge_device";
/// The cookie that holds the language that was chosen with the switch.
pub const LANGUAGE_COOKIE: &str = "judge_language";
const LANGUAGE_COOKIE_SECONDS: u32 = 365 * 24 * 3600;
/// This is as long as the store keeps a session.
const COOKIE_SECONDS: u32 = 30 * 24 * 3600;

#[derive(Clone)]
pub struct PageContext {
    pub site: Arc<Site>,
    pub user: Option<User>,
    pub locale: Locale,
    /// The value of the session cookie if a user is logged in, and else that of the guest cookie.
    pub secret: Option<String>,
    /// The value of a session cookie that no longer works.
    pub ended_session: Option<String>,
    devices: String,
    /// Whether a script made the request, and wants a fragment and not a whole page.
    pub is_fetch: bool,
    pub is_read_only: bool,
    is_https: bool,
    host: Option<HeaderValue>,
    /// The page to which the switch of languages returns, if not the first.
    pub switch_target: Option<Uri>,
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

/// The answer to a form has no address of its own, so the switch returns to the form.
fn switch_target(request: &Request) -> Option<Uri> {
    match *request.method() {
        Method::GET | Method::HEAD => Some(request.uri().clone()),
        _ => request.headers().get(REFERER)?.as_bytes().try_into().ok(),
    }
}

impl PageContext {
    /// The context of a visitor.
    pub fn new(site: Arc<Site>, request: &Request) -> Self {
        let headers = request.headers();
        let chosen = cookie(headers, LANGUAGE_COOKIE).and_then(Locale::from_tag);
        let accepted = headers.get(ACCEPT_LANGUAGE).and_then(|it| it.to_str().ok());
        Self {
            site,
            locale: chosen.unwrap_or_else(|| Locale::negotiate(accepted.unwrap_or_default())),
            switch_target: switch_target(request),
            user: None,
            secret: cookie(headers, GUEST_COOKIE).map(Into::into),
            ended_session: None,
            devices: cookie(headers, DEVICE_COOKIE).unwrap_or_default().into(),
            is_fetch: headers.contains_key("judge-script"),
            is_read_only: matches!(*request.method(), Method::GET | Method::HEAD),
            is_https: (headers.get("x-forwarded-proto"))
                .is_some_and(|scheme| scheme.as_bytes().to_ascii_lowercase().starts_with(b"https")),
            host: headers.get(HOST).cloned(),
            uri: request.uri().clone(),
        }
    }

    /// Rejects a form from another site, and then looks up the session.
    pub async fn authenticate(&mut self, headers: &HeaderMap) -> Result<()> {
        let origin = headers.get("sec-fetch-site");
        if !self.is_read_only && origin.is_some_and(|from| from != "same-origin" && from != "none")
        {
            return Err(SiteError::Forbidden("this form came from another site"));
        }
        let Some(secret) = cookie(headers, SESSION_COOKIE) else {
            return Ok(());
        };
        if let Some(Principal::Session(user)) = self.site.authenticate(secret).await? {
            self.user = Some(user);
            self.secret = Some(secret.into());
        } else {
            self.ended_session = Some(secret.into());
        }
        Ok(())
    }

    /// The browser's device tokens, the latest first.
    pub fn device_tokens(&self) -> Vec<&str> {
        self.devices.split_terminator('.').collect()
    }

    /// The same browser as it was before its session ended, without the user.
    pub fn with_ended_session(&self) -> Option<Self> {
        Some(Self {
            secret: Some(self.ended_session.clone()?),
            ..self.clone()
        })
    }

    /// A random value for a form, which tells a repeated request from a new one.
    pub fn nonce(&self) -> String {
        protocol::random_hex(16).unwrap_or_default()
    }

    pub fn viewer(&self) -> Viewer<'_> {
        self.user.as_ref().into()
    }

    fn csrf_key(&self) -> Option<blake3::Hash> {
        let secret = self.secret.as_ref()?;
        Some(blake3::derive_key("judge: the token in forms", secret.as_bytes()).into())
    }

    /// The CSRF token for forms. Only the holder of the cookie can know it.
    pub fn csrf(&self) -> String {
        let key = self.csrf_key();
        key.map(|key| key.to_string()).unwrap_or_default()
    }

    /// Fails unless this is the token of [`csrf`](Self::csrf).
    pub fn require_csrf(&self, token: &str) -> Result<()> {
        // Hashes are compared in constant time.
        match (self.csrf_key(), token.parse::<blake3::Hash>()) {
            (Some(key), Ok(sent)) if key == sent => Ok(()),
            _ => Err(SiteError::Forbidden(
                "this form is out of date, or cookies are off; load its page again",
            )),
        }
    }

    /// Sets a cookie. An empty value removes it.
    pub fn with_cookie(&self, name: &str, value: &str, mut response: Response) -> Response {
        let seconds = match name {
            _ if value.is_empty() => 0,
            LANGUAGE_COOKIE => LANGUAGE_COOKIE_SECONDS,
            _ => COOKIE_SECONDS,
        };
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
    pub fn query(&self, name: &str) -> Option<String> {
        self.parameters()
            .find(|(key, value)| key == name && !value.is_empty())
            .map(|(_, value)| value.into_owned())
    }

    /// An ID or a number in the query. A malformed one is reported as unknown.
    pub fn parse_query<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.query(name).map(|text| text.parse()).transpose();
        parsed.map_err(|_| SiteError::not_found(name))
    }

    /// The query string for another page of the same list, or with `None` for its first page. It
    /// leaves out the stamp of a long poll.
    pub fn page_query(&self, next: Option<&str>) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(
            self.parameters()
                .filter(|(key, _)| key != "next" && key != "after"),
        );
        query.extend_pairs(next.map(|next| ("next", next))).finish()
    }

    pub fn path(&self) -> &str {
        self.uri.path()
    }

    /// The query string that returns a visitor to this page after logging in.
    pub fn return_query(&self) -> String {
        let target = match self.path() {
            "/login" | "/signup" => self.query("next"),
            _ if self.is_read_only => self.uri.path_and_query().map(ToString::to_string),
            _ => None,
        };
        let encoded = |target: String| {
            let pieces = form_urlencoded::byte_serialize(target.as_bytes());
            format!("?next={}", String::from_iter(pieces))
        };
        target.map(encoded).unwrap_or_default()
    }

    /// Each of the site's languages, with the address that shows this page in it.
    pub fn language_links(&self) -> Vec<(Locale, String)> {
        let page = self.switch_target.as_ref();
        let next = page
            .and_then(Uri::path_and_query)
            .map_or("/", |it| it.as_str());
        let next = String::from_iter(form_urlencoded::byte_serialize(next.as_bytes()));
        let link = |locale| (locale, format!("/language?to={locale}&next={next}"));
        Locale::all().map(link).collect()
    }

    /// The site's origin, as this browser knows it.
    pub fn origin(&self) -> String {
        let host = self.host.as_ref().and_then(|host| host.to_str().ok());
        let scheme = if self.is_https { "https" } else { "http" };
        format!("{scheme}://{}", host.unwrap_or("localhost"))
    }

    /// The name under which a script keeps a form's draft. Editing an earlier submission or task,
    /// which the query names, makes a draft of its own.
    pub fn draft_name(&self, form: &str) -> String {
        let user = self.user.as_ref().map_or("", |user| user.name.as_str());
        let origin = |name| Some(format!("/{name}={}", self.query(name)?));
        let origin = origin("submission").or_else(|| origin("task"));
        format!("judge/{user}/{form}{}", origin.unwrap_or_default())
    }

    /// Whether to show the links to the admins' pages.
    pub fn is_admin(&self) -> bool {
        self.viewer().is_admin()
    }

    /// The display name of a language.
    pub fn language(&self, id: &str) -> String {
        let id = LanguageId::new(id);
        match self.site.config.languages.get(&id) {
            Ok(language) => language.name.clone(),
            Err(_) if id.is_outputs() => t!("Outputs").into(),
            Err(_) => id.to_string(),
        }
    }
}
