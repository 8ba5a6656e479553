//! The heading of every page of a contest: the clock, the tabs and the jury's latest message.
//!
//! It holds no current time, so its bytes change only when the contest does.

use askama::Template;
use protocol::Digest;

use super::ContestPage;
use crate::model::{Phase, Timestamp};
use crate::policy::{ClarificationView, VisibleContest};
use crate::web::pages::class::{Deadline, Standing};
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, page};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ContestTab {
    Overview,
    /// The page of one problem or submission, which has a title of its own.
    Detail,
    Submissions,
    Clarifications,
    Scoreboard,
    Jury,
    Manage,
}

impl Label for Phase {
    fn label(&self) -> String {
        match self {
            Self::Upcoming => t!("Upcoming"),
            Self::Running => t!("Running"),
            Self::Ended => t!("Ended"),
            Self::Finalized => t!("Finalized"),
            Self::Published => t!("Published"),
        }
        .into()
    }
}

/// The CSS class for a phase's colour.
pub fn phase_tone(phase: &Phase) -> &'static str {
    match phase {
        Phase::Upcoming => "busy",
        Phase::Running => "good",
        _ => "plain",
    }
}

/// What the viewer's clock counts down to.
#[derive(Clone, Copy, Debug)]
enum Clock {
    Unscheduled,
    StartsAt(Timestamp),
    EndsAt(Timestamp),
    /// The viewer's window or extra time, or a virtual participation.
    OwnTimeEndsAt(Timestamp),
    EndedAt(Timestamp),
}

impl Clock {
    fn of(contest: &VisibleContest) -> Self {
        let summary = contest.summary();
        let Some((start, end)) = summary.start.zip(summary.end) else {
            return Self::Unscheduled;
        };
        let now = contest.now();
        let own_end = contest.own_team().and_then(|team| team.end);
        match own_end.filter(|&own| own != end && now < own) {
            _ if now < start => Self::StartsAt(start),
            Some(own) => Self::OwnTimeEndsAt(own),
            None if now < end => Self::EndsAt(end),
            None => Self::EndedAt(end),
        }
    }
}

/// A template shows it with `{{ heading|safe }}`. It has the page's `h1`, unless its tab is `Detail`.
#[derive(Template)]
#[template(path = "contest/heading.html")]
pub struct ContestHeading {
    contest: VisibleContest,
    tab: ContestTab,
    clock: Clock,
    /// An assignment shows this and not the clock, unless the viewer has pressed Start.
    deadline: Option<Deadline>,
    /// The jury's messages to the viewer, the latest first.
    messages: Vec<ClarificationView>,
    open_questions: usize,
    /// Whether to leave out the container, into which a script puts the rest.
    is_fragment: bool,
}

pub(super) fn short_hash(text: &str) -> String {
    Digest::of(text.as_bytes()).to_string()[..16].to_owned()
}

/// A hash that changes when the viewer can do something new, such as reading the problems.
fn stage(contest: &VisibleContest) -> String {
    let can_submit = contest.submitting_team().is_ok();
    let clock = Clock::of(contest);
    let stage = (contest.phase(), clock, contest.shows_problems(), can_submit);
    short_hash(&format!("{:?}", (stage, Deadline::of(contest))))
}

/// A hash of what the heading shows.
fn stamp(contest: &VisibleContest) -> String {
    let messages = contest.clarification_count();
    let shown = (
        stage(contest),
        contest.title(),
        contest.is_frozen(),
        messages,
    );
    short_hash(&format!("{shown:?}"))
}

impl ContestHeading {
    pub fn new(contest: &VisibleContest, tab: ContestTab) -> Self {
        let mut messages = contest.clarifications().items;
        let is_open = |it: &&ClarificationView| it.from.is_some() && !it.answered;
        let open_questions = messages.iter().filter(is_open).count();
        messages.retain(|it| it.from.is_none() && !contest.is_jury());
        Self {
            contest: contest.clone(),
            tab,
            clock: Clock::of(contest),
            deadline: Deadline::of(contest).filter(|_| !contest.is_in_window()),
            messages,
            open_questions,
            is_fragment: false,
        }
    }

    /// The name under which the browser keeps what its user has read.
    fn storage_key(&self) -> String {
        let user = self.contest.user().map_or("", |user| user.name.as_str());
        format!("judge-read/{user}/{}", self.contest.id())
    }
}

/// The heading alone. With the stamp of an earlier one as `after`, this is a long poll.
pub async fn live(ContestPage(context, contest): ContestPage) -> PageResult {
    let tab = context.parse_query("tab")?.unwrap_or(ContestTab::Overview);
    let read = |contest: VisibleContest| async move {
        let stamp = stamp(&contest);
        Ok((contest, stamp))
    };
    let after = context.query("after");
    let contest = context.site.watch_contest(contest, after.as_deref(), read);
    page(&ContestHeading {
        is_fragment: true,
        ..ContestHeading::new(&contest.await?, tab)
    })
}
