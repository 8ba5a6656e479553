//! The same tests on SQLite and on PostgreSQL.

mod cleanup;
mod content;
#[path = "../../../../tests/common/postgres.rs"]
mod postgres;
mod queue;
mod records;
mod visibility;

use engine::{Isolation, Verdict};
use problem::LanguageId;
use protocol::*;
use tempfile::TempDir;

use super::*;
use crate::error::SiteError;
use crate::model::*;
use crate::policy::*;
use postgres::Postgres;

macro_rules! on_both {
    ($($module:ident: $($test:ident),*;)*) => {
        mod on_sqlite {$($(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$module::$test(&super::Fixture::new(None).await).await;
            }
        )*)*}

        mod on_postgres {$($(
            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs PostgreSQL"]
            async fn $test() {
                super::$module::$test(&super::Fixture::new(Some(super::Postgres::start())).await).await;
            }
        )*)*}
    };
}

on_both! {
    queue: users_take_turns, a_long_job_does_not_stop_the_turns, a_job_follows_a_version_that_came_meanwhile, a_worker_gets_only_what_it_can_do, workers_never_share_a_job,
        a_late_result_is_discarded, tries_are_bounded, rejudging_twice_is_harmless,
        a_new_version_takes_the_lease_away, notifications_reach_subscribers,
        urgent_jobs_go_first_and_nothing_starves, a_preempted_user_waits_behind_the_others;
    cleanup: unused_files_are_deleted, deleting_keeps_the_counts_right, a_form_is_carried_out_once,
        found_tests_stay_as_long_as_their_task;
    records: names_differ_by_more_than_case, tokens_end, rates_are_limits,
        progress_follows_results, concurrent_results_add_up, lists_filter_and_page;
    content: files_come_back_whole, problems_are_listed_naturally, versions_replace_only_what_they_may,
        a_slow_task_does_not_undo_a_later_one, only_a_site_is_opened_as_one,
        a_test_is_added_to_the_latest_version, a_copy_is_whole, a_later_release_is_refused;
    visibility: lists_agree_with_single_views;
}

/// A site with the problem `sum`.
struct Fixture {
    store: Store,
    location: DatabaseLocation,
    problem: ProblemId,
    folder: TempDir,
    postgres: Option<Postgres>,
}

const NO_LIMIT: RateLimit = RateLimit {
    kind: RateKind::Submissions,
    subject: String::new(),
    per_minute: 0,
};

fn package(title: &str) -> NewVersion {
    let metadata = serde_json::json!({
        "title": title, "statements": [], "samples": [], "public_files": {},
        "judging_needs": [], "answering_needs": [],
        "rules": {
            "time_limit_ms": 1000, "memory_limit_kib": 1024, "output_limit_kib": 1024, "language_limits": {},
            "checker": "tokens", "special_checker": false, "kind": "batch", "tests": 1, "sample_tests": 0,
            "scored": false, "groups": [],
        },
    });
    NewVersion {
        manifest: Digest::of(title.as_bytes()),
        metadata: serde_json::from_value(metadata).unwrap(),
    }
}

fn worker_info(languages: &[&str]) -> WorkerInfo {
    WorkerInfo {
        instance: "one".into(),
        release: RELEASE.into(),
        build: None,
        languages: LanguageSet(languages.iter().copied().map(LanguageId::new).collect()),
        isolation: Isolation::Full,
        slots: 1,
    }
}

fn judged(job: &JobAssignment, verdict: Verdict) -> JobResult {
    let outcome = JobOutcome::Judged(JudgedProgram::untested(verdict, "with a \0 in it".into()));
    JobResult {
        lease: job.lease.clone(),
        outcome,
        version: None,
    }
}

/// The text of a submission that [`Fixture::submit`] made.
fn text(job: &JobAssignment) -> String {
    let JobSpec::Judge { program } = &job.spec else {
        panic!("{job:?}")
    };
    String::from_utf8(program.files["main"].0.clone()).unwrap()
}

fn admin() -> Admin {
    let user = User {
        id: UserId(-1),
        name: "admin".parse().unwrap(),
        admin: true,
        disabled: false,
        created_at: Timestamp::from_unix_ms(0).unwrap(),
    };
    Admin::new(user).unwrap()
}

