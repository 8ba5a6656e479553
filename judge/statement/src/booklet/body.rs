//! Writes a statement's text for a booklet, with its images as `data:` URLs.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use problem::text::read_bounded;
use problem::{Error, Problem, Result, Size};

use crate::Document;
use crate::document::attachment;
use crate::finding::{Finding, Findings};
use crate::folder::{IMAGE_EXTENSIONS, has_extension, public_path};
use crate::sanitise::sanitise_with_images;
use crate::write::html::{FileUsage, printed_page};

/// The limit on one statement's images, each counted as often as it is shown.
const MAX_IMAGES_SIZE: Size = Size::mib(64);

pub fn write(problem: &Problem, document: &Document, warnings: &mut Vec<String>) -> Result<String> {
    let mut images = Vec::new();
    let mut file_url = |name: &str, usage| {
        if usage == FileUsage::Link || !has_extension(name, &IMAGE_EXTENSIONS) {
            return None;
        }
        images.push((media_type(name), find(problem, document, name)?));
        Some((images.len() - 1).to_string())
    };
    let mut findings = Findings::default();
    let html = printed_page(&document.nodes, &mut file_url, &mut findings);
    warnings.extend(document.findings.iter().map(Finding::to_string));
    // A link that is broken here but not on the site leads to one of the problem's files.
    for finding in findings.0 {
        if !document.findings.contains(&finding)
            && let Finding::BrokenLink(address) = finding
        {
            warnings.push(Finding::FileLink(address).to_string());
        }
    }
    let mut urls = Vec::new();
    let mut total = 0;
    for (media_type, path) in images {
        let bytes = read_bounded(&path, MAX_IMAGES_SIZE)?;
        total += bytes.len() as u64;
        if total > MAX_IMAGES_SIZE.0 {
            let message = format!("the statement's images exceed {MAX_IMAGES_SIZE}");
            return Err(Error::in_file(path, message).help("make them smaller".to_owned()));
        }
        let encoded = BASE64_STANDARD.encode(bytes);
        urls.push(format!("data:{media_type};base64,{encoded}"));
    }
    // Nobody can open a `details` on paper.
    Ok(sanitise_with_images(&html, urls).replace("<details>", "<details open>"))
}

fn find(problem: &Problem, document: &Document, name: &str) -> Option<PathBuf> {
    let is_named = |(used, _): &&(String, PathBuf)| Some(used.as_str()) == public_path(name);
    let beside = document.files.iter().find(is_named);
    let beside = beside.map(|(_, path)| path.clone());
    beside.or_else(|| attachment(problem, name))
}

fn media_type(name: &str) -> String {
    let extension = name.rsplit_once('.').unwrap_or_default().1;
    match extension.to_ascii_lowercase().as_str() {
        "jpg" => "image/jpeg".to_owned(),
        "svg" => "image/svg+xml".to_owned(),
        other => format!("image/{other}"),
    }
}
