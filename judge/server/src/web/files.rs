//! Sends stored files. They come from packages, so none may act as a page of the site.

use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{
    CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};

use crate::fault::{Fault, Result};
use crate::model::Digest;
use crate::site::{Shown, Site};
use crate::store::CHUNK;

const INERT: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";
/// Browsers show no PDF in a sandbox. They run it in a viewer of their own.
const PDF: &str = "frame-ancestors 'self'";
const VISUALIZER: &str = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; \
    style-src 'unsafe-inline'; img-src data: blob:; font-src data:; frame-ancestors 'self'";
const BYTES: &str = "application/octet-stream";

async fn send(
    site: &Arc<Site>,
    digest: Digest,
    kind: &str,
    policy: &str,
    request: &HeaderMap,
) -> Result<Response> {
    let tag = format!("\"{digest}\"");
    let headers = [
        (CONTENT_TYPE, kind),
        (CONTENT_SECURITY_POLICY, policy),
        (ETAG, &tag),
    ];
    if request
        .get(IF_NONE_MATCH)
        .is_some_and(|known| *known == *tag)
    {
        return Ok((StatusCode::NOT_MODIFIED, headers).into_response());
    }
    let size = site
        .store
        .blob_size(digest)
        .await?
        .ok_or_else(|| Fault::missing("file"))?;
    let site = site.clone();
    let chunks = stream::iter(0..size.div_ceil(CHUNK)).then(move |part| {
        let site = site.clone();
        async move {
            site.store
                .chunk(digest, part)
                .await
                .map_err(Fault::into_error)
        }
    });
    Ok((headers, [(CONTENT_LENGTH, size)], Body::from_stream(chunks)).into_response())
}

/// One of a problem's public files.
pub async fn public(
    site: &Arc<Site>,
    problem: &Shown,
    path: &str,
    request: &HeaderMap,
) -> Result<Response> {
    let ending = path.rsplit_once('.').unwrap_or_default().1.to_lowercase();
    let kind = match ending.as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "bmp" => "image/bmp",
        "webp" => "image/webp",
        "svg" => "image/svg+xml",
        "pdf" => "application/pdf",
        "in" | "ans" | "out" | "txt" | "md" | "html" => "text/plain; charset=utf-8",
        _ => BYTES,
    };
    send(
        site,
        problem.file(path)?,
        kind,
        if ending == "pdf" { PDF } else { INERT },
        request,
    )
    .await
}

/// A problem's visualizer, which is in a sandbox even if it is opened by itself.
pub async fn visualizer(
    site: &Arc<Site>,
    problem: &Shown,
    request: &HeaderMap,
) -> Result<Response> {
    let digest = problem
        .version
        .facts
        .visualizer
        .ok_or_else(|| Fault::missing("visualizer"))?;
    send(
        site,
        digest,
        "text/html; charset=utf-8",
        VISUALIZER,
        request,
    )
    .await
}

/// Any stored file, for a worker.
pub async fn stored(site: &Arc<Site>, digest: Digest) -> Result<Response> {
    send(site, digest, BYTES, INERT, &HeaderMap::new()).await
}
