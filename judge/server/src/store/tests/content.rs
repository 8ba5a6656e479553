use super::*;
use crate::store::versions::AddedVersion;

pub async fn files_come_back_whole(site: &Fixture) {
    for size in [0, 1, CHUNK_SIZE, 2 * CHUNK_SIZE + 1] {
        let bytes: Vec<_> = (0..size).map(|index| (index % 251) as u8).collect();
        let (digest, wrong) = (
            Digest::of(&bytes),
            std::io::Cursor::new(vec![7; size as usize + 1]),
        );
        assert!(matches!(
            site.store.put(digest, wrong).await,
            Err(SiteError::Invalid(_))
        ));
        assert_eq!(site.store.blob_size(digest).await.unwrap(), None);
        let put = || site.store.put_bytes(bytes.clone());
        let (one, other) = tokio::join!(put(), put());
        assert_eq!((one.unwrap(), other.unwrap()), (digest, digest));
        assert!(site.store.blob(digest).await.unwrap() == bytes);
    }
}

pub async fn problems_are_listed_naturally(site: &Fixture) {
    for (slug, title) in [
        ("p10", "100% Über"),
        ("P9", "A_B"),
        ("p09", "Maze"),
        ("secret", "Maze"),
    ] {
        let id = site.add_problem(slug, title).await;
        site.store.set_hidden(id, slug == "secret").await.unwrap();
    }
    site.store
        .register_problem(&"unready".parse().unwrap(), false)
        .await
        .unwrap();
    let admin = User {
        admin: true,
        ..site.user("admin").await
    };
    for (viewer, search, after, expected) in [
        (None, "", "", "P9 p09 p10 sum"),
        (Some(&admin), "", "P9", "p09 p10 secret sum unready"),
        (None, "maze", "", "p09"),
        (None, "üBER %", "", "p10"),
        (None, "_", "", "P9"),
        (None, "\0", "\0", ""),
    ] {
        let viewer = Viewer::from(viewer);
        let found = site
            .store
            .problems(
                viewer.scope(),
                ProblemQuery {
                    search,
                    after,
                    limit: 9,
                },
            )
            .await
            .unwrap();
        assert_eq!(
            found
                .into_iter()
                .map(|record| ProblemSummary::new(viewer, record)
                    .unwrap()
                    .slug
                    .to_string())
                .collect::<Vec<_>>()
                .join(" "),
            expected
        );
    }
    assert!(matches!(
        site.summary(None, "secret").await,
        Err(SiteError::NotFound(_))
    ));
}

pub async fn start(site: &Fixture, work: JobSpec) -> (BackgroundJobId, JobAssignment) {
    let Version { id, manifest, .. } = site.current(site.problem).await;
    let task = NewBackgroundJob {
        owner: None,
        problem: site.problem,
        version: Some(id),
        manifest,
        needs: LanguageSet::default(),
        spec: work,
        rate_limit: None,
    };
    (
        site.store.add_background_job(task).await.unwrap(),
        site.claim().await,
    )
}

async fn finish(site: &Fixture, job: &JobAssignment, title: &str, ok: bool) {
    let verified = Verification {
        ok,
        findings: vec![],
        submissions: vec![],
        passed: vec![],
        timing: vec![],
    };
    let outcome = JobOutcome::Revised(RevisionReport {
        verified: Some(verified),
        ..RevisionReport::default()
    });
    let delivery = JobResult {
        lease: job.lease.clone(),
        outcome,
        version: Some(package(title)),
    };
    site.store.deliver(delivery).await.unwrap();
}

pub async fn versions_replace_only_what_they_may(site: &Fixture) {
    let (store, title) = (&site.store, async || {
        site.summary(None, "sum")
            .await
            .unwrap()
            .title
            .original()
            .to_owned()
    });
    assert_eq!(
        store
            .add_folder_version(site.problem, &package("A + B"))
            .await
            .unwrap(),
        None
    );
    for (name, ok, expected) in [("Unsound", false, "A + B"), ("Sound", true, "Sound")] {
        finish(
            site,
            &start(
                site,
                JobSpec::Prepare {
                    origin: VersionOrigin::Upload,
                    added_tests: Vec::new(),
                },
            )
            .await
            .1,
            name,
            ok,
        )
        .await;
        assert_eq!(title().await, expected);
    }
    assert_eq!(
        store
            .add_folder_version(site.problem, &package("Edited"))
            .await
            .unwrap(),
        Some(AddedVersion {
            number: 4,
            is_current: false
        })
    );
    store.set_current_version(site.problem, 4).await.unwrap();
    assert_eq!(
        store
            .add_folder_version(site.problem, &package("Again"))
            .await
            .unwrap(),
        Some(AddedVersion {
            number: 5,
            is_current: true
        })
    );
    assert_eq!(title().await, "Again");
    assert!(store.set_current_version(site.problem, 6).await.is_err());
    let versions = store.versions(site.problem).await.unwrap();
    assert_eq!(
        versions
            .iter()
            .map(|version| version.current)
            .collect::<Vec<_>>(),
        [true, false, false, false, false]
    );
    assert_eq!(store.revisions(site.problem).await.unwrap().len(), 2);
}

