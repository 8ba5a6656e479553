//! Fills a class from a roster.

use std::collections::{HashMap, HashSet};

use protocol::{Slug, UserName};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::parse_line;
use crate::error::{Result, SiteError};
use crate::model::ClassMember;
use crate::policy::Teacher;
use crate::site::rosters::{AddedAccount, create_accounts};
use crate::site::{AccountPlan, Site};
use crate::store::Store;

/// What came of a roster. It has no passwords, so it can be stored.
#[derive(Debug, Serialize, Deserialize)]
pub struct ClassRosterOutcome {
    /// The accounts that were created.
    pub added: Vec<UserName>,
    /// The accounts that existed, and were not in the class.
    pub enrolled: Vec<UserName>,
    /// Why the class is unchanged although the accounts were created.
    pub error: Option<String>,
}

/// The result of importing a roster.
#[derive(Serialize, ToSchema)]
pub struct ClassImport {
    pub class: Slug,
    pub added: Vec<AddedAccount>,
    /// How many of the accounts existed. They keep their passwords.
    pub unchanged: usize,
    /// Those of them that were not in the class. Check that they are the same people.
    pub enrolled: Vec<UserName>,
    /// Why the class is unchanged although the accounts were created. Importing again tries again.
    pub error: Option<String>,
    /// What to know about the file, such as which columns were ignored.
    pub notes: Vec<String>,
}

impl ClassImport {
    pub fn new(class: Slug, plan: AccountPlan, outcome: ClassRosterOutcome) -> Self {
        let notes = plan.roster.notes.clone();
        let accounts = plan.accounts(&outcome.added);
        Self {
            class,
            added: accounts.added,
            unchanged: accounts.unchanged.len(),
            enrolled: outcome.enrolled,
            error: outcome.error,
            notes,
        }
    }
}

/// Fails, with the row, if a text is too long or a student ID is another member's.
fn check(plan: &AccountPlan, members: &[ClassMember]) -> Result<()> {
    let renumbered = plan
        .people
        .iter()
        .filter(|it| it.entry.student_id.is_some());
    let renumbered: HashSet<_> = renumbered.map(|it| it.name.folded()).collect();
    let kept = members
        .iter()
        .filter(|it| !renumbered.contains(&it.name.folded()));
    let owners: HashMap<_, _> = kept
        .filter_map(|it| Some((it.student_id.as_ref()?, &it.name)))
        .collect();
    for entry in &plan.roster.entries {
        for text in entry.display_name.iter().chain(&entry.student_id) {
            parse_line(text).map_err(|rule| plan.roster.error(entry.row, rule, "shorten it"))?;
        }
        if let Some(owner) = entry.student_id.as_ref().and_then(|id| owners.get(id)) {
            let message = format!("{owner} is in the class with this student ID");
            return Err(plan
                .roster
                .error(
                    entry.row,
                    message,
                    "correct the ID, or remove that student first",
                )
                .into());
        }
    }
    Ok(())
}

/// Creates the missing accounts and, if it is missing, the class with this title. An `Err` means
/// that nothing has changed: once there are new accounts, their passwords have to reach the caller.
pub async fn import_class(
    store: &Store,
    slug: &Slug,
    title: &str,
    plan: &AccountPlan<'_>,
) -> Result<ClassRosterOutcome> {
    let title = parse_line(title)?.unwrap_or_else(|| slug.to_string());
    let old = store.class_members(slug).await?;
    check(plan, &old)?;
    let added = create_accounts(store, plan).await?;
    let mut enrolled = Vec::new();
    let enrol = async {
        let old: HashMap<_, _> = old.iter().map(|it| (it.user_id, it)).collect();
        let created: HashSet<_> = added.iter().collect();
        let mut members = Vec::new();
        for person in &plan.people {
            let user = store.user(person.name.as_str()).await?;
            let managed = created.contains(&person.name);
            let known = old.get(&user.id).copied();
            enrolled.extend((known.is_none() && !managed).then(|| user.name.clone()));
            let mut member = known.cloned().unwrap_or(ClassMember {
                managed,
                ..ClassMember::new(user.id, user.name)
            });
            member.display_name = person.entry.display_name.clone().or(member.display_name);
            member.student_id = person.entry.student_id.clone().or(member.student_id);
            members.extend((known != Some(&member)).then_some(member));
        }
        if store.class_exists(slug).await? {
            store.save_class_members(slug, &members).await
        } else {
            store.add_class(slug, &title, &members).await
        }
    };
    let error = match enrol.await {
        Err(error) if added.is_empty() => return Err(error),
        result => result.err().as_ref().map(SiteError::to_string),
    };
    Ok(ClassRosterOutcome {
        added,
        enrolled,
        error,
    })
}

impl Site {
    /// Nobody is removed, so a roster can be imported again, or in parts.
    pub async fn import_class_roster(
        &self,
        teacher: Teacher<'_>,
        plan: &AccountPlan<'_>,
    ) -> Result<ClassRosterOutcome> {
        let class = teacher.class();
        let outcome = import_class(&self.store, class.slug(), class.title(), plan).await?;
        tracing::info!(user = %class.user().name, class = %class.slug(), added = outcome.added.len(), "a roster was imported");
        Ok(outcome)
    }
}
