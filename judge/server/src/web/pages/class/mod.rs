//! The pages of classes. An assignment's problems, submissions and questions are a contest's pages.

pub mod assignment;
pub mod assignment_form;
mod deadline;
pub mod grade;
pub mod gradebook;
pub mod list;
pub mod members;
pub mod overview;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Deserialize;

pub use deadline::{Deadline, Standing, percent};

use super::context::PageContext;
use super::extract::PagePath;
use super::response::PageError;
use crate::policy::VisibleClass;

/// The context of a page whose path has a `{class}`, and that class.
pub struct ClassPage(PageContext, VisibleClass);

#[derive(Deserialize)]
struct ClassPath {
    class: String,
}

impl<S: Send + Sync> FromRequestParts<S> for ClassPage {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, PageError> {
        let context = PageContext::from_request_parts(parts, state).await?;
        let PagePath(ClassPath { class }) = PagePath::from_request_parts(parts, state).await?;
        let class = context.site.class(context.viewer(), &class).await?;
        Ok(Self(context, class))
    }
}

/// A [`ClassPage`] that refuses all but the teachers, before any form is read.
pub struct TeacherPage(PageContext, VisibleClass);

impl<S: Send + Sync> FromRequestParts<S> for TeacherPage {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, PageError> {
        let ClassPage(context, class) = ClassPage::from_request_parts(parts, state).await?;
        class.teacher()?;
        Ok(Self(context, class))
    }
}

/// The address of one of a class's pages.
pub fn address(class: &VisibleClass, rest: &str) -> String {
    format!("/classes/{}{rest}", class.slug())
}
