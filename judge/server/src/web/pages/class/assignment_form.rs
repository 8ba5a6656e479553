//! The form with which a teacher sets or edits homework. It changes only the keys that it shows.

use askama::Template;
use axum::extract::Request;
use contest::{LateTier, Lateness, ScoringKind, Settings, Span};
use serde_json::{Map, Value, json};

use super::{TeacherPage, address};
use crate::error::{Result, SiteError};
use crate::policy::{VisibleClass, VisibleContest};
use crate::web::pages::contest::{ContestHeading, ContestTab};
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::organiser::settings_form::{
    START, SettingsFields, TimeField, common_fields, settings_of, wants_more_rows,
};
use crate::web::pages::response::{PageResult, form_page, redirect};

type AssignmentPath = PagePath<(String, String)>;

const DUE: TimeField = TimeField {
    name: "due",
    offset: "due_offset",
};
/// The keys besides the two times.
const KEYS: [&str; 7] = [
    "title",
    "problems",
    "late",
    "weight",
    "open_tests",
    "feedback",
    "languages",
];
const MIN_TIER_ROWS: usize = 2;
/// This leaves room for `-hw` and a number in an ID.
const MAX_PREFIX_CHARS: usize = 28;

fn tier_field(row: &usize, column: &str) -> String {
    format!("late.{row}.{column}")
}

/// How many rows of tiers a form has.
fn tier_count(form: &Form) -> usize {
    let is_sent = |row: &usize| form.optional(&tier_field(row, "until")).is_some();
    (0..).take_while(is_sent).count()
}

fn form_of(settings: &Settings) -> Form {
    let mut form = common_fields(settings);
    form.set("weight", settings.weight.unwrap_or(1.0));
    form.set_flag("open_tests", settings.open_tests);
    for (row, tier) in settings.late.0.iter().enumerate() {
        form.set(&tier_field(&row, "until"), tier.until);
        form.set(&tier_field(&row, "factor"), tier.factor);
    }
    form.remember_shown();
    START.set(&mut form, settings.start);
    DUE.set(&mut form, settings.deadline());
    form
}

fn lateness_of(form: &Form) -> Result<Lateness> {
    let invalid = || {
        SiteError::invalid(
            "a row for late work has a length of time and a factor, such as 24h and 0.8",
        )
    };
    let mut tiers = Vec::new();
    for row in 0..tier_count(form) {
        let until = form.parse(&tier_field(&row, "until"), "");
        let factor = form.parse(&tier_field(&row, "factor"), "");
        match (until, factor) {
            (Ok(Some(until)), Ok(Some(factor))) if f64::is_finite(factor) => {
                tiers.push(LateTier { until, factor });
            }
            (Ok(None), Ok(None)) => {}
            _ => return Err(invalid()),
        }
    }
    Ok(Lateness(tiers))
}

fn assignment_of(form: &Form, class: &VisibleClass) -> Result<Settings> {
    let weight = form.parse("weight", "Weight").ok();
    let weight = weight.filter(|it| it.is_none_or(f64::is_finite));
    let due = DUE.parse(form)?;
    Ok(Settings {
        class: Some(class.slug().to_string()),
        scoring: ScoringKind::Homework,
        due: Some(due.ok_or_else(|| SiteError::invalid("give a deadline"))?),
        late: lateness_of(form)?,
        weight: weight
            .ok_or_else(|| SiteError::invalid("a weight is a number, such as 1 or 0.5"))?,
        open_tests: form.flag("open_tests") == Some(true),
        hide_problems: None,
        ..settings_of(form)?
    })
}

/// The keys that were edited. Null restores a default, which the settings' JSON leaves out.
fn patch_of(form: &Form, class: &VisibleClass) -> Result<Map<String, Value>> {
    let settings = json!(assignment_of(form, class)?);
    let mut keys = Vec::from_iter(KEYS.into_iter().filter(|key| form.is_key_edited(key)));
    for time in [START, DUE] {
        keys.extend(time.is_edited(form)?.then_some(time.name));
    }
    let entry = |key: &str| (key.to_owned(), settings[key].clone());
    Ok(keys.into_iter().map(entry).collect())
}

#[derive(Template)]
#[template(path = "class/assignment-form.html")]
struct FormPage<'a> {
    context: &'a PageContext,
    class: &'a VisibleClass,
    /// Absent for a new assignment.
    contest: Option<&'a VisibleContest>,
    fields: SettingsFields<'a>,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

