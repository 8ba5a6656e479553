use engine::Verdict::{Accepted, WrongAnswer};
use futures_util::future::join_all;

use super::*;

pub async fn names_differ_by_more_than_case(scene: &Scene) {
    let user = scene.user("Åsa").await;
    let again = scene
        .store
        .add_user(&"åSA".parse().unwrap(), "other", true)
        .await;
    assert!(matches!(again, Err(Fault::Conflict(_))));
    assert_eq!(
        scene.store.credentials("ÅSA").await.unwrap(),
        Some((user, "hash".into()))
    );
    assert_eq!(scene.store.credentials("'\0--").await.unwrap(), None);
    assert!(!scene.store.has_admin().await.unwrap());
}

pub async fn tokens_end(scene: &Scene) {
    let (store, user, worker) = (
        &scene.store,
        scene.user("user").await,
        "user".parse().unwrap(),
    );
    let make = async |holder| store.add_token(holder).await.unwrap().1;
    let holders = [
        Holder::Session(user.id),
        Holder::Api(user.id, "label"),
        Holder::Worker(&worker),
    ];
    let secrets = join_all(holders.map(make)).await;
    let alive = async || {
        let bearers = join_all(secrets.iter().map(|secret| store.bearer(secret))).await;
        bearers
            .into_iter()
            .filter_map(Result::unwrap)
            .collect::<Vec<_>>()
    };
    let all = [
        Bearer::Session(user.clone()),
        Bearer::Api(user.clone()),
        Bearer::Worker(worker.clone()),
    ];
    assert_eq!(alive().await, all);
    scene
        .sql("UPDATE tokens SET expires = created - 1 WHERE expires IS NOT NULL")
        .await;
    assert_eq!(alive().await, all[1..]);
    store.forget_the_expired().await.unwrap();
    store.set_password(user.id, "new", false).await.unwrap();
    assert_eq!(
        store
            .revoke_tokens(scene.user("other").await.id, None)
            .await
            .unwrap(),
        0
    );
    assert_eq!(alive().await, all[1..]);
    store.set_password(user.id, "newer", true).await.unwrap();
    assert_eq!(alive().await, all[2..]);
    assert_eq!(store.revoke_worker(&worker).await.unwrap(), 1);
    assert_eq!(alive().await, []);
}

pub async fn rates_are_limits(scene: &Scene) {
    let rate = |whose: &str| Rate {
        what: "knocks",
        whose: whose.into(),
        most: 3,
    };
    let passed = async |count| {
        let knocks =
            join_all((0..count).map(async |_| scene.store.spend(&rate("one")).await)).await;
        knocks.iter().filter(|knock| knock.is_ok()).count()
    };
    assert_eq!(passed(10).await, 3);
    assert!(matches!(
        scene.store.spend(&rate("one")).await,
        Err(Fault::TooMany("knocks", 1..=60))
    ));
    scene.store.spend(&rate("other")).await.unwrap();
    scene.sql("UPDATE rates SET since = since - 60001").await;
    assert_eq!(passed(2).await, 2);
    scene.store.refund(&rate("one")).await.unwrap();
    assert_eq!(passed(5).await, 2);
}

async fn ranking(scene: &Scene) -> String {
    let ranks = scene.store.ranking(0, 100).await.unwrap();
    ranks
        .iter()
        .map(|rank| format!("{}.{}:{} ", rank.rank, rank.user, rank.solved))
        .collect()
}

pub async fn standings_follow_results(scene: &Scene) {
    let (a, b, extra) = (
        scene.user("a").await,
        scene.user("b").await,
        scene.add_problem("extra", "Extra").await,
    );
    let mut ids = Vec::new();
    for (user, problem) in [
        (&b, scene.problem),
        (&a, scene.problem),
        (&b, scene.problem),
        (&a, extra),
    ] {
        ids.push(scene.submit_to(problem, user, "c", "").await);
        scene
            .sql("UPDATE submissions SET created = id * 1000")
            .await;
        scene.judge(Accepted).await;
    }
    assert_eq!(ranking(scene).await, "1.a:2 2.b:1 ");
    scene.store.set_hidden(extra, true).await.unwrap();
    assert_eq!(ranking(scene).await, "1.b:1 2.a:1 ");
    for (id, expected) in [(ids[0], "1.a:1 2.b:1 "), (ids[2], "1.a:1 ")] {
        scene.rejudge(Some(id)).await;
        scene.judge(WrongAnswer).await;
        assert_eq!(ranking(scene).await, expected);
    }
    let seen = scene.store.problem(Some(&b), "sum").await.unwrap();
    assert_eq!(
        (seen.submissions, seen.accepted, seen.tried, seen.solved),
        (3, 1, true, false)
    );
    let profile = scene.store.profile(a).await.unwrap();
    assert_eq!(
        (
            profile.rank,
            profile.problems.len(),
            profile.problems[0].solved_by
        ),
        (Some(1), 1, Some(ids[1]))
    );
    assert_eq!(scene.store.profile(b).await.unwrap().rank, None);
}

pub async fn concurrent_results_add_up(scene: &Scene) {
    let (user, mut problems) = (scene.user("user").await, Vec::new());
    for number in 0..12 {
        problems.push(scene.add_problem(&format!("p{number}"), "P").await);
    }
    let work = async |problem: ProblemId| {
        for _ in 0..3 {
            scene.submit_to(problem, &user, "c", "").await;
            while let Some(job) = scene.claim_for(&["c"]).await {
                scene.store.deliver(judged(&job, Accepted)).await.unwrap();
            }
            scene
                .store
                .set_hidden(problem, problem == problems[0])
                .await
                .unwrap();
        }
    };
    join_all(problems.iter().copied().map(work)).await;
    assert_eq!(ranking(scene).await, "1.user:11 ");
    let seen = scene.store.problem(None, "p5").await.unwrap();
    assert_eq!((seen.submissions, seen.accepted), (3, 3));
}

pub async fn lists_filter_and_page(scene: &Scene) {
    let users = [scene.user("a").await, scene.user("b").await];
    let problems = [scene.problem, scene.add_problem("extra", "Extra").await];
    let (verdicts, languages, mut ids) = ([Accepted, WrongAnswer], ["c", "go"], Vec::new());
    // Each bit of a number picks one of two values.
    let bit = |number: usize, place: usize| number >> place & 1;
    for number in 0..32 {
        ids.push(
            scene
                .submit_to(
                    problems[bit(number, 1)],
                    &users[bit(number, 0)],
                    languages[bit(number, 3)],
                    "",
                )
                .await,
        );
        scene.judge(verdicts[bit(number, 2)]).await;
    }
    scene.store.set_hidden(problems[0], true).await.unwrap();
    for filters in 0..32 {
        let is_on = |place| bit(filters, place) == 1;
        let mut search = Search {
            user: is_on(0).then_some(users[1].id),
            problem: is_on(1).then_some(problems[1]),
            verdict: is_on(2).then_some(verdicts[1]),
            language: is_on(3).then(|| LanguageId::new(languages[1])),
            with_hidden: is_on(4),
            before: None,
            limit: 3,
        };
        let mut found = Vec::new();
        while let page @ [.., last] = &scene.store.submissions(&search).await.unwrap()[..] {
            found.extend(page.iter().map(|submission| submission.head.id));
            search.before = Some(last.head.id);
        }
        let wanted = filters & 15 | if is_on(4) { 0 } else { 2 };
        let expected: Vec<_> = (0..32)
            .rev()
            .filter(|number| number & wanted == wanted)
            .map(|number| ids[number])
            .collect();
        assert_eq!(found, expected, "{search:?}");
    }
}
