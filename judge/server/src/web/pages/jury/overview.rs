//! What the jury has to do, and its answers and announcements.

use askama::Template;
use axum::extract::Request;
use contest::Label;
use protocol::ClarificationId;

use super::{JuryPage, address, heading, stamp};
use crate::error::{Result, SiteError};
use crate::model::Unfinished;
use crate::policy::{ClarificationView, Jury};
use crate::site::NewAnswer;
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::response::{PageResult, form_page, page, redirect};

#[derive(Template)]
#[template(path = "jury/tasks.html")]
struct TasksFragment<'a> {
    jury: Jury<'a>,
    unfinished: Unfinished,
    balloons: usize,
    /// The unanswered questions, the oldest first.
    questions: Vec<ClarificationView>,
}

impl<'a> TasksFragment<'a> {
    async fn load(context: &PageContext, jury: Jury<'a>) -> Result<Self> {
        let mut balloons = context.site.balloons(jury).await?;
        balloons.retain(|it| !it.delivered && !it.frozen);
        let messages = jury.contest().clarifications().items.into_iter().rev();
        Ok(Self {
            jury,
            unfinished: jury.unfinished(),
            balloons: balloons.len(),
            questions: (messages.filter(|it| it.from.is_some() && !it.answered)).collect(),
        })
    }
}

#[derive(Template)]
#[template(path = "jury/overview.html")]
struct OverviewPage<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    tasks: TasksFragment<'a>,
    labels: Vec<Label>,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

async fn overview(
    context: &PageContext,
    jury: Jury<'_>,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let template = OverviewPage {
        context,
        jury,
        tasks: TasksFragment::load(context, jury).await?,
        labels: jury.state().settings.labels().collect(),
        form,
        error,
    };
    form_page(&template, error)
}

pub async fn show(JuryPage(context, contest): JuryPage) -> PageResult {
    overview(&context, contest.jury()?, &Form::default(), None).await
}

pub async fn live(request: JuryPage) -> PageResult {
    let JuryPage(context, contest) = request.after_change().await?;
    page(&TasksFragment::load(&context, contest.jury()?).await?)
}

/// Sends the form's message, and returns the address to go to.
async fn send(
    context: &PageContext,
    jury: Jury<'_>,
    form: &Form,
    reply_to: Option<ClarificationId>,
) -> Result<String> {
    let send = async {
        let message = NewAnswer {
            text: form.text("text").into(),
            reply_to,
            to_all: form.flag("to_all") == Some(true),
            to: form.parse("team", "Team")?,
            problem: form.parse("problem", "Problem")?,
        };
        context.site.answer(jury, message).await?;
        Ok(address(&jury, "?sent=1"))
    };
    form.once(context, send).await
}

pub async fn announce(JuryPage(context, contest): JuryPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    match send(&context, contest.jury()?, &form, None).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) => overview(&context, contest.jury()?, &form, Some(&error)).await,
    }
}

#[derive(Template)]
#[template(path = "jury/question.html")]
struct QuestionPage<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    question: &'a ClarificationView,
    answers: Vec<&'a ClarificationView>,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

fn question_page(
    context: &PageContext,
    jury: Jury,
    id: ClarificationId,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let messages = jury.contest().clarifications().items;
    let question = messages.iter().find(|it| it.id == id && it.from.is_some());
    let answers = messages.iter().rev().filter(|it| it.reply_to == Some(id));
    let template = QuestionPage {
        context,
        jury,
        question: question.ok_or_else(|| SiteError::not_found("question"))?,
        answers: answers.collect(),
        form,
        error,
    };
    form_page(&template, error)
}

pub async fn question(
    JuryPage(context, contest): JuryPage,
    PagePath((_, id)): PagePath<(String, ClarificationId)>,
) -> PageResult {
    question_page(&context, contest.jury()?, id, &Form::default(), None)
}

pub async fn answer(
    JuryPage(context, contest): JuryPage,
    PagePath((_, id)): PagePath<(String, ClarificationId)>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    match send(&context, contest.jury()?, &form, Some(id)).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) => question_page(&context, contest.jury()?, id, &form, Some(&error)),
    }
}
