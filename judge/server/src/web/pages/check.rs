//! Asking a problem's checker about an output.

use askama::Template;
use axum::extract::Request;
use problem::Size;

use super::form::{Form, with_last_newline};
use super::reply::{Reply, form_page, onward};
use super::visit::{At, ByUser, Visit};
use crate::fault::Fault;
use crate::model::Work;
use crate::site::{CheckRequest, LARGEST_TEXT, Shown};

/// Room for three texts, whose lines end in CRLF on the way.
const LARGEST: Size = Size(4 * LARGEST_TEXT.0);

#[derive(Template)]
#[template(path = "check.html")]
struct CheckPage<'a> {
    visit: &'a Visit,
    problem: &'a Shown,
    /// The input, the output and the answer.
    texts: [&'a str; 3],
    fault: Option<&'a Fault>,
}

fn check_page(visit: &Visit, problem: &Shown, texts: [&str; 3], fault: Option<&Fault>) -> Reply {
    let template = CheckPage {
        visit,
        problem,
        texts,
        fault,
    };
    form_page(&template, fault)
}

/// The page, which starts from the first sample, or from an earlier check if the query names one.
pub async fn show(ByUser(visit, user): ByUser, At(slug): At<String>) -> Reply {
    let problem = visit.site.problem(Some(&user), &slug).await?;
    if let Some(id) = visit.asked_for("task")? {
        let task = visit.site.task(&user, id, None).await?;
        if let Work::Check {
            input,
            output,
            answer,
        } = &visit.site.task_request(&task).await?
        {
            let texts = [input, output, answer.as_deref().unwrap_or_default()];
            return check_page(&visit, &problem, texts, None);
        }
    }
    let sample = problem.facts().samples.iter().find(|sample| !sample.cut);
    let input = sample.map_or("", |sample| &sample.input);
    check_page(&visit, &problem, [input, "", ""], None)
}

/// Takes the form.
pub async fn send(ByUser(visit, user): ByUser, At(slug): At<String>, request: Request) -> Reply {
    let problem = visit.site.problem(Some(&user), &slug).await?;
    let form = Form::read(&visit, request, LARGEST).await?;
    let texts @ [input, output, answer] = ["input", "output", "answer"].map(|name| form.text(name));
    let request = CheckRequest {
        input: with_last_newline(input),
        output: output.into(),
        answer: (!answer.trim().is_empty()).then(|| answer.into()),
    };
    match visit.site.check_output(&user, &slug, request).await {
        Ok(id) => Ok(onward(&visit, &format!("/tasks/{id}"))),
        Err(fault) if visit.by_script => Err(fault.into()),
        Err(fault) => check_page(&visit, &problem, texts, Some(&fault)),
    }
}