impl FormPage<'_> {
    /// There is always a spare row.
    fn tier_rows(&self) -> usize {
        let is_used = |row: &usize| {
            !self.typed(row, "until").is_empty() || !self.typed(row, "factor").is_empty()
        };
        let last = (0..tier_count(self.form)).rfind(is_used);
        last.map_or(0, |row| row + 2).max(MIN_TIER_ROWS)
    }

    fn typed(&self, row: &usize, column: &str) -> &str {
        self.form.text(&tier_field(row, column))
    }
}

async fn assignment_page(
    TeacherPage(context, class): &TeacherPage,
    contest: Option<&VisibleContest>,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let template = FormPage {
        context,
        class,
        contest,
        fields: SettingsFields::load(context, form).await?,
        form,
        error,
    };
    form_page(&template, error)
}

pub async fn show_new(page: TeacherPage) -> PageResult {
    let TeacherPage(context, class) = &page;
    let existing = context.site.assignments(class).await?;
    let prefix = String::from_iter(class.slug().as_str().chars().take(MAX_PREFIX_CHARS));
    let id = |number| format!("{prefix}-hw{number}");
    let mut number = existing.len() + 1;
    while existing.iter().any(|it| it.slug().as_str() == id(number)) {
        number += 1;
    }
    let title = t!("Homework {number}").with("number", number);
    let mut form = form_of(&Settings::new(title.into(), Vec::new(), Span::ZERO));
    form.set("id", id(number));
    assignment_page(&page, None, &form, None).await
}

pub async fn add(page: TeacherPage, request: Request) -> PageResult {
    let TeacherPage(context, class) = &page;
    let form = Form::short(context, request).await?;
    if wants_more_rows(&form) {
        return assignment_page(&page, None, &form, None).await;
    }
    let add = async {
        let settings = Settings {
            id: Some(form.text("id").trim().into()),
            ..assignment_of(&form, class)?
        };
        let slug = context.site.add_contest(class.user(), settings).await?;
        Ok(format!("/contests/{slug}?saved=1"))
    };
    match form.once(context, add).await {
        Ok(address) => Ok(redirect(context, &address)),
        Err(error) => assignment_page(&page, None, &form, Some(&error)).await,
    }
}

async fn stored_page(
    page: &TeacherPage,
    contest: &VisibleContest,
    error: Option<&SiteError>,
) -> PageResult {
    let settings = page.0.site.contest_settings(contest.organiser()?).await?;
    assignment_page(page, Some(contest), &form_of(&settings), error).await
}

pub async fn show(page: TeacherPage, PagePath((_, id)): AssignmentPath) -> PageResult {
    let contest = page.0.site.assignment(&page.1, &id).await?;
    stored_page(&page, &contest, None).await
}

pub async fn save(
    page: TeacherPage,
    PagePath((_, id)): AssignmentPath,
    request: Request,
) -> PageResult {
    let TeacherPage(context, class) = &page;
    let form = Form::short(context, request).await?;
    let contest = context.site.assignment(class, &id).await?;
    if wants_more_rows(&form) {
        return assignment_page(&page, Some(&contest), &form, None).await;
    }
    let save = async {
        let patch = patch_of(&form, class)?;
        (context.site.change_contest(contest.organiser()?, patch)).await?;
        Ok(format!("/contests/{}?saved=1", contest.slug()))
    };
    match form.once(context, save).await {
        Ok(address) => Ok(redirect(context, &address)),
        Err(error) => assignment_page(&page, Some(&contest), &form, Some(&error)).await,
    }
}

pub async fn delete(
    page: TeacherPage,
    PagePath((_, id)): AssignmentPath,
    request: Request,
) -> PageResult {
    let TeacherPage(context, class) = &page;
    let form = Form::short(context, request).await?;
    let contest = context.site.assignment(class, &id).await?;
    let delete = async {
        form.require_confirmation(contest.slug().as_str())?;
        (context.site.delete_contest(contest.organiser()?, true)).await
    };
    match delete.await {
        Ok(()) => Ok(redirect(context, &address(class, "?deleted=1"))),
        Err(error) => stored_page(&page, &contest, Some(&error)).await,
    }
}
