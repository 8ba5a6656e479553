//! Downloads for spreadsheets.

use axum::body::Bytes;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use contest::{Cell, ScoringKind, Spreadsheet};

use crate::error::Result;
use crate::policy::{Board, BoardQuery, VisibleClass, VisibleContest};
use crate::site::Site;

/// `name` must be ASCII without quotes, as a contest's ID is.
pub fn download(name: &str, csv: impl Into<Bytes>) -> Response {
    let disposition = format!("attachment; filename=\"{name}.csv\"");
    let kind = "text/csv; charset=utf-8".to_owned();
    (
        [(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, disposition)],
        csv.into(),
    )
        .into_response()
}

fn board_csv(board: &Board) -> Vec<u8> {
    let is_icpc = board.scoring == ScoringKind::Icpc;
    let mut sheet = Spreadsheet::default();
    sheet.text("rank").text("team").text("solved");
    sheet.text(if is_icpc { "penalty" } else { "score" });
    for problem in &board.problems {
        for column in [
            if is_icpc { "minute" } else { "score" },
            "attempts",
            "pending",
        ] {
            sheet.text(&format!("{} {column}", problem.label));
        }
    }
    sheet.end_row();
    for row in &board.scoreboard.rows {
        sheet
            .number(row.rank)
            .text(&row.name)
            .number(Some(row.solved));
        sheet.number(Some(row.score.map_or(row.penalty as f64, f64::from)));
        for Cell {
            minute,
            score,
            attempts,
            pending,
            ..
        } in &row.problems
        {
            sheet.number(score.map(f64::from).or(minute.map(|minute| minute as f64)));
            sheet.number(Some(*attempts)).number(Some(*pending));
        }
        sheet.end_row();
    }
    sheet.finish()
}

pub async fn scoreboard(
    site: &Site,
    contest: &VisibleContest,
    query: BoardQuery,
) -> Result<Response> {
    let board = site.board(contest, query).await?;
    let csv = site
        .rendered_board(board, "csv", |board| Ok(board_csv(board)))
        .await?;
    Ok(download(contest.slug().as_str(), Bytes::from_owner(csv)))
}

pub async fn gradebook(site: &Site, class: &VisibleClass) -> Result<Response> {
    let book = site.gradebook(class, false).await?;
    let mut sheet = Spreadsheet::default();
    sheet.text("name").text("display_name").text("student_id");
    for assignment in &book.assignments {
        sheet.text(&assignment.title);
    }
    sheet.text("total").end_row();
    for student in &book.students {
        sheet.identifier(student.name.as_str());
        sheet.text(student.display_name.as_deref().unwrap_or_default());
        sheet.identifier(student.student_id.as_deref().unwrap_or_default());
        for grade in &student.grades {
            sheet.number(grade.score);
        }
        sheet.number(Some(student.total)).end_row();
    }
    Ok(download(class.slug().as_str(), sheet.finish()))
}
