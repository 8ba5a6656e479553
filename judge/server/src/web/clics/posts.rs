//! Submitting, asking and answering.

use std::io::{Cursor, Read};
use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::extract::{FromRequest, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_TYPE, LOCATION};
use axum::response::{IntoResponse, Response};
use clics::{Dialect, Endpoint, Id, Object};
use problem::Size;
use protocol::{Base64Bytes, FileMap, MAX_FILES, MAX_SUBMISSION_SIZE, ProgramUpload};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::Semaphore;
use zip::ZipArchive;

use super::Result;
use super::extract::Call;
use crate::error::{SiteError, blocking};
use crate::site::{NewAnswer, NewQuestion, Site, require_within};
use crate::web::AppState;
use crate::web::api::{ApiJson, MAX_BODY_SIZE};
use crate::web::pages::Form;

/// A small archive can hold a large submission, so this bounds how many are in memory.
static UNPACKED: Semaphore = Semaphore::const_new(4);

/// The properties that only the server may set.
#[derive(Default, Deserialize)]
struct Assigned {
    id: Option<IgnoredAny>,
    time: Option<IgnoredAny>,
    contest_time: Option<IgnoredAny>,
}

impl Assigned {
    fn require_absent(&self) -> Result<()> {
        if self.id.or(self.time).or(self.contest_time).is_some() {
            return Err(
                SiteError::invalid("the server sets `id`, `time` and `contest_time`").into(),
            );
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Archive {
    data: Base64Bytes,
    mime: Option<String>,
}

#[derive(Deserialize)]
struct NewSubmission {
    #[serde(alias = "problem")]
    problem_id: Id,
    #[serde(alias = "language")]
    language_id: Id,
    team_id: Option<Id>,
    files: [Archive; 1],
    #[serde(flatten)]
    assigned: Assigned,
}

#[derive(Deserialize)]
struct NewClarification {
    text: String,
    problem_id: Option<Id>,
    reply_to_id: Option<Id>,
    from_team_id: Option<Id>,
    to_team_id: Option<Id>,
    to_team_ids: Option<Vec<Id>>,
    to_group_ids: Option<Vec<Id>>,
    #[serde(flatten)]
    assigned: Assigned,
}

fn require_own_team(call: &Call, team: Option<&str>) -> Result<()> {
    let own = call.contest.team().map(|team| team.id.to_string());
    if team.is_some() && team != own.as_deref() {
        return Err(SiteError::Forbidden("you may act only for your own team").into());
    }
    Ok(())
}

fn unzip(archive: Archive) -> Result<FileMap> {
    let unreadable = |error: &dyn std::fmt::Display| {
        SiteError::invalid(format!("`files` is not a readable zip file: {error}"))
    };
    if archive.mime.is_some_and(|mime| mime != "application/zip") {
        return Err(unreadable(&"its `mime` is not application/zip").into());
    }
    let mut zip =
        ZipArchive::new(Cursor::new(archive.data.0)).map_err(|error| unreadable(&error))?;
    let mut files = FileMap::new();
    let mut size = 0;
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).map_err(|error| unreadable(&error))?;
        // Validation refuses one file too many, so the rest need not be read.
        if entry.is_dir() || files.len() > MAX_FILES {
            continue;
        }
        let mut bytes = Vec::new();
        let room = MAX_SUBMISSION_SIZE.0 + 1 - size as u64;
        size += (entry.by_ref().take(room).read_to_end(&mut bytes))
            .map_err(|error| unreadable(&error))?;
        require_within("the submission", size, MAX_SUBMISSION_SIZE)?;
        files.insert(entry.name().to_owned(), Base64Bytes(bytes));
    }
    Ok(files)
}

fn created(call: &Call, path: &str, object: Object) -> Response {
    let id = object.id().cloned().unwrap_or_default();
    let status = match call.dialect {
        Dialect::Standard => StatusCode::CREATED,
        Dialect::Domjudge => StatusCode::OK,
    };
    (status, [(LOCATION, format!("{path}/{id}"))], Json(object)).into_response()
}

async fn label(site: &Site, call: &Call, problem: &str) -> Result<String> {
    Ok(site
        .clics(&call.contest, call.dialect, |view| Ok(view.label(problem)))
        .await?)
}

async fn store(
    site: &Site,
    call: &Call,
    problem: &str,
    language: &str,
    files: FileMap,
    arrival: Instant,
) -> Result<Object> {
    let upload = ProgramUpload {
        language: Some(language.to_owned()),
        source: None,
        files: Some(files),
    };
    let label = label(site, call, problem).await?;
    let id = site
        .submit_to_contest(&call.contest, &label, upload, arrival)
        .await?;
    let contest = site.latest(&call.contest).await?;
    Ok(site
        .clics(&contest, call.dialect, |view| {
            view.own_submission(&contest, id)
        })
        .await?)
}

/// DOMjudge's form, with the files as they are.
async fn submit_form(site: &Site, call: &Call, request: Request) -> Result<Object> {
    let mut form = Form::read_unverified(request, Size(MAX_BODY_SIZE)).await?;
    let arrival = Instant::now();
    let mut files = FileMap::new();
    for file in ["code[]", "code"]
        .into_iter()
        .flat_map(|field| form.take_files(field))
    {
        if files.insert(file.name, Base64Bytes(file.bytes)).is_some() {
            return Err(SiteError::invalid("two files have the same name").into());
        }
    }
    let field =
        |name: &str| (form.optional(name)).unwrap_or_else(|| form.text(&format!("{name}_id")));
    require_own_team(call, Some(field("team")).filter(|team| !team.is_empty()))?;
    store(
        site,
        call,
        field("problem"),
        field("language"),
        files,
        arrival,
    )
    .await
}

async fn submit_json(site: &Arc<Site>, call: &Call, request: Request) -> Result<Object> {
    let ApiJson(new) = ApiJson::<NewSubmission, MAX_BODY_SIZE>::from_request(request, site).await?;
    let arrival = Instant::now();
    new.assigned.require_absent()?;
    require_own_team(call, new.team_id.as_ref().map(Id::as_str))?;
    let [archive] = new.files;
    let _permit = UNPACKED.acquire().await;
    let files = blocking(move || unzip(archive)).await??;
    store(
        site,
        call,
        new.problem_id.as_str(),
        new.language_id.as_str(),
        files,
        arrival,
    )
    .await
}

pub async fn submit(State(site): AppState, call: Call, request: Request) -> Result<Response> {
    call.contest.submitting_team()?;
    let path = request.uri().path().to_owned();
    let kind = request.headers().get(CONTENT_TYPE);
    let submission = if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
        submit_form(&site, &call, request).await?
    } else {
        submit_json(&site, &call, request).await?
    };
    Ok(created(&call, &path, submission))
}

