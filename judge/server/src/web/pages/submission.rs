//! A submission's page: its result as it comes in, its earlier results, and its source.

use askama::Template;
use axum::extract::Request;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use contest::Span;
use engine::{Excerpt, ExcerptSize};
use problem::text::escape_controls;
use protocol::{JobStatus, ResultId, SubmissionId, SubmittedProgram};

use super::class::grade::form_for_submission;
use super::contest::{ContestHeading, ContestTab};
use super::context::PageContext;
use super::editor::{decoded, editable_text};
use super::extract::{AdminPage, PagePath, UserPage};
use super::form::Form;
use super::format::{Label, WithUnit};
use super::grade::Graded;
use super::locale::Message;
use super::response::{PageResult, page, redirect};
use super::result_panel::{Headline, ResultPanel};
use crate::error::{Result, SiteError, blocking};
use crate::policy::{ContestSubmissionView, ResultView, SubmissionView, VisibleContest};
use crate::site::LoadedSource;
use crate::web::files;
use crate::web::highlight::highlight;

/// The most of a submission that its page shows. Highlighting can make a text twenty times larger.
const MAX_SHOWN: ExcerptSize = ExcerptSize {
    bytes: 128 << 10,
    lines: 10_000,
};

/// The fragment that a script polls.
#[derive(Template)]
#[template(path = "parts/judging.html")]
struct ResultFragment<'a> {
    context: &'a PageContext,
    /// Whether the viewer may ask for a small failing input.
    can_search: bool,
    view: SubmissionView,
    /// The contest that it was submitted in, and its entry there.
    within: Option<(VisibleContest, ContestSubmissionView)>,
    /// The address of the problem's page, if the viewer may see that.
    problem_url: Option<String>,
    panel: ResultPanel,
    results: Vec<ResultView>,
    /// The result that the panel shows, if it shows one.
    shown: Option<ResultId>,
}

impl<'a> ResultFragment<'a> {
    async fn load(context: &'a PageContext, id: SubmissionId, after: Option<&str>) -> Result<Self> {
        let site = &context.site;
        let viewer = context.viewer();
        let view = site.submission(viewer, id, after).await?;
        let results = site.results(&view.head).await?;
        let mut within = None;
        if let Some(slug) = &view.head.contest {
            let contest = site.contest_if_visible(viewer, slug).await?;
            within = contest.and_then(|it| it.submission(id).map(|entry| (it, entry)));
        }
        let mut problem = match &within {
            _ if !view.head.shows_problem() => None,
            Some((contest, entry)) if contest.shows_problems() => Some(
                site.contest_problem(contest, entry.problem.as_str())
                    .await?,
            ),
            _ => Some(site.problem(viewer, view.head.problem.as_str()).await?),
        };
        let shown = match context.parse_query::<ResultId>("result")? {
            Some(requested) => {
                let found = results.iter().find(|result| result.id == requested);
                Some(found.ok_or_else(|| SiteError::not_found("result"))?)
            }
            None => (results.iter()).find(|result| result.current && view.result.is_some()),
        };
        if let Some(result) = shown
            && let Some(current) = problem.take()
        {
            problem = Some(site.problem_as_of(viewer, current, result.version).await?);
        }
        let has_tests = view.head.lists_secret_tests();
        let panel = match shown.map(|shown| &shown.result) {
            Some(result) if has_tests => ResultPanel::judged(result, problem.as_ref()),
            Some(result) => {
                ResultPanel::judged(result, problem.as_ref()).without_secret_tests(result)
            }
            None if view.head.status == JobStatus::Done => {
                let note = t!("This contest shows the result when the jury releases it.");
                ResultPanel::new(Headline::new("plain", t!("Received"), note))
            }
            None => {
                let tests =
                    (problem.as_ref()).map_or(0, |problem| problem.metadata().judging.tests);
                ResultPanel {
                    has_only_samples: !has_tests,
                    ..ResultPanel::pending(view.head.status, &view.live, tests)
                }
            }
        };
        let current = shown
            .filter(|result| result.current)
            .map(|result| &result.result);
        Ok(Self {
            context,
            problem_url: problem.as_ref().map(|problem| problem.url()),
            within,
            can_search: view.head.require_failing_input(current).is_ok()
                && problem.is_some_and(|problem| problem.require_generators().is_ok()),
            shown: shown.map(|result| result.id),
            view,
            panel,
            results,
        })
    }

    fn is_waiting(&self) -> bool {
        self.shown.is_none() && self.view.head.status != JobStatus::Done
    }

    /// The address of the editor. A published contest's submission is edited for practice.
    fn editor_url(&self) -> String {
        let head = &self.view.head;
        let is_competing = (self.within.as_ref()).is_some_and(|(it, _)| it.is_competing());
        match &self.problem_url {
            Some(url) if head.is_withheld || is_competing => format!("{url}/submit"),
            _ => format!("/problems/{}/submit", head.problem),
        }
    }

