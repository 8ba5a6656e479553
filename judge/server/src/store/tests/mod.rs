//! The same tests on SQLite and on PostgreSQL.

mod content;
#[path = "../../../../tests/common/postgres.rs"]
mod postgres;
mod queue;
mod records;

use engine::{Isolation, Verdict};
use problem::LanguageId;
use tempfile::TempDir;

use super::session::args;
use super::*;
use crate::fault::Fault;
use crate::model::*;
use postgres::Postgres;

macro_rules! on_both {
    ($($module:ident: $($test:ident),*;)*) => {
        mod on_sqlite {$($(
            #[tokio::test(flavor = "multi_thread")]
            async fn $test() {
                super::$module::$test(&super::Scene::new(None).await).await;
            }
        )*)*}

        mod on_postgres {$($(
            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs PostgreSQL"]
            async fn $test() {
                super::$module::$test(&super::Scene::new(Some(super::Postgres::start())).await).await;
            }
        )*)*}
    };
}

on_both! {
    queue: users_take_turns, a_long_job_does_not_stop_the_turns, a_job_follows_a_version_that_came_meanwhile, a_worker_gets_only_what_it_can_do, workers_never_share_a_job,
        a_late_result_is_discarded, tries_are_bounded, rejudging_twice_is_harmless,
        a_new_version_takes_the_lease_away, notices_reach_those_who_wait;
    records: names_differ_by_more_than_case, tokens_end, rates_are_limits,
        standings_follow_results, concurrent_results_add_up, lists_filter_and_page;
    content: files_come_back_whole, problems_are_listed_naturally, versions_replace_only_what_they_may,
        a_slow_task_does_not_undo_a_later_one, only_a_site_is_opened_as_one,
        a_test_is_added_to_the_latest_version, a_copy_is_whole, a_later_release_is_refused;
}

/// A site with the problem `sum`.
struct Scene {
    store: Store,
    location: Location,
    problem: ProblemId,
    folder: TempDir,
    postgres: Option<Postgres>,
}

const NO_LIMIT: Rate = Rate {
    what: "submissions",
    whose: String::new(),
    most: 0,
};

fn package(title: &str) -> Package {
    let facts = serde_json::json!({
        "title": title, "statements": [], "samples": [], "public_files": {},
        "judging_needs": [], "answering_needs": [],
        "rules": {
            "time_limit_ms": 1000, "memory_limit_kib": 1024, "output_limit_kib": 1024, "language_limits": {},
            "checker": "tokens", "special_checker": false, "kind": "batch", "tests": 1, "sample_tests": 0,
            "scored": false, "groups": [],
        },
    });
    Package {
        manifest: Digest::of(title.as_bytes()),
        facts: serde_json::from_value(facts).unwrap(),
    }
}

fn offer(languages: &[&str]) -> Offer {
    Offer {
        instance: "one".into(),
        release: RELEASE.into(),
        languages: Needs(languages.iter().copied().map(LanguageId::new).collect()),
        isolation: Isolation::Full,
        slots: 1,
    }
}

fn judged(job: &Assignment, verdict: Verdict) -> Delivery {
    let outcome = Outcome::Judged(Report::untested(verdict, "with a \0 in it".into()));
    Delivery {
        lease: job.lease.clone(),
        outcome,
        package: None,
    }
}

/// The text of a submission that [`Scene::submit`] made.
fn text(job: &Assignment) -> String {
    let Work::Judge { program } = &job.work else {
        panic!("{job:?}")
    };
    String::from_utf8(program.files["main"].0.clone()).unwrap()
}

impl Scene {
    async fn new(postgres: Option<Postgres>) -> Self {
        let folder = TempDir::new().unwrap();
        let url = postgres.as_ref().map(|server| server.database("site"));
        let location = Location::new(&folder.path().join("odd name?#%"), url.as_deref()).unwrap();
        let store = Store::open(&location, folder.path()).await.unwrap();
        let mut scene = Self {
            store,
            location,
            problem: ProblemId(0),
            folder,
            postgres,
        };
        scene.problem = scene.add_problem("sum", "A + B").await;
        scene
    }

    async fn add_problem(&self, slug: &str, title: &str) -> ProblemId {
        let id = self
            .store
            .register(&slug.parse().unwrap(), false)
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
            .add_user(&name.parse().unwrap(), "hash", false)
            .await
            .unwrap()
    }

    async fn current(&self, problem: ProblemId) -> Version {
        let sql = "SELECT version_id FROM problems WHERE id = $1";
        let (id,) = self
            .store
            .read()
            .await
            .unwrap()
            .one(sql, args![problem])
            .await
            .unwrap();
        self.store.version(id).await.unwrap()
    }

    async fn submit_to(
        &self,
        problem: ProblemId,
        user: &User,
        language: &str,
        text: &str,
    ) -> SubmissionId {
        let files = Files::from([("main".into(), Bytes(text.into()))]);
        let (program, version) = (
            Program {
                language: LanguageId::new(language),
                files,
            },
            self.current(problem).await,
        );
        self.store
            .submit(user.id, problem, &version, &program, &NO_LIMIT)
            .await
            .unwrap()
    }

    async fn submit(&self, user: &User, text: &str) -> SubmissionId {
        self.submit_to(self.problem, user, "c", text).await
    }

    async fn claim_for(&self, languages: &[&str]) -> Option<Assignment> {
        self.store
            .claim(&"tester".parse().unwrap(), &offer(languages))
            .await
            .unwrap()
    }

    async fn claim(&self) -> Assignment {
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
        self.store
            .write()
            .await
            .unwrap()
            .run(sql, args![])
            .await
            .unwrap();
    }

    async fn let_leases_run_out(&self) -> usize {
        self.sql("UPDATE jobs SET lease_until = lease_until - 30000")
            .await;
        self.store.sweep().await.unwrap().len()
    }

    /// Each of a submission's results, the latest first: its verdict, and whether it counts.
    async fn verdicts(&self, id: SubmissionId) -> Vec<(Verdict, bool)> {
        let results = self.store.results(id).await.unwrap();
        results
            .iter()
            .map(|result| (result.report.verdict, result.current))
            .collect()
    }
}
