//! A class's first page: its assignments, and for teachers its code and its settings.

use askama::Template;
use axum::extract::Request;

use super::{ClassPage, Deadline, Standing, TeacherPage, address, percent};
use crate::error::{Result, SiteError};
use crate::policy::{ClassView, Grade, Gradebook, GradebookRow, VisibleClass};
use crate::site::ClassChange;
use crate::web::pages::context::PageContext;
use crate::web::pages::form::Form;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, form_page, redirect};

#[derive(Template)]
#[template(path = "class/overview.html")]
struct OverviewPage<'a> {
    context: &'a PageContext,
    class: &'a VisibleClass,
    view: ClassView,
    book: Gradebook,
    error: Option<&'a SiteError>,
}

impl OverviewPage<'_> {
    fn own_row(&self) -> Option<&GradebookRow> {
        let mut rows = self.book.students.iter();
        rows.find(|row| row.name == self.class.user().name)
    }

    fn own_grade(&self, column: &usize) -> Grade {
        let grade = self.own_row().and_then(|row| row.grades.get(*column));
        grade.cloned().unwrap_or_default()
    }

    fn handed_in(&self, column: &usize) -> usize {
        let grades = (self.book.students.iter()).filter_map(|row| row.grades.get(*column));
        grades.filter(|grade| grade.earned.is_some()).count()
    }
}

async fn overview_page(
    context: &PageContext,
    class: &VisibleClass,
    error: Option<&SiteError>,
) -> PageResult {
    let template = OverviewPage {
        context,
        class,
        view: class.view(),
        book: context.site.gradebook(class, !class.is_teacher()).await?,
        error,
    };
    form_page(&template, error)
}

pub async fn show(ClassPage(context, class): ClassPage) -> PageResult {
    overview_page(&context, &class, None).await
}

async fn finish(context: &PageContext, class: &VisibleClass, next: Result<String>) -> PageResult {
    match next {
        Ok(address) => Ok(redirect(context, &address)),
        Err(error) => overview_page(context, class, Some(&error)).await,
    }
}

/// Takes the form of the settings, and that of the code.
pub async fn change(TeacherPage(context, class): TeacherPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    let change = ClassChange {
        title: form.optional("title").map(Into::into),
        joinable: form.flag("joinable"),
        show_grades: form.flag("show_grades"),
    };
    let change = async {
        context.site.change_class(class.teacher()?, change).await?;
        Ok(address(&class, "?saved=1"))
    };
    finish(&context, &class, form.once(&context, change).await).await
}

pub async fn delete(TeacherPage(context, class): TeacherPage, request: Request) -> PageResult {
    let form = Form::short(&context, request).await?;
    let delete = async {
        form.require_confirmation(class.slug().as_str())?;
        context.site.delete_class(class.teacher()?).await?;
        Ok("/classes?deleted=1".into())
    };
    finish(&context, &class, form.once(&context, delete).await).await
}
