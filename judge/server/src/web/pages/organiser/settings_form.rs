//! The fields for a contest's settings. Each has the name of its key in `contest.toml`.

use askama::Template;
use contest::{Colour, ProblemEntry, Settings, Timestamp};
use problem::LanguageId;
use serde_json::{Map, Value, json};

use crate::error::{Result, SiteError};
use crate::policy::ProblemSummary;
use crate::site::LanguageView;
use crate::web::pages::context::PageContext;
use crate::web::pages::form::Form;

/// A problem's fields are called `problems.0.label` and so on, and a language's `languages.c`.
const LANGUAGE_PREFIX: &str = "languages.";
const MAX_ROWS: usize = 100;
const SPARE_ROWS: usize = 3;
/// Any other problem can still be named.
const MAX_SUGGESTIONS: usize = 1000;

fn cell(row: usize, column: &str) -> String {
    format!("problems.{row}.{column}")
}

/// A time as a `datetime-local` field has it, in UTC and to the second.
fn local_time(time: Timestamp) -> String {
    time.to_string()[..19].to_owned()
}

/// The fields for a date and time, and for its offset from UTC. A script moves both to the browser's
/// time zone, so their text is no sign of an edit, and a hidden field keeps the time that was shown.
#[derive(Clone, Copy)]
pub struct TimeField {
    pub name: &'static str,
    pub offset: &'static str,
}

pub const START: TimeField = TimeField {
    name: "start",
    offset: "offset",
};

impl TimeField {
    fn shown(self) -> String {
        format!("shown_{}", self.name)
    }

    pub fn set(self, form: &mut Form, time: Option<Timestamp>) {
        form.set_some(self.name, time.map(local_time));
        form.set(self.offset, "+00:00");
        form.set_some(&self.shown(), time.map(local_time));
    }

    pub fn parse(self, form: &Form) -> Result<Option<Timestamp>> {
        let time = Some(form.text(self.name).trim()).filter(|time| !time.is_empty());
        let time = time.map(|time| format!("{time}{}", form.text(self.offset).trim()).parse());
        time.transpose().map_err(|_| {
            SiteError::invalid(format!(
                "`{}`: it is a date and a time from 1970 on, with an offset from UTC such as +08:00",
                self.name
            ))
        })
    }

    pub fn is_edited(self, form: &Form) -> Result<bool> {
        Ok(self.parse(form)?.map(local_time).unwrap_or_default() != form.text(&self.shown()))
    }

    /// A browser refuses a time with seconds unless its field counts in seconds.
    pub fn step(self, form: &Form) -> u32 {
        let seconds = form.text(self.name).get(16..).unwrap_or_default();
        if matches!(seconds, "" | ":00") { 60 } else { 1 }
    }
}

/// The fields that the form for homework has too.
pub fn common_fields(settings: &Settings) -> Form {
    let mut form = Form::default();
    form.set("title", &settings.title);
    form.set_some("feedback", settings.feedback);
    for id in settings.languages.iter().flatten() {
        form.set_flag(&format!("{LANGUAGE_PREFIX}{id}"), true);
    }
    for (row, entry) in settings.problems.iter().enumerate() {
        form.set(&cell(row, "problem"), &entry.problem);
        form.set_some(&cell(row, "label"), entry.label.as_ref());
        form.set_some(
            &cell(row, "colour"),
            entry.colour.as_ref().map(Colour::as_str),
        );
        form.set_some(&cell(row, "points"), entry.points.map(f64::from));
    }
    form
}

pub fn form_of(settings: &Settings) -> Form {
    let mut form = common_fields(settings);
    form.set("duration", settings.duration);
    form.set_some("freeze", settings.freeze);
    form.set_some("window", settings.window);
    form.set("scoring", settings.scoring);
    form.set("penalty", settings.penalty);
    form.set("registration", settings.registration);
    form.set("team_size", settings.team_size);
    form.set_some("code", settings.code.as_ref());
    form.set_flag("figures", settings.figures);
    form.set_flag("own_input", settings.own_input);
    form.set_flag("hide_problems", settings.hides_problems());
    form.remember_shown();
    START.set(&mut form, settings.start);
    form
}

