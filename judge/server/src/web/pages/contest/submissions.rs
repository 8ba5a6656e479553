//! A contest's submissions: a team's own, or all of them for the jury and after publishing.

use askama::Template;
use contest::{ScoringKind, Span};
use engine::Verdict;

use super::heading::short_hash;
use super::{ContestHeading, ContestPage, ContestTab};
use crate::error::Result;
use crate::model::{Page, Phase};
use crate::policy::{ContestSubmissionFilter, ContestSubmissionView, TeamView, VisibleContest};
use crate::web::pages::context::PageContext;
use crate::web::pages::format::Label;
use crate::web::pages::grade::Grade;
use crate::web::pages::response::{PageResult, page};

fn lists_all_teams(contest: &VisibleContest) -> bool {
    contest.is_jury() || contest.phase() == Phase::Published
}

/// The fragment that a script polls.
#[derive(Template)]
#[template(path = "contest/submission-table.html")]
struct TableFragment<'a> {
    context: &'a PageContext,
    contest: VisibleContest,
    filter: ContestSubmissionFilter,
    list: Page<ContestSubmissionView>,
    /// A hash of the list.
    stamp: String,
}

impl<'a> TableFragment<'a> {
    fn new(context: &'a PageContext, contest: VisibleContest) -> Result<Self> {
        let filter = ContestSubmissionFilter {
            team: context.query("team"),
            problem: context.query("problem"),
            verdict: context.query("verdict"),
            language: context.query("language"),
        };
        let next = context.query("next");
        let list = (context.site).contest_submissions(&contest, &filter, next.as_deref())?;
        Ok(Self {
            stamp: short_hash(&serde_json::json!(list).to_string()),
            context,
            contest,
            filter,
            list,
        })
    }

    fn path(&self) -> String {
        format!("/contests/{}/submissions", self.contest.slug())
    }

    fn query(&self) -> String {
        (self.context).page_query(self.context.query("next").as_deref())
    }

    fn is_filtered(&self) -> bool {
        self.filter != ContestSubmissionFilter::default()
    }

    fn shows_scores(&self) -> bool {
        self.contest.summary().scoring != ScoringKind::Icpc
    }
}

#[derive(Template)]
#[template(path = "contest/submissions.html")]
struct SubmissionsPage<'a> {
    context: &'a PageContext,
    contest: &'a VisibleContest,
    heading: ContestHeading,
    /// The teams to filter by.
    teams: Vec<TeamView>,
    table: TableFragment<'a>,
}

impl SubmissionsPage<'_> {
    fn is_chosen(&self, filter: &str, option: impl ToString) -> bool {
        let chosen = self.context.query(filter);
        chosen.is_some_and(|chosen| chosen.eq_ignore_ascii_case(&option.to_string()))
    }
}

pub async fn show(ContestPage(context, contest): ContestPage) -> PageResult {
    let mut teams = match contest.jury() {
        Ok(jury) => jury.teams(),
        Err(_) => Vec::from_iter(contest.own_team()),
    };
    teams.sort_by_cached_key(|team| team.name.to_lowercase());
    page(&SubmissionsPage {
        context: &context,
        contest: &contest,
        heading: ContestHeading::new(&contest, ContestTab::Submissions),
        teams,
        table: TableFragment::new(&context, contest.clone())?,
    })
}

/// Long poll for the fragment.
pub async fn live(ContestPage(context, contest): ContestPage) -> PageResult {
    let read = |contest| async {
        let table = TableFragment::new(&context, contest)?;
        let stamp = table.stamp.clone();
        Ok((table, stamp))
    };
    let after = context.query("after");
    let table = context.site.watch_contest(contest, after.as_deref(), read);
    page(&table.await?)
}
