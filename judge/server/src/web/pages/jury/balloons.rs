//! The list of balloons to deliver.

use askama::Template;
use axum::extract::Request;

use super::{JuryPage, address, heading, stamp};
use crate::error::{Result, SiteError};
use crate::policy::{BalloonView, Jury};
use crate::web::pages::context::PageContext;
use crate::web::pages::form::Form;
use crate::web::pages::response::{PageResult, page, redirect};

/// Of those that wait and of those that are delivered. The list is redrawn at every change.
const MAX_SHOWN: usize = 100;

#[derive(Template)]
#[template(path = "jury/balloon-list.html")]
struct BalloonList<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    /// Those that wait, the oldest first, and then the delivered ones, the latest first.
    shown: Vec<BalloonView>,
    omitted: usize,
}

impl<'a> BalloonList<'a> {
    async fn load(context: &'a PageContext, jury: Jury<'a>) -> Result<Self> {
        let all = context.site.balloons(jury).await?;
        let waiting = all.iter().filter(|it| !it.delivered).take(MAX_SHOWN);
        let delivered = all.iter().rev().filter(|it| it.delivered).take(MAX_SHOWN);
        let shown = Vec::from_iter(waiting.chain(delivered).cloned());
        Ok(Self {
            context,
            jury,
            omitted: all.len() - shown.len(),
            shown,
        })
    }
}

#[derive(Template)]
#[template(path = "jury/balloons.html")]
struct BalloonsPage<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    list: BalloonList<'a>,
}

pub async fn show(JuryPage(context, contest): JuryPage) -> PageResult {
    let jury = contest.jury()?;
    let list = BalloonList::load(&context, jury).await?;
    page(&BalloonsPage {
        context: &context,
        jury,
        list,
    })
}

pub async fn live(request: JuryPage) -> PageResult {
    let JuryPage(context, contest) = request.after_change().await?;
    page(&BalloonList::load(&context, contest.jury()?).await?)
}

pub async fn mark(JuryPage(context, contest): JuryPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    let jury = contest.jury()?;
    let team = form.parse("team", "Team")?;
    let team = team.ok_or_else(|| SiteError::not_found("team"))?;
    let is_delivered = form.flag("delivered") == Some(true);
    (context
        .site
        .mark_balloon(jury, team, form.text("problem"), is_delivered))
    .await?;
    Ok(redirect(&context, &address(&jury, "/balloons")))
}
