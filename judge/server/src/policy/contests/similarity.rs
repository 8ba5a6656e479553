//! A contest's similarity check, which only its jury sees.

use std::collections::{BTreeMap, HashSet};

use contest::Label;
use protocol::{JobOutcome, JobStatus, LanguageSet, SimilarPair, SubmissionId};
use serde::Serialize;
use similarity::Mark;
use utoipa::ToSchema;

use super::{Board, ContestSubmissionView, Jury};
use crate::error::{Result, SiteError};
use crate::model::{BackgroundJobRecord, JobState, SecretFigures, Timestamp};
use crate::policy::access::{Feedback, Restricted, Sealed};
use crate::policy::{LiveStatus, SourceGrant};

/// A contest's latest similarity check.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = SimilarityCheck)]
pub struct SimilarityView {
    pub status: JobStatus,
    pub created_at: Timestamp,
    /// Whether the check failed or was cancelled.
    pub failed: bool,
    /// How many submissions were compared.
    pub compared: usize,
    /// How many were too large, or in a language that cannot be compared.
    pub left_out: usize,
    /// The likeliest first.
    pub pairs: Vec<SimilarPairView>,
    /// How many more pairs were found.
    pub omitted: usize,
    #[serde(flatten)]
    pub live: LiveStatus,
    #[serde(skip)]
    _sealed: Sealed,
}

/// Two teams' submissions to one problem that share unusual code. That is no proof of copying.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = SimilarPair)]
pub struct SimilarPairView {
    pub problem: Label,
    /// From 0 to 1.
    pub score: f64,
    pub a: ContestSubmissionView,
    pub b: ContestSubmissionView,
    #[serde(skip)]
    pub marks: [Vec<Mark>; 2],
}

impl Jury<'_> {
    /// For each problem, the submission of each real team that counts on the board, or else its
    /// latest. Disqualified teams stay, since others may have shared their code.
    pub fn sources_to_compare(self, board: &Board) -> Vec<Vec<SourceGrant>> {
        let state = self.state();
        let cells = board.scoreboard.rows.iter().flat_map(|row| &row.problems);
        let counting: HashSet<_> = cells
            .filter_map(|cell| board.deciding_submission(cell))
            .collect();
        let mut chosen = BTreeMap::<_, BTreeMap<_, SubmissionId>>::new();
        for submission in state.submissions.iter().filter(|it| !it.is_ignored) {
            let team = submission.team.and_then(|team| state.team(team));
            if let Some(team) = team.filter(|team| !team.is_virtual && !team.is_removed) {
                let id = chosen
                    .entry(submission.problem)
                    .or_default()
                    .entry(team.id)
                    .or_insert(submission.id);
                if !counting.contains(id) {
                    *id = submission.id;
                }
            }
        }
        let problems = chosen.into_values();
        problems
            .map(|teams| teams.into_values().map(SourceGrant).collect())
            .collect()
    }

    fn similar_pair(self, pair: SimilarPair) -> Option<SimilarPairView> {
        let [a, b] = pair.submissions.map(|id| self.contest.submission(id));
        let (a, b) = a.zip(b)?;
        Some(SimilarPairView {
            problem: a.problem.clone(),
            score: pair.score,
            a,
            b,
            marks: pair.marks,
        })
    }

    /// `workers` are the languages of each running worker.
    pub fn similarity(
        self,
        Restricted(record): Restricted<BackgroundJobRecord>,
        workers: &[LanguageSet],
    ) -> Result<SimilarityView> {
        if self.state().similarity_check != Some(record.id) {
            return Err(SiteError::not_found("similarity check"));
        }
        let mut view = SimilarityView {
            status: JobState::status(record.job.as_ref()),
            created_at: record.created_at,
            failed: false,
            compared: 0,
            left_out: 0,
            pairs: Vec::new(),
            omitted: 0,
            live: LiveStatus::new(
                record.job,
                Feedback::Samples,
                SecretFigures::Shown,
                record.id,
                workers,
            ),
            _sealed: Sealed,
        };
        match record.outcome {
            Some(JobOutcome::Compared(report)) => {
                view.compared = report.compared;
                view.left_out = report.left_out;
                view.omitted = report.omitted;
                view.pairs.extend(
                    report
                        .pairs
                        .into_iter()
                        .filter_map(|pair| self.similar_pair(pair)),
                );
            }
            other => view.failed = other.is_some(),
        }
        Ok(view)
    }
}
