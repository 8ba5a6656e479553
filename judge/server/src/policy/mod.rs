//! Who may see and do what. No other module decides that.
//!
//! The store returns each record as a [`Restricted`], which only this module can open, and only
//! this module can construct the views that pages and the API show. So this compiles:
//!
//! ```
//! # use server::{SiteError, model::*, policy::*};
//! fn message(viewer: Viewer, record: Restricted<SubmissionRecord>) -> Result<String, SiteError> {
//!     let view = SubmissionView::new(viewer, record, &[])?;
//!     Ok(view.result.unwrap().message)
//! }
//! ```
//!
//! but code that skips the policy can neither read a record,
//!
//! ```compile_fail,E0616
//! # use server::{model::*, policy::*};
//! fn message(record: Restricted<SubmissionRecord>) -> String {
//!     record.0.result.unwrap().judgement.message
//! }
//! ```
//!
//! nor serialise one,
//!
//! ```compile_fail,E0277
//! # use server::{model::*, policy::*};
//! fn body(record: Restricted<SubmissionRecord>) -> String {
//!     serde_json::to_string(&record).unwrap()
//! }
//! ```
//!
//! nor make a view of its own:
//!
//! ```compile_fail,E0451
//! # use server::policy::*;
//! fn with_message(view: JudgementView, message: String) -> JudgementView {
//!     JudgementView { message, ..view }
//! }
//! ```

mod access;
mod background_jobs;
mod classes;
mod contests;
mod figures;
mod live;
mod problems;
mod results;
mod submissions;

pub use access::{Admin, Feedback, ProblemAccess, Restricted, Scope, Viewer};
pub use background_jobs::{
    BackgroundJobView, CustomRunView, DetailedRunView, OutcomeView, RunTextView,
};
pub use classes::*;
pub use contests::*;
pub use live::{LiveStatus, ProgressView};
pub use problems::{ProblemInContest, ProblemSummary, VisibleProblem};
pub use results::{GroupView, JudgementView, TestView};
pub use submissions::{
    ResultView, SourceGrant, SubmissionHead, SubmissionSummary, SubmissionView, TotalsView,
};
