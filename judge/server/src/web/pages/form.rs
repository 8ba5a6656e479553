//! Reads forms, and checks their CSRF tokens and their sizes.

use std::path::Path;

use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use futures_util::stream;
use multer::{Field, Multipart};
use problem::Size;
use protocol::MAX_FILES;
use tokio::io::AsyncWriteExt;

use super::context::PageContext;
use super::idempotency::{FormIdentity, NONCE};
use crate::error::{Result, SiteError};
use crate::site::{MAX_FORM_SIZE, require_within};
use crate::web::body::BodyReader;

const CSRF: &str = "csrf";
/// This leaves room to tell the author of a submission that it has too many files.
pub const MAX_FIELDS: usize = MAX_FILES + 100;

pub struct UploadedFile {
    field: String,
    /// The name on the sender's machine.
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Form {
    texts: Vec<(String, String)>,
    files: Vec<UploadedFile>,
}

impl Form {
    /// Reads a form of a few short fields.
    pub async fn short(context: &PageContext, request: Request) -> Result<Self> {
        Self::read(context, request, MAX_FORM_SIZE).await
    }

    /// Reads a form in either encoding, and checks its CSRF token.
    pub async fn read(context: &PageContext, request: Request, limit: Size) -> Result<Self> {
        let form = Self::read_unverified(request, limit).await?;
        form.verify(context).map(|()| form)
    }

    pub fn verify(&self, context: &PageContext) -> Result<()> {
        context.require_csrf(self.text(CSRF))
    }

    /// The same without the check, for a caller that gives a refused form's text back.
    pub async fn read_unverified(request: Request, limit: Size) -> Result<Self> {
        let mut form = Self::default();
        let boundary = boundary(&request);
        let bytes = BodyReader::new(request, "the form", limit)?.bytes().await?;
        let Some(boundary) = boundary else {
            for (name, value) in form_urlencoded::parse(&bytes).take(MAX_FIELDS) {
                form.add_text(name.into(), &value);
            }
            return Ok(form);
        };
        let whole = stream::iter([Ok::<_, SiteError>(bytes)]);
        let mut parts = MultipartReader::new(Multipart::new(whole, boundary));
        while let Some(part) = parts.next().await? {
            let field = part.field().to_owned();
            let file = part.file().map(str::to_owned);
            let bytes = part.bytes(limit).await?;
            match file {
                Some(name) => form.files.push(UploadedFile { field, name, bytes }),
                None => form.add_text(field, &String::from_utf8_lossy(&bytes)),
            }
        }
        Ok(form)
    }

    /// Call this before taking the form's files.
    pub fn identity(&self, context: &PageContext) -> Result<FormIdentity> {
        let mut identity = FormIdentity::new(context, self.text(NONCE))?;
        for (name, text) in &self.texts {
            identity.add(name);
            identity.add(text);
        }
        for file in &self.files {
            identity.add(&file.name);
            identity.add(&file.bytes);
        }
        Ok(identity)
    }

    /// See [`FormIdentity::once`].
    pub async fn once(
        &self,
        context: &PageContext,
        action: impl Future<Output = Result<String>>,
    ) -> Result<String> {
        self.identity(context)?.once(context, action).await
    }

    /// Browsers end every line of a text with CRLF, whatever was typed.
    fn add_text(&mut self, name: String, text: &str) {
        self.texts.push((name, text.replace("\r\n", "\n")));
    }

    /// Fills in a field of a form that is to be shown.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.texts.push((name.into(), value.to_string()));
    }

    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.texts.iter()).map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// A field's text, which is empty if it was not sent.
    pub fn text(&self, name: &str) -> &str {
        self.optional(name).unwrap_or_default()
    }

    pub fn optional(&self, name: &str) -> Option<&str> {
        let (_, text) = self.texts.iter().find(|(field, _)| field == name)?;
        Some(text)
    }

    /// A field that holds `yes` or `no`.
    pub fn flag(&self, name: &str) -> Option<bool> {
        let value = self.optional(name).filter(|value| !value.is_empty());
        value.map(|value| value != "no")
    }

    /// Fails unless the name of what is to be deleted was typed.
    pub fn require_confirmation(&self, name: &str) -> Result<()> {
        if self.text("confirmation").trim() != name {
            return Err(SiteError::invalid(format!(
                "to delete {name}, type its name"
            )));
        }
        Ok(())
    }

    /// Removes and returns the files of a field.
    pub fn take_files(&mut self, name: &str) -> Vec<UploadedFile> {
        (self.files.extract_if(.., |file| file.field == name)).collect()
    }
}

