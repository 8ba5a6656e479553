//! Files by the hash of their contents, in chunks that fit a statement.

use std::io::{self, Read, Seek};

use super::Store;
use super::session::args;
use crate::fault::{Fault, Result, blocking};
use crate::model::Digest;

/// The size of every chunk but a file's last.
pub const CHUNK: u64 = 1 << 20;

const ADD_CHUNK: &str =
    "INSERT INTO chunks (digest, part, bytes) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";

fn next_chunk(source: impl Read) -> io::Result<Vec<u8>> {
    let mut chunk = Vec::new();
    source.take(CHUNK).read_to_end(&mut chunk)?;
    Ok(chunk)
}

impl Store {
    /// The size of a file, if it is stored.
    pub async fn blob_size(&self, digest: Digest) -> Result<Option<u64>> {
        let sql = "SELECT size FROM blobs WHERE digest = $1";
        let row: Option<(i64,)> = self.read().await?.maybe(sql, args![digest]).await?;
        Ok(row.map(|(size,)| size.unsigned_abs()))
    }

    /// One chunk of a stored file, from 0.
    pub async fn chunk(&self, digest: Digest, part: u64) -> Result<Vec<u8>> {
        let sql = "SELECT bytes FROM chunks WHERE digest = $1 AND part = $2";
        let (bytes,) = self
            .read()
            .await?
            .one(sql, args![digest, part as i64])
            .await?;
        Ok(bytes)
    }

    /// All of a stored file that is known to be small.
    pub async fn blob(&self, digest: Digest) -> Result<Vec<u8>> {
        let size = self
            .blob_size(digest)
            .await?
            .ok_or_else(|| Fault::missing("file"))?;
        let mut bytes = Vec::new();
        for part in 0..size.div_ceil(CHUNK) {
            bytes.extend(self.chunk(digest, part).await?);
        }
        Ok(bytes)
    }

    /// Stores these bytes.
    pub async fn put_bytes(&self, bytes: Vec<u8>) -> Result<Digest> {
        let digest = Digest::of(&bytes);
        self.put(digest, io::Cursor::new(bytes)).await?;
        Ok(digest)
    }

    /// Stores what a reader gives, unless a file of this hash is there. It must have that hash.
    pub async fn put(&self, digest: Digest, mut source: impl Read + Send + 'static) -> Result<()> {
        if self.blob_size(digest).await?.is_some() {
            return Ok(());
        }
        // Chunks are filed under the hash, so none is written before that is certain.
        let folder = self.folder.clone();
        let copy = move || {
            let mut copy = tempfile::spooled_tempfile_in(CHUNK as usize, folder);
            io::copy(&mut source, &mut copy)?;
            copy.rewind()?;
            let found = Digest::read(&mut copy)?;
            copy.rewind().map(|()| (found, copy))
        };
        let ((found, size), copy) = blocking(copy).await??;
        if found != digest {
            return Err(Fault::invalid(
                "the contents do not have their hash; they changed on the way",
            ));
        }
        self.put_checked(digest, size, copy).await
    }

    async fn put_checked(
        &self,
        digest: Digest,
        size: u64,
        mut source: impl Read + Send,
    ) -> Result<()> {
        let last = size.saturating_sub(1) / CHUNK;
        // Each by itself, so that a large file keeps no submission waiting.
        for part in 0..last {
            let args = args![digest, part as i64, next_chunk(&mut source)?];
            self.write().await?.run(ADD_CHUNK, args).await?;
        }
        let args = args![digest, last as i64, next_chunk(&mut source)?];
        let mut tx = self.begin().await?;
        tx.run(ADD_CHUNK, args).await?;
        let sql = "INSERT INTO blobs (digest, size) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        tx.run(sql, args![digest, size as i64]).await?;
        tx.commit().await
    }
}