fn problems_of(form: &Form) -> Result<Vec<ProblemEntry>> {
    let mut entries = Vec::new();
    for row in 0..MAX_ROWS {
        // Clearing a row's problem removes the row.
        let Some(problem) = form.parse(&cell(row, "problem"), "Problem")? else {
            continue;
        };
        let colour = form.parse::<String>(&cell(row, "colour"), "Colour")?;
        entries.push(ProblemEntry {
            problem,
            label: form.parse(&cell(row, "label"), "Label")?,
            colour: (colour.map(Colour::try_from).transpose()).map_err(SiteError::invalid)?,
            points: form.parse_points(&cell(row, "points"))?,
        });
    }
    Ok(entries)
}

pub fn settings_of(form: &Form) -> Result<Settings> {
    let is_checked = |name| form.flag(name) == Some(true);
    let duration = form.parse("duration", "Duration")?.unwrap_or_default();
    let defaults = Settings::new(
        form.text("title").trim().into(),
        problems_of(form)?,
        duration,
    );
    let languages = form
        .texts()
        .filter_map(|(name, _)| name.strip_prefix(LANGUAGE_PREFIX));
    let languages = Vec::from_iter(languages.map(LanguageId::new));
    Ok(Settings {
        start: START.parse(form)?,
        freeze: form.parse("freeze", "Freeze")?,
        window: form.parse("window", "Window")?,
        scoring: form.parse("scoring", "Scoring")?.unwrap_or_default(),
        penalty: (form.parse_number("penalty", "Penalty")?).unwrap_or(defaults.penalty),
        registration: form
            .parse("registration", "Registration")?
            .unwrap_or_default(),
        team_size: (form.parse_number("team_size", "Team size")?).unwrap_or(defaults.team_size),
        code: form.parse("code", "Code")?,
        feedback: form.parse("feedback", "Feedback")?,
        figures: is_checked("figures"),
        own_input: is_checked("own_input"),
        languages: Some(languages).filter(|ids| !ids.is_empty()),
        hide_problems: (!is_checked("hide_problems")).then_some(false),
        ..defaults
    })
}

/// The keys that were edited. A form that has stood open must not undo a start or an extension.
pub fn patch_of(form: &Form) -> Result<Map<String, Value>> {
    let settings = settings_of(form)?;
    let mut patch = json!(settings).as_object().cloned().unwrap_or_default();
    let is_moved = START.is_edited(form)?;
    patch.retain(|key, _| match key.as_str() {
        "start" => is_moved,
        _ => form.is_key_edited(key),
    });
    Ok(patch)
}

#[derive(Template)]
#[template(path = "organiser/settings.html")]
pub struct SettingsFields<'a> {
    form: &'a Form,
    pub rows: usize,
    pub suggestions: Vec<ProblemSummary>,
    pub languages: Vec<LanguageView>,
}

impl<'a> SettingsFields<'a> {
    pub async fn load(context: &PageContext, form: &'a Form) -> Result<Self> {
        let site = &context.site;
        let mut suggestions = Vec::new();
        let mut next = Some(String::new());
        while let Some(after) = next.filter(|_| suggestions.len() < MAX_SUGGESTIONS) {
            let page = site.problems(context.viewer(), "", Some(&after)).await?;
            suggestions.extend(page.items);
            next = page.next;
        }
        let is_sent = |row: &usize| form.optional(&cell(*row, "problem")).is_some();
        let sent = (0..MAX_ROWS).take_while(is_sent).count();
        let is_full = !form
            .text(&cell(sent.saturating_sub(1), "problem"))
            .is_empty();
        let spare = if wants_more_rows(form) {
            2 * SPARE_ROWS
        } else {
            usize::from(is_full) * SPARE_ROWS
        };
        Ok(Self {
            form,
            rows: (sent + spare).clamp(2 * SPARE_ROWS, MAX_ROWS),
            suggestions,
            languages: site.languages().await?,
        })
    }

    pub fn typed(&self, row: &usize, column: &str) -> &str {
        self.form.text(&cell(*row, column))
    }

    /// The first of the rows that were asked for, to which the page scrolls.
    pub fn is_first_new(&self, row: &usize) -> bool {
        let is_sent = |row| self.form.optional(&cell(row, "problem")).is_some();
        wants_more_rows(self.form) && !is_sent(*row) && is_sent(row.saturating_sub(1))
    }

    pub fn limits_languages(&self) -> bool {
        self.languages.iter().any(|it| self.has_language(&it.id))
    }

    pub fn has_language(&self, id: &LanguageId) -> bool {
        self.form.flag(&format!("{LANGUAGE_PREFIX}{id}")) == Some(true)
    }
}

/// Whether the form was sent only to get more rows for problems.
pub fn wants_more_rows(form: &Form) -> bool {
    form.text("do") == "more"
}
