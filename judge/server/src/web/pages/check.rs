//! The page that runs a problem's checker on an output.

use askama::Template;
use axum::extract::Request;
use problem::Size;
use protocol::JobSpec;

use super::context::PageContext;
use super::extract::{PagePath, UserPage};
use super::form::{Form, with_final_newline};
use super::format::DisplayLimits;
use super::problem::ProblemPath;
use super::response::{PageResult, form_page, redirect};
use crate::error::SiteError;
use crate::policy::VisibleProblem;
use crate::site::{CheckRequest, MAX_TEXT_SIZE};

/// Room for three texts, whose lines the browser ends with CRLF.
const MAX_BODY_SIZE: Size = Size(4 * MAX_TEXT_SIZE.0);

#[derive(Template)]
#[template(path = "check.html")]
struct CheckPage<'a> {
    context: &'a PageContext,
    problem: &'a VisibleProblem,
    /// The input, the output and the answer.
    texts: [&'a str; 3],
    error: Option<&'a SiteError>,
}

fn check_page(
    context: &PageContext,
    problem: &VisibleProblem,
    texts: [&str; 3],
    error: Option<&SiteError>,
) -> PageResult {
    let template = CheckPage {
        context,
        problem,
        texts,
        error,
    };
    form_page(&template, error)
}

/// The page, which starts from the first sample, or from an earlier check if the query names one.
pub async fn show(
    UserPage(context, user): UserPage,
    PagePath(path): PagePath<ProblemPath>,
) -> PageResult {
    let problem = path.load(&context).await?;
    if let Some(response) = path.redirect_into_contest(&context, &problem, "/check") {
        return Ok(response);
    }
    if let Some(id) = context.parse_query("task")? {
        let job = context.site.background_job(&user, id, None).await?;
        if let JobSpec::Check {
            input,
            output,
            answer,
            ..
        } = &context.site.job_spec(&job).await?
        {
            let texts = [input, output, answer.as_deref().unwrap_or_default()];
            return check_page(&context, &problem, texts, None);
        }
    }
    let sample = problem.metadata().samples.iter().find(|sample| !sample.cut);
    let input = sample.map_or("", |sample| &sample.input);
    check_page(&context, &problem, [input, "", ""], None)
}

pub async fn send(
    UserPage(context, user): UserPage,
    PagePath(path): PagePath<ProblemPath>,
    request: Request,
) -> PageResult {
    let problem = path.load(&context).await?;
    let form = Form::read(&context, request, MAX_BODY_SIZE).await?;
    let texts @ [input, output, answer] = ["input", "output", "answer"].map(|name| form.text(name));
    let request = CheckRequest {
        input: with_final_newline(input),
        output: output.into(),
        answer: (!answer.trim().is_empty()).then(|| answer.into()),
    };
    let check = async {
        Ok(format!(
            "/tasks/{}",
            context.site.check_output(&user, &problem, request).await?
        ))
    };
    match form.once(&context, check).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) if context.is_fetch => Err(error.into()),
        Err(error) => check_page(&context, &problem, texts, Some(&error)),
    }
}
