//! What the pages and the API show.

use engine::Verdict;
use problem::LanguageId;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    Digest, Facts, JobId, Moment, Needs, Offer, Origin, Outcome, ProblemId, Progress, Report,
    ResultId, Slug, Status, SubmissionId, TaskId, TokenId, UserId, UserName, VersionId, WorkerName,
};

/// An account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct User {
    /// Its row.
    #[serde(skip)]
    pub id: UserId,
    /// Its name.
    pub name: UserName,
    /// Whether it runs the site.
    pub admin: bool,
    /// When it was made.
    pub created_at: Moment,
}

/// An API token, without its secret.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Token {
    /// Its ID.
    pub id: TokenId,
    /// What it is for.
    pub label: String,
    /// When it was made.
    pub created_at: Moment,
}

/// A user's record.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Profile {
    /// The account.
    #[serde(flatten)]
    pub user: User,
    /// The place in the ranking, once a problem is solved.
    pub rank: Option<u64>,
    /// The problems that were tried, in the order of the list of problems.
    pub problems: Vec<Standing>,
}

/// How a user stands on a problem.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Standing {
    /// The problem's name.
    pub problem: Slug,
    /// Its title.
    pub title: String,
    /// How often the user submitted to it.
    pub submissions: u64,
    /// The first submission that is accepted with all of the points.
    pub solved_by: Option<SubmissionId>,
}

/// A line of the ranking.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Rank {
    /// The place, from 1.
    pub rank: u64,
    /// Who holds it.
    pub user: UserName,
    /// How many problems they have solved.
    pub solved: u64,
    /// When they sent the last of those solutions. The earlier wins a tie.
    pub last_solved_at: Moment,
}

/// A problem in a list.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ProblemSummary {
    /// Its row.
    #[serde(skip)]
    pub row: ProblemId,
    /// Its current version. Only admins see a problem that has none yet.
    #[serde(skip)]
    pub version: Option<VersionId>,
    /// Its name.
    pub id: Slug,
    /// Its title.
    pub title: String,
    /// Where it comes from.
    pub source: Option<String>,
    /// How many submissions it has had.
    pub submissions: u64,
    /// How many of them are accepted with all of the points.
    pub accepted: u64,
    /// Whether the caller has submitted to it.
    pub tried: bool,
    /// Whether the caller has solved it.
    pub solved: bool,
    /// Whether only admins see it.
    pub hidden: bool,
}

/// One version of a problem. It never changes.
#[derive(Clone, Debug)]
pub struct Version {
    /// Its row.
    pub id: VersionId,
    /// Its number, from 1.
    pub number: u32,
    /// Its files.
    pub manifest: Digest,
    /// Its description.
    pub facts: Facts,
}

/// A version in a list.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct VersionSummary {
    /// Its number, from 1.
    pub number: u32,
    /// The hash of its contents.
    pub digest: Digest,
    /// Where it came from.
    pub origin: Origin,
    /// The task that made it, whose outcome holds the `verify` report or the added test.
    pub task: Option<TaskId>,
    /// When it was made.
    pub created_at: Moment,
    /// How many tests it has.
    pub tests: usize,
    /// Whether new submissions are judged by it.
    pub current: bool,
}

/// A language that the site knows.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LanguageView {
    /// Its ID.
    #[schema(value_type = String)]
    pub id: LanguageId,
    /// Its name for people.
    pub name: String,
    /// The endings of its files.
    pub extensions: Vec<String>,
    /// Whether a running worker has it.
    pub available: bool,
}

/// Which submissions to list.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    /// Only this user's.
    pub user: Option<String>,
    /// Only those to this problem.
    pub problem: Option<String>,
    /// Only those with this verdict, such as `WA`.
    pub verdict: Option<String>,
    /// Only those in the language with this ID.
    pub language: Option<String>,
}

/// The figures of a result that lists show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Figures {
    /// The points earned, on a scored problem.
    pub score: Option<f64>,
    /// The points on offer, on a scored problem.
    pub max_score: Option<f64>,
    /// The most CPU time that a test took.
    pub time_ms: Option<f64>,
    /// The most memory that a test took.
    pub memory_kib: Option<u64>,
}

