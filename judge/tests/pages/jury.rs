//! The jury's pages, as a member who is not an admin uses them.

use serde_json::json;

use crate::browser::authenticate;
use crate::chromium::Chromium;
use crate::client::{TestApp, between};
use crate::common::SUM_C;
use crate::common::site::Api;
use crate::organising::{MANAGE, app_with_contest, submit, take_step};

const JURY: &str = "/contests/cup/jury";

/// A running contest in which `other` is the jury and `student` team 1, and the student's API.
fn running() -> (TestApp, Api) {
    let (app, _) = app_with_contest();
    app.admin
        .post(&format!("{MANAGE}/jury"), &[("jury", "other")])
        .redirect_target();
    let team = [("members", "student"), ("name", "<Blue>")];
    app.admin
        .post(&format!("{MANAGE}/teams"), &team)
        .redirect_target();
    take_step(&app, "start").redirect_target();
    let student = app.server.api(&app.site.token("student"));
    (app, student)
}

fn solve(student: &Api) -> String {
    let program = json!({ "problem": "A", "language": "c", "source": SUM_C });
    let id = student.create("/contests/cup/submissions", program);
    student.wait_until_done(&format!("/submissions/{id}"));
    id
}

fn ask(student: &Api, text: &str) -> String {
    student.create(
        "/contests/cup/clarifications",
        json!({ "text": text, "problem": "A" }),
    )
}

/// Makes `SUM_C` wrong in a new version of the problem.
fn change_the_answer(app: &TestApp) {
    app.site
        .folder
        .write("problems/sum/tests/secret/changed.in", "1 1\n");
    app.site
        .folder
        .write("problems/sum/tests/secret/changed.ans", "3\n");
    app.admin
        .post("/admin/folder", &[])
        .assert_contains(200, &["now in use"]);
}

#[test]
fn questions_arrive_live_and_are_answered_to_one_team_or_to_all() {
    let (app, student) = running();
    let jury = &app.other;
    assert_eq!(jury.get(MANAGE).status, 403);
    let page = jury.get(JURY);
    let poll = between(&page.text, "data-poll=\"", "\"");
    let first = format!("{JURY}/questions/{}", ask(&student, "Is a < b?"));
    jury.get(poll)
        .assert_contains(200, &["Is a &#60; b?", "&#60;Blue&#62;", &first]);
    let second = format!("{JURY}/questions/{}", ask(&student, "How large?"));
    let long = "x".repeat(4001);
    jury.post(&first, &[("text", &long)])
        .assert_contains(400, &["1 to 4000", &long]);
    jury.post(&first, &[("text", "Private"), ("to_all", "no")])
        .redirect_target();
    jury.post(&second, &[("text", "Public"), ("to_all", "yes")])
        .redirect_target();
    jury.post(JURY, &[("text", "Only you"), ("team", "1")])
        .redirect_target();
    for _ in 0..2 {
        jury.post(JURY, &[("text", "Lunch"), ("nonce", "once")])
            .redirect_target();
    }
    let texts = |api: &Api| {
        let list = api.get("/contests/cup/clarifications");
        Vec::from_iter(
            list["items"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["text"].clone()),
        )
    };
    assert_eq!(texts(&app.server.api("")), ["Lunch", "Public"]);
    assert_eq!(
        texts(&student)[..4],
        ["Lunch", "Only you", "Public", "Private"]
    );
    jury.get(JURY)
        .assert_contains(200, &["No question is waiting"]);
    jury.get(&first)
        .assert_contains(200, &["Answered to this team"]);
}

#[test]
fn a_ruling_takes_a_reason_and_undoes_no_other() {
    let (app, student) = running();
    let page = app.other.get(&format!("{JURY}/teams/1"));
    let rule = |changes| submit(&app.other, &page, "team", changes);
    rule(&[("extra_time", "17m")]).assert_contains(400, &["Give a reason", "value=\"17m\""]);
    rule(&[("minutes", "1.5"), ("reason", "x")]).assert_contains(400, &["not a whole number"]);
    rule(&[("name", "Mine")]).assert_contains(403, &["organisers"]);
    rule(&[("disqualified", "yes"), ("reason", "A phone")]).redirect_target();
    rule(&[
        ("extra_time", "17m"),
        ("minutes", "-5"),
        ("guest", "yes"),
        ("reason", "No power"),
    ])
    .redirect_target();
    let team = student.get("/contests/cup")["team"].take();
    assert_eq!(
        json!([
            team["disqualified"],
            team["guest"],
            team["extra_time"],
            team["adjustment"]["minutes"]
        ]),
        json!([true, true, "17m", -5])
    );
    app.other
        .get(&format!("{JURY}/audit"))
        .assert_contains(200, &["Disqualified a team", "A phone", "No power"]);
    let page = app.admin.get(&format!("{JURY}/teams/1"));
    submit(
        &app.admin,
        &page,
        "team",
        &[("name", "Green"), ("members", "student, admin")],
    )
    .redirect_target();
    app.other
        .get(&format!("{JURY}/teams"))
        .assert_contains(200, &["Green", "<bdi>admin</bdi>", "Extra time: 17m"]);
}

