//! A rejudge: its form, its preview, and applying or dropping it.

use askama::Template;
use axum::extract::Request;
use contest::{Label as ProblemLabel, Row, ScoringKind};
use engine::Verdict;
use problem::LanguageId;

use super::{JuryPage, address, heading, stamp};
use crate::error::{Result, SiteError, blocking};
use crate::policy::{Jury, RejudgeView};
use crate::site::RejudgeRequest;
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::format::Label;
use crate::web::pages::grade::Grade;
use crate::web::pages::response::{PageResult, form_page, page, redirect};

/// The most rows of each table of changes.
const MAX_SHOWN: usize = 500;

#[derive(Template)]
#[template(path = "jury/preview.html")]
struct Preview<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    /// `None` once it is applied or dropped.
    open: Option<RejudgeView>,
}

impl<'a> Preview<'a> {
    async fn load(context: &'a PageContext, jury: Jury<'a>) -> Result<Self> {
        let contest = jury.contest().clone();
        let open = blocking(move || contest.jury().map(Jury::rejudge)).await??;
        Ok(Self {
            context,
            jury,
            open,
        })
    }

    fn is_icpc(&self) -> bool {
        self.jury.state().settings.scoring == ScoringKind::Icpc
    }
}

fn rank(row: &Row) -> String {
    row.rank.map_or("–".into(), |rank| rank.to_string())
}

#[derive(Template)]
#[template(path = "jury/rejudge.html")]
struct RejudgePage<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    preview: Preview<'a>,
    labels: Vec<ProblemLabel>,
    /// Those that have been submitted in.
    languages: Vec<&'a LanguageId>,
    form: &'a Form,
    error: Option<&'a SiteError>,
}

async fn rejudge_page(
    context: &PageContext,
    jury: Jury<'_>,
    form: &Form,
    error: Option<&SiteError>,
) -> PageResult {
    let mut languages = Vec::from_iter(jury.state().submissions.iter().map(|it| &it.language));
    languages.sort_by_key(|language| language.as_str());
    languages.dedup();
    let template = RejudgePage {
        context,
        jury,
        preview: Preview::load(context, jury).await?,
        labels: jury.state().settings.labels().collect(),
        languages,
        form,
        error,
    };
    form_page(&template, error)
}

pub async fn show(JuryPage(context, contest): JuryPage) -> PageResult {
    let mut form = Form::default();
    form.set("verdict", context.query("verdict").unwrap_or_default());
    rejudge_page(&context, contest.jury()?, &form, None).await
}

pub async fn live(request: JuryPage) -> PageResult {
    let JuryPage(context, contest) = request.after_change().await?;
    page(&Preview::load(&context, contest.jury()?).await?)
}

/// Runs a form's action, which leads to the rejudge's page with this query.
async fn finish(
    context: &PageContext,
    jury: Jury<'_>,
    form: &Form,
    query: &str,
    action: impl Future<Output = Result<()>>,
) -> PageResult {
    let action = async {
        action
            .await
            .map(|()| address(&jury, &format!("/rejudge{query}")))
    };
    match form.once(context, action).await {
        Ok(address) => Ok(redirect(context, &address)),
        Err(error) => rejudge_page(context, jury, form, Some(&error)).await,
    }
}

pub async fn start(JuryPage(context, contest): JuryPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    let jury = contest.jury()?;
    let start = async {
        let request = RejudgeRequest {
            problems: Vec::from_iter(form.parse("problem", "Problem")?),
            submissions: Vec::from_iter(form.parse("submission", "Submission")?),
            team: form.parse("team", "Team")?,
            verdict: form.parse("verdict", "Verdict")?,
            language: (form.parse::<String>("language", "Language")?).map(LanguageId::new),
            reason: form.text("reason").into(),
        };
        context.site.start_rejudge(jury, request).await
    };
    finish(&context, jury, &form, "", start).await
}

pub async fn decide(
    JuryPage(context, contest): JuryPage,
    PagePath((_, number)): PagePath<(String, u32)>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let jury = contest.jury()?;
    let site = &context.site;
    match form.text("do") {
        "apply" => {
            finish(
                &context,
                jury,
                &form,
                "?applied=1",
                site.apply_rejudge(jury, number),
            )
            .await
        }
        "drop" => {
            finish(
                &context,
                jury,
                &form,
                "?dropped=1",
                site.drop_rejudge(jury, number),
            )
            .await
        }
        _ => Err(SiteError::invalid("choose to apply the rejudge or to drop it").into()),
    }
}
