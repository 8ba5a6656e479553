//! The similarity check: its form, its list of pairs, and one pair side by side.

use askama::Template;
use axum::extract::Request;
use problem::Size;
use protocol::{JobStatus, SubmissionId};
use similarity::{Mark, marked_lines};

use super::{JuryPage, address, heading};
use crate::error::{Result, SiteError};
use crate::policy::{ContestSubmissionView, Jury, SimilarPairView, SimilarityView};
use crate::site::MAX_STARTER_SIZE;
use crate::web::pages::context::PageContext;
use crate::web::pages::extract::PagePath;
use crate::web::pages::form::Form;
use crate::web::pages::response::{PageResult, form_page, page, redirect};

/// This leaves room to say that the starter code is too large.
const MAX_FORM_SIZE: Size = Size(4 * MAX_STARTER_SIZE.0);

#[derive(Template)]
#[template(path = "jury/similarity-list.html")]
struct PairList<'a> {
    jury: Jury<'a>,
    check: Option<SimilarityView>,
}

impl PairList<'_> {
    fn is_running(&self) -> bool {
        self.check
            .as_ref()
            .is_some_and(|check| check.status != JobStatus::Done)
    }
}

#[derive(Template)]
#[template(path = "jury/similarity.html")]
struct SimilarityPage<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    list: PairList<'a>,
    starter: &'a str,
    error: Option<&'a SiteError>,
}

async fn similarity_page(
    context: &PageContext,
    jury: Jury<'_>,
    starter: &str,
    error: Option<&SiteError>,
) -> PageResult {
    let list = PairList {
        jury,
        check: context.site.similarity(jury, None).await?,
    };
    form_page(
        &SimilarityPage {
            context,
            jury,
            list,
            starter,
            error,
        },
        error,
    )
}

pub async fn show(JuryPage(context, contest): JuryPage) -> PageResult {
    similarity_page(&context, contest.jury()?, "", None).await
}

pub async fn live(JuryPage(context, contest): JuryPage) -> PageResult {
    let jury = contest.jury()?;
    let check = context
        .site
        .similarity(jury, context.query("after").as_deref())
        .await?;
    page(&PairList { jury, check })
}

pub async fn start(JuryPage(context, contest): JuryPage, request: Request) -> PageResult {
    let mut form = Form::read(&context, request, MAX_FORM_SIZE).await?;
    let jury = contest.jury()?;
    let identity = form.identity(&context)?;
    let mut starter = Vec::from_iter(form.take_files("files").into_iter().map(|file| file.bytes));
    starter.push(form.text("starter").into());
    let start = async {
        context.site.check_similarity(jury, &starter).await?;
        Ok(address(&jury, "/similarity"))
    };
    match identity.once(&context, start).await {
        Ok(address) => Ok(redirect(&context, &address)),
        Err(error) => similarity_page(&context, jury, form.text("starter"), Some(&error)).await,
    }
}

struct Side<'a> {
    submission: &'a ContestSubmissionView,
    other: SubmissionId,
    /// The name and the text of each file.
    files: Vec<(String, String)>,
    marks: &'a [Mark],
}

impl<'a> Side<'a> {
    async fn load(
        context: &PageContext,
        jury: Jury<'_>,
        pair: &'a SimilarPairView,
        index: usize,
    ) -> Result<Self> {
        let both = [&pair.a, &pair.b];
        let source = context
            .site
            .source(jury.contest().viewer(), both[index].id)
            .await?;
        let texts = source.program.texts().into_iter();
        Ok(Self {
            submission: both[index],
            other: both[1 - index].id,
            files: texts.map(|(name, text)| (name.to_owned(), text)).collect(),
            marks: &pair.marks[index],
        })
    }

    fn marked_files(&self) -> Vec<(&str, Vec<Vec<similarity::Segment<'_>>>)> {
        let files = self.files.iter().enumerate();
        files
            .map(|(index, (name, text))| (name.as_str(), marked_lines(text, index, self.marks)))
            .collect()
    }
}

#[derive(Template)]
#[template(path = "jury/similar-pair.html")]
struct PairPage<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    pair: &'a SimilarPairView,
    sides: [Side<'a>; 2],
}

pub async fn pair(
    JuryPage(context, contest): JuryPage,
    PagePath((_, a, b)): PagePath<(String, SubmissionId, SubmissionId)>,
) -> PageResult {
    let jury = contest.jury()?;
    let check = context.site.similarity(jury, None).await?;
    let mut pairs = check.iter().flat_map(|check| &check.pairs);
    let pair = pairs.find(|pair| pair.a.id == a && pair.b.id == b);
    let pair = pair.ok_or_else(|| SiteError::not_found("pair"))?;
    let sides = [
        Side::load(&context, jury, pair, 0).await?,
        Side::load(&context, jury, pair, 1).await?,
    ];
    page(&PairPage {
        context: &context,
        jury,
        pair,
        sides,
    })
}
