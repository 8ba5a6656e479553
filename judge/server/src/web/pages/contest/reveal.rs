//! The page on which the jury reveals the frozen results, for a ceremony.

use askama::Template;
use contest::{Reveal, ScoringKind};

use super::scoreboard::cell_tone;
use super::{ContestHeading, ContestPage, ContestTab};
use crate::error::SiteError;
use crate::policy::{Board, BoardQuery, VisibleContest};
use crate::web::pages::context::PageContext;
use crate::web::pages::response::{PageResult, html, page};

/// The frozen table, and a `template` element for each step.
#[derive(Template)]
#[template(path = "contest/reveal-table.html")]
struct RevealTable<'a> {
    /// The final board.
    board: &'a Board,
    reveal: Reveal,
}

#[derive(Template)]
#[template(path = "contest/reveal.html")]
struct RevealPage<'a> {
    context: &'a PageContext,
    contest: &'a VisibleContest,
    heading: ContestHeading,
    /// Whether the final board may still change.
    has_pending: bool,
    table: &'a str,
}

pub async fn show(ContestPage(context, contest): ContestPage) -> PageResult {
    let state = contest.jury()?.state();
    if !state.is_over(contest.now()) {
        let message = "the results can be revealed once the contest has ended for every team";
        return Err(SiteError::Conflict(message.into()).into());
    }
    let site = &context.site;
    let query = BoardQuery {
        frozen: true,
        at: None,
    };
    let frozen = site.board(&contest, query).await?;
    let last = site.board(&contest, BoardQuery::default()).await?;
    let mut cells = last.scoreboard.rows.iter().flat_map(|row| &row.problems);
    let has_pending = cells.any(|cell| cell.pending > 0);
    let scoring = state.settings.scoring_rule();
    let locale = context.locale;
    let variant = format!("reveal {locale} {} {scoring:?}", frozen.stamp);
    let render = move |board: &Board| {
        let reveal = contest::reveal(&scoring, &frozen.scoreboard, &board.scoreboard);
        locale
            .apply(|| html(&RevealTable { board, reveal }))
            .map(String::into_bytes)
    };
    let table = site.rendered_board(last, &variant, render).await?;
    page(&RevealPage {
        context: &context,
        contest: &contest,
        heading: ContestHeading::new(&contest, ContestTab::Scoreboard),
        has_pending,
        table: &String::from_utf8_lossy(&table),
    })
}
