//! The gradebook: students by assignments, with a total.

use askama::Template;

use super::{ClassPage, address};
use crate::policy::{AssignmentView, Grade, Gradebook, GradebookRow, VisibleClass};
use crate::web::pages::context::PageContext;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, page};
use crate::web::spreadsheet;

#[derive(Template)]
#[template(path = "class/gradebook.html")]
struct GradebookPage<'a> {
    context: &'a PageContext,
    class: &'a VisibleClass,
    book: Gradebook,
}

impl GradebookPage<'_> {
    /// Where a cell leads: to its one submission, or else to a page with all of its problems.
    fn target(&self, row: &GradebookRow, column: &AssignmentView, grade: &Grade) -> Option<String> {
        if let [only] = &grade.problems[..]
            && let Some(submission) = only.submission
        {
            return Some(format!("/submissions/{submission}"));
        }
        if self.class.is_teacher() {
            return Some(super::grade::address_of(self.class, &column.id, &row.name));
        }
        (row.name == self.class.user().name).then(|| format!("/contests/{}", column.id))
    }
}

pub async fn show(ClassPage(context, class): ClassPage) -> PageResult {
    page(&GradebookPage {
        book: context.site.gradebook(&class, false).await?,
        context: &context,
        class: &class,
    })
}

pub async fn csv(ClassPage(context, class): ClassPage) -> PageResult {
    Ok(spreadsheet::gradebook(&context.site, &class).await?)
}