fn parse_id<T: std::str::FromStr>(id: Option<&Id>, noun: &str) -> Result<Option<T>> {
    let parsed = id.map(|id| id.as_str().parse()).transpose();
    Ok(parsed.map_err(|_| SiteError::not_found(noun))?)
}

/// A team's question, or the jury's answer or announcement.
pub async fn clarify(State(site): AppState, call: Call, request: Request) -> Result<Response> {
    let path = request.uri().path().to_owned();
    let ApiJson(new) = ApiJson::<NewClarification>::from_request(request, &site).await?;
    new.assigned.require_absent()?;
    require_own_team(&call, new.from_team_id.as_ref().map(Id::as_str))?;
    let mut recipients =
        Vec::from_iter(new.to_team_ids.into_iter().flatten().chain(new.to_team_id));
    recipients.dedup();
    if recipients.len() > 1 || new.to_group_ids.is_some_and(|groups| !groups.is_empty()) {
        return Err(SiteError::invalid("a message goes to one team, or to all").into());
    }
    let problem = match &new.problem_id {
        Some(id) => Some(label(&site, &call, id.as_str()).await?),
        None => None,
    };
    let text = new.text;
    let id = match call.contest.jury() {
        Ok(jury) => {
            let to = parse_id(recipients.first(), "team")?;
            let reply_to = parse_id(new.reply_to_id.as_ref(), "question")?;
            let question = reply_to.and_then(|id| jury.state().clarification(id));
            if question.is_some_and(|question| to.is_some() && to != question.from) {
                return Err(
                    SiteError::invalid("an answer goes to the team that asked, or to all").into(),
                );
            }
            let answer = NewAnswer {
                text,
                reply_to,
                to_all: to.is_none(),
                to,
                problem,
            };
            site.answer(jury, answer).await?
        }
        Err(_) if recipients.is_empty() => {
            site.ask(&call.contest, NewQuestion { text, problem })
                .await?
        }
        Err(refusal) => return Err(refusal.into()),
    };
    let contest = site.latest(&call.contest).await?;
    let message = site.clics(&contest, call.dialect, |view| {
        view.object(Endpoint::Clarifications, Some(&id.to_string()))
    });
    Ok(created(&call, &path, message.await?))
}