pub async fn a_slow_task_does_not_undo_a_later_one(site: &Fixture) {
    for origin in [VersionOrigin::Folder, VersionOrigin::Upload] {
        let mut jobs = Vec::new();
        for title in ["Old", "New"].map(|age| format!("{age} {origin:?}")) {
            let task = NewBackgroundJob {
                owner: None,
                problem: site.problem,
                version: None,
                manifest: package(&title).manifest,
                needs: LanguageSet::default(),
                spec: JobSpec::Prepare {
                    origin,
                    added_tests: Vec::new(),
                },
                rate_limit: None,
            };
            site.store.add_background_job(task).await.unwrap();
            jobs.push((site.claim().await, title));
        }
        for (job, title) in jobs.iter().rev() {
            finish(site, job, title, true).await;
        }
        assert_eq!(site.current(site.problem).await.metadata.title, jobs[1].1);
    }
}

pub async fn only_a_site_is_opened_as_one(site: &Fixture) {
    let folder = site.folder.path();
    let url = site
        .postgres
        .as_ref()
        .map(|server| server.database("other"));
    sqlx::any::install_default_drivers();
    let file = format!("sqlite:{}?mode=rwc", folder.join("judge.db").display());
    let other = sqlx::AnyPool::connect(&file).await.unwrap();
    sqlx::query("CREATE TABLE other (id INTEGER)")
        .execute(&other)
        .await
        .unwrap();
    other.close().await;
    let empty = DatabaseLocation::new(folder, url.as_deref()).unwrap();
    for _ in 0..2 {
        let refusal = Store::open_existing(&empty, folder).await.err().unwrap();
        assert!(refusal.to_string().contains("there is no site here"));
    }
    Store::open_existing(&site.location, folder).await.unwrap();
}

pub async fn a_test_is_added_to_the_latest_version(site: &Fixture) {
    let work = JobSpec::AddTest(protocol::TestSpec {
        exact: false,
        input: Digest::of(b""),
        answer: None,
        name: None,
        sample: false,
        group: None,
    });
    let ((_, first), (task, second)) = (start(site, work.clone()).await, start(site, work).await);
    finish(site, &first, "With one", true).await;
    finish(site, &second, "With only the other", true).await;
    let record = site.store.background_job(task).await.unwrap();
    let view = BackgroundJobView::new(admin().viewer(), record, &[]).unwrap();
    assert_eq!(view.status, JobStatus::Queued);
    let again = site.claim().await;
    assert_eq!(again.manifest, package("With one").manifest);
    finish(site, &again, "With both", true).await;
    let version = site.current(site.problem).await;
    assert_eq!(
        (version.number, version.metadata.title.as_str()),
        (3, "With both")
    );
}

pub async fn a_copy_is_whole(site: &Fixture) {
    let user = site.user("user").await;
    let (done, waiting) = (site.submit(&user, "a").await, site.submit(&user, "b").await);
    site.judge(Verdict::Accepted).await;
    let file = site.store.put_bytes(vec![0; 5 << 20]).await.unwrap();
    let path = site.folder.path().join("backup");
    site.store.backup(&path).await.unwrap();
    assert!(site.store.backup(&path).await.is_err());
    let copy = Store::open(&DatabaseLocation::Sqlite(path), site.folder.path())
        .await
        .unwrap();
    assert_eq!(
        serde_json::json!(admin_view(&copy, done).await.result.unwrap()),
        serde_json::json!(admin_view(&site.store, done).await.result.unwrap())
    );
    assert_eq!(
        admin_view(&copy, waiting).await.head.status,
        JobStatus::Queued
    );
    assert_eq!(Digest::of(&copy.blob(file).await.unwrap()), file);
    assert!(
        copy.add_user(&"next".parse().unwrap(), "", false, NameCheck::Strict)
            .await
            .unwrap()
            .id
            > user.id
    );
    assert!(matches!(
        copy.copy_to(&site.store).await,
        Err(SiteError::Invalid(_))
    ));
    let sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND instr(name, 'sql') = 0";
    let tables: Vec<String> = copy.reader().all(sql, args![]).await.unwrap();
    assert_eq!(
        tables.len(),
        copy::TABLES.len(),
        "a table would be left behind"
    );
}

pub async fn a_later_release_is_refused(site: &Fixture) {
    Store::open(&site.location, site.folder.path())
        .await
        .unwrap();
    let copied = "SELECT 9999, description, installed_on, success, checksum, execution_time FROM _sqlx_migrations LIMIT 1";
    site.sql(&format!("INSERT INTO _sqlx_migrations {copied}"))
        .await;
    let error = Store::open(&site.location, site.folder.path())
        .await
        .unwrap_err();
    assert!(
        error.to_string().contains("a later release of judge"),
        "{error}"
    );
}
