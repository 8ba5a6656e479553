//! Asking the jury, answering, and announcing.

use protocol::{ClarificationId, ProblemId, TeamId};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{conflict, require_not_finalized};
use crate::error::{Result, SiteError};
use crate::model::{Clarification, Event};
use crate::policy::{ClarificationList, Jury, VisibleContest};
use crate::site::{Site, non_blank};

const MAX_TEXT_CHARS: usize = 4000;
const MAX_OPEN_QUESTIONS: usize = 10;

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewQuestion {
    pub text: String,
    /// A problem's label.
    pub problem: Option<String>,
}

/// The jury's answer, or without `reply_to` its announcement.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAnswer {
    pub text: String,
    pub reply_to: Option<ClarificationId>,
    /// Whether an answer goes to all, together with its question, and not only to who asked.
    #[serde(default)]
    pub to_all: bool,
    /// The only team that gets an announcement.
    pub to: Option<TeamId>,
    /// A problem's label. An answer has its question's by default.
    pub problem: Option<String>,
}

fn parse_text(text: &str) -> Result<String> {
    let text = text.trim().replace("\r\n", "\n");
    if !(1..=MAX_TEXT_CHARS).contains(&text.chars().count()) {
        return Err(SiteError::invalid(format!(
            "a message has 1 to {MAX_TEXT_CHARS} characters"
        )));
    }
    Ok(text)
}

fn problem_id(contest: &VisibleContest, label: Option<&str>) -> Result<Option<ProblemId>> {
    non_blank(label)
        .map(|label| Ok(contest.problem(label)?.id))
        .transpose()
}

impl Site {
    pub async fn ask(
        &self,
        contest: &VisibleContest,
        question: NewQuestion,
    ) -> Result<ClarificationId> {
        contest.user()?;
        let team = contest
            .team()
            .ok_or(SiteError::Forbidden("join the contest first"))?
            .id;
        let problem = problem_id(contest, question.problem.as_deref())?;
        let text = parse_text(&question.text)?;
        let mut id = ClarificationId(0);
        let ask = self
            .store
            .change_contest(contest.slug(), None, |contest, time| {
                if require_not_finalized(contest).is_err() {
                    return conflict("the contest is over, and its jury takes no more questions");
                }
                let own = contest
                    .clarifications
                    .iter()
                    .filter(|it| it.from == Some(team));
                if own.filter(|it| it.is_open_question()).count() >= MAX_OPEN_QUESTIONS {
                    return conflict(format!(
                        "your team has {MAX_OPEN_QUESTIONS} unanswered questions already"
                    ));
                }
                id = contest.next_clarification_id();
                Ok(vec![Event::Clarified(Clarification {
                    id,
                    time,
                    from: Some(team),
                    to: None,
                    reply_to: None,
                    problem,
                    text,
                    is_answered: false,
                })])
            });
        ask.await.map(|()| id)
    }

    pub async fn answer(&self, jury: Jury<'_>, answer: NewAnswer) -> Result<ClarificationId> {
        let mut problem = problem_id(jury.contest(), answer.problem.as_deref())?;
        let text = parse_text(&answer.text)?;
        let mut id = ClarificationId(0);
        let send = self.change_as(jury, |contest, time| {
            let mut to = answer.to;
            if let Some(question) = answer.reply_to {
                let question = contest
                    .clarification(question)
                    .filter(|it| it.from.is_some());
                let question = question.ok_or_else(|| SiteError::not_found("question"))?;
                to = question.from;
                problem = problem.or(question.problem);
            }
            if to.is_some_and(|team| contest.team(team).is_none()) {
                return Err(SiteError::not_found("team"));
            }
            id = contest.next_clarification_id();
            Ok(vec![Event::Clarified(Clarification {
                id,
                time,
                from: None,
                to: to.filter(|_| !answer.to_all),
                reply_to: answer.reply_to,
                problem,
                text,
                is_answered: false,
            })])
        });
        send.await.map(|()| id)
    }

    /// With the stamp of an earlier list as `after`, this is a long poll.
    pub async fn watch_clarifications(
        &self,
        contest: VisibleContest,
        after: Option<&str>,
    ) -> Result<ClarificationList> {
        let read = |contest: VisibleContest| async move {
            let stamp = contest.clarification_count().to_string();
            Ok((contest, stamp))
        };
        Ok(self
            .watch_contest(contest, after, read)
            .await?
            .clarifications())
    }
}