    fn result(&self) -> Option<&ResultView> {
        (self.results.iter()).find(|result| Some(result.id) == self.shown)
    }
}

struct SourceFileView {
    name: String,
    size: u64,
    /// The highlighted text, or why it is not shown.
    html: Result<String, Message>,
    is_cut: bool,
}

fn source_files(program: &SubmittedProgram, languages: &engine::Languages) -> Vec<SourceFileView> {
    let known = languages.get(&program.language);
    let language = known.map_or(&program.language, |known| &known.base);
    let mut room = MAX_SHOWN;
    let view = |(name, contents): (&String, &protocol::Base64Bytes)| {
        // A comment in an old encoding does not make a source binary.
        let excerpt = decoded(contents).map(|bytes| Excerpt::head(&bytes, room));
        let html = match &excerpt {
            None => Err(t!("This file is binary, so it is not shown.")),
            Some(Excerpt {
                before,
                is_cut_after: true,
                ..
            }) if before.is_empty() => Err(t!("This file is too long to show here.")),
            Some(Excerpt { before: text, .. }) => {
                room.bytes = room.bytes.saturating_sub(text.len());
                room.lines = room.lines.saturating_sub(text.lines().count()).max(1);
                Ok(highlight(&escape_controls(text), language.as_str()))
            }
        };
        SourceFileView {
            name: name.clone(),
            size: contents.0.len() as u64,
            is_cut: html.is_ok() && excerpt.is_some_and(|excerpt| excerpt.is_cut_after),
            html,
        }
    };
    program.files.iter().map(view).collect()
}

#[derive(Template)]
#[template(path = "submission.html")]
struct SubmissionPage<'a> {
    context: &'a PageContext,
    judging: ResultFragment<'a>,
    /// Empty for a reader who may not see the source.
    source_files: Vec<SourceFileView>,
    is_editable: bool,
    /// The HTML of the forms for a contest's jury.
    jury_forms: String,
    /// The HTML of the form for the teachers of its author.
    grade_form: String,
}

pub async fn show(context: PageContext, PagePath(id): PagePath<SubmissionId>) -> PageResult {
    let judging = ResultFragment::load(&context, id, None).await?;
    let (is_editable, source_files) = if judging.view.head.source_grant().is_ok() {
        let LoadedSource { program, _memory } = context.site.source(context.viewer(), id).await?;
        let languages = context.site.config.languages.clone();
        let is_editable = judging.view.head.shows_problem() && editable_text(&program).is_some();
        let locale = context.locale;
        let files = blocking(move || locale.apply(|| source_files(&program, &languages))).await?;
        (is_editable, files)
    } else {
        Default::default()
    };
    page(&SubmissionPage {
        grade_form: form_for_submission(&context, judging.within.as_ref()).await?,
        jury_forms: super::jury::ruling::forms(&context, judging.within.as_ref())?,
        context: &context,
        judging,
        source_files,
        is_editable,
    })
}

/// Long poll for the fragment.
pub async fn live(context: PageContext, PagePath(id): PagePath<SubmissionId>) -> PageResult {
    page(&ResultFragment::load(&context, id, context.query("after").as_deref()).await?)
}

/// Downloads a file of the source.
pub async fn file(
    UserPage(context, user): UserPage,
    PagePath((id, path)): PagePath<(SubmissionId, String)>,
) -> PageResult {
    let LoadedSource {
        mut program,
        _memory,
    } = context.site.source((&user).into(), id).await?;
    let file = program.files.remove(&path);
    let headers = [
        (CONTENT_TYPE, "application/octet-stream"),
        (CONTENT_DISPOSITION, "attachment"),
    ];
    let file = file.ok_or_else(|| SiteError::not_found("file"))?;
    Ok((
        headers,
        files::spooled(&context.site, user.id, file.0).await?,
    )
        .into_response())
}

pub async fn rejudge(
    AdminPage(context, admin): AdminPage,
    PagePath(id): PagePath<SubmissionId>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let rejudge = async {
        context.site.rejudge_submission(&admin, id).await?;
        Ok(format!("/submissions/{id}"))
    };
    Ok(redirect(&context, &form.once(&context, rejudge).await?))
}

pub async fn inspect(
    UserPage(context, user): UserPage,
    PagePath(id): PagePath<SubmissionId>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let start = async {
        Ok(format!(
            "/tasks/{}",
            context.site.inspect(&user, id, form.text("test")).await?
        ))
    };
    Ok(redirect(&context, &form.once(&context, start).await?))
}

pub async fn find_failing_input(
    UserPage(context, user): UserPage,
    PagePath(id): PagePath<SubmissionId>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let start = async {
        Ok(format!(
            "/tasks/{}",
            context.site.find_failing_input(&user, id).await?
        ))
    };
    Ok(redirect(&context, &form.once(&context, start).await?))
}
