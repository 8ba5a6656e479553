//! `judge scoreboard` prints the board of any system's CLICS event feed or contest package.

use std::path::PathBuf;

use anstyle::Style;
use anyhow::Result;
use clics::{Standings, View};
use contest::{Cell, Row, Span};
use problem::Error;
use serde::Serialize;

use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, WARN, paint, plain, say};

const NAME_COLUMN: usize = 1;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// An event feed, or a contest package as a folder or a zip file
    #[arg(value_name = "FEED_OR_PACKAGE")]
    path: PathBuf,
    /// Show the submissions after the freeze as pending
    #[arg(long)]
    frozen: bool,
    /// Leave out the submissions after this contest time, such as 2h or 1:30:00
    #[arg(long, value_name = "TIME")]
    at: Option<Span>,
}

/// The shape of the site's scoreboard route, with all rows on one page.
#[derive(Serialize)]
struct Json<'a> {
    frozen: bool,
    rows: &'a [Row],
    next: (),
}

pub fn run(context: &Context, args: &Args) -> Result<Status> {
    let (data, warnings) = clics::read(&args.path)?;
    warnings.iter().for_each(terminal::warning);
    if args.frozen && data.freeze().is_none() {
        terminal::warning(&Error::in_file(&args.path, "the contest has no freeze"));
    }
    let view = View {
        frozen: args.frozen,
        at: args.at,
    };
    let standings = (data.standings(view)).map_err(|error| Error::in_file(&args.path, error))?;
    if context.flags.json {
        terminal::json(&Json {
            frozen: standings.frozen,
            rows: &standings.rows,
            next: (),
        });
        return Ok(Status::Success);
    }
    let name = data.contest.and_then(|it| it.formal_name.or(it.name));
    let at = args.at.map(|at| format!("at {}", at.clock()));
    let frozen = standings.frozen.then(|| "frozen".to_owned());
    let title: Vec<_> = [name, at, frozen].into_iter().flatten().collect();
    say(paint(BOLD, title.join(", ")));
    print_table(&standings);
    let cell = if standings.is_scored {
        "score"
    } else {
        "attempts/minute"
    };
    say(paint(
        DIM,
        format!("Cells: {cell}, * first to solve, +N? pending"),
    ));
    Ok(Status::Success)
}

fn problem_cell(cell: &Cell) -> (Style, String) {
    let mut text = match (cell.attempts, cell.score, cell.minute) {
        (0, ..) => String::new(),
        (_, Some(score), _) => score.to_string(),
        (attempts, None, Some(minute)) => format!("{attempts}/{minute}"),
        (attempts, None, None) => format!("{attempts}/-"),
    };
    if cell.first {
        text.push('*');
    }
    if cell.pending > 0 {
        text += &format!("+{}?", cell.pending);
    }
    match cell {
        _ if text.is_empty() => (DIM, ".".into()),
        Cell { solved: true, .. } => (GOOD, text),
        Cell { pending: 1.., .. } => (WARN, text),
        Cell { score: None, .. } => (BAD, text),
        _ => (Style::new(), text),
    }
}

fn team_cells(row: &Row) -> Vec<(Style, String)> {
    let rank = row.rank.map_or("-".into(), |rank| rank.to_string());
    let total = (row.score).map_or(row.penalty.to_string(), |score| score.to_string());
    let totals = [rank, plain(&row.name), row.solved.to_string(), total];
    let totals = totals.into_iter().map(|text| (Style::new(), text));
    totals
        .chain(row.problems.iter().map(problem_cell))
        .collect()
}

fn print_table(standings: &Standings) {
    let total = if standings.is_scored {
        "score"
    } else {
        "penalty"
    };
    let labels = standings.labels.iter().map(|label| label.as_str());
    let headings = ["rank", "team", "solved", total].into_iter().chain(labels);
    let mut table = vec![Vec::from_iter(headings.map(|text| (BOLD, plain(text))))];
    table.extend(standings.rows.iter().map(team_cells));
    terminal::say_table(&table, |column| column != NAME_COLUMN);
}
