//! What CLICS tells callers about their own account and rights.

use clics::{Dialect, Endpoint};
use serde_json::{Value, json};
use strum::VariantArray;

use super::Audience;
use crate::error::{Result, SiteError};
use crate::policy::VisibleContest;

/// The standard properties that an endpoint's objects may have.
fn properties(endpoint: Endpoint) -> &'static str {
    match endpoint {
        Endpoint::Contest => {
            "id name formal_name start_time duration scoreboard_freeze_duration scoreboard_type penalty_time"
        }
        Endpoint::State => "started frozen ended thawed finalized end_of_updates",
        Endpoint::JudgementTypes => "id name penalty solved",
        Endpoint::Languages => "id name entry_point_required extensions",
        Endpoint::Problems => {
            "id label name ordinal rgb color time_limit memory_limit output_limit test_data_count max_score"
        }
        Endpoint::Groups | Endpoint::Organizations => "id name",
        Endpoint::Teams => "id name label group_ids hidden",
        Endpoint::Submissions => {
            "id language_id problem_id team_id time contest_time entry_point files"
        }
        Endpoint::Judgements => {
            "id submission_id judgement_type_id score current start_time start_contest_time end_time end_contest_time max_run_time"
        }
        Endpoint::Runs => "id judgement_id",
        Endpoint::Clarifications => {
            "id from_team_id to_team_id reply_to_id problem_id text time contest_time"
        }
    }
}

impl VisibleContest {
    pub fn clics_access(&self, dialect: Dialect) -> Value {
        let capabilities: &[_] = match (self.audience(), dialect) {
            (Audience::Team(_), Dialect::Standard) => &["team_submit", "post_clar"],
            (Audience::Team(_), Dialect::Domjudge) => &["team_submit", "team_clar"],
            (Audience::Jury, Dialect::Standard) => &["post_clar"],
            _ => &[],
        };
        let endpoints = Endpoint::VARIANTS.iter().map(|&endpoint| {
            let properties = Vec::from_iter(properties(endpoint).split(' '));
            json!({ "type": endpoint.to_string(), "properties": properties })
        });
        json!({ "capabilities": capabilities, "endpoints": Vec::from_iter(endpoints) })
    }

    pub fn clics_account(&self) -> Result<Value> {
        let user = self.user().map_err(|_| SiteError::not_found("account"))?;
        let (kind, team) = match self.audience() {
            Audience::Jury if self.is_organiser() => (Some("admin"), None),
            Audience::Jury => (Some("judge"), None),
            Audience::Team(team) => (Some("team"), Some(team)),
            Audience::Public => (None, None),
        };
        Ok(json!({ "id": user.id, "username": user.name, "type": kind, "team_id": team }))
    }
}
