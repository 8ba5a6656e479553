//! The pages of a contest's organisers.

pub mod create;
pub mod manage;
pub mod settings_form;
pub mod teams;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};

use super::class;
use super::contest::{ContestHeading, ContestPage, ContestTab};
use super::context::PageContext;
use super::response::{PageError, redirect};
use crate::error::SiteError;
use crate::policy::VisibleContest;

/// A [`ContestPage`] that refuses all but the organisers, before any form is read. An assignment
/// has a form of its own, since these would offer what it refuses.
pub struct OrganiserPage(PageContext, VisibleContest);

impl<S: Send + Sync> FromRequestParts<S> for OrganiserPage {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Response> {
        let refuse = |error| PageError::from(error).into_response();
        let page = ContestPage::from_request_parts(parts, state).await;
        let ContestPage(context, contest) = page.map_err(IntoResponse::into_response)?;
        contest.organiser().map_err(refuse)?;
        match contest.class() {
            None => Ok(Self(context, contest)),
            Some(own) if context.is_read_only => {
                let form = class::address(own, &format!("/assignments/{}", contest.slug()));
                Err(redirect(&context, &form))
            }
            Some(_) => Err(refuse(SiteError::Conflict(
                "this is an assignment, so change it on the pages of its class".into(),
            ))),
        }
    }
}

fn heading(contest: &VisibleContest) -> ContestHeading {
    ContestHeading::new(contest, ContestTab::Manage)
}

/// The address of one of the organisers' pages.
fn address(contest: &VisibleContest, rest: &str) -> String {
    format!("/admin/contests/{}{rest}", contest.slug())
}
