//! The state of a contest's endpoints, and the changes that events and files make to it.

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use crate::{Contest, Group, Id, Judgement, JudgementType, Problem, State, Submission, Team};

/// A contest's endpoints, by their names in a feed. Objects refer only to endpoints before theirs.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Endpoint {
    #[strum(to_string = "contest", serialize = "contests")]
    Contest,
    State,
    JudgementTypes,
    Languages,
    Problems,
    Groups,
    Organizations,
    Teams,
    Submissions,
    Judgements,
    Runs,
    Clarifications,
}

impl Endpoint {
    pub fn is_collection(self) -> bool {
        !matches!(self, Self::Contest | Self::State)
    }

    /// Whether a scoreboard depends on the endpoint.
    pub(crate) fn is_read(self) -> bool {
        !matches!(
            self,
            Self::Languages | Self::Organizations | Self::Runs | Self::Clarifications
        )
    }
}

/// Each collection is in the order in which its objects first appeared.
#[derive(Clone, Debug, Default)]
pub struct ContestData {
    pub contest: Option<Contest>,
    pub state: Option<State>,
    pub judgement_types: IndexMap<Id, JudgementType>,
    pub problems: IndexMap<Id, Problem>,
    pub groups: IndexMap<Id, Group>,
    pub teams: IndexMap<Id, Team>,
    pub submissions: IndexMap<Id, Submission>,
    pub judgements: IndexMap<Id, Judgement>,
}

/// What happens to an endpoint. `D` holds the new data.
pub(crate) enum Change<D> {
    /// One object is created or updated.
    Put(D),
    /// A list replaces the whole collection.
    Replace(D),
    /// The object is deleted, or without an ID every object.
    Delete(Option<Id>),
}

impl<'de, D: Deserializer<'de>> Change<D> {
    /// The change that gives an endpoint the contents of its file.
    pub fn whole(endpoint: Endpoint, data: D) -> Self {
        if endpoint.is_collection() {
            Self::Replace(data)
        } else {
            Self::Put(data)
        }
    }

    fn apply_to_single<T: DeserializeOwned>(self, single: &mut Option<T>) -> Result<(), D::Error> {
        match self {
            Self::Put(data) => *single = Some(T::deserialize(data)?),
            Self::Replace(data) => *single = Vec::deserialize(data)?.pop(),
            Self::Delete(_) => *single = None,
        }
        Ok(())
    }

    fn apply_to<T: DeserializeOwned>(
        self,
        objects: &mut IndexMap<Id, T>,
        id: fn(&T) -> &Id,
    ) -> Result<(), D::Error> {
        let entry = |object: T| (id(&object).clone(), object);
        match self {
            Self::Put(data) => objects.extend([entry(T::deserialize(data)?)]),
            Self::Replace(data) => {
                *objects = Vec::deserialize(data)?.into_iter().map(entry).collect()
            }
            Self::Delete(Some(id)) => drop(objects.shift_remove(&id)),
            Self::Delete(None) => objects.clear(),
        }
        Ok(())
    }
}

impl ContestData {
    pub(crate) fn apply<'de, D: Deserializer<'de>>(
        &mut self,
        endpoint: Endpoint,
        change: Change<D>,
    ) -> Result<(), D::Error> {
        match endpoint {
            Endpoint::Contest => change.apply_to_single(&mut self.contest),
            Endpoint::State => change.apply_to_single(&mut self.state),
            Endpoint::JudgementTypes => change.apply_to(&mut self.judgement_types, |it| &it.id),
            Endpoint::Problems => change.apply_to(&mut self.problems, |it| &it.id),
            Endpoint::Groups => change.apply_to(&mut self.groups, |it| &it.id),
            Endpoint::Teams => change.apply_to(&mut self.teams, |it| &it.id),
            Endpoint::Submissions => change.apply_to(&mut self.submissions, |it| &it.id),
            Endpoint::Judgements => change.apply_to(&mut self.judgements, |it| &it.id),
            _ => Ok(()),
        }
    }
}
