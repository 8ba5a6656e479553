//! A user's own password and API tokens.

use askama::Template;
use axum::extract::Request;

use super::entrance::begin_session;
use super::form::Form;
use super::reply::{Reply, form_page, onward, unstored};
use super::text::Words;
use super::visit::{At, ByUser, Visit};
use crate::fault::Fault;
use crate::model::{Token, TokenId, User};
use crate::web::guard::Peer;

#[derive(Template)]
#[template(path = "account.html")]
struct Account<'a> {
    visit: &'a Visit,
    user: &'a User,
    tokens: Vec<Token>,
    news: News<'a>,
}

/// What came of the form that was sent.
#[derive(Clone, Copy, Default)]
struct News<'a> {
    fault: Option<&'a Fault>,
    label: &'a str,
    secret: Option<&'a str>,
}

async fn account(visit: &Visit, user: &User, news: News<'_>) -> Reply {
    let template = Account {
        visit,
        user,
        tokens: visit.site.store.tokens(user.id).await?,
        news,
    };
    form_page(&template, news.fault).map(unstored)
}

/// The page.
pub async fn show(ByUser(visit, user): ByUser) -> Reply {
    account(&visit, &user, News::default()).await
}

/// Changes the password. That ends every session, so this browser gets a new one.
pub async fn change_password(
    ByUser(visit, user): ByUser,
    Peer(from): Peer,
    request: Request,
) -> Reply {
    let form = Form::short(&visit, request).await?;
    let (old, new) = (form.text("current"), form.text("new"));
    let Err(fault) = visit.site.change_password(from, &user, old, new).await else {
        return Ok(begin_session(&visit, &user, "/account?changed=password").await?);
    };
    let news = News {
        fault: Some(&fault),
        ..News::default()
    };
    account(&visit, &user, news).await
}

/// Makes a token, and shows it this once.
pub async fn add_token(ByUser(visit, user): ByUser, request: Request) -> Reply {
    let form = Form::short(&visit, request).await?;
    let made = visit.site.add_token(&user, form.text("label")).await;
    let news = News {
        fault: made.as_ref().err(),
        label: if made.is_ok() { "" } else { form.text("label") },
        secret: made.as_ref().ok().map(|made| made.token.as_str()),
    };
    account(&visit, &user, news).await
}

/// Revokes a token.
pub async fn revoke_token(
    ByUser(visit, user): ByUser,
    At(id): At<TokenId>,
    request: Request,
) -> Reply {
    Form::short(&visit, request).await?;
    visit.site.revoke_token(&user, id).await?;
    Ok(onward(&visit, "/account?changed=tokens"))
}
