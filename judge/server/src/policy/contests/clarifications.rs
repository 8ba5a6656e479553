//! Questions, answers and announcements.

use contest::Label;
use protocol::{ClarificationId, TeamId};
use serde::Serialize;
use utoipa::ToSchema;

use super::VisibleContest;
use crate::model::{Clarification, Timestamp};

/// A team's question, or the jury's answer or announcement.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Clarification)]
pub struct ClarificationView {
    pub id: ClarificationId,
    pub time: Timestamp,
    /// The team that asks. Null for the jury's messages.
    pub from: Option<TeamId>,
    /// The only team that gets the jury's message. Null if it is for all.
    pub to: Option<TeamId>,
    /// The name of the team in `from` or `to`.
    pub team_name: Option<String>,
    pub reply_to: Option<ClarificationId>,
    /// The text that this answers. An answer to all shows it to all, without who asked.
    pub question: Option<String>,
    pub problem: Option<Label>,
    pub text: String,
    /// Whether this is a question that the jury has answered.
    pub answered: bool,
}

/// The clarifications that the caller may see, the latest first.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ClarificationList {
    pub items: Vec<ClarificationView>,
    /// Sent as `after` in the query, this makes a long poll.
    pub stamp: String,
}

impl VisibleContest {
    pub(super) fn shows_clarification(&self, it: &Clarification) -> bool {
        // What was said about a problem could tell it to those whose window is still to come.
        let is_general = it.problem.is_none() && it.reply_to.is_none();
        let is_sensitive = self.state().settings.window.is_some() && !is_general;
        match it.from.or(it.to) {
            _ if self.is_jury() => true,
            None => !is_sensitive || self.shows_problems(),
            team => self.is_own(team),
        }
    }

    pub fn clarifications(&self) -> ClarificationList {
        let state = self.state();
        let view = |it: &Clarification| ClarificationView {
            id: it.id,
            time: it.time,
            from: it.from,
            to: it.to,
            team_name: (it.from.or(it.to)).and_then(|team| Some(state.team(team)?.name.clone())),
            reply_to: it.reply_to,
            question: (it.reply_to).and_then(|id| Some(state.clarification(id)?.text.clone())),
            problem: (it.problem).and_then(|id| Some(self.problem_by_id(id)?.label.clone())),
            text: it.text.clone(),
            answered: it.is_answered,
        };
        let shown = state
            .clarifications
            .iter()
            .rev()
            .filter(|it| self.shows_clarification(it));
        ClarificationList {
            items: shown.map(view).collect(),
            stamp: self.clarification_count().to_string(),
        }
    }

    /// How many clarifications the viewer may see. Each change to them raises it.
    pub fn clarification_count(&self) -> usize {
        let all = self.state().clarifications.iter();
        all.filter(|it| self.shows_clarification(it)).count()
    }
}