async fn admin_view(store: &Store, id: SubmissionId) -> SubmissionView {
    SubmissionView::new(admin().viewer(), store.submission(id).await.unwrap(), &[]).unwrap()
}

impl Fixture {
    async fn summary(&self, user: Option<&User>, slug: &str) -> Result<ProblemSummary> {
        let viewer = Viewer::from(user);
        ProblemSummary::new(viewer, self.store.problem(viewer.scope(), slug).await?)
    }

    async fn new(postgres: Option<Postgres>) -> Self {
        let folder = TempDir::new().unwrap();
        let url = postgres.as_ref().map(|server| server.database("site"));
        let location =
            DatabaseLocation::new(&folder.path().join("odd name?#%"), url.as_deref()).unwrap();
        let store = Store::open(&location, folder.path()).await.unwrap();
        let mut site = Self {
            store,
            location,
            problem: ProblemId(0),
            folder,
            postgres,
        };
        site.problem = site.add_problem("sum", "A + B").await;
        site
    }

    async fn add_problem(&self, slug: &str, title: &str) -> ProblemId {
        let id = self
            .store
            .register_problem(&slug.parse().unwrap(), false)
            .await
            .unwrap()
            .id;
        self.store
            .add_folder_version(id, &package(title))
            .await
            .unwrap();
        id
    }

    async fn user(&self, name: &str) -> User {
        self.store
            .add_user(&name.parse().unwrap(), "hash", false, NameCheck::Strict)
            .await
            .unwrap()
    }

    async fn current(&self, problem: ProblemId) -> Version {
        let sql = "SELECT version_id FROM problems WHERE id = $1";
        let id = self.store.reader().one(sql, args![problem]).await.unwrap();
        self.store.version(id).await.unwrap()
    }

    async fn submit_to(
        &self,
        problem: ProblemId,
        user: &User,
        language: &str,
        text: &str,
    ) -> SubmissionId {
        let files = FileMap::from([("main".into(), Base64Bytes(text.into()))]);
        let program = SubmittedProgram {
            language: LanguageId::new(language),
            files,
        };
        let version = self.current(problem).await;
        self.submit_program(problem, user, &version, program).await
    }

    async fn submit_program(
        &self,
        problem: ProblemId,
        user: &User,
        version: &Version,
        program: SubmittedProgram,
    ) -> SubmissionId {
        let submission = NewSubmission {
            user: user.id,
            problem,
            version,
            program,
            rate_limit: &NO_LIMIT,
            quota: None,
            contest: None,
        };
        self.store.submit(submission).await.unwrap()
    }

    async fn submit(&self, user: &User, text: &str) -> SubmissionId {
        self.submit_to(self.problem, user, "c", text).await
    }

    async fn claim_for(&self, languages: &[&str]) -> Option<JobAssignment> {
        self.store
            .claim(&"tester".parse().unwrap(), &worker_info(languages))
            .await
            .unwrap()
    }

    async fn claim(&self) -> JobAssignment {
        self.claim_for(&["c", "go"]).await.unwrap()
    }

    /// Gives the next job this verdict, and says which it was.
    async fn judge(&self, verdict: Verdict) -> String {
        let job = self.claim().await;
        self.store.deliver(judged(&job, verdict)).await.unwrap();
        text(&job)
    }

    async fn rejudge(&self, only: Option<SubmissionId>) -> u64 {
        self.store
            .rejudge(self.problem, &self.current(self.problem).await, only)
            .await
            .unwrap()
    }

    async fn sql(&self, sql: &str) {
        self.store.writer().execute(sql, args![]).await.unwrap();
    }

    async fn expire_leases(&self) -> usize {
        self.sql("UPDATE jobs SET lease_until = lease_until - 30000")
            .await;
        self.store.release_expired().await.unwrap().len()
    }

    /// Each of a submission's results, the latest first: its verdict, and whether it counts.
    async fn verdicts(&self, id: SubmissionId) -> Vec<(Verdict, bool)> {
        let head = admin_view(&self.store, id).await.head;
        let records = self.store.results(id).await.unwrap().into_iter();
        let views = records.filter_map(|record| head.result(record));
        views
            .map(|view| (view.result.verdict, view.current))
            .collect()
    }
}
