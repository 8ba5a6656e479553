//! The editor, from which a program is submitted or tried.

use std::io::Read;
use std::path::Path;
use std::time::Instant;

use askama::Template;
use axum::extract::Request;
use problem::{LanguageId, Size};
use protocol::{
    Base64Bytes, FileMap, JobSpec, MAX_SOURCE_SIZE, MAX_SUBMISSION_SIZE, ProgramUpload,
    SubmittedProgram,
};

use super::context::PageContext;
use super::extract::{PagePath, UserPage};
use super::form::{Form, UploadedFile, with_final_newline};
use super::format::DisplayLimits;
use super::problem::ProblemPath;
use super::response::{PageResult, form_page, html, redirect};
use crate::error::{Result, SiteError};
use crate::model::User;
use crate::policy::VisibleProblem;
use crate::site::{LanguageView, MAX_TEXT_SIZE};

/// Room for the files, the editor's text and an input, and for the form's overhead.
const MAX_BODY_SIZE: Size = Size(MAX_SUBMISSION_SIZE.0 + 3 * MAX_SOURCE_SIZE.0 + MAX_TEXT_SIZE.0);
/// How much is read from someone who is not logged in, in order to give their text back.
const MAX_UNSENT_SIZE: Size = Size::mib(1);

/// What the editor holds when its page opens.
#[derive(Default)]
pub struct EditorState {
    language: String,
    source: String,
    input: String,
}

impl EditorState {
    fn of(program: &SubmittedProgram, input: Option<String>) -> Self {
        Self {
            language: program.language.to_string(),
            source: editable_text(program).unwrap_or_default(),
            input: input.unwrap_or_default(),
        }
    }
}

/// A program's text, if it is one file that the editor can hold.
pub fn editable_text(program: &SubmittedProgram) -> Option<String> {
    let only = program
        .files
        .values()
        .next()
        .filter(|_| program.files.len() == 1)?;
    let text = String::from_utf8(decoded(only)?).ok();
    text.filter(|text| text.len() as u64 <= MAX_SOURCE_SIZE.0)
}

/// A file without its byte order mark and converted from UTF-16, unless it is binary.
pub fn decoded(file: &Base64Bytes) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut reader = problem::text::decode(Box::new(&file.0[..])).ok()?;
    reader.read_to_end(&mut bytes).ok()?;
    Some(bytes).filter(|bytes| !bytes.contains(&0))
}

/// The form, which is on a problem's page and on a page of its own.
#[derive(Template)]
#[template(path = "parts/editor.html")]
pub struct EditorForm<'a> {
    context: &'a PageContext,
    problem: &'a VisibleProblem,
    state: EditorState,
    available: Vec<LanguageView>,
    unavailable: Vec<LanguageView>,
}

impl<'a> EditorForm<'a> {
    /// The extensions that choose this language rather than another that shares them. A secondary
    /// language has none, since only the server can tell whether a file is in it.
    fn default_extensions(&self, language: &LanguageView) -> String {
        let languages = &self.context.site.config.languages;
        let mut extensions = language.extensions.clone();
        extensions.retain(|extension| {
            let default = languages.by_extension(extension);
            default.is_some_and(|default| default.id == language.id && !default.secondary)
        });
        extensions.join(" ")
    }

    pub async fn new(
        context: &'a PageContext,
        problem: &'a VisibleProblem,
        mut state: EditorState,
    ) -> Result<Self> {
        let mut languages = context.site.languages().await?;
        languages.retain(|language| problem.allows_language(&language.id));
        languages.sort_by_key(|language| (language.extensions.is_empty(), language.name.clone()));
        let (available, unavailable): (Vec<_>, _) =
            languages.into_iter().partition(|one| one.available);
        if state.language.is_empty() && problem.is_output_only() {
            state.language = LanguageId::outputs().to_string();
        } else if state.language.is_empty() && available.iter().any(|one| one.id.as_str() == "cpp")
        {
            state.language = "cpp".into();
        }
        Ok(Self {
            context,
            problem,
            state,
            available,
            unavailable,
        })
    }
}

#[derive(Template)]
#[template(path = "submit.html")]
struct SubmitPage<'a> {
    context: &'a PageContext,
    problem: &'a VisibleProblem,
    editor: String,
    error: Option<&'a SiteError>,
}

async fn submit_page(
    context: &PageContext,
    problem: &VisibleProblem,
    state: EditorState,
    error: Option<&SiteError>,
) -> PageResult {
    let template = SubmitPage {
        context,
        problem,
        editor: html(&EditorForm::new(context, problem, state).await?)?,
        error,
    };
    form_page(&template, error)
}