/// Adds the final newline to a typed input. Validators require it, and nobody types it.
pub fn with_final_newline(text: &str) -> String {
    let is_ended = text.is_empty() || text.ends_with('\n');
    format!("{text}{}", if is_ended { "" } else { "\n" })
}

fn boundary(request: &Request) -> Option<String> {
    multer::parse_boundary(request.headers().get(CONTENT_TYPE)?.to_str().ok()?).ok()
}

fn multipart_error(error: multer::Error) -> SiteError {
    match error {
        multer::Error::StreamReadFailed(cause) => match cause.downcast::<SiteError>() {
            Ok(error) => *error,
            Err(cause) => match cause.downcast::<multer::Error>() {
                Ok(inner) => multipart_error(*inner),
                Err(_) => SiteError::invalid("the form did not arrive whole"),
            },
        },
        _ => SiteError::invalid("the form is malformed"),
    }
}

/// A multipart form that is read field by field.
pub struct MultipartReader {
    parser: Multipart<'static>,
    count: usize,
}

impl MultipartReader {
    fn new(parser: Multipart<'static>) -> Self {
        Self { parser, count: 0 }
    }

    /// Reads and checks the CSRF token. It is the first field, so nothing is stored before that.
    pub async fn open(
        context: &PageContext,
        request: Request,
        what: &'static str,
        limit: Size,
    ) -> Result<Self> {
        let boundary = boundary(&request);
        let body = BodyReader::new(request, what, limit)?;
        let chunks = stream::try_unfold(body, |mut body| async {
            // The parser buffers all that is ready, so the stream yields after each chunk.
            tokio::task::yield_now().await;
            let chunk = body.next_chunk().await?;
            Ok::<_, SiteError>(chunk.map(|chunk| (chunk, body)))
        });
        let boundary = boundary.ok_or_else(|| SiteError::invalid("the form is not multipart"))?;
        let mut parts = Self::new(Multipart::new(chunks, boundary));
        let token = match parts.next().await? {
            Some(first) if first.field() == CSRF => first.text().await?,
            _ => String::new(),
        };
        context.require_csrf(&token).map(|()| parts)
    }

    pub async fn next(&mut self) -> Result<Option<MultipartField>> {
        self.count += 1;
        if self.count > MAX_FIELDS {
            return Err(SiteError::invalid(format!(
                "a form has at most {MAX_FILES} files"
            )));
        }
        let field = self.parser.next_field().await.map_err(multipart_error)?;
        Ok(field.map(MultipartField))
    }
}

pub struct MultipartField(Field<'static>);

impl MultipartField {
    pub fn field(&self) -> &str {
        self.0.name().unwrap_or_default()
    }

    /// The file's name, if one was chosen.
    pub fn file(&self) -> Option<&str> {
        self.0.file_name().filter(|name| !name.is_empty())
    }

    async fn bytes(mut self, limit: Size) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.0.chunk().await.map_err(multipart_error)? {
            bytes.extend_from_slice(&chunk);
            require_within("a field", bytes.len(), limit)?;
        }
        Ok(bytes)
    }

    /// All of a short field.
    pub async fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(MAX_FORM_SIZE).await?).into())
    }

    /// Streams the field to a new file.
    pub async fn save(mut self, path: &Path) -> Result<()> {
        let mut file = tokio::fs::File::create(path).await?;
        while let Some(chunk) = self.0.chunk().await.map_err(multipart_error)? {
            file.write_all(&chunk).await?;
        }
        Ok(file.flush().await?)
    }
}
