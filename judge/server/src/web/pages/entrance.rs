//! Signing up, logging in and logging out.

use askama::Template;
use axum::extract::Request;
use axum::response::Response;

use super::form::Form;
use super::reply::{Reply, form_page, onward};
use super::visit::{ByUser, GUEST, SESSION, Visit};
use crate::fault::{Fault, Result};
use crate::model::User;
use crate::web::guard::Peer;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Door {
    SignUp,
    LogIn,
}

#[derive(Template)]
#[template(path = "entrance.html")]
struct Entrance<'a> {
    visit: &'a Visit,
    is_new: bool,
    is_open: bool,
    name: &'a str,
    fault: Option<&'a Fault>,
}

/// Browsers read `//host` and `/\host` as other sites, and drop tabs and newlines before they do.
fn is_local(address: &str) -> bool {
    address.starts_with('/')
        && !address.starts_with("//")
        && (address.bytes()).all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

fn destination(visit: &Visit) -> String {
    let asked = visit.asked("next").filter(|next| is_local(next));
    asked.unwrap_or_else(|| "/".into())
}

async fn entrance(visit: &Visit, door: Door, name: &str, fault: Option<&Fault>) -> Reply {
    let template = Entrance {
        visit,
        is_new: door == Door::SignUp,
        is_open: visit.site.settings().await?.sign_up,
        name,
        fault,
    };
    form_page(&template, fault)
}

async fn show(mut visit: Visit, door: Door) -> Reply {
    if visit.user.is_some() {
        return Ok(onward(&visit, &destination(&visit)));
    }
    if visit.secret.is_some() {
        return entrance(&visit, door, "", None).await;
    }
    let secret = crate::secret::random(24).map_err(Fault::from)?;
    visit.secret = Some(secret.clone());
    let page = entrance(&visit, door, "", None).await?;
    Ok(visit.with_cookie(GUEST, &secret, page))
}

/// Replaces the browser's session, if it has one, with a new one, and sends it on.
pub async fn begin_session(visit: &Visit, user: &User, address: &str) -> Result<Response> {
    end_session(visit).await?;
    let secret = visit.site.start_session(user).await?;
    Ok(visit.with_cookie(SESSION, &secret, onward(visit, address)))
}

async fn end_session(visit: &Visit) -> Result<()> {
    match (&visit.user, &visit.secret) {
        (Some(_), Some(secret)) => visit.site.store.revoke_secret(secret).await,
        _ => Ok(()),
    }
}

async fn enter(visit: Visit, door: Door, Peer(from): Peer, request: Request) -> Reply {
    let form = Form::short(&visit, request).await?;
    let (name, password) = (form.text("name"), form.text("password"));
    let user = match door {
        Door::SignUp => visit.site.sign_up(from, name, password).await,
        Door::LogIn => visit.site.log_in(from, name, password).await,
    };
    match user {
        Ok(user) => Ok(begin_session(&visit, &user, &destination(&visit)).await?),
        Err(fault) => entrance(&visit, door, name, Some(&fault)).await,
    }
}

/// The form for signing up.
pub async fn show_sign_up(visit: Visit) -> Reply {
    show(visit, Door::SignUp).await
}

/// The form for logging in.
pub async fn show_log_in(visit: Visit) -> Reply {
    show(visit, Door::LogIn).await
}

/// Makes an account, and logs in to it.
pub async fn sign_up(visit: Visit, from: Peer, request: Request) -> Reply {
    enter(visit, Door::SignUp, from, request).await
}

/// Logs in.
pub async fn log_in(visit: Visit, from: Peer, request: Request) -> Reply {
    enter(visit, Door::LogIn, from, request).await
}

/// Ends the session.
pub async fn log_out(ByUser(visit, _): ByUser, request: Request) -> Reply {
    Form::short(&visit, request).await?;
    end_session(&visit).await?;
    Ok(visit.with_cookie(SESSION, "", onward(&visit, "/")))
}
