use super::*;

pub async fn files_come_back_whole(scene: &Scene) {
    for size in [0, 1, CHUNK, 2 * CHUNK + 1] {
        let bytes: Vec<_> = (0..size).map(|index| (index % 251) as u8).collect();
        let (digest, wrong) = (
            Digest::of(&bytes),
            std::io::Cursor::new(vec![7; size as usize + 1]),
        );
        assert!(matches!(
            scene.store.put(digest, wrong).await,
            Err(Fault::Invalid(_))
        ));
        assert_eq!(scene.store.blob_size(digest).await.unwrap(), None);
        let put = || scene.store.put_bytes(bytes.clone());
        let (one, other) = tokio::join!(put(), put());
        assert_eq!((one.unwrap(), other.unwrap()), (digest, digest));
        assert!(scene.store.blob(digest).await.unwrap() == bytes);
    }
}

pub async fn problems_are_listed_naturally(scene: &Scene) {
    for (slug, title) in [
        ("p10", "100% Über"),
        ("P9", "A_B"),
        ("p09", "Maze"),
        ("secret", "Maze"),
    ] {
        let id = scene.add_problem(slug, title).await;
        scene.store.set_hidden(id, slug == "secret").await.unwrap();
    }
    scene
        .store
        .register(&"unready".parse().unwrap(), false)
        .await
        .unwrap();
    let admin = User {
        admin: true,
        ..scene.user("admin").await
    };
    for (viewer, search, after, expected) in [
        (None, "", "", "P9 p09 p10 sum"),
        (Some(&admin), "", "P9", "p09 p10 secret sum unready"),
        (None, "maze", "", "p09"),
        (None, "üBER %", "", "p10"),
        (None, "_", "", "P9"),
        (None, "\0", "\0", ""),
    ] {
        let found = scene
            .store
            .problems(
                viewer,
                Listing {
                    search,
                    after,
                    limit: 9,
                },
            )
            .await
            .unwrap();
        assert_eq!(
            found
                .iter()
                .map(|problem| problem.id.as_str())
                .collect::<Vec<_>>()
                .join(" "),
            expected
        );
    }
    assert!(matches!(
        scene.store.problem(None, "secret").await,
        Err(Fault::NotFound(_))
    ));
}

async fn start(scene: &Scene, work: Work) -> (TaskId, Assignment) {
    let Version { id, manifest, .. } = scene.current(scene.problem).await;
    let task = NewTask {
        user: None,
        problem: scene.problem,
        version: Some(id),
        manifest,
        needs: Needs::default(),
        work,
        rate: None,
    };
    (
        scene.store.add_task(task).await.unwrap(),
        scene.claim().await,
    )
}

async fn finish(scene: &Scene, job: &Assignment, title: &str, ok: bool) {
    let verified = Verification {
        ok,
        findings: vec![],
        submissions: vec![],
        passed: vec![],
        timing: vec![],
    };
    let outcome = Outcome::Revised(Revised {
        verified: Some(verified),
        ..Revised::default()
    });
    let delivery = Delivery {
        lease: job.lease.clone(),
        outcome,
        package: Some(package(title)),
    };
    scene.store.deliver(delivery).await.unwrap();
}

