//! What `judge worker` calls. A worker is of the server's own release, so these bodies may change.

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use problem::Size;
use utoipa_axum::routes;

use super::extract::{AsWorker, At, Sent};
use super::{Routes, no_content};
use crate::fault::{Fault, Result};
use crate::model::{Assignment, Delivery, Digest, Offer, Release, Renewal};
use crate::web::body::Incoming;
use crate::web::{Here, files};

const LARGEST_REPORT: u64 = Size::mib(256).0;
const LARGEST_FILE: Size = Size::mib(8192);

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(hello))
        .routes(routes!(leave))
        .routes(routes!(wait))
        .routes(routes!(claim))
        .routes(routes!(renew))
        .routes(routes!(deliver))
        .routes(routes!(release))
        .routes(routes!(download, store_file))
}

/// Say that a worker is there
#[utoipa::path(post, path = "/worker/hello", tag = "worker", security(("token" = [])),
    request_body = Offer, responses((status = 204)))]
async fn hello(
    State(site): Here,
    AsWorker(name): AsWorker,
    Sent(offer): Sent<Offer>,
) -> Result<StatusCode> {
    site.hello(&name, &offer).await.map(no_content)
}

/// Say that it is leaving
#[utoipa::path(post, path = "/worker/leave", tag = "worker", security(("token" = [])),
    request_body = Offer, responses((status = 204)))]
async fn leave(
    State(site): Here,
    AsWorker(name): AsWorker,
    Sent(offer): Sent<Offer>,
) -> Result<StatusCode> {
    site.leave(&name, &offer).await.map(no_content)
}

/// Wait for work, for at most 10 s
#[utoipa::path(post, path = "/worker/wait", tag = "worker", security(("token" = [])),
    request_body = Offer, responses((status = 204)))]
async fn wait(State(site): Here, _: AsWorker, Sent(offer): Sent<Offer>) -> Result<StatusCode> {
    site.wait_for_work(&offer).await.map(no_content)
}

/// Lease a job for 20 s
#[utoipa::path(post, path = "/worker/claim", tag = "worker", security(("token" = [])), request_body = Offer,
    responses((status = 200, body = Assignment), (status = 204, description = "There is none")))]
async fn claim(
    State(site): Here,
    AsWorker(name): AsWorker,
    Sent(offer): Sent<Offer>,
) -> Result<Response> {
    let claimed = site.claim(&name, &offer).await?;
    Ok(
        claimed.map_or(StatusCode::NO_CONTENT.into_response(), |job| {
            Json(job).into_response()
        }),
    )
}

/// Renew a lease
#[utoipa::path(post, path = "/worker/renew", tag = "worker", security(("token" = [])), request_body = Renewal,
    responses((status = 204), (status = 409, description = "The lease is over")))]
async fn renew(
    State(site): Here,
    _: AsWorker,
    Sent(sent): Sent<Renewal, LARGEST_REPORT>,
) -> Result<StatusCode> {
    site.store
        .renew(&sent.lease, sent.progress.as_ref())
        .await
        .map(no_content)
}

/// End a job with its outcome
#[utoipa::path(post, path = "/worker/deliver", tag = "worker", security(("token" = [])), request_body = Delivery,
    responses((status = 204), (status = 409, description = "The lease is over, and the outcome is discarded")))]
async fn deliver(
    State(site): Here,
    AsWorker(name): AsWorker,
    Sent(sent): Sent<Delivery, LARGEST_REPORT>,
) -> Result<StatusCode> {
    site.deliver(&name, sent).await.map(no_content)
}

/// Give a job back
#[utoipa::path(post, path = "/worker/release", tag = "worker", security(("token" = [])), request_body = Release,
    responses((status = 204), (status = 409, description = "The lease is over")))]
async fn release(
    State(site): Here,
    _: AsWorker,
    Sent(sent): Sent<Release, LARGEST_REPORT>,
) -> Result<StatusCode> {
    site.release(&sent).await.map(no_content)
}

/// A stored file, by its hash
#[utoipa::path(get, path = "/worker/files/{digest}", tag = "worker", security(("token" = [])),
    params(("digest" = String, Path)), responses((status = 200, description = "Its contents")))]
async fn download(State(site): Here, _: AsWorker, At(digest): At<Digest>) -> Result<Response> {
    files::stored(&site, digest).await
}

/// Store a file of a version that a job has made
#[utoipa::path(put, path = "/worker/files/{digest}", tag = "worker", security(("token" = [])),
    params(("digest" = String, Path)), request_body(content(("application/octet-stream"))), responses((status = 204)))]
async fn store_file(
    State(site): Here,
    _: AsWorker,
    At(digest): At<Digest>,
    request: Request,
) -> Result<StatusCode> {
    let (_folder, path) = site.upload_place("file")?;
    Incoming::new(request, "the file", LARGEST_FILE)?
        .save(&path)
        .await?;
    let file = std::fs::File::open(&path).map_err(Fault::from)?;
    site.store.put(digest, file).await.map(no_content)
}
