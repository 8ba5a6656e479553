//! The lists of problems and submissions, the ranking, and a user's profile.

use askama::Template;
use engine::Verdict;
use protocol::{JobStatus, UserName};

use super::context::PageContext;
use super::extract::PagePath;
use super::format::{Label, WithUnit};
use super::grade::Grade;
use super::response::{PageResult, html, page};
use crate::model::{Page, Profile, RankingRow};
use crate::policy::{ProblemSummary, SubmissionSummary, VisibleContest};
use crate::site::SubmissionFilter;

const RECENT_SUBMISSIONS: usize = 10;

#[derive(Template)]
#[template(path = "problems.html")]
struct ProblemListPage<'a> {
    context: &'a PageContext,
    /// The HTML of a student's homework, on the home page.
    due: String,
    search: &'a str,
    list: Page<ProblemSummary>,
}

pub async fn problems(context: PageContext) -> PageResult {
    let search = &context.query("search").unwrap_or_default();
    let next = context.query("next");
    let due = match context.path() {
        "/" => super::class::list::due(&context).await?,
        _ => String::new(),
    };
    page(&ProblemListPage {
        due,
        list: context
            .site
            .problems(context.viewer(), search, next.as_deref())
            .await?,
        context: &context,
        search,
    })
}

/// A table of submissions, which a script polls while one of them is not done.
#[derive(Template)]
#[template(path = "parts/submission-list.html")]
struct SubmissionListFragment<'a> {
    context: &'a PageContext,
    rows: &'a [SubmissionSummary],
    /// The query that lists these rows.
    query: String,
}

impl SubmissionListFragment<'_> {
    fn is_changing(&self) -> bool {
        self.rows
            .iter()
            .any(|row| row.head.status != JobStatus::Done)
    }
}

#[derive(Template)]
#[template(path = "submissions.html")]
struct SubmissionListPage<'a> {
    context: &'a PageContext,
    filter: SubmissionFilter,
    list: &'a Page<SubmissionSummary>,
    table: String,
}

impl SubmissionListPage<'_> {
    fn is_chosen(&self, option: &str) -> bool {
        let mut chosen = self.filter.verdict.iter().chain(&self.filter.language);
        chosen.any(|chosen| chosen.eq_ignore_ascii_case(option))
    }

    /// The query for the viewer's own submissions, with the other filters as they are.
    fn own_query(&self, user: &UserName) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_pair("user", user.as_str());
        for name in ["problem", "verdict", "language"] {
            query.extend_pairs(self.context.query(name).map(|value| (name, value)));
        }
        query.finish()
    }

    fn is_filtered(&self) -> bool {
        self.filter != SubmissionFilter::default()
    }
}

pub async fn submissions(context: PageContext) -> PageResult {
    let filter = SubmissionFilter {
        user: context.query("user"),
        problem: context.query("problem"),
        verdict: context.query("verdict"),
        language: context.query("language"),
        include_hidden: context.query("user").map(|_| true),
    };
    let next = context.query("next");
    let mut list = (context.site)
        .submissions(context.viewer(), &filter, next.as_deref())
        .await?;
    list.items
        .truncate(context.parse_query("rows")?.unwrap_or(usize::MAX));
    let table = SubmissionListFragment {
        context: &context,
        rows: &list.items,
        query: context.page_query(next.as_deref()),
    };
    if context.is_fetch {
        return page(&table);
    }
    page(&SubmissionListPage {
        context: &context,
        table: html(&table)?,
        list: &list,
        filter,
    })
}

#[derive(Template)]
#[template(path = "ranking.html")]
struct RankingPage<'a> {
    context: &'a PageContext,
    list: Page<RankingRow>,
}

pub async fn ranking(context: PageContext) -> PageResult {
    page(&RankingPage {
        list: context
            .site
            .ranking(context.query("next").as_deref())
            .await?,
        context: &context,
    })
}

#[derive(Template)]
#[template(path = "profile.html")]
struct ProfilePage<'a> {
    context: &'a PageContext,
    profile: &'a Profile,
    solved: usize,
    submitted: u64,
    /// The table of the latest submissions, if there are any.
    recent: Option<String>,
    /// The viewer's own, whose submissions no other list has.
    assignments: Vec<VisibleContest>,
}

pub async fn profile(context: PageContext, PagePath(name): PagePath<String>) -> PageResult {
    let profile = context.site.profile(context.viewer(), &name).await?;
    let filter = SubmissionFilter {
        user: Some(name),
        include_hidden: Some(true),
        ..SubmissionFilter::default()
    };
    let list = context.site.submissions(context.viewer(), &filter, None);
    let mut recent = list.await?.items;
    recent.truncate(RECENT_SUBMISSIONS);
    let table = SubmissionListFragment {
        context: &context,
        rows: &recent,
        query: format!(
            "user={}&rows={RECENT_SUBMISSIONS}",
            profile.user.name.url_encoded()
        ),
    };
    let recent = (!recent.is_empty()).then(|| html(&table)).transpose()?;
    let assignments = match context.user.as_ref().filter(|it| it.id == profile.user.id) {
        Some(user) => context.site.submitted_assignments(user).await?,
        None => Vec::new(),
    };
    let progress = || profile.problems.iter();
    page(&ProfilePage {
        context: &context,
        profile: &profile,
        solved: progress().filter_map(|one| one.solved_by).count(),
        submitted: progress().map(|one| one.submissions).sum(),
        recent,
        assignments,
    })
}
