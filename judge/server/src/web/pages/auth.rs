//! Signing up, logging in and logging out.

use std::net::IpAddr;

use askama::Template;
use axum::extract::Request;
use axum::response::Response;

use super::context::{DEVICE_COOKIE, GUEST_COOKIE, PageContext, SESSION_COOKIE};
use super::form::Form;
use super::response::{PageResult, form_page, redirect};
use crate::error::{Result, SiteError};
use crate::site::{Login, LoginOrigin};
use crate::web::middleware::ClientAddress;

/// A school's computer may be shared by many.
const MAX_DEVICE_TOKENS: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum AuthForm {
    SignUp,
    LogIn,
}

#[derive(Template)]
#[template(path = "auth.html")]
struct AuthPage<'a> {
    context: &'a PageContext,
    is_new: bool,
    is_open: bool,
    name: &'a str,
    error: Option<&'a SiteError>,
}

/// Browsers read `//host` and `/\host` as other sites, and drop tabs and newlines before they do.
fn is_local(address: &str) -> bool {
    address.starts_with('/')
        && !address.starts_with("//")
        && (address.bytes()).all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

pub fn destination(context: &PageContext) -> String {
    let next = context.query("next").filter(|next| is_local(next));
    next.unwrap_or_else(|| "/".into())
}

async fn render(
    context: &PageContext,
    kind: AuthForm,
    name: &str,
    error: Option<&SiteError>,
) -> PageResult {
    let template = AuthPage {
        context,
        is_new: kind == AuthForm::SignUp,
        is_open: context.site.is_sign_up_open().await?,
        name,
        error,
    };
    form_page(&template, error)
}

async fn show(mut context: PageContext, kind: AuthForm) -> PageResult {
    if context.user.is_some() {
        return Ok(redirect(&context, &destination(&context)));
    }
    if context.secret.is_some() {
        return render(&context, kind, "", None).await;
    }
    let secret = protocol::random_hex(24).map_err(SiteError::from)?;
    context.secret = Some(secret.clone());
    let page = render(&context, kind, "", None).await?;
    Ok(context.with_cookie(GUEST_COOKIE, &secret, page))
}

/// Replaces the browser's session, if it has one, with a new one, and redirects it.
pub async fn start_session(
    context: &PageContext,
    login: &Login,
    address: &str,
) -> Result<Response> {
    end_session(context).await?;
    let secret = context.site.start_session(&login.user).await?;
    let response = context.with_cookie(SESSION_COOKIE, &secret, redirect(context, address));
    let mut devices = context.device_tokens();
    devices.retain(|token| *token != login.device_token);
    devices.insert(0, &login.device_token);
    devices.truncate(MAX_DEVICE_TOKENS);
    Ok(context.with_cookie(DEVICE_COOKIE, &devices.join("."), response))
}

async fn end_session(context: &PageContext) -> Result<()> {
    match (&context.user, &context.secret) {
        (Some(_), Some(secret)) => context.site.end_session(secret).await,
        _ => Ok(()),
    }
}

pub async fn check_password(
    context: &PageContext,
    address: IpAddr,
    name: &str,
    password: &str,
) -> Result<Login> {
    let device_tokens = &context.device_tokens();
    (context.site)
        .log_in(
            LoginOrigin {
                address,
                device_tokens,
            },
            name,
            password,
        )
        .await
}

async fn authenticate(
    context: PageContext,
    kind: AuthForm,
    ClientAddress(from): ClientAddress,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let (name, password) = (form.text("name"), form.text("password"));
    let login = match kind {
        AuthForm::SignUp => match context.site.sign_up(from, name, password).await {
            // After a double click, the first request has made the account.
            Err(taken @ SiteError::Conflict(_)) => check_password(&context, from, name, password)
                .await
                .or(Err(taken)),
            login => login,
        },
        AuthForm::LogIn => check_password(&context, from, name, password).await,
    };
    match login {
        Ok(login) => Ok(start_session(&context, &login, &destination(&context)).await?),
        Err(error) => render(&context, kind, name, Some(&error)).await,
    }
}

pub async fn show_sign_up(context: PageContext) -> PageResult {
    show(context, AuthForm::SignUp).await
}

pub async fn show_log_in(context: PageContext) -> PageResult {
    show(context, AuthForm::LogIn).await
}

pub async fn sign_up(context: PageContext, from: ClientAddress, request: Request) -> PageResult {
    authenticate(context, AuthForm::SignUp, from, request).await
}

pub async fn log_in(context: PageContext, from: ClientAddress, request: Request) -> PageResult {
    authenticate(context, AuthForm::LogIn, from, request).await
}

pub async fn log_out(context: PageContext, request: Request) -> PageResult {
    if context.user.is_none() {
        return Ok(redirect(&context, "/"));
    }
    Form::short(&context, request).await?;
    end_session(&context).await?;
    Ok(context.with_cookie(SESSION_COOKIE, "", redirect(&context, "/")))
}
