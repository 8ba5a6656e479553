use engine::Verdict::{Accepted, JudgeError, WrongAnswer};
use futures_util::future::join_all;

use super::*;

pub async fn users_take_turns(scene: &Scene) {
    let (eager, late) = (scene.user("eager").await, scene.user("late").await);
    for number in 1..=6 {
        scene.submit(&eager, &format!("e{number}")).await;
    }
    let mut order = vec![scene.judge(Accepted).await, scene.judge(Accepted).await];
    for number in 1..=3 {
        scene
            .submit_to(scene.problem, &late, "go", &format!("l{number}"))
            .await;
    }
    assert_eq!(scene.rejudge(None).await, 2);
    for _ in 0..9 {
        order.push(scene.judge(Accepted).await);
    }
    assert_eq!(order.join(" "), "e1 e2 e3 l1 e1 e4 l2 e2 e5 l3 e6");
    assert_eq!(scene.store.backlog().await.unwrap(), (0, 0));
}

pub async fn a_long_job_does_not_stop_the_turns(scene: &Scene) {
    let (eager, late) = (scene.user("eager").await, scene.user("late").await);
    for number in 1..=8 {
        scene.submit(&eager, &format!("e{number}")).await;
    }
    scene.claim().await;
    for _ in 0..4 {
        scene.judge(Accepted).await;
    }
    for number in 1..=3 {
        scene.submit(&late, &format!("l{number}")).await;
    }
    let mut order = Vec::new();
    for _ in 0..6 {
        order.push(scene.judge(Accepted).await);
    }
    assert_eq!(order.join(" "), "e6 l1 e7 l2 e8 l3");
}

pub async fn a_job_follows_a_version_that_came_meanwhile(scene: &Scene) {
    let (store, problem) = (&scene.store, scene.problem);
    let (user, outdated) = (scene.user("user").await, scene.current(problem).await);
    scene.add_problem("sum", "Harder").await;
    let program = Program {
        language: LanguageId::new("c"),
        files: Files::new(),
    };
    store
        .submit(user.id, problem, &outdated, &program, &NO_LIMIT)
        .await
        .unwrap();
    assert_eq!(scene.claim().await.manifest, package("Harder").manifest);
    store.rejudge(problem, &outdated, None).await.unwrap();
    assert_eq!(scene.claim().await.manifest, package("Harder").manifest);
}

pub async fn a_worker_gets_only_what_it_can_do(scene: &Scene) {
    let user = scene.user("user").await;
    for language in ["rust", "c", "java"] {
        scene
            .submit_to(scene.problem, &user, language, language)
            .await;
    }
    assert!(
        !scene
            .store
            .has_work(&offer(&["go"]).languages)
            .await
            .unwrap()
    );
    assert!(
        scene
            .store
            .has_work(&offer(&["go", "java"]).languages)
            .await
            .unwrap()
    );
    for expected in [Some("c"), Some("java"), None] {
        assert_eq!(
            scene
                .claim_for(&["java", "c"])
                .await
                .as_ref()
                .map(text)
                .as_deref(),
            expected
        );
    }
    let queue = scene.store.queue().await.unwrap();
    assert_eq!((queue.waiting, queue.running.len()), (1, 2));
    assert_eq!(queue.next[0].needs.to_string(), "rust");
}

pub async fn workers_never_share_a_job(scene: &Scene) {
    let user = scene.user("user").await;
    join_all((0..60).map(async |number| scene.submit(&user, &number.to_string()).await)).await;
    let drain = async |_| {
        let mut texts = Vec::new();
        while let Some(job) = scene.claim_for(&["c"]).await {
            texts.push(text(&job).parse::<u32>().unwrap());
        }
        texts
    };
    let mut claimed = join_all((0..8).map(drain)).await.concat();
    claimed.sort_unstable();
    assert_eq!(claimed, Vec::from_iter(0..60));
}

