//! The pages of a contest's participants and visitors.

pub mod clarifications;
pub mod heading;
pub mod overview;
pub mod reveal;
pub mod scoreboard;
pub mod submissions;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Deserialize;

pub use heading::{ContestHeading, ContestTab};

use super::context::PageContext;
use super::extract::PagePath;
use super::response::PageError;
use crate::policy::VisibleContest;

/// The context of a page whose path has a `{contest}`, and that contest.
pub struct ContestPage(pub PageContext, pub VisibleContest);

#[derive(Deserialize)]
struct ContestPath {
    contest: String,
}

impl<S: Send + Sync> FromRequestParts<S> for ContestPage {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, PageError> {
        let context = PageContext::from_request_parts(parts, state).await?;
        let PagePath(ContestPath { contest }) = PagePath::from_request_parts(parts, state).await?;
        let contest = context.site.contest(context.viewer(), &contest).await?;
        Ok(Self(context, contest))
    }
}
