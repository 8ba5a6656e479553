//! The pages of a contest's jury.

pub mod audit;
pub mod balloons;
pub mod overview;
pub mod rejudge;
pub mod ruling;
pub mod similarity;
pub mod teams;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::contest::{ContestHeading, ContestPage, ContestTab};
use super::context::PageContext;
use super::response::PageError;
use crate::error::Result;
use crate::policy::{Jury, VisibleContest};

/// A [`ContestPage`] that refuses all but the jury, before any form is read.
pub struct JuryPage(PageContext, VisibleContest);

impl<S: Send + Sync> FromRequestParts<S> for JuryPage {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, PageError> {
        let ContestPage(context, contest) = ContestPage::from_request_parts(parts, state).await?;
        contest.jury()?;
        Ok(Self(context, contest))
    }
}

impl JuryPage {
    /// Long poll: with a [`stamp`] as `after` in the query, this waits for the contest to change.
    async fn after_change(self) -> Result<Self> {
        let Self(context, contest) = self;
        let read = |contest: VisibleContest| async move {
            let stamp = stamp(contest.jury()?);
            Ok((contest, stamp))
        };
        let after = context.query("after");
        let contest = context.site.watch_contest(contest, after.as_deref(), read);
        let contest = contest.await?;
        Ok(Self(context, contest))
    }
}

fn stamp(jury: Jury) -> String {
    jury.state().last_event.to_string()
}

fn heading(jury: Jury) -> ContestHeading {
    ContestHeading::new(jury.contest(), ContestTab::Jury)
}

/// The address of one of the jury's pages.
fn address(jury: &Jury, rest: &str) -> String {
    format!("/contests/{}/jury{rest}", jury.contest().slug())
}