pub async fn a_late_result_is_discarded(scene: &Scene) {
    let (store, id) = (
        &scene.store,
        scene.submit(&scene.user("user").await, "a").await,
    );
    let slow = scene.claim().await;
    scene
        .sql("UPDATE jobs SET lease_until = lease_until - 30000")
        .await;
    store.renew(&slow.lease, None).await.unwrap();
    assert_eq!(store.sweep().await.unwrap(), []);
    assert_eq!(scene.let_leases_run_out().await, 1);
    assert_eq!(
        store.submission(id).await.unwrap().head.status,
        Status::Queued
    );
    let quick = scene.claim().await;
    for late in [
        store.renew(&slow.lease, None).await,
        store.release(&slow.lease, None).await.map(drop),
        store.deliver(judged(&slow, WrongAnswer)).await.map(drop),
    ] {
        assert!(matches!(late, Err(Fault::Conflict(_))));
    }
    store.deliver(judged(&quick, Accepted)).await.unwrap();
    assert!(matches!(
        store.deliver(judged(&quick, WrongAnswer)).await,
        Err(Fault::Conflict(_))
    ));
    assert_eq!(scene.verdicts(id).await, [(Accepted, true)]);
}

pub async fn tries_are_bounded(scene: &Scene) {
    let id = scene.submit(&scene.user("user").await, "a").await;
    for number in 1..=MOST_TRIES {
        // A worker that is stopped hands its job back at no cost.
        scene
            .store
            .release(&scene.claim().await.lease, None)
            .await
            .unwrap();
        assert_eq!(scene.claim().await.tries, number);
        assert_eq!(scene.let_leases_run_out().await, 1);
    }
    let (report, _) = scene.store.submission(id).await.unwrap().result.unwrap();
    assert_eq!(
        report.message,
        "given up after 5 tries; on the last, the worker tester fell silent"
    );
    assert_eq!(scene.verdicts(id).await, [(JudgeError, true)]);
    assert!(scene.claim_for(&["c"]).await.is_none());
}

pub async fn rejudging_twice_is_harmless(scene: &Scene) {
    let id = scene.submit(&scene.user("user").await, "a").await;
    assert_eq!(scene.rejudge(Some(id)).await, 0);
    scene.judge(WrongAnswer).await;
    assert_eq!(
        join_all((0..4).map(|_| scene.rejudge(None)))
            .await
            .iter()
            .sum::<u64>(),
        1
    );
    assert!(scene.store.submission(id).await.unwrap().result.is_none());
    let job = scene.claim().await;
    assert_eq!(scene.rejudge(None).await, 0);
    scene.store.deliver(judged(&job, Accepted)).await.unwrap();
    assert_eq!(
        scene.verdicts(id).await,
        [(Accepted, true), (WrongAnswer, false)]
    );
}

pub async fn a_new_version_takes_the_lease_away(scene: &Scene) {
    let id = scene.submit(&scene.user("user").await, "a").await;
    let outdated = scene.claim().await;
    scene.add_problem("sum", "Harder").await;
    assert_eq!(scene.rejudge(None).await, 1);
    assert!(
        scene
            .store
            .deliver(judged(&outdated, Accepted))
            .await
            .is_err()
    );
    let job = scene.claim().await;
    assert_eq!((job.manifest, job.tries), (package("Harder").manifest, 1));
    scene
        .store
        .deliver(judged(&job, WrongAnswer))
        .await
        .unwrap();
    assert_eq!(
        scene.store.submission(id).await.unwrap().result.unwrap().1,
        2
    );
}

pub async fn notices_reach_those_who_wait(scene: &Scene) {
    let id = scene.submit(&scene.user("user").await, "a").await;
    let (job, progress) = (
        scene.claim().await,
        Progress {
            doing: "building".into(),
            tests: Vec::new(),
        },
    );
    let second = Store::open(&scene.location, scene.folder.path())
        .await
        .unwrap();
    let listener = if second.dialect == Dialect::Postgres {
        &second
    } else {
        &scene.store
    };
    let (mut watch, mut other) = (
        listener.watch(Notice::Submission(id)),
        listener.watch(Notice::Task(TaskId(id.0))),
    );
    // The second server starts to listen in its own time.
    for attempt in 0.. {
        assert!(attempt < 20);
        scene
            .store
            .renew(&job.lease, Some(&progress))
            .await
            .unwrap();
        if watch.changed().await {
            break;
        }
    }
    assert_eq!(
        listener.submission(id).await.unwrap().job.unwrap().progress,
        Some(progress)
    );
    assert!(!other.changed().await);
}
