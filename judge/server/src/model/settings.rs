//! What admins choose, for the whole site and for one problem.

use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

/// How exactly users see the time and the memory of secret tests.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SecretFigures {
    #[default]
    Shown,
    /// Rounded up to a power of two, from 125 ms and 32 MiB.
    Coarse,
    Hidden,
}

/// What users other than admins may learn about a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Disclosure {
    pub secret_figures: SecretFigures,
    pub reference_answers: bool,
    pub failing_inputs: bool,
}

/// The settings of the whole site. A change may leave out those that are to stay.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Settings)]
pub struct SiteSettings {
    /// Whether visitors may create accounts.
    #[schema(value_type = bool, required)]
    pub sign_up: Option<bool>,
    /// Whether visitors see nothing until they log in.
    pub login_required: Option<bool>,
    /// Whether a problem that is new in the server's folder starts hidden.
    pub hide_new_problems: Option<bool>,
    pub secret_figures: Option<SecretFigures>,
    /// Whether the reference solution answers a user's own input.
    pub reference_answers: Option<bool>,
    /// Whether users may ask for a small input that their submission fails.
    pub failing_inputs: Option<bool>,
}

impl SiteSettings {
    /// These settings, with the missing ones taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            sign_up: self.sign_up.or(other.sign_up),
            login_required: self.login_required.or(other.login_required),
            hide_new_problems: self.hide_new_problems.or(other.hide_new_problems),
            secret_figures: self.secret_figures.or(other.secret_figures),
            reference_answers: self.reference_answers.or(other.reference_answers),
            failing_inputs: self.failing_inputs.or(other.failing_inputs),
        }
    }

    pub fn disclosure(self, problem: DisclosureOverrides) -> Disclosure {
        Disclosure {
            secret_figures: (problem.secret_figures.or(self.secret_figures)).unwrap_or_default(),
            reference_answers: problem.reference_answers.or(self.reference_answers) != Some(false),
            failing_inputs: problem.failing_inputs.or(self.failing_inputs) == Some(true),
        }
    }
}

/// A problem's own settings. Where one is null, the site's applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DisclosureOverrides {
    pub secret_figures: Option<SecretFigures>,
    pub reference_answers: Option<bool>,
    pub failing_inputs: Option<bool>,
}

/// A change to a problem. What is left out stays, and a setting that is null follows the site's.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProblemChange {
    /// Whether only admins are to see the problem.
    pub hidden: Option<bool>,
    /// The number of the version that is to judge new submissions.
    pub version: Option<u32>,
    /// A new name.
    pub name: Option<String>,
    /// Whether visitors have to log in to see the problem and its submissions.
    pub login_required: Option<bool>,
    #[serde(default, deserialize_with = "present")]
    pub secret_figures: Option<Option<SecretFigures>>,
    #[serde(default, deserialize_with = "present")]
    pub reference_answers: Option<Option<bool>>,
    #[serde(default, deserialize_with = "present")]
    pub failing_inputs: Option<Option<bool>>,
}

/// Tells a null from a field that is left out.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

impl ProblemChange {
    pub fn apply_to(&self, old: DisclosureOverrides) -> DisclosureOverrides {
        DisclosureOverrides {
            secret_figures: self.secret_figures.unwrap_or(old.secret_figures),
            reference_answers: self.reference_answers.unwrap_or(old.reference_answers),
            failing_inputs: self.failing_inputs.unwrap_or(old.failing_inputs),
        }
    }
}
