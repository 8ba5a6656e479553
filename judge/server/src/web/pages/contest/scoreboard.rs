//! The scoreboard. Its table is rendered once, however many people watch it.

use std::sync::Arc;

use askama::Template;
use axum::body::Bytes;
use axum::response::{Html, IntoResponse};
use contest::{Cell, ScoringKind, Span};
use protocol::Slug;

use super::{ContestHeading, ContestPage, ContestTab};
use crate::error::Result;
use crate::model::Phase;
use crate::policy::{Board, BoardPage, BoardQuery, ROWS_PER_PAGE, VisibleContest};
use crate::web::pages::context::PageContext;
use crate::web::pages::response::{PageResult, html, page};
use crate::web::spreadsheet;

/// The CSS class for a cell's colour.
pub fn cell_tone(cell: &Cell) -> &'static str {
    match cell {
        Cell { first: true, .. } => "good first",
        Cell { solved: true, .. } => "good",
        _ if cell.pending > 0 => "busy",
        _ if cell
            .score
            .is_some_and(|score| score > contest::Points::ZERO) =>
        {
            "warn"
        }
        _ if cell.attempts > 0 => "bad",
        _ => "untried",
    }
}

/// Which part of which board the query asks for.
#[derive(Clone, Copy, Debug)]
struct Selection {
    frozen: bool,
    minute: Option<u32>,
    /// How many rows come before the page.
    offset: usize,
}

impl Selection {
    fn of(context: &PageContext) -> Result<Self> {
        Ok(Self {
            frozen: context.parse_query("frozen")?.unwrap_or(false),
            minute: context.parse_query("minute")?,
            offset: context.parse_query("next")?.unwrap_or(0),
        })
    }

    fn board(self) -> BoardQuery {
        BoardQuery {
            frozen: self.frozen,
            at: self.minute.map(|minute| Span::from_minutes(minute.into())),
        }
    }

    /// The query string for the page of the same board that has the row at this position.
    fn query(&self, position: usize) -> String {
        let offset = position - position % ROWS_PER_PAGE;
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.frozen.then_some(("frozen", "true")));
        query.extend_pairs(self.minute.map(|minute| ("minute", minute.to_string())));
        query.extend_pairs((offset > 0).then(|| ("next", offset.to_string())));
        query.finish()
    }

    fn is_on_page(&self, position: usize) -> bool {
        position / ROWS_PER_PAGE == self.offset / ROWS_PER_PAGE
    }
}

/// The fragment that a script polls. It has nothing of the viewer.
#[derive(Template)]
#[template(path = "contest/board.html")]
struct BoardFragment<'a> {
    slug: Slug,
    selection: Selection,
    board: &'a Board,
    page: BoardPage<'a>,
}

impl BoardFragment<'_> {
    /// The first and the last row of each page, from 1.
    fn pages(&self) -> Vec<(usize, usize)> {
        let count = self.board.scoreboard.rows.len();
        let range = |offset| (offset + 1, count.min(offset + ROWS_PER_PAGE));
        (0..count).step_by(ROWS_PER_PAGE).map(range).collect()
    }
}

async fn fragment(
    context: &PageContext,
    slug: Slug,
    board: Arc<Board>,
    selection: Selection,
) -> Result<Arc<[u8]>> {
    let locale = context.locale;
    let variant = format!("html {locale} {slug} {}", selection.query(selection.offset));
    let render = move |board: &Board| {
        let offset = selection.offset - selection.offset % ROWS_PER_PAGE;
        let fragment = BoardFragment {
            slug,
            selection,
            board,
            page: board.page(offset),
        };
        locale.apply(|| html(&fragment)).map(String::into_bytes)
    };
    context.site.rendered_board(board, &variant, render).await
}

#[derive(Template)]
#[template(path = "contest/scoreboard.html")]
struct ScoreboardPage<'a> {
    context: &'a PageContext,
    contest: &'a VisibleContest,
    heading: ContestHeading,
    selection: Selection,
    /// The ID of the viewer's team, and the query for the page that has its row.
    own_row: Option<(String, String)>,
    table: &'a str,
}

pub async fn show(ContestPage(context, contest): ContestPage) -> PageResult {
    let selection = Selection::of(&context)?;
    let board = context.site.board(&contest, selection.board()).await?;
    let own_row = contest.team().and_then(|team| {
        let id = team.id.to_string();
        let position = board.scoreboard.rows.iter().position(|row| row.id == id)?;
        Some((id, selection.query(position)))
    });
    let table = fragment(&context, contest.slug().clone(), board, selection).await?;
    page(&ScoreboardPage {
        context: &context,
        contest: &contest,
        heading: ContestHeading::new(&contest, ContestTab::Scoreboard),
        selection,
        own_row,
        table: &String::from_utf8_lossy(&table),
    })
}

/// Long poll for the fragment.
pub async fn live(ContestPage(context, contest): ContestPage) -> PageResult {
    let selection = Selection::of(&context)?;
    let slug = contest.slug().clone();
    let after = context.query("after");
    let board = (context.site).watch_board(contest, selection.board(), after.as_deref());
    let table = fragment(&context, slug, board.await?, selection).await?;
    Ok(Html(Bytes::from_owner(table)).into_response())
}

pub async fn csv(ContestPage(context, contest): ContestPage) -> PageResult {
    let query = Selection::of(&context)?.board();
    Ok(spreadsheet::scoreboard(&context.site, &contest, query).await?)
}