/// The page, which starts from an earlier submission or trial run if the query names one.
pub async fn show(
    UserPage(context, user): UserPage,
    PagePath(path): PagePath<ProblemPath>,
) -> PageResult {
    let site = &context.site;
    let mut state = EditorState::default();
    let problem = path.load(&context).await?;
    if let Some(response) = path.redirect_into_contest(&context, &problem, "/submit") {
        return Ok(response);
    }
    if let Some(id) = context.parse_query("submission")? {
        state = EditorState::of(&site.source(context.viewer(), id).await?.program, None);
    } else if let Some(id) = context.parse_query("task")? {
        let job = site.background_job(&user, id, None).await?;
        if let JobSpec::Try { program, input, .. } = site.job_spec(&job).await? {
            state = EditorState::of(&program, input);
        }
    }
    submit_page(&context, &problem, state, None).await
}

/// The menu always shows some language. For uploaded files it applies only if it matches their
/// extensions, as when it chooses PyPy over Python, or if they do not identify a language.
fn language_of_files(
    context: &PageContext,
    problem: &VisibleProblem,
    menu: &str,
    files: &FileMap,
) -> Option<String> {
    let extensions: Vec<_> = (files.keys())
        .filter_map(|name| Path::new(name).extension()?.to_str())
        .collect();
    let matching: Vec<_> = (context.site.config.languages.iter())
        .filter(|language| {
            (language.extensions.iter()).any(|one| extensions.contains(&one.as_str()))
        })
        .collect();
    let applies = if matching.is_empty() {
        !problem.is_output_only() && !files.values().any(Base64Bytes::is_executable)
    } else {
        matching.iter().any(|language| language.id.as_str() == menu)
    };
    applies.then(|| menu.into())
}

/// Uploaded files take the place of the editor's text.
fn program_upload(
    context: &PageContext,
    problem: &VisibleProblem,
    state: &EditorState,
    uploaded: Vec<UploadedFile>,
) -> Result<ProgramUpload> {
    if uploaded.is_empty() {
        return Ok(ProgramUpload {
            language: Some(state.language.clone()),
            source: Some(state.source.clone()),
            files: None,
        });
    }
    let mut files = FileMap::new();
    for file in uploaded {
        if files.insert(file.name, Base64Bytes(file.bytes)).is_some() {
            return Err(SiteError::invalid("two of the files have the same name"));
        }
    }
    Ok(ProgramUpload {
        language: language_of_files(context, problem, &state.language, &files),
        source: None,
        files: Some(files),
    })
}

/// Submits or tries the program, as the button says, and returns the URL of the result. `arrival`
/// is when a form that was sent to a contest had arrived.
async fn start(
    context: &PageContext,
    user: &User,
    problem: &VisibleProblem,
    upload: ProgramUpload,
    form: &Form,
    arrival: Option<Instant>,
) -> Result<String> {
    let site = &context.site;
    let input = match form.text("do") {
        "samples" => None,
        "input" => Some(with_final_newline(form.text("input"))),
        "submit" | "" => {
            let id = match problem.contest.as_ref().zip(arrival) {
                Some((it, arrival)) => {
                    (site.submit_to_contest(&it.contest, it.label.as_str(), upload, arrival))
                        .await?
                }
                None => (site.submit(user, problem.summary.slug.as_str(), upload)).await?,
            };
            return Ok(format!("/submissions/{id}"));
        }
        _ => return Err(SiteError::invalid("the form has no such button")),
    };
    let id = site.try_program(user, problem, upload, input).await?;
    Ok(format!("/tasks/{id}"))
}

#[derive(Template)]
#[template(path = "unsent.html")]
struct UnsentPage<'a> {
    context: &'a PageContext,
    error: &'a SiteError,
    source: &'a str,
}

/// Gives a program back to a browser without scripts, where there is no editor to put it in.
fn unsent(context: &PageContext, error: SiteError, source: &str) -> PageResult {
    if context.is_fetch || source.trim().is_empty() {
        return Err(error.into());
    }
    form_page(
        &UnsentPage {
            context,
            error: &error,
            source,
        },
        Some(&error),
    )
}

pub async fn send(
    context: PageContext,
    PagePath(path): PagePath<ProblemPath>,
    request: Request,
) -> PageResult {
    let Some(user) = &context.user else {
        let form = Form::read_unverified(request, MAX_UNSENT_SIZE).await;
        let error = SiteError::Unauthenticated("your session has ended, so log in first");
        return unsent(&context, error, form.unwrap_or_default().text("source"));
    };
    let mut form = Form::read_unverified(request, MAX_BODY_SIZE).await?;
    let arrival = path.is_in_contest().then(Instant::now);
    let state = EditorState {
        language: form.text("language").into(),
        source: form.text("source").into(),
        input: form.text("input").into(),
    };
    let problem = match path.load(&context).await {
        Ok(problem) => problem,
        Err(error) => return unsent(&context, error, &state.source),
    };
    let identity = form.identity(&context)?;
    let files = form.take_files("files");
    let action = async {
        let upload = program_upload(&context, &problem, &state, files)?;
        start(&context, user, &problem, upload, &form, arrival).await
    };
    let started = async {
        form.verify(&context)?;
        identity.once(&context, action).await
    };
    match started.await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) if context.is_fetch => Err(error.into()),
        Err(error) => submit_page(&context, &problem, state, Some(&error)).await,
    }
}
