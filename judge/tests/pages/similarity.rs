//! A contest's similarity check, as a member of the jury who is not an admin uses it.

use serde_json::{Value, json};

use crate::browser::authenticate;
use crate::chromium::Chromium;
use crate::client::{TestApp, between};
use crate::common::site::Api;
use crate::common::{SUM_C, repository};
use crate::organising::{MANAGE, app_with_contest, take_step};

const SIMILARITY: &str = "/contests/cup/jury/similarity";

fn original() -> String {
    let path = repository().join("submissions/tesla/accepted/uses_every_move.c");
    std::fs::read_to_string(path).unwrap()
}

fn submit(team: &Api, source: &str) -> String {
    let program = json!({ "problem": "A", "language": "c", "source": source });
    let id = team.create("/contests/cup/submissions", program);
    team.wait_until_done(&format!("/submissions/{id}"));
    id
}

/// A contest whose jury is `other`, and the two submissions of which one is a copy.
fn contest_with_a_copy() -> (TestApp, [String; 2]) {
    let (app, admin) = app_with_contest();
    app.admin
        .post(&format!("{MANAGE}/jury"), &[("jury", "other")])
        .redirect_target();
    let [ann, bob, eve] = ["ann", "bob", "eve"].map(|name| {
        let api = app.server.api(&app.site.account(name));
        admin.create(
            "/admin/contests/cup/teams",
            json!({ "name": format!("<{name}>"), "members": [name] }),
        );
        api
    });
    take_step(&app, "start").redirect_target();
    app.other
        .post(SIMILARITY, &[])
        .assert_contains(409, &["two teams"]);
    // Of a team without a solution the latest try is compared, and of others the one that counts.
    submit(&ann, &original());
    let first = submit(&ann, &original());
    let copy = original()
        .replace("cars", "autos")
        .replace("ring", "size")
        .replace("waiting--;", "waiting -= 1;");
    let second = submit(&bob, &format!("// <script>alert(1)</script>\r\n{copy}"));
    submit(&eve, SUM_C);
    submit(&eve, &original());
    (app, [first, second])
}

#[test]
fn the_jury_alone_checks_a_contest_and_opens_a_pair() {
    let (app, [a, b]) = contest_with_a_copy();
    let jury = app.server.api(&app.site.token("other"));
    let task = jury.create(SIMILARITY, json!({}));
    let check = jury.wait_until_done(SIMILARITY);
    assert_eq!(check["compared"], 3);
    let ids = |pair: &Value| json!([pair["problem"], pair["a"]["id"], pair["b"]["id"]]);
    assert_eq!(
        Vec::from_iter(check["pairs"].as_array().unwrap().iter().map(ids)),
        [json!(["A", a, b])]
    );

    let pair = format!("{SIMILARITY}/{a}/{b}");
    app.other
        .get(SIMILARITY)
        .assert_contains(200, &[&pair, "no proof"])
        .assert_lacks(&["<ann>"]);
    let page = app.other.get(&pair);
    page.assert_contains(200, &["alert(1)", "no proof"])
        .assert_lacks(&["<script>alert"]);
    let second_side = between(&page.text, "alert(1)", "</pre>");
    assert!(
        second_side.contains("\">autos[to] = autos[from]</mark>"),
        "{second_side}"
    );
    app.other
        .get("/contests/cup/jury/audit")
        .assert_contains(200, &["similarity check"]);

    // Neither a team nor the jury of another contest with the same problem sees any of it.
    let admin = app.server.api(&app.site.token("admin"));
    admin.create(
        "/admin/contests",
        json!({ "id": "rival", "title": "Rival", "problems": ["sum"], "duration": "1h" }),
    );
    admin
        .call(
            "PUT",
            "/admin/contests/rival/jury",
            json!({ "members": ["student"] }),
        )
        .json(204);
    let ann = app.server.api(&app.site.token("ann"));
    for (path, status) in [
        (SIMILARITY.to_owned(), 403),
        (format!("/tasks/{task}"), 404),
    ] {
        assert_eq!(ann.call("GET", &path, Value::Null).status, status);
        assert_eq!(app.student.get(&path).status, status);
    }
    assert_eq!(app.student.get(&pair).status, 403);
    assert_eq!(app.student.get(&pair.replace("cup", "rival")).status, 404);
    app.admin
        .get(&format!("/tasks/{task}"))
        .assert_contains(200, &["Similarity"]);

    app.other
        .upload(SIMILARITY, &[], &[("files", "a.zip", b"PK\0\0")])
        .assert_contains(400, &["not an archive"]);
    let given = format!("\u{feff}{}", original().replace('\n', "\r\n"));
    app.other
        .upload(SIMILARITY, &[], &[("files", "given.c", given.as_bytes())])
        .redirect_target();
    assert_eq!(jury.wait_until_done(SIMILARITY)["pairs"], json!([]));
    assert_eq!(app.other.get(&pair).status, 404);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn the_pages_of_a_similarity_check_are_sound() {
    let (app, _) = contest_with_a_copy();
    let browser = Chromium::start(app.server.url()).await;
    browser.open("/login").await;
    authenticate(&browser, "other").await;
    browser.open(SIMILARITY).await;
    browser.inspect("similarity-empty").await;
    browser
        .paste(
            "#starter",
            between(&original(), "static int move_count;", "static void record"),
        )
        .await;
    browser.click("#similarity button", "Start the check").await;
    browser.wait_for_text("#pairs", "Pairs to look at: 1").await;
    browser.inspect("similarity-list").await;
    browser.click("#pairs a", "Compare").await;
    browser
        .wait_for_text(".source .discounted", "read_lot")
        .await;
    browser.inspect("similarity-pair").await;
}
