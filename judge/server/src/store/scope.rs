//! The policy's [`Scope`] as SQL, so that a page of a list holds no rows that the policy would drop.

use super::sql::Args;
use crate::policy::Scope;

/// The condition on `problems p`.
pub fn problems(scope: Scope) -> &'static str {
    if scope.includes_hidden() {
        "p.discarded IS NULL"
    } else if scope.includes_login_only() {
        "p.hidden = 0 AND p.version_id IS NOT NULL"
    } else {
        "p.hidden = 0 AND p.login_required = 0 AND p.version_id IS NOT NULL"
    }
}

/// The condition on `submissions`. Its form lets the planner use the partial indexes of `problems`.
/// Until a contest is published, only its own list has its submissions.
pub fn submissions(scope: Scope, args: &mut Args) -> String {
    if scope.includes_hidden() {
        return "withheld = 0".into();
    }
    let excluded = if scope.includes_login_only() {
        "hidden = 1"
    } else {
        "hidden + login_required > 0"
    };
    let is_visible = format!("problem_id NOT IN (SELECT id FROM problems WHERE {excluded})");
    match scope.hidden_author() {
        Some(author) => format!(
            "withheld = 0 AND ({is_visible} OR user_id + 0 = {})",
            args.add(author)
        ),
        None => format!("withheld = 0 AND {is_visible}"),
    }
}
