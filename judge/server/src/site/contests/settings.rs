//! Creating a contest, changing its settings, and deleting it.

use contest::{Registration, Settings};
use engine::Languages;
use problem::did_you_mean;
use protocol::{ProblemId, Slug, UserName};
use serde_json::{Map, Value, json};

use super::{conflict, require_not_finalized};
use crate::error::{Result, SiteError};
use crate::model::{Contest, Event, Phase, Timestamp};
use crate::policy::{Admin, Organiser, ProblemSummary};
use crate::site::Site;

/// CLICS allows no longer IDs.
pub(super) const MAX_ID_BYTES: usize = 36;
/// The keys that change no result, and so can be changed after finalizing.
const COSMETIC_KEYS: [&str; 1] = ["title"];

pub(super) fn parse_id(id: Option<&str>) -> Result<Slug> {
    let id = id.ok_or_else(|| SiteError::invalid("`id` is missing: the contest's name in URLs"))?;
    if id.eq_ignore_ascii_case("new") {
        return Err(SiteError::invalid(
            "`id`: \"new\" is the address of the form for a new contest",
        ));
    }
    let fits = id.is_ascii() && id.len() <= MAX_ID_BYTES && !id.ends_with('.');
    id.parse().ok().filter(|_| fits).ok_or_else(|| {
        SiteError::invalid(format!(
            "`id`: it has 1 to {MAX_ID_BYTES} ASCII letters, digits and - _ . and does not start with - or ."
        ))
    })
}

pub(super) fn require_known_languages(
    settings: &Settings,
    languages: &Languages,
) -> problem::Result<()> {
    let known = languages.ids();
    let mut named = settings.languages.iter().flatten();
    let Some(unknown) = named.find(|id| !known.contains(id)) else {
        return Ok(());
    };
    let message = format!("`languages`: there is no language {:?}", unknown.as_str());
    let help = did_you_mean(unknown.as_str(), known.iter().map(|id| id.as_str()));
    Err(problem::Error::new(message).help(help))
}

/// Makes up the code to join with, if one is needed and none is given.
pub(super) fn ensure_code(settings: &mut Settings) -> Result<()> {
    if settings.registration == Registration::Code && settings.code.is_none() {
        settings.code = Some(protocol::random_hex(4)?);
    }
    Ok(())
}

fn keys(settings: &Settings) -> Map<String, Value> {
    json!(settings).as_object().cloned().unwrap_or_default()
}

/// The event for new settings, unless they are the old ones. Fails if they would lose or falsify
/// what has happened.
pub(super) fn reconfigure(
    contest: &Contest,
    settings: Settings,
    problems: Vec<ProblemId>,
    now: Timestamp,
) -> Result<Vec<Event>> {
    settings.validate().map_err(SiteError::invalid)?;
    let old = keys(&contest.settings);
    let mut changed = keys(&settings);
    changed.retain(|key, value| old.get(key) != Some(value));
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    if changed
        .keys()
        .any(|key| !COSMETIC_KEYS.contains(&key.as_str()))
    {
        require_not_finalized(contest)?;
    }
    let by_teams = || contest.submissions.iter().filter(|it| it.team.is_some());
    if let Some(problem) = (contest.problems.iter())
        .filter(|problem| !problems.contains(&problem.id))
        .find(|problem| by_teams().any(|it| it.problem == problem.id))
    {
        return conflict(format!(
            "problem {} has submissions, so it has to stay",
            problem.label
        ));
    }
    if by_teams().any(|it| settings.start.is_none_or(|start| it.time < start)) {
        return conflict("teams have submitted before that start");
    }
    let has_started = contest.phase(now) > Phase::Upcoming && by_teams().next().is_some();
    if has_started && settings.window.is_some() != contest.settings.window.is_some() {
        return conflict("a window cannot be added or removed once there are submissions");
    }
    let summary = changed.iter().map(|(key, value)| match key.as_str() {
        "code" => key.clone(),
        _ => format!("{key} = {value}"),
    });
    let summary = Vec::from_iter(summary).join(", ");
    Ok(vec![Event::Configured {
        settings: settings.into(),
        problems,
        summary,
    }])
}

/// Keeps a freeze that has begun where it is, since moving it with the end would show results.
pub(super) fn keep_freeze(contest: &Contest, settings: &mut Settings, now: Timestamp) {
    if let Some(frozen) = contest.frozen_since(now)
        && let Some(schedule) = settings.schedule()
        && schedule.start <= frozen
        && (schedule.freeze > Some(frozen) || settings.freeze > Some(settings.duration))
    {
        settings.freeze = Some(schedule.end.since(frozen).min(settings.duration));
    }
}

