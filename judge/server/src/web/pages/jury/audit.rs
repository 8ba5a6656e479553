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
            Self::ChangeSettings => t!("Saved the settings"),
            Self::Thaw => t!("Thawed the scoreboard"),
            Self::Refreeze => t!("Froze the scoreboard again"),
            Self::Finalize => t!("Finalized the contest"),
            Self::Reopen => t!("Reopened the contest"),
            Self::Publish => t!("Published the contest"),
            Self::NameJury => t!("Named the jury"),
            Self::AddTeam => t!("Registered a team"),
            Self::ChangeTeam => t!("Changed a team"),
            Self::Disqualify => t!("Disqualified a team"),
            Self::RemoveTeam => t!("Removed a team"),
            Self::SetGrade => t!("Set a grade"),
            Self::Ignore => t!("Ignored a submission"),
            Self::Unignore => t!("Counted a submission again"),
            Self::Answer => t!("Answered a question"),
            Self::Announce => t!("Made an announcement"),
            Self::DeliverBalloon => t!("Delivered a balloon"),
            Self::UndeliverBalloon => t!("Marked a balloon as not delivered"),
            Self::StartRejudge => t!("Started a rejudge"),
            Self::ApplyRejudge => t!("Applied a rejudge"),
            Self::DropRejudge => t!("Dropped a rejudge"),
            Self::CheckSimilarity => t!("Started a similarity check"),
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
