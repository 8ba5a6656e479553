//! The upload of a roster, for a contest or a class.

use axum::extract::Request;
use contest::Roster;
use problem::Size;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::PageContext;
use super::form::Form;
use super::idempotency::FormIdentity;
use crate::error::{Result, SiteError};
use crate::site::{AccountPlan, MAX_FORM_SIZE, MAX_ROSTER_SIZE};

/// The passwords are derived from the form and the session, so a reload shows the same slips
/// although none is stored.
pub struct RosterUpload {
    identity: FormIdentity,
    roster: Roster,
}

impl RosterUpload {
    pub async fn read_form(context: &PageContext, request: Request) -> Result<Form> {
        Form::read(context, request, Size(MAX_ROSTER_SIZE.0 + MAX_FORM_SIZE.0)).await
    }

    pub fn take(context: &PageContext, form: &mut Form) -> Result<Self> {
        let identity = form.identity(context)?;
        let file = form.take_files("roster").pop();
        let file = file.ok_or_else(|| SiteError::invalid("choose a CSV file"))?;
        let roster = Roster::read(&file.name, &file.bytes)?;
        Ok(Self { identity, roster })
    }

    pub fn plan(&self) -> Result<AccountPlan<'_>> {
        AccountPlan::new(&self.roster, &self.identity.secret(64))
    }

    /// Runs the import, or returns its outcome from the first time that the form was sent.
    pub async fn once<T: Serialize + DeserializeOwned>(
        &self,
        context: &PageContext,
        import: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let import = async { Ok(serde_json::json!(import.await?).to_string()) };
        let outcome = self.identity.once(context, import).await?;
        serde_json::from_str(&outcome).map_err(SiteError::internal)
    }
}