impl Site {
    /// Validates settings against the site, fills in what it provides, and finds their problems.
    async fn resolve_settings(&self, settings: &mut Settings) -> Result<Vec<ProblemId>> {
        settings.validate().map_err(SiteError::invalid)?;
        settings.format = None;
        require_known_languages(settings, &self.config.languages)?;
        ensure_code(settings)?;
        let mut ids = Vec::new();
        for entry in &mut settings.problems {
            let name = entry.problem.trim();
            let unknown =
                || SiteError::invalid(format!("`problems`: the site has no problem {name:?}"));
            let problem = self.store.find_problem(name).await?.ok_or_else(unknown)?;
            if ids.contains(&problem.id) {
                return Err(SiteError::invalid(format!(
                    "`problems`: {name:?} is listed twice"
                )));
            }
            entry.problem = problem.slug.to_string();
            ids.push(problem.id);
        }
        Ok(ids)
    }

    pub async fn add_contest(&self, admin: &Admin, settings: Settings) -> Result<Slug> {
        self.store_contest(Some(&admin.user().name), settings).await
    }

    /// The operator's command has no user.
    pub(crate) async fn store_contest(
        &self,
        actor: Option<&UserName>,
        mut settings: Settings,
    ) -> Result<Slug> {
        let slug = parse_id(settings.id.take().as_deref())?;
        let problems = self.resolve_settings(&mut settings).await?;
        self.store
            .add_contest(&slug, settings, problems, actor)
            .await?;
        tracing::info!(contest = %slug, "a contest was added");
        Ok(slug)
    }

    pub async fn contest_settings(&self, organiser: Organiser<'_>) -> Result<Settings> {
        let contest = organiser.jury().contest();
        let records = self
            .store
            .contest_problems(contest.viewer().scope(), contest.id());
        Ok(organiser.settings(&records.await?))
    }

    /// The contest's problems that have no version, and so cannot be read or judged.
    pub async fn unready_problems(&self, organiser: Organiser<'_>) -> Result<Vec<ProblemSummary>> {
        let contest = organiser.jury().contest();
        let viewer = contest.viewer();
        let records = self.store.contest_problems(viewer.scope(), contest.id());
        let problems = records
            .await?
            .into_iter()
            .map(|it| ProblemSummary::new(viewer, it));
        let mut problems = problems.collect::<Result<Vec<_>>>()?;
        problems.retain(|problem| problem.version_for(viewer).is_none());
        Ok(problems)
    }

    /// Replaces the keys that `patch` has. A null restores a key's default.
    pub async fn change_contest(
        &self,
        organiser: Organiser<'_>,
        mut patch: Map<String, Value>,
    ) -> Result<()> {
        let jury = organiser.jury();
        if patch
            .remove("id")
            .is_some_and(|id| id != json!(jury.contest().slug()))
        {
            return Err(SiteError::invalid("`id`: it cannot be changed"));
        }
        let mut merged = keys(&self.contest_settings(organiser).await?);
        let sets_freeze = patch.get("freeze").is_some_and(|freeze| {
            serde_json::from_value(freeze.clone()).ok() != Some(jury.state().settings.freeze)
        });
        merged.extend(patch);
        merged.retain(|_, value| !value.is_null());
        let mut settings: Settings = serde_path_to_error::deserialize(Value::Object(merged))
            .map_err(|error| {
                SiteError::invalid(format!("`{}`: {}", error.path(), error.inner()))
            })?;
        if !sets_freeze {
            keep_freeze(jury.state(), &mut settings, jury.contest().now());
        }
        let problems = self.resolve_settings(&mut settings).await?;
        self.change_as(jury, |contest, now| {
            if contest.revision != jury.state().revision {
                return conflict("someone else has just changed the settings; try again");
            }
            reconfigure(contest, settings, problems, now)
        })
        .await
    }

    /// Deletes a contest. Unless it is published its submissions go too, which takes
    /// `with_submissions`.
    pub async fn delete_contest(
        &self,
        organiser: Organiser<'_>,
        with_submissions: bool,
    ) -> Result<()> {
        let jury = organiser.jury();
        self.store
            .delete_contest(jury.contest().id(), with_submissions)
            .await?;
        tracing::info!(user = %jury.user().name, contest = %jury.contest().slug(), "a contest was deleted");
        Ok(())
    }
}
