//! The lists of problems and submissions, the ranking, and a user's record.

use askama::Template;
use engine::Verdict;

use super::reply::{Reply, page};
use super::text::{Measured, Toned, Words, points};
use super::visit::{At, Visit};
use crate::model::{Filter, Page, ProblemSummary, Profile, Rank, SubmissionSummary};

const RECENT_SUBMISSIONS: usize = 10;

#[derive(Template)]
#[template(path = "problems.html")]
struct Problems<'a> {
    visit: &'a Visit,
    search: &'a str,
    list: Page<ProblemSummary>,
}

/// The problems.
pub async fn problems(visit: Visit) -> Reply {
    let (search, next) = (visit.asked("search"), visit.asked("next"));
    let (viewer, search) = (visit.user.as_ref(), search.as_deref().unwrap_or_default());
    page(&Problems {
        list: visit.site.problems(viewer, search, next.as_deref()).await?,
        visit: &visit,
        search,
    })
}

impl SubmissionSummary {
    fn points(&self) -> Option<String> {
        points(self.figures.score, self.figures.max_score)
    }
}

#[derive(Template)]
#[template(path = "submissions.html")]
struct Submissions<'a> {
    visit: &'a Visit,
    filter: Filter,
    list: Page<SubmissionSummary>,
}

impl Submissions<'_> {
    fn is_chosen(&self, option: &str) -> bool {
        let mut chosen = self.filter.verdict.iter().chain(&self.filter.language);
        chosen.any(|chosen| chosen.eq_ignore_ascii_case(option))
    }

    fn is_filtered(&self) -> bool {
        let filter = &self.filter;
        [
            &filter.user,
            &filter.problem,
            &filter.verdict,
            &filter.language,
        ]
        .iter()
        .any(|part| part.is_some())
    }
}

/// The submissions.
pub async fn submissions(visit: Visit) -> Reply {
    let filter = Filter {
        user: visit.asked("user"),
        problem: visit.asked("problem"),
        verdict: visit.asked("verdict"),
        language: visit.asked("language"),
    };
    let (viewer, next) = (visit.user.as_ref(), visit.asked("next"));
    page(&Submissions {
        list: (visit.site.submissions(viewer, &filter, next.as_deref())).await?,
        visit: &visit,
        filter,
    })
}

#[derive(Template)]
#[template(path = "ranking.html")]
struct Ranking<'a> {
    visit: &'a Visit,
    list: Page<Rank>,
}

/// The ranking.
pub async fn ranking(visit: Visit) -> Reply {
    page(&Ranking {
        list: visit.site.ranking(visit.asked("next").as_deref()).await?,
        visit: &visit,
    })
}

#[derive(Template)]
#[template(path = "profile.html")]
struct Record<'a> {
    visit: &'a Visit,
    profile: &'a Profile,
    solved: usize,
    submitted: u64,
    recent: Vec<SubmissionSummary>,
}

/// A user's record.
pub async fn profile(visit: Visit, At(name): At<String>) -> Reply {
    let profile = visit.site.profile(&name).await?;
    let filter = Filter {
        user: Some(name),
        ..Filter::default()
    };
    let list = visit.site.submissions(visit.user.as_ref(), &filter, None);
    let mut recent = list.await?.items;
    recent.truncate(RECENT_SUBMISSIONS);
    let standings = || profile.problems.iter();
    page(&Record {
        visit: &visit,
        profile: &profile,
        solved: standings().filter_map(|one| one.solved_by).count(),
        submitted: standings().map(|one| one.submissions).sum(),
        recent,
    })
}
