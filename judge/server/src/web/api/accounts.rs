//! Accounts, tokens and the ranking.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::extract::{Anyone, AsUser, Asked, At, Sent};
use super::{Made, Paging, Routes, made, no_content};
use crate::fault::Result;
use crate::model::{Page, Profile, Rank, Token, TokenId, User};
use crate::site::{NewToken, Settings};
use crate::web::Here;
use crate::web::guard::Peer;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(settings))
        .routes(routes!(sign_up))
        .routes(routes!(log_in))
        .routes(routes!(me))
        .routes(routes!(change_password))
        .routes(routes!(tokens, add_token))
        .routes(routes!(revoke_token))
        .routes(routes!(profile))
        .routes(routes!(ranking))
}

/// A name and a password.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Credentials {
    /// Up to 40 letters, digits and `- _ .`
    pub name: String,
    /// At least 8 characters.
    pub password: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PasswordChange {
    /// The password until now.
    current: String,
    /// The password from now on.
    new: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TokenRequest {
    /// What it is for.
    #[serde(default)]
    label: String,
}

/// The site's settings
#[utoipa::path(get, path = "/settings", tag = "accounts", responses((status = 200, body = Settings)))]
async fn settings(State(site): Here, _: Anyone) -> Result<Json<Settings>> {
    site.settings().await.map(Json)
}

/// Sign up
#[utoipa::path(post, path = "/users", tag = "accounts", request_body = Credentials,
    responses((status = 201, body = User)))]
async fn sign_up(
    State(site): Here,
    _: Anyone,
    Peer(from): Peer,
    Sent(sent): Sent<Credentials>,
) -> Made<User> {
    site.sign_up(from, &sent.name, &sent.password)
        .await
        .map(made)
}

/// Log in: get a token for a name and a password
#[utoipa::path(post, path = "/tokens", tag = "accounts", request_body = Credentials,
    responses((status = 201, body = NewToken)))]
async fn log_in(
    State(site): Here,
    _: Anyone,
    Peer(from): Peer,
    Sent(sent): Sent<Credentials>,
) -> Made<NewToken> {
    let user = site.log_in(from, &sent.name, &sent.password).await?;
    site.add_token(&user, "API log-in").await.map(made)
}

/// The caller's account
#[utoipa::path(get, path = "/me", tag = "accounts", security(("token" = [])),
    responses((status = 200, body = User)))]
async fn me(AsUser(user): AsUser) -> Json<User> {
    Json(user)
}

/// Change the caller's password, which ends their browsers' sessions
#[utoipa::path(put, path = "/me/password", tag = "accounts", security(("token" = [])),
    request_body = PasswordChange, responses((status = 204)))]
async fn change_password(
    State(site): Here,
    AsUser(user): AsUser,
    Peer(from): Peer,
    Sent(sent): Sent<PasswordChange>,
) -> Result<StatusCode> {
    site.change_password(from, &user, &sent.current, &sent.new)
        .await
        .map(no_content)
}

/// The caller's tokens
#[utoipa::path(get, path = "/me/tokens", tag = "accounts", security(("token" = [])),
    responses((status = 200, body = Page<Token>)))]
async fn tokens(State(site): Here, AsUser(user): AsUser) -> Result<Json<Page<Token>>> {
    site.store.tokens(user.id).await.map(Page::whole).map(Json)
}

/// Make another token
#[utoipa::path(post, path = "/me/tokens", tag = "accounts", security(("token" = [])),
    request_body = TokenRequest, responses((status = 201, body = NewToken)))]
async fn add_token(
    State(site): Here,
    AsUser(user): AsUser,
    Sent(sent): Sent<TokenRequest>,
) -> Made<NewToken> {
    site.add_token(&user, &sent.label).await.map(made)
}

/// Revoke a token
#[utoipa::path(delete, path = "/me/tokens/{id}", tag = "accounts", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204)))]
async fn revoke_token(
    State(site): Here,
    AsUser(user): AsUser,
    At(id): At<TokenId>,
) -> Result<StatusCode> {
    site.revoke_token(&user, id).await.map(no_content)
}

/// A user's record
#[utoipa::path(get, path = "/users/{name}", tag = "accounts", params(("name" = String, Path)),
    responses((status = 200, body = Profile)))]
async fn profile(State(site): Here, _: Anyone, At(name): At<String>) -> Result<Json<Profile>> {
    site.profile(&name).await.map(Json)
}

/// The ranking
#[utoipa::path(get, path = "/ranking", tag = "accounts", params(Paging),
    responses((status = 200, body = Page<Rank>)))]
async fn ranking(
    State(site): Here,
    _: Anyone,
    Asked(paging): Asked<Paging>,
) -> Result<Json<Page<Rank>>> {
    site.ranking(paging.next.as_deref()).await.map(Json)
}