/// What stays the same about a submission, and how far it is.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SubmissionHead {
    /// Its ID.
    pub id: SubmissionId,
    /// How far it is. A rejudge takes it back to `queued`.
    pub status: Status,
    /// Its author.
    pub user: UserName,
    /// The problem's name.
    pub problem: Slug,
    /// The problem's title.
    pub problem_title: String,
    /// The ID of its language.
    #[schema(value_type = String)]
    pub language: LanguageId,
    /// The bytes in its files.
    pub size: u64,
    /// When it was stored.
    pub submitted_at: Moment,
}

/// A submission in a list.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SubmissionSummary {
    /// Which it is.
    #[serde(flatten)]
    pub head: SubmissionHead,
    /// Its verdict, when it is done.
    #[schema(value_type = Option<String>)]
    pub verdict: Option<Verdict>,
    /// Its figures, when it is done.
    #[serde(flatten)]
    pub figures: Figures,
}

/// A submission, as far as the caller may see it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct SubmissionView {
    /// Which it is.
    #[serde(flatten)]
    pub head: SubmissionHead,
    /// The name of its first file. Others than its author and admins get its ID.
    pub submission: String,
    /// Its result, when it is done.
    #[serde(flatten)]
    pub report: Option<Report>,
    /// The number of the problem's version that judged it, when it is done.
    pub version: Option<u32>,
    /// How it is going.
    #[serde(flatten)]
    pub live: Live,
}

/// What there is to say about work that is under way.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Live {
    /// How far the worker is.
    pub progress: Option<Progress>,
    /// Whether it is queued, and no running worker can do it. It waits until one can.
    pub no_worker: bool,
    /// Given as `after` in the query, it delays the answer until there is news, for at most 20 s.
    pub stamp: String,
}

/// One judging of a submission.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ResultView {
    /// Its ID.
    pub id: ResultId,
    /// The number of the problem's version that gave it.
    pub version: u32,
    /// When it came in.
    pub judged_at: Moment,
    /// The worker that gave it. Only admins are told.
    pub worker: Option<WorkerName>,
    /// Whether it is the one that counts. Exactly one is.
    pub current: bool,
    /// The result.
    #[serde(flatten)]
    pub report: Report,
}

/// What a job is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobKind {
    /// Judging a submission.
    Judge,
    /// A run that does not count.
    Try,
    /// Checking an output.
    Check,
    /// Making a version from a package.
    Prepare,
    /// Making a version with one more test.
    AddTest,
}

/// Work that is not a submission.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct TaskView {
    /// Its ID.
    pub id: TaskId,
    /// What it is for.
    pub kind: JobKind,
    /// How far it is.
    pub status: Status,
    /// The problem's name.
    pub problem: Slug,
    /// The problem's title.
    pub problem_title: String,
    /// When it was asked for.
    pub created_at: Moment,
    /// What came of it, when it is done.
    pub outcome: Option<Outcome>,
    /// How it is going.
    #[serde(flatten)]
    pub live: Live,
}

/// A job in the queue.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct JobView {
    /// Its ID.
    pub id: JobId,
    /// The submission that it judges.
    pub submission: Option<SubmissionId>,
    /// Or else the task that it does.
    pub task: Option<TaskId>,
    /// What it is for.
    pub kind: JobKind,
    /// The problem's name.
    pub problem: Slug,
    /// Whose turn it takes. Rejudges are nobody's.
    pub user: Option<UserName>,
    /// The languages that it takes.
    pub needs: Needs,
    /// How often it has been given out.
    pub tries: u32,
    /// The worker that has it.
    pub worker: Option<WorkerName>,
    /// Which of that worker's processes.
    pub instance: Option<String>,
}

/// A worker's process.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct WorkerView {
    /// The name of its token, or `local` for one inside a server.
    pub name: WorkerName,
    /// What it says about itself.
    #[serde(flatten)]
    pub offer: Offer,
    /// When it was last heard from.
    pub heard_at: Moment,
    /// Whether that was in the last 30 s.
    pub alive: bool,
}

/// The queue and the workers.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct QueueView {
    /// How many jobs wait.
    pub waiting: u64,
    /// The jobs that workers have.
    pub running: Vec<JobView>,
    /// The first hundred that wait.
    pub next: Vec<JobView>,
    /// The workers that were heard from in the last day, and have not left.
    pub workers: Vec<WorkerView>,
}