#[test]
fn a_solution_gets_a_balloon_is_ignored_and_is_rejudged() {
    let (app, student) = running();
    let jury = &app.other;
    let id = solve(&student);
    let solved = || student.get("/contests/cup/scoreboard")["rows"][0]["solved"].take();
    let balloons = format!("{JURY}/balloons");
    jury.get(&balloons)
        .assert_contains(200, &["First to solve", "fill=\"red\""]);
    jury.post(
        &balloons,
        &[("team", "1"), ("problem", "A"), ("delivered", "yes")],
    )
    .redirect_target();
    jury.get(&balloons).assert_contains(200, &["Delivered"]);

    let page = format!("/submissions/{id}");
    app.student
        .get(&page)
        .assert_contains(200, &[])
        .assert_lacks(&["/jury"]);
    for (ignored, button, count) in [("yes", "Ignore this", 0), ("no", "Count this", 1)] {
        jury.get(&page)
            .assert_contains(200, &[button, "Rejudge this submission"]);
        jury.post(&format!("{JURY}{page}"), &[("ignored", ignored)])
            .redirect_target();
        assert_eq!(solved(), count);
    }

    change_the_answer(&app);
    let rejudge = format!("{JURY}/rejudge");
    let preview = |fields| jury.result(&jury.post(&rejudge, fields));
    let decide = |number, choice| jury.post(&format!("{rejudge}/{number}"), &[("do", choice)]);
    jury.post(&rejudge, &[("verdict", "TLE"), ("reason", "Slow host")])
        .assert_contains(
            409,
            &["No judged submission", "\"TLE\" selected", "Slow host"],
        );
    let only_this = [("submission", id.as_str())];
    preview(&only_this).assert_contains(200, &["Results that would change: 0"]);
    decide(1, "drop").redirect_target();
    preview(&[("problem", "A")])
        .assert_contains(200, &["current versions: A", "Wrong answer", "1 → 0"]);
    decide(1, "apply").assert_contains(409, &["dropped already"]);
    assert_eq!(solved(), 1);
    decide(2, "apply").redirect_target();
    assert_eq!(solved(), 0);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn the_pages_of_organisers_and_the_jury_are_sound() {
    let (app, student) = running();
    let id = solve(&student);
    let browser = Chromium::start(app.server.url()).await;
    browser.devtools(
        "Emulation.setTimezoneOverride",
        json!({ "timezoneId": "America/St_Johns" }),
    );
    browser.open("/login").await;
    authenticate(&browser, "admin").await;

    browser.open("/admin/contests/new").await;
    browser.inspect("contest-new").await;
    for (name, text) in [
        ("id", "later"),
        ("title", "Summer Cup"),
        ("start", "2099-07-01T09:00"),
        ("problems.0.problem", "sum"),
    ] {
        browser.paste(&format!("[name='{name}']"), text).await;
    }
    browser.click("#create", "").await;
    browser.wait_for_text(".notice", "is created").await;
    let start = student.get("/contests/later")["start"].take();
    assert_eq!(start, "2099-07-01T11:30:00.000Z");
    assert_eq!(browser.value("[name=start]").await, "2099-07-01T09:00");
    browser.inspect("manage-upcoming").await;

    browser.open(&format!("{MANAGE}/teams")).await;
    let csv =
        "name,display_name,team,seat\nann,Ann,Red,1\nfang,王芳,Red,2\nbo,Bo,,3\nstudent,,,4\n";
    app.site.folder.write("teams.csv", csv);
    let file = app.site.folder.path("teams.csv");
    browser
        .type_in("[name=roster]", file.to_str().unwrap())
        .await;
    browser.click("#roster button", "").await;
    browser.wait_for_text(".slips", "王芳").await;
    browser.inspect("slips").await;
    browser.devtools("Emulation.setEmulatedMedia", json!({ "media": "print" }));
    let printed = browser
        .script("return document.body.innerText.trim()")
        .await;
    let slips = browser.script("return document.querySelector('.slips').innerText.trim()");
    assert_eq!(printed, slips.await);
    if let Some(folder) = std::env::var_os("JUDGE_SCREENSHOTS") {
        let picture = browser.client.screenshot().await.unwrap();
        std::fs::write(
            std::path::Path::new(&folder).join("slips-print.png"),
            picture,
        )
        .unwrap();
    }
    browser.devtools("Emulation.setEmulatedMedia", json!({ "media": "" }));

    browser.open(JURY).await;
    browser.paste("[name=text]", "Half typed").await;
    ask(&student, "Can a and b be negative?");
    browser.wait_for_text("#questions", "be negative").await;
    assert_eq!(browser.value("[name=text]").await, "Half typed");
    browser.inspect("jury").await;

    change_the_answer(&app);
    browser.open(&format!("{JURY}/rejudge")).await;
    browser.inspect("rejudge-form").await;
    browser.click("#rejudge button", "").await;
    browser.wait_for_text("#rank-changes", "1 → 0").await;
    browser.inspect("rejudge-preview").await;
    for (name, path) in [
        ("admin-contests", "/admin/contests".into()),
        ("manage", MANAGE.into()),
        ("manage-teams", format!("{MANAGE}/teams")),
        ("jury-question", format!("{JURY}/questions/1")),
        ("jury-teams", format!("{JURY}/teams")),
        ("jury-team", format!("{JURY}/teams/1")),
        ("balloons", format!("{JURY}/balloons")),
        ("audit", format!("{JURY}/audit")),
        ("jury-submission", format!("/submissions/{id}")),
    ] {
        browser.open(&path).await;
        browser.inspect(name).await;
    }
}
