//! The switch between the site's languages.

use super::auth::destination;
use super::context::{LANGUAGE_COOKIE, PageContext};
use super::locale::Locale;
use super::response::{PageResult, redirect};
use crate::error::SiteError;

/// Keeps the choice in a cookie, and returns to the page on which it was made.
pub async fn choose(context: PageContext) -> PageResult {
    let locale = context.query("to").and_then(|tag| Locale::from_tag(&tag));
    let locale = locale.ok_or_else(|| SiteError::not_found("language"))?;
    let response = redirect(&context, &destination(&context));
    Ok(context.with_cookie(LANGUAGE_COOKIE, locale.tag(), response))
}
