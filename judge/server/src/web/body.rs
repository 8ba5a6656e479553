//! Reads the bodies of requests, each within a limit.

use std::path::Path;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes};
use axum::extract::Request;
use axum::http::header::CONTENT_LENGTH;
use futures_util::StreamExt;
use problem::Size;
use tokio::io::AsyncWriteExt;

use crate::fault::{Fault, Result};

const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// A body on its way in.
pub struct Incoming {
    stream: BodyDataStream,
    what: &'static str,
    limit: Size,
    room: u64,
}

impl Incoming {
    /// Fails at once if the request says that its body, called `what`, is over the limit.
    pub fn new(request: Request, what: &'static str, limit: Size) -> Result<Self> {
        let stated = request
            .headers()
            .get(CONTENT_LENGTH)
            .and_then(|value| value.to_str().ok()?.parse().ok());
        match stated.is_some_and(|size: u64| size > limit.0) {
            true => Err(Fault::TooLarge(what, limit)),
            false => Ok(Self {
                stream: Body::into_data_stream(request.into_body()),
                what,
                limit,
                room: limit.0,
            }),
        }
    }

    /// Its next piece.
    pub async fn next(&mut self) -> Result<Option<Bytes>> {
        let piece = tokio::time::timeout(LONGEST_SILENCE, self.stream.next()).await;
        let piece = piece.ok().and_then(|piece| piece.transpose().ok());
        let piece =
            piece.ok_or_else(|| Fault::invalid(format!("{} did not arrive whole", self.what)))?;
        let room = self
            .room
            .checked_sub(piece.as_ref().map_or(0, Bytes::len) as u64);
        self.room = room.ok_or(Fault::TooLarge(self.what, self.limit))?;
        Ok(piece)
    }

    /// All of it.
    pub async fn bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(piece) = self.next().await? {
            bytes.extend_from_slice(&piece);
        }
        Ok(bytes)
    }

    /// Writes all of it to a new file.
    pub async fn save(mut self, path: &Path) -> Result<()> {
        let mut file = tokio::fs::File::create(path).await?;
        while let Some(piece) = self.next().await? {
            file.write_all(&piece).await?;
        }
        Ok(file.flush().await?)
    }
}
