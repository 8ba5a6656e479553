//! Statements from one markup to another.

mod html;
mod latex;
mod to_latex;

use std::path::{Path, PathBuf};

use problem::files::Root;
use problem::text::{clean, read_bounded};
use problem::{Error, Markup, Result, Size, Statement};
use pulldown_cmark::{Event, Options, Parser, Tag};

pub(crate) use to_latex::{escape as escape_latex, to_latex};

const LARGEST: Size = Size::mib(16);
const IMAGE_ENDINGS: [&str; 8] = ["png", "jpg", "jpeg", "svg", "gif", "bmp", "webp", "pdf"];

/// A statement as Markdown.
#[derive(Debug, Default)]
pub struct Markdown {
    /// The text.
    pub text: String,
    /// The files that the original refers to: each by the name that it uses, and where it is.
    pub files: Vec<(String, PathBuf)>,
    /// What could not be converted.
    pub warnings: Vec<String>,
}

impl Markdown {
    /// Reads and converts a statement. A PDF gives nothing.
    pub fn of(statement: &Statement) -> Result<Option<Self>> {
        if statement.markup == Markup::Pdf {
            return Ok(None);
        }
        let path = &statement.path;
        let folder = Root::new(&problem::files::tidy(path.parent().unwrap_or(path)))?;
        let mut converted = Self::default();
        let text = converted.read(path)?;
        converted.text = match statement.markup {
            Markup::Latex => latex::convert(&text, &folder, &mut converted),
            Markup::Html => html::convert(&text).map_err(|cause| Error::in_file(path, cause))?,
            _ => text,
        };
        for dest_url in image_addresses(&converted.text) {
            match image(&folder, &dest_url) {
                Some(found) => converted.files.push(found),
                None if dest_url.contains(':') => {}
                None => converted.warnings.push(format!(
                    "the image `{dest_url}` is not beside the statement"
                )),
            }
        }
        Ok(Some(converted))
    }

    /// The text without the heading that it opens with, if that is a title.
    pub fn untitled(&self) -> &str {
        let text = self.text.trim();
        let rest = text
            .strip_prefix("# ")
            .map(|titled| titled.split_once('\n').unwrap_or_default().1);
        rest.unwrap_or(text).trim()
    }

    fn read(&mut self, path: &Path) -> Result<String> {
        let bytes =
            clean(&read_bounded(path, LARGEST)?).map_err(|error| Error::io(path, &error))?;
        Ok(String::from_utf8(bytes).unwrap_or_else(|error| {
            self.warnings
                .push("the statement is not UTF-8, so some characters are lost".into());
            String::from_utf8_lossy(error.as_bytes()).into_owned()
        }))
    }
}

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_MATH | Options::ENABLE_TABLES)
}

/// Those of a text's images, whether they are written in Markdown or as HTML.
fn image_addresses(markdown: &str) -> Vec<String> {
    let address = |event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    };
    let tags: String = parse(markdown)
        .filter_map(|event| match event {
            Event::Html(tags) | Event::InlineHtml(tags) => Some(tags.into_string()),
            _ => None,
        })
        .collect();
    let of_tags = (!tags.is_empty()).then(|| html::convert(&tags).ok());
    let of_tags = of_tags.flatten().unwrap_or_default();
    let events = parse(markdown).chain(parse(&of_tags));
    events.filter_map(address).collect()
}

/// The file in or below `folder` that `name` means, with one of these endings written or left out.
fn find(folder: &Root, name: &str, endings: &[&str]) -> Option<(String, PathBuf)> {
    let name = name.trim().trim_start_matches("./");
    if name
        .split('/')
        .any(|part| part.is_empty() || part.starts_with('.'))
    {
        return None;
    }
    endings.iter().find_map(|ending| {
        let is_written = name.to_lowercase().ends_with(&format!(".{ending}"));
        let name = if is_written {
            name.to_owned()
        } else {
            format!("{name}.{ending}")
        };
        let path = folder.resolve(&name).ok().filter(|path| path.is_file())?;
        Some((name, path))
    })
}

fn image(folder: &Root, name: &str) -> Option<(String, PathBuf)> {
    find(folder, name, &IMAGE_ENDINGS)
}
