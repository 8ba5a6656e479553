//! Creating a contest, changing its settings, and deleting it.

use contest::{Registration, Settings};
use engine::Languages;
use problem::did_you_mean;
use protocol::{ProblemId, Slug};
use serde_json::{Map, Value, json};

use super::{conflict, require_not_finalized};
use crate::error::{Result, SiteError};
use crate::model::{Contest, Event, Phase, Timestamp, User};
use crate::policy::{Admin, Organiser, ProblemSummary};
use crate::site::Site;

/// CLICS allows no longer IDs.
pub(super) const MAX_ID_BYTES: usize = 36;
/// The keys that change no result, and so can be changed after finalizing.
const COSMETIC_KEYS: [&str; 3] = ["title", "weight", "open_tests"];

pub fn parse_id(id: Option<&str>) -> Result<Slug> {
    let id = id.ok_or_else(|| SiteError::invalid("`id` is missing: the name in URLs"))?;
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

pub(super) fn unknown_class(class: &str) -> SiteError {
    let error = problem::Error::new(format!("`class`: there is no class {class:?}"));
    error.help("create it first".to_owned()).into()
}

fn keys(settings: &Settings) -> Map<String, Value> {
    json!(settings).as_object().cloned().unwrap_or_default()
}

/// The event for new settings, unless they are the old ones. Fails if they would lose or falsify
/// what has happened.
pub(super) fn reconfigure(
    contest: &Contest,
    mut settings: Settings,
    problems: Vec<ProblemId>,
    now: Timestamp,
) -> Result<Vec<Event>> {
    if settings.class != contest.settings.class {
        return Err(SiteError::invalid("`class`: it cannot be changed"));
    }
    settings.apply_deadline(now);
    settings.validate().map_err(SiteError::invalid)?;
    let old = keys(&contest.settings);
    let mut changed = keys(&settings);
    // Some keys are left out when they have their defaults.
    for key in old.keys() {
        changed.entry(key).or_insert(Value::Null);
    }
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
    /// Besides those in `old`, a teacher can name only problems that they see. The operator is no user.
    async fn resolve_settings(
        &self,
        user: Option<&User>,
        old: Option<&Contest>,
        settings: &mut Settings,
    ) -> Result<Vec<ProblemId>> {
        let teacher = user.filter(|user| !user.admin);
        let was_hiding = old.is_some_and(|old| old.settings.hides_problems());
        let may_hide = teacher.is_none() || !settings.hides_problems();
        let hiding = SiteError::Forbidden("only an admin may take problems out of practice");
        if teacher.is_some() && settings.hides_problems() != was_hiding {
            return Err(hiding);
        }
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
            if let Some(teacher) =
                teacher.filter(|_| old.is_none_or(|old| old.problem(problem.id).is_none()))
            {
                match self
                    .problem_summary(teacher.into(), problem.slug.as_str())
                    .await
                {
                    Err(SiteError::NotFound(_)) => return Err(unknown()),
                    Ok(_) if !may_hide => return Err(hiding),
                    summary => summary?,
                };
            }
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

    /// Admins create contests, and a class's teachers its assignments.
    pub async fn add_contest(&self, user: &User, settings: Settings) -> Result<Slug> {
        match &settings.class {
            Some(class) => match self.class(user.into(), class).await {
                Err(SiteError::NotFound(_)) if user.admin => return Err(unknown_class(class)),
                class => class?.teacher().map(drop)?,
            },
            None => Admin::new(user.clone()).map(drop)?,
        }
        self.store_contest(Some(user), settings).await
    }

    pub(super) async fn store_contest(
        &self,
        user: Option<&User>,
        mut settings: Settings,
    ) -> Result<Slug> {
        let slug = parse_id(settings.id.take().as_deref())?;
        let problems = self.resolve_settings(user, None, &mut settings).await?;
        self.store
            .add_contest(&slug, settings, problems, user.map(|user| &user.name))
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
        let sets_duration = patch
            .get("duration")
            .is_some_and(|it| Some(it) != merged.get("duration"));
        merged.extend(patch);
        merged.retain(|_, value| !value.is_null());
        if sets_duration && merged.contains_key("due") {
            return Err(SiteError::invalid(
                "`duration`: it follows from `due`, so change that",
            ));
        }
        let mut settings: Settings = serde_path_to_error::deserialize(Value::Object(merged))
            .map_err(|error| {
                SiteError::invalid(format!("`{}`: {}", error.path(), error.inner()))
            })?;
        if !sets_freeze {
            keep_freeze(jury.state(), &mut settings, jury.contest().now());
        }
        let problems = self
            .resolve_settings(Some(jury.user()), Some(jury.state()), &mut settings)
            .await?;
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
        let has_students_work = jury.state().submissions.iter().any(|it| it.team.is_some());
        if has_students_work && !jury.user().admin {
            return Err(SiteError::Forbidden(
                "students keep their submissions, so only an admin may delete this; a weight of 0 takes it out of the totals",
            ));
        }
        self.store
            .delete_contest(jury.contest().id(), with_submissions)
            .await?;
        tracing::info!(user = %jury.user().name, contest = %jury.contest().slug(), "a contest was deleted");
        Ok(())
    }
}
