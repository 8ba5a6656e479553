//! Reads forms. None gets past here without its CSRF token, or beyond its limit.

use std::fmt;
use std::path::Path;

use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use futures_util::stream;
use multer::{Field, Multipart};
use problem::Size;
use tokio::io::AsyncWriteExt;

use super::visit::Visit;
use crate::fault::{Fault, Result};
use crate::site::{LARGEST_FORM, MOST_FILES};
use crate::web::body::Incoming;

const CSRF: &str = "csrf";
/// Enough for a submission that has a file too many to be told so.
const MOST_FIELDS: usize = MOST_FILES + 100;

/// A file that was chosen in a form.
pub struct Chosen {
    field: String,
    /// Its name on the sender's machine.
    pub name: String,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// A form that has arrived whole.
#[derive(Default)]
pub struct Form {
    texts: Vec<(String, String)>,
    files: Vec<Chosen>,
}

impl Form {
    /// Reads a form of a few short fields.
    pub async fn short(visit: &Visit, request: Request) -> Result<Self> {
        Self::read(visit, request, LARGEST_FORM).await
    }

    /// Reads a form in either encoding.
    pub async fn read(visit: &Visit, request: Request, limit: Size) -> Result<Self> {
        let mut form = Self::default();
        if boundary(&request).is_none() {
            let bytes = Incoming::new(request, "the form", limit)?.bytes().await?;
            for (name, value) in form_urlencoded::parse(&bytes).take(MOST_FIELDS) {
                form.add_text(name.into(), &value);
            }
            return visit.require_csrf(form.text(CSRF)).map(|()| form);
        }
        let mut parts = Parts::open(visit, request, "the form", limit).await?;
        while let Some(part) = parts.next().await? {
            let (field, file) = (part.field().to_owned(), part.file().map(str::to_owned));
            let bytes = part.bytes(limit).await?;
            match file {
                Some(name) => form.files.push(Chosen { field, name, bytes }),
                None => form.add_text(field, &String::from_utf8_lossy(&bytes)),
            }
        }
        Ok(form)
    }

    /// Browsers end every line of a text with CRLF, whatever was typed.
    fn add_text(&mut self, name: String, text: &str) {
        self.texts.push((name, text.replace("\r\n", "\n")));
    }

    /// A field's text, which is empty if it was not sent.
    pub fn text(&self, name: &str) -> &str {
        let found = self.texts.iter().find(|(field, _)| field == name);
        found.map_or("", |(_, text)| text)
    }

    /// Takes out the files that were chosen in a field.
    pub fn take_files(&mut self, name: &str) -> Vec<Chosen> {
        (self.files.extract_if(.., |file| file.field == name)).collect()
    }
}

/// A typed input as a file would hold it. Validators insist on the last newline, which nobody types.
pub fn with_last_newline(text: &str) -> String {
    match text.is_empty() || text.ends_with('\n') {
        true => text.into(),
        false => format!("{text}\n"),
    }
}

fn boundary(request: &Request) -> Option<String> {
    multer::parse_boundary(request.headers().get(CONTENT_TYPE)?.to_str().ok()?).ok()
}

/// Carries a fault of the body through the parser.
#[derive(Debug)]
struct Interrupted(Fault);

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Interrupted {}

fn unreadable(error: multer::Error) -> Fault {
    match error {
        multer::Error::StreamReadFailed(cause) => match cause.downcast::<Interrupted>() {
            Ok(interrupted) => interrupted.0,
            Err(cause) => match cause.downcast::<multer::Error>() {
                Ok(inner) => unreadable(*inner),
                Err(_) => Fault::invalid("the form did not arrive whole"),
            },
        },
        _ => Fault::invalid("the form is malformed"),
    }
}

/// A multipart form on its way in.
pub struct Parts {
    parser: Multipart<'static>,
    count: usize,
}

impl Parts {
    /// Reads as far as the token. That comes first, so that nothing is stored before it is checked.
    pub async fn open(
        visit: &Visit,
        request: Request,
        what: &'static str,
        limit: Size,
    ) -> Result<Self> {
        let boundary = boundary(&request);
        let body = Incoming::new(request, what, limit)?;
        let pieces = stream::try_unfold(body, |mut body| async {
            // The parser takes in all that is ready, so it is made to pause after each piece.
            tokio::task::yield_now().await;
            let piece = body.next().await.map_err(Interrupted)?;
            Ok::<_, Interrupted>(piece.map(|piece| (piece, body)))
        });
        let boundary = boundary.ok_or_else(|| Fault::invalid("the form is not multipart"))?;
        let mut parts = Self {
            parser: Multipart::new(pieces, boundary),
            count: 0,
        };
        let token = match parts.next().await? {
            Some(first) if first.field() == CSRF => first.text().await?,
            _ => String::new(),
        };
        visit.require_csrf(&token).map(|()| parts)
    }

    /// The next field.
    pub async fn next(&mut self) -> Result<Option<Part>> {
        self.count += 1;
        if self.count > MOST_FIELDS {
            return Err(Fault::invalid(format!(
                "a form has at most {MOST_FILES} files"
            )));
        }
        Ok(self
            .parser
            .next_field()
            .await
            .map_err(unreadable)?
            .map(Part))
    }
}

/// A field on its way in.
pub struct Part(Field<'static>);

impl Part {
    /// The field's name.
    pub fn field(&self) -> &str {
        self.0.name().unwrap_or_default()
    }

    /// The file's name, if one was chosen.
    pub fn file(&self) -> Option<&str> {
        self.0.file_name().filter(|name| !name.is_empty())
    }

    async fn bytes(mut self, limit: Size) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(piece) = self.0.chunk().await.map_err(unreadable)? {
            bytes.extend_from_slice(&piece);
            crate::site::require_within("a field", bytes.len(), limit)?;
        }
        Ok(bytes)
    }

    /// All of a short field.
    pub async fn text(self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(LARGEST_FORM).await?).into())
    }

    /// Writes it to a new file, piece by piece.
    pub async fn save(mut self, path: &Path) -> Result<()> {
        let mut file = tokio::fs::File::create(path).await?;
        while let Some(piece) = self.0.chunk().await.map_err(unreadable)? {
            file.write_all(&piece).await?;
        }
        Ok(file.flush().await?)
    }
}
