//! The views of a problem.

use std::sync::Arc;

use contest::Label;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use problem::LanguageId;
use protocol::{Digest, ProblemId, ProblemKind, ProblemMetadata, Slug, VersionId};
use serde::Serialize;
use utoipa::ToSchema;

use super::VisibleContest;
use super::access::{Admin, ProblemAccess, Restricted, Viewer};
use crate::error::{Result, SiteError};
use crate::model::{DisclosureOverrides, ProblemRecord, ProblemVisibility, Title, Version};

/// A problem in a list.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ProblemSummary {
    #[serde(skip)]
    pub id: ProblemId,
    /// Only admins see a problem that has no version yet.
    #[serde(skip)]
    pub current_version: Option<VersionId>,
    #[serde(rename = "id")]
    pub slug: Slug,
    #[schema(value_type = String)]
    pub title: Title,
    /// The contest or archive that the problem comes from.
    pub source: Option<String>,
    pub submissions: u64,
    /// How many submissions are accepted with all of the points.
    pub accepted: u64,
    /// Whether the caller has submitted to the problem.
    pub tried: bool,
    /// Whether the caller has solved it.
    pub solved: bool,
    /// Whether only admins see it.
    pub hidden: bool,
    /// Whether visitors have to log in to see it.
    pub login_required: bool,
    #[serde(skip)]
    visibility: ProblemVisibility,
}

impl ProblemSummary {
    pub fn new(viewer: Viewer, Restricted(record): Restricted<ProblemRecord>) -> Result<Self> {
        viewer.require_problem(record.visibility, "problem")?;
        Ok(Self {
            id: record.id,
            current_version: record.visibility.current_version,
            slug: record.slug,
            title: record.title,
            source: record.source,
            submissions: record.submissions,
            accepted: record.accepted,
            tried: record.attempts.is_some(),
            solved: record.solved_by.is_some(),
            hidden: record.visibility.hidden,
            login_required: record.visibility.login_required,
            visibility: record.visibility,
        })
    }

    /// The version that the viewer's contest has pinned, or else the current one.
    pub fn version_for(&self, viewer: Viewer) -> Option<VersionId> {
        let pinned = viewer
            .contest
            .and_then(|contest| contest.problem_by_id(self.id)?.version);
        pinned.or(self.current_version)
    }

    pub fn overrides(&self, _: &Admin) -> DisclosureOverrides {
        self.visibility.overrides
    }
}

/// One version of a problem that the viewer may see.
#[derive(Clone, Debug)]
pub struct VisibleProblem {
    pub summary: ProblemSummary,
    pub version: Arc<Version>,
    /// The contest through which the viewer came to it.
    pub contest: Option<ProblemInContest>,
    access: ProblemAccess,
}

#[derive(Clone, Debug)]
pub struct ProblemInContest {
    pub contest: VisibleContest,
    pub label: Label,
}

impl VisibleProblem {
    pub fn new(viewer: Viewer, summary: ProblemSummary, version: Arc<Version>) -> Self {
        let access = viewer.problem_access(summary.visibility, version.metadata.judging.kind);
        let contest = viewer.contest.and_then(|contest| {
            let label = contest.problem_by_id(summary.id)?.label.clone();
            Some(ProblemInContest {
                contest: contest.clone(),
                label,
            })
        });
        Self {
            summary,
            version,
            contest,
            access,
        }
    }

    pub fn metadata(&self) -> &ProblemMetadata {
        &self.version.metadata
    }

    pub fn allows_language(&self, language: &LanguageId) -> bool {
        (self.contest.as_ref()).is_none_or(|it| it.contest.allows_language(language))
    }

    pub fn is_output_only(&self) -> bool {
        self.metadata().judging.kind == ProblemKind::OutputOnly
    }

    pub fn allows_trial_runs(&self) -> bool {
        self.access.trial_runs
    }

    pub fn gives_reference_answers(&self) -> bool {
        self.access.reference_answers
    }

    pub fn require_trial_runs(&self) -> Result<()> {
        let refusal = "outputs to an output-only problem can only be submitted";
        (self.access.trial_runs.then_some(())).ok_or(SiteError::Forbidden(refusal))
    }

    /// Fails if the problem is known to have no way to make new inputs for a program.
    pub fn require_generators(&self) -> Result<()> {
        let languages = self.metadata().generator_languages.as_ref();
        if self.is_output_only() || languages.is_some_and(|languages| languages.0.is_empty()) {
            return Err(SiteError::invalid(
                "this problem has no generator to make inputs",
            ));
        }
        Ok(())
    }

    /// An output can be checked alone only if it does not depend on an interaction.
    pub fn allows_checks(&self) -> bool {
        let kind = self.metadata().judging.kind;
        self.access.trial_runs && matches!(kind, ProblemKind::Batch | ProblemKind::OutputOnly)
    }

    /// The hash of a public file. There is no way from a path to any other file.
    pub fn file(&self, path: &str) -> Result<Digest> {
        let digest = self.metadata().public_files.get(path).copied();
        digest.ok_or_else(|| SiteError::not_found("file"))
    }

    /// The address of the problem's page, which is in its contest if it has one.
    pub fn url(&self) -> String {
        escape_path(&match &self.contest {
            Some(it) => format!("/contests/{}/problems/{}", it.contest.slug(), it.label),
            None => format!("/problems/{}", self.summary.slug),
        })
    }

    pub fn file_url(&self, path: &str) -> String {
        format!("{}/files/{}", self.url(), escape_path(path))
    }
}

fn escape_path(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_');
    utf8_percent_encode(path, ESCAPED).to_string()
}
