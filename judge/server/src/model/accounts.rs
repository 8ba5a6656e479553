//! Accounts, their tokens, and their progress in practice.

use protocol::{Slug, SubmissionId, TokenId, UserId, UserName, WorkerName};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Timestamp, Title};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct User {
    #[serde(skip)]
    pub id: UserId,
    pub name: UserName,
    pub admin: bool,
    /// Whether an admin has locked the account. Only the admins' list says so.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    pub disabled: bool,
    pub created_at: Timestamp,
}

/// Whom a token authenticates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Principal {
    /// A user with a browser's session cookie.
    Session(User),
    /// A user with an API token.
    Api(User),
    Worker(WorkerName),
}

/// An API token, without its secret.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Token)]
pub struct ApiToken {
    pub id: TokenId,
    /// What the token is for.
    pub label: String,
    pub created_at: Timestamp,
}

/// What a rate limit counts. The names are stored, and appear in error messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum RateKind {
    #[strum(to_string = "submissions")]
    Submissions,
    #[strum(to_string = "trial runs")]
    TrialRuns,
    #[strum(to_string = "searches for a failing input")]
    Searches,
    #[strum(to_string = "changes to your registration")]
    Registrations,
    #[strum(to_string = "sign-ups")]
    SignUps,
    #[strum(to_string = "wrong passwords")]
    WrongPasswords,
}

/// A user, and what they have tried and solved.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Profile {
    #[serde(flatten)]
    pub user: User,
    /// The place in the ranking, once a problem is solved.
    pub rank: Option<u64>,
    /// The problems that were tried, in the order of the list of problems.
    pub problems: Vec<PracticeProgress>,
}

/// One user's submissions to one problem.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Standing)]
pub struct PracticeProgress {
    pub problem: Slug,
    #[schema(value_type = String)]
    pub title: Title,
    pub submissions: u64,
    /// The first submission that is accepted with all of the points.
    pub solved_by: Option<SubmissionId>,
}

/// A row of the ranking.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = Rank)]
pub struct RankingRow {
    /// The place, from 1.
    pub rank: u64,
    pub user: UserName,
    /// How many problems the user has solved.
    pub solved: u64,
    /// When the last of those solutions was submitted. The earlier wins a tie.
    pub last_solved_at: Timestamp,
}
