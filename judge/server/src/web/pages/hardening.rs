//! The forms that start `harden` and add its tests, and the headline of its report.

use std::str::FromStr;

use axum::extract::Request;
use protocol::{BackgroundJobId, HardeningReport, Slug};

use super::admin_problem::apply;
use super::extract::{AdminPage, PagePath};
use super::form::Form;
use super::response::{PageResult, redirect};
use super::result_panel::Headline;
use crate::error::{Result, SiteError};
use crate::site::HardeningRequest;

pub fn headline(report: &HardeningReport) -> Headline {
    let note = t!("in version {number}").with("number", report.version);
    let found = t!("Found {count} test", "Found {count} tests").count(report.found.len());
    let mut headline = if !report.disagreements.is_empty() {
        Headline::new("bad", t!("Accepted solutions disagree"), note)
    } else if !report.found.is_empty() {
        Headline::new("warn", found, note)
    } else {
        Headline::new("plain", t!("Found no test to add"), note)
    };
    let counts = [
        (t!("Mutants"), report.mutants),
        (t!("Caught now"), report.caught_before),
        (t!("Caught with the found tests"), report.caught_after),
        (t!("Inputs tried"), report.inputs),
    ];
    headline.totals = counts.map(|(name, count)| (name, count.to_string())).into();
    headline
}

fn number<T: FromStr>(form: &Form, name: &str) -> Result<Option<T>> {
    let text = Some(form.text(name).trim()).filter(|text| !text.is_empty());
    let invalid = |_| SiteError::invalid(format!("give the {name} as a whole number"));
    text.map(str::parse).transpose().map_err(invalid)
}

pub async fn start(
    AdminPage(context, admin): AdminPage,
    PagePath(slug): PagePath<Slug>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let action = async {
        let request = HardeningRequest {
            seconds: number(&form, "seconds")?,
            seed: number(&form, "seed")?,
        };
        let id = context.site.harden(&admin, slug.as_str(), request).await?;
        Ok(format!("/tasks/{id}"))
    };
    apply(&context, &admin, &slug, &form, action).await
}

pub async fn add_tests(
    AdminPage(context, admin): AdminPage,
    PagePath(id): PagePath<BackgroundJobId>,
    request: Request,
) -> PageResult {
    let form = Form::short(&context, request).await?;
    let action = async {
        let id = context.site.add_found_tests(&admin, id).await?;
        Ok(format!("/tasks/{id}"))
    };
    Ok(redirect(&context, &form.once(&context, action).await?))
}