pub async fn versions_replace_only_what_they_may(scene: &Scene) {
    let (store, title) = (&scene.store, async || {
        scene.store.problem(None, "sum").await.unwrap().title
    });
    assert_eq!(
        store
            .add_folder_version(scene.problem, &package("A + B"))
            .await
            .unwrap(),
        None
    );
    for (name, ok, expected) in [("Unsound", false, "A + B"), ("Sound", true, "Sound")] {
        finish(
            scene,
            &start(
                scene,
                Work::Prepare {
                    origin: Origin::Upload,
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
            .add_folder_version(scene.problem, &package("Edited"))
            .await
            .unwrap(),
        Some((4, false))
    );
    store.choose_version(scene.problem, 4).await.unwrap();
    assert_eq!(
        store
            .add_folder_version(scene.problem, &package("Again"))
            .await
            .unwrap(),
        Some((5, true))
    );
    assert_eq!(title().await, "Again");
    assert!(store.choose_version(scene.problem, 6).await.is_err());
    let versions = store
        .versions(&store.problem(None, "sum").await.unwrap())
        .await
        .unwrap();
    assert_eq!(
        versions
            .iter()
            .map(|version| version.current)
            .collect::<Vec<_>>(),
        [true, false, false, false, false]
    );
    assert_eq!(store.revisions(scene.problem).await.unwrap().len(), 2);
}

pub async fn a_slow_task_does_not_undo_a_later_one(scene: &Scene) {
    for origin in [Origin::Folder, Origin::Upload] {
        let mut jobs = Vec::new();
        for title in ["Old", "New"].map(|age| format!("{age} {origin:?}")) {
            let task = NewTask {
                user: None,
                problem: scene.problem,
                version: None,
                manifest: package(&title).manifest,
                needs: Needs::default(),
                work: Work::Prepare { origin },
                rate: None,
            };
            scene.store.add_task(task).await.unwrap();
            jobs.push((scene.claim().await, title));
        }
        for (job, title) in jobs.iter().rev() {
            finish(scene, job, title, true).await;
        }
        assert_eq!(scene.current(scene.problem).await.facts.title, jobs[1].1);
    }
}

pub async fn only_a_site_is_opened_as_one(scene: &Scene) {
    let folder = scene.folder.path();
    let url = scene
        .postgres
        .as_ref()
        .map(|server| server.database("other"));
    std::fs::write(folder.join("judge.db"), "").unwrap();
    let empty = Location::new(folder, url.as_deref()).unwrap();
    for _ in 0..2 {
        let refusal = Store::existing(&empty, folder).await.err().unwrap();
        assert!(refusal.to_string().contains("there is no site here"));
    }
    Store::existing(&scene.location, folder).await.unwrap();
}

pub async fn a_test_is_added_to_the_latest_version(scene: &Scene) {
    let work = Work::AddTest {
        input: Digest::of(b""),
        answer: None,
        name: None,
        sample: false,
    };
    let ((_, first), (task, second)) = (start(scene, work.clone()).await, start(scene, work).await);
    finish(scene, &first, "With one", true).await;
    finish(scene, &second, "With only the other", true).await;
    assert_eq!(
        scene.store.task(task).await.unwrap().0.status,
        Status::Queued
    );
    let again = scene.claim().await;
    assert_eq!(again.manifest, package("With one").manifest);
    finish(scene, &again, "With both", true).await;
    let version = scene.current(scene.problem).await;
    assert_eq!(
        (version.number, version.facts.title.as_str()),
        (3, "With both")
    );
}

pub async fn a_copy_is_whole(scene: &Scene) {
    let user = scene.user("user").await;
    let (done, waiting) = (
        scene.submit(&user, "a").await,
        scene.submit(&user, "b").await,
    );
    scene.judge(Verdict::Accepted).await;
    let file = scene.store.put_bytes(vec![0; 5 << 20]).await.unwrap();
    let path = scene.folder.path().join("backup");
    scene.store.backup(&path).await.unwrap();
    assert!(scene.store.backup(&path).await.is_err());
    let copy = Store::open(&Location::File(path), scene.folder.path())
        .await
        .unwrap();
    assert_eq!(
        copy.submission(done).await.unwrap().result,
        scene.store.submission(done).await.unwrap().result
    );
    assert_eq!(
        copy.submission(waiting).await.unwrap().head.status,
        Status::Queued
    );
    assert_eq!(Digest::of(&copy.blob(file).await.unwrap()), file);
    assert!(
        copy.add_user(&"next".parse().unwrap(), "", false)
            .await
            .unwrap()
            .id
            > user.id
    );
    assert!(matches!(
        copy.copy_to(&scene.store).await,
        Err(Fault::Invalid(_))
    ));
    let sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND instr(name, 'sql') = 0";
    let tables: Vec<(String,)> = copy.read().await.unwrap().all(sql, args![]).await.unwrap();
    assert_eq!(
        tables.len(),
        copy::TABLES.len(),
        "a table would be left behind"
    );
}

pub async fn a_later_release_is_refused(scene: &Scene) {
    Store::open(&scene.location, scene.folder.path())
        .await
        .unwrap();
    let copied = "SELECT 9999, description, installed_on, success, checksum, execution_time FROM _sqlx_migrations LIMIT 1";
    scene
        .sql(&format!("INSERT INTO _sqlx_migrations {copied}"))
        .await;
    let error = Store::open(&scene.location, scene.folder.path())
        .await
        .unwrap_err();
    assert!(
        error.to_string().contains("a later release of judge"),
        "{error}"
    );
}
