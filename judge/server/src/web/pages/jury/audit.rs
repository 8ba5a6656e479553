//! The audit log's page.

use askama::Template;

use super::{JuryPage, address, heading};
use crate::model::Page;
use crate::policy::{AuditAction, AuditEntry, Jury};
use crate::web::pages::context::PageContext;
use crate::web::pages::format::Label;
use crate::web::pages::response::{PageResult, page};

impl Label for AuditAction {
    fn label(&self) -> String {
        match self {
            Self::ChangeSettings => "Saved the settings",
            Self::Thaw => "Thawed the scoreboard",
            Self::Refreeze => "Froze the scoreboard again",
            Self::Finalize => "Finalized the contest",
            Self::Reopen => "Reopened the contest",
            Self::Publish => "Published the contest",
            Self::NameJury => "Named the jury",
            Self::AddTeam => "Registered a team",
            Self::ChangeTeam => "Changed a team",
            Self::Disqualify => "Disqualified a team",
            Self::RemoveTeam => "Removed a team",
            Self::SetGrade => "Set a grade",
            Self::Ignore => "Ignored a submission",
            Self::Unignore => "Counted a submission again",
            Self::Answer => "Answered a question",
            Self::Announce => "Made an announcement",
            Self::DeliverBalloon => "Delivered a balloon",
            Self::UndeliverBalloon => "Marked a balloon as not delivered",
            Self::StartRejudge => "Started a rejudge",
            Self::ApplyRejudge => "Applied a rejudge",
            Self::DropRejudge => "Dropped a rejudge",
        }
        .into()
    }
}

#[derive(Template)]
#[template(path = "jury/audit.html")]
struct AuditPage<'a> {
    context: &'a PageContext,
    jury: Jury<'a>,
    list: Page<AuditEntry>,
}

pub async fn show(JuryPage(context, contest): JuryPage) -> PageResult {
    let jury = contest.jury()?;
    let next = context.query("next");
    page(&AuditPage {
        context: &context,
        jury,
        list: context.site.audit_log(jury, next.as_deref()).await?,
    })
}
