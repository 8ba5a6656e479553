use super::*;

pub async fn unused_files_are_deleted(site: &Fixture) {
    let store = &site.store;
    let put = async |text: &str| store.put_bytes(text.into()).await.unwrap();
    let test = put("a test").await;
    let manifest = serde_json::json!({
        "entry": "sum", "empty_folders": [], "tests": 1,
        "files": { "sum/1.in": { "digest": test, "size": 6, "executable": false } },
    });
    let manifest = put(&manifest.to_string()).await;
    site.sql(&format!("UPDATE versions SET manifest = '{manifest}'"))
        .await;
    let large = |mark: &str| mark.repeat(10_000);
    let leaving = site.user("leaving").await;
    site.submit(&site.user("staying").await, &large("s")).await;
    for mark in ["s", "l"] {
        site.submit(&leaving, &large(mark)).await;
    }
    store.delete_user(leaving.id, true).await.unwrap();
    put("stored again").await;
    assert_eq!(
        store.delete_unused_files().await.unwrap(),
        0,
        "they are too new"
    );
    site.sql("UPDATE blobs SET stored = 0").await;
    let again = put("stored again").await;
    assert_eq!(store.delete_unused_files().await.unwrap(), 1);
    assert_eq!(
        store
            .blob_size(Digest::of(large("l").as_bytes()))
            .await
            .unwrap(),
        None
    );
    assert_eq!(text(&site.claim().await), large("s"));
    assert_eq!(store.blob(test).await.unwrap(), b"a test");
    assert_eq!(store.blob(again).await.unwrap(), b"stored again");
}

pub async fn found_tests_stay_as_long_as_their_task(site: &Fixture) {
    let store = &site.store;
    let manifest = r#"{ "entry": "sum", "empty_folders": [], "tests": 0, "files": {} }"#;
    let manifest = store.put_bytes(manifest.into()).await.unwrap();
    site.sql(&format!("UPDATE versions SET manifest = '{manifest}'"))
        .await;
    let spec = HardeningSpec {
        seconds: 1,
        seed: 1,
        version: 1,
        submissions: Vec::new(),
        submissions_cut: false,
    };
    let (_, job) = content::start(site, JobSpec::Harden(spec)).await;
    let input = StoredText {
        text: String::new(),
        size: 1,
        file: store.put_bytes(vec![7]).await.unwrap(),
    };
    let test = ProposedTest {
        input,
        answer: None,
        origin: String::new(),
        closes: Vec::new(),
    };
    let report = HardeningReport {
        found: vec![test],
        ..HardeningReport::default()
    };
    let mut checkpoint = Checkpoint::default();
    checkpoint.hardening = Some(HardeningCheckpoint {
        report: report.clone(),
        seconds_left: 0,
        round_seconds: 1,
    });
    store.preempt(&job.lease, &checkpoint).await.unwrap();
    site.sql("UPDATE blobs SET stored = 0").await;
    assert_eq!(store.delete_unused_files().await.unwrap(), 0);
    let result = JobResult {
        lease: site.claim().await.lease,
        outcome: JobOutcome::Hardened(Box::new(report)),
        version: None,
    };
    store.deliver(result).await.unwrap();
    assert_eq!(store.delete_unused_files().await.unwrap(), 0);
    site.sql("UPDATE tasks SET expires = 0").await;
    store.delete_expired().await.unwrap();
    assert_eq!(store.delete_unused_files().await.unwrap(), 1);
}

pub async fn deleting_keeps_the_counts_right(site: &Fixture) {
    let store = &site.store;
    let other = site.add_problem("other", "Other").await;
    let staying = site.user("staying").await;
    let leaving = site.user("leaving").await;
    let mut stored = Vec::new();
    for problem in [site.problem, other] {
        for user in [&staying, &leaving] {
            site.submit_to(problem, user, "c", "x").await;
            site.judge(Verdict::Accepted).await;
        }
        stored.push(store.stored_bytes(staying.id).await.unwrap());
    }
    site.submit_to(other, &staying, "c", "running").await;
    let running = site.claim().await;
    store.delete_user(leaving.id, true).await.unwrap();
    store.delete_problem(other, true).await.unwrap();
    assert!(
        store
            .deliver(judged(&running, Verdict::Accepted))
            .await
            .is_err()
    );
    let summary = site.summary(None, "sum").await.unwrap();
    assert_eq!((summary.submissions, summary.accepted), (1, 1));
    let ranking = store.ranking(0, 10).await.unwrap();
    assert_eq!(Vec::from_iter(ranking.iter().map(|row| row.solved)), [1]);
    assert_eq!(store.stored_bytes(staying.id).await.unwrap(), stored[0]);
    site.add_problem("sum", "Second").await;
    site.add_problem("sum", "Third").await;
    let mut deleted = Vec::new();
    for number in 1..=3 {
        deleted.push(store.delete_version(site.problem, number).await.is_ok());
    }
    assert_eq!(deleted, [false, true, false]);
}

pub async fn a_form_is_carried_out_once(site: &Fixture) {
    let key = Digest::of(b"form");
    let begin = async || site.store.begin_form(key).await.unwrap();
    assert!(matches!(
        [begin().await, begin().await],
        [FormState::New, FormState::Pending]
    ));
    site.store.finish_form(key, None).await.unwrap();
    assert!(matches!(begin().await, FormState::New));
    site.sql("UPDATE sent_forms SET expires = 0").await;
    assert!(
        matches!(begin().await, FormState::New),
        "its server has crashed"
    );
    site.store.finish_form(key, Some("/done")).await.unwrap();
    assert!(matches!(begin().await, FormState::Done(result) if result == "/done"));
}
