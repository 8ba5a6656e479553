//! Sends stored files. They come from packages, so a content security policy sandboxes each.

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{
    CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{TryStreamExt, stream};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use protocol::{Digest, UserId};
use tokio::io::AsyncReadExt;

use crate::error::{Result, SiteError, blocking};
use crate::policy::{Admin, BackgroundJobView, VisibleProblem};
use crate::site::{DiskReservation, MAX_FORM_SIZE, Site};

const SANDBOX_CSP: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";
/// Browsers show no PDF in a sandbox. They run it in a viewer of their own.
const PDF_CSP: &str = "frame-ancestors 'self'";
const VISUALIZER_CSP: &str = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; \
    style-src 'unsafe-inline'; img-src data: blob:; font-src data:; frame-ancestors 'self'";
const PLAIN_TEXT: &str = "text/plain; charset=utf-8";
const OCTET_STREAM: &str = "application/octet-stream";

async fn send(
    site: &Arc<Site>,
    digest: Digest,
    mime: &str,
    csp: &str,
    request: &HeaderMap,
) -> Result<Response> {
    let etag = format!("\"{digest}\"");
    let headers = [
        (CONTENT_TYPE, mime),
        (CONTENT_SECURITY_POLICY, csp),
        (ETAG, &etag),
    ];
    let cached = request.get(IF_NONE_MATCH);
    if cached.is_some_and(|cached| *cached == *etag) {
        return Ok((StatusCode::NOT_MODIFIED, headers).into_response());
    }
    let (size, chunks) = site.clone().read_file(digest).await?;
    let chunks = chunks.map_err(SiteError::into_cli_error);
    Ok((headers, [(CONTENT_LENGTH, size)], Body::from_stream(chunks)).into_response())
}

/// One of a problem's public files.
pub async fn public(
    site: &Arc<Site>,
    problem: &VisibleProblem,
    path: &str,
    request: &HeaderMap,
) -> Result<Response> {
    let extension = path.rsplit_once('.').unwrap_or_default().1.to_lowercase();
    let mime = match extension.as_str() {
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "bmp" => "image/bmp",
        "webp" => "image/webp",
        "svg" => "image/svg+xml",
        "pdf" => "application/pdf",
        "in" | "ans" | "out" | "txt" | "md" | "html" => PLAIN_TEXT,
        _ => OCTET_STREAM,
    };
    let csp = if extension == "pdf" {
        PDF_CSP
    } else {
        SANDBOX_CSP
    };
    send(site, problem.file(path)?, mime, csp, request).await
}

/// A problem's visualizer, which is in a sandbox even if it is opened by itself.
pub async fn visualizer(
    site: &Arc<Site>,
    problem: &VisibleProblem,
    request: &HeaderMap,
) -> Result<Response> {
    let digest = problem.metadata().visualizer;
    let digest = digest.ok_or_else(|| SiteError::not_found("visualizer"))?;
    let mime = "text/html; charset=utf-8";
    send(site, digest, mime, VISUALIZER_CSP, request).await
}

/// Any stored file, for a worker.
pub async fn stored(site: &Arc<Site>, digest: Digest) -> Result<Response> {
    send(site, digest, OCTET_STREAM, SANDBOX_CSP, &HeaderMap::new()).await
}

/// The whole `input`, `output` or `answer` of a job's run, or a text that `harden` found.
pub async fn of_run(site: &Arc<Site>, job: &BackgroundJobView, name: &str) -> Result<Response> {
    let digest = job.outcome.as_ref().and_then(|outcome| outcome.file(name));
    let digest = digest.ok_or_else(|| SiteError::not_found("file"))?;
    send(site, digest, PLAIN_TEXT, SANDBOX_CSP, &HeaderMap::new()).await
}

/// Streams a temporary file from its current position, and then gives its share of the disk back.
pub fn stream_file(file: File, disk: Option<DiskReservation>) -> Result<Response> {
    let size = file.metadata()?.len();
    let state = (tokio::fs::File::from_std(file), disk);
    let chunks = stream::try_unfold(state, |(mut file, disk)| async {
        let mut chunk = Vec::with_capacity(MAX_FORM_SIZE.0 as usize);
        let length = file.read_buf(&mut chunk).await?;
        std::io::Result::Ok((length > 0).then_some((chunk, (file, disk))))
    });
    Ok(([(CONTENT_LENGTH, size)], Body::from_stream(chunks)).into_response())
}

/// Sends what a user has submitted. A large response waits on disk, so that a client that reads it
/// slowly holds no memory.
pub async fn spooled(site: &Site, user: UserId, bytes: Vec<u8>) -> Result<Response> {
    if bytes.len() as u64 <= MAX_FORM_SIZE.0 {
        return Ok(Body::from(bytes).into_response());
    }
    let mut disk = site.budget.disk_for(user);
    disk.grow(bytes.len() as u64)?;
    let mut file = site.temp_file()?;
    let write = move || {
        file.write_all(&bytes)
            .and_then(|()| file.rewind())
            .map(|()| file)
    };
    stream_file(blocking(write).await??, Some(disk))
}

/// A version's package as a zip.
pub async fn version(site: &Site, admin: &Admin, slug: &str, number: u32) -> Result<Response> {
    let zip = site.version_zip(admin, slug, number).await?;
    // The file has the problem's name, so that uploading it again makes a version of that problem.
    let name = utf8_percent_encode(slug, NON_ALPHANUMERIC);
    let disposition = format!("attachment; filename*=UTF-8''{name}.zip");
    let headers = [
        (CONTENT_TYPE, "application/zip"),
        (CONTENT_DISPOSITION, &disposition),
    ];
    Ok((headers, stream_file(zip, None)?).into_response())
}
