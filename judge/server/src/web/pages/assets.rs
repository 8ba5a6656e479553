//! Styles, scripts and the icon, which are embedded in the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

macro_rules! embed {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../../assets/", $name))),+)
    };
}

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLES: &str = embed!(
    "base.css",
    "forms.css",
    "pages.css",
    "contest.css",
    "organiser.css",
    "class.css",
    "render.css",
    "similarity.css"
);
const ICON: (&str, &str) = ("image/svg+xml", embed!("icon.svg"));

/// Each file's name, with its type and contents.
const FILES: &[(&str, (&str, &str))] = &[
    ("site.css", ("text/css; charset=utf-8", STYLES)),
    ("icon.svg", ICON),
    ("site.js", (SCRIPT, embed!("site.js"))),
    ("live.js", (SCRIPT, embed!("live.js"))),
    ("contest.js", (SCRIPT, embed!("contest.js"))),
    ("contest-reveal.js", (SCRIPT, embed!("contest-reveal.js"))),
    ("forms.js", (SCRIPT, embed!("forms.js"))),
    ("drafts.js", (SCRIPT, embed!("drafts.js"))),
    ("editor.js", (SCRIPT, embed!("editor.js"))),
    ("organiser.js", (SCRIPT, embed!("organiser.js"))),
    ("replay.js", (SCRIPT, embed!("replay.js"))),
    ("texts.js", (SCRIPT, embed!("texts.js"))),
    ("times.js", (SCRIPT, embed!("times.js"))),
];

/// The hash in the URLs of the files, which changes when any of them does.
pub fn version() -> &'static str {
    static HASH: LazyLock<String> = LazyLock::new(|| {
        let mut hasher = blake3::Hasher::new();
        for (_, (_, contents)) in FILES {
            hasher.update(contents.as_bytes());
        }
        hasher.finalize().to_hex()[..12].to_owned()
    });
    &HASH
}

fn file((kind, contents): (&'static str, &'static str), caching: &'static str) -> Response {
    ([(CONTENT_TYPE, kind), (CACHE_CONTROL, caching)], contents).into_response()
}

pub async fn send(Path((requested, name)): Path<(String, String)>) -> Response {
    // During an upgrade, a page from another server may ask for files that differ from these.
    let caching = if requested == version() {
        "public, max-age=31536000, immutable"
    } else {
        "no-store"
    };
    match FILES.iter().find(|(known, _)| *known == name) {
        Some((_, found)) => file(*found, caching),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

/// The icon, where browsers look for it when no page names one.
pub async fn icon() -> Response {
    file(ICON, "public, max-age=86400")
}
