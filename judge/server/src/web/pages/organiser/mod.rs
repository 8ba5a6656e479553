//! The pages of a contest's organisers.

pub mod create;
pub mod manage;
mod settings_form;
pub mod teams;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::contest::{ContestHeading, ContestPage, ContestTab};
use super::context::PageContext;
use super::response::PageError;
use crate::policy::VisibleContest;

/// A [`ContestPage`] that refuses all but the organisers, before any form is read.
pub struct OrganiserPage(PageContext, VisibleContest);

impl<S: Send + Sync> FromRequestParts<S> for OrganiserPage {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, PageError> {
        let ContestPage(context, contest) = ContestPage::from_request_parts(parts, state).await?;
        contest.organiser()?;
        Ok(Self(context, contest))
    }
}

fn heading(contest: &VisibleContest) -> ContestHeading {
    ContestHeading::new(contest, ContestTab::Manage)
}

/// The address of one of the organisers' pages.
fn address(contest: &VisibleContest, rest: &str) -> String {
    format!("/admin/contests/{}{rest}", contest.slug())
}
