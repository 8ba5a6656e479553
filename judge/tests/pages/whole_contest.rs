//! A whole short contest in two browsers: the organiser's, and a contestant's.

use std::time::{Duration, Instant};

use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::browser::{HEADLINE, authenticate};
use crate::chromium::Chromium;
use crate::common::SUM_C;
use crate::common::site::{Api, PASSWORD, Site};
use crate::contests::fails_in_secret;
use crate::statements::add_problem;

const MANAGE: &str = "/admin/contests/cup";
const BOARD: &str = "/contests/cup/scoreboard";
const OWN_ROW: &str = "#board tr[aria-current]";

/// The text of each cell of each row of the board on the page.
async fn rows(browser: &Chromium) -> Value {
    let script = "return [...document.querySelectorAll('.board tbody tr')]
        .map((row) => [...row.cells].map((cell) => cell.textContent))";
    browser.script(script).await
}

async fn submit(team: &Chromium, label: &str, source: &str, verdict: &str) {
    team.open(&format!("/contests/cup/problems/{label}")).await;
    team.choose("#language", "c").await;
    team.paste("#source", source).await;
    team.click("#submit", "").await;
    team.wait_for_text(HEADLINE, verdict).await;
}

fn submit_as_rival(rival: &Api, label: &str, source: &str) {
    let body = json!({ "problem": label, "language": "c", "source": source });
    let id = rival.create("/contests/cup/submissions", body);
    rival.wait_until_done(&format!("/submissions/{id}"));
}

/// Takes one of the organiser's steps, and waits for the form of the next.
async fn take_step(admin: &Chromium, step: &str, next: &str) {
    admin.open(MANAGE).await;
    let confirm = format!("document.querySelector('#{step} [name=confirmed]')?.click()");
    admin.script(&confirm).await;
    admin.click(&format!("#{step} button"), "").await;
    admin.wait_for_text(next, "").await;
}

async fn set_up(admin: &Chromium) {
    admin.open("/login").await;
    authenticate(admin, "admin").await;
    admin.click(".sections a", "Contests").await;
    admin.click("a", "New contest").await;
    admin.wait_for_text("#create", "").await;
    for (field, text) in [
        ("id", "cup"),
        ("title", "Spring Cup"),
        ("duration", "1h"),
        ("freeze", ""),
        ("problems.0.problem", "sum"),
        ("problems.0.colour", "red"),
        ("problems.1.problem", "again"),
        ("code", "tulip"),
        ("team_size", "3"),
    ] {
        admin.paste(&format!("[name='{field}']"), text).await;
    }
    admin.choose("[name=registration]", "code").await;
    admin.click("#create", "").await;
    admin.wait_for_text("#phase", "Upcoming").await;
}

async fn register(team: &Chromium) {
    team.open("/contests").await;
    team.inspect("contests").await;
    team.click("a", "Spring Cup").await;
    team.click("a", "Log in to take part").await;
    authenticate(team, "student").await;
    team.type_in("[name=code]", "tulip").await;
    team.type_in("[name=team]", "Team 1").await;
    team.inspect("contest-join").await;
    team.click("#join", "").await;
    team.wait_for_text("#team", "Registered").await;
    team.wait_for_text(".empty", "when the contest starts")
        .await;
}

async fn ask_and_answer(team: &Chromium, admin: &Chromium) {
    admin.open("/contests/cup/jury").await;
    team.click(".tabs a", "Clarifications").await;
    team.type_in("#question", "Can a be negative?").await;
    team.choose("[name=problem]", "A").await;
    team.click("#ask", "").await;
    team.wait_for_text("#messages", "Waiting for an answer")
        .await;
    // The answer must reach someone who is typing, and leave their text alone.
    team.open("/contests/cup/problems/B").await;
    team.paste("#source", "int main").await;
    team.script("window.isTheSame = true").await;
    admin.click("#questions a", "Answer").await;
    admin.type_in("#answer textarea", "Yes, it can.").await;
    admin.click("button", "Send to all teams").await;
    team.wait_for_text("[data-news]", "Yes, it can.").await;
    team.wait_for_text("[data-unread]", "1").await;
    let state = "return [window.isTheSame, announcer.textContent.includes('Yes, it can.')]";
    assert_eq!(team.script(state).await, json!([true, true]));
    team.inspect("contest-problem").await;
    team.click("[data-news] a", "Read all").await;
    team.wait_for_text("#messages", "Answered").await;
    team.wait_for_text("[data-unread][hidden]", "").await;
    team.inspect("contest-clarifications").await;
}

/// A new test fails the contestant's solution of B, which the jury sees and decides against.
async fn preview_a_rejudge(admin: &Chromium) {
    admin.open("/admin/problems/again").await;
    admin.paste("#input", "3 4").await;
    admin.click("button", "Add the test").await;
    admin.wait_for_text(HEADLINE, "Test added").await;
    admin.open("/contests/cup/jury/rejudge").await;
    admin.choose("[name=problem]", "B").await;
    admin.click("button", "Start the preview").await;
    admin.wait_for_text("h2", "The preview is finished").await;
    admin
        .wait_for_text("#verdict-changes", "Wrong answer")
        .await;
    admin.wait_for_text("#rank-changes", "1 → 2").await;
    admin.click("button", "Drop the rejudge").await;
    admin.wait_for_text(".notice", "dropped").await;
}

async fn reveal(admin: &Chromium) {
    admin.open(BOARD).await;
    let last = rows(admin).await;
    admin.click("a", "Reveal the results").await;
    admin
        .wait_for_text("#reveal [aria-current]", "Team 1")
        .await;
    let frozen = rows(admin).await;
    assert_eq!([&frozen[0][1], &last[0][1]], ["rival", "Team 1"]);
    admin.inspect("contest-reveal").await;
    admin.click("#reveal-next", "").await;
    admin.click("#reveal .team", "rival").await;
    admin
        .wait_for_text("#reveal tr:first-child", "Team 1")
        .await;
    admin.type_in("#reveal", &Key::Left.repeat(2)).await;
    assert_eq!(rows(admin).await, frozen);
    admin.type_in("#reveal", "     ").await;
    assert_eq!(rows(admin).await, last);
    admin.client.refresh().await.unwrap();
    admin
        .wait_for_text("#reveal tr:first-child", "Team 1")
        .await;
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn a_whole_contest_from_its_set_up_to_a_virtual_participation() {
    let site = Site::new(None);
    add_problem(&site, "again", &[("submissions/accepted/sum.c", SUM_C)]);
    let [_, _, rival] = ["admin", "student", "rival"].map(|name| site.account(name));
    let server = site.serve("--submissions-per-minute 0");
    let rival = server.api(&rival);
    let admin = &Chromium::start(server.url()).await;
    let team = &Chromium::start(server.url()).await;

    set_up(admin).await;
    register(team).await;
    let joined = rival.call("POST", "/contests/cup/join", json!({ "code": "tulip" }));
    joined.json(200);
    let start = Instant::now();
    take_step(admin, "start", "#extend").await;
    team.wait_for_text("#problems", "A + B").await;
    team.wait_for_text("[role=timer]", "0:59:").await;

    submit(team, "A", &fails_in_secret(), "Wrong answer").await;
    team.inspect("contest-submission").await;
    ask_and_answer(team, admin).await;
    team.open(BOARD).await;
    admin.open("/contests/cup/submissions").await;
    submit_as_rival(&rival, "A", SUM_C);
    team.wait_for_text("tr:has(.first)", "rival").await;
    team.wait_for_text(OWN_ROW, "Team 1").await;
    admin.wait_for_text("#submissions tr", "Accepted").await;
    admin.inspect("contest-submissions").await;

    take_step(admin, "freeze", "#thaw").await;
    team.wait_for_text("#board .notice", "frozen").await;
    submit(team, "A", SUM_C, "Accepted").await;
    // B has only a sample, which this program passes.
    submit(team, "B", &fails_in_secret(), "Accepted").await;
    team.open(BOARD).await;
    team.wait_for_text(&format!("{OWN_ROW} .busy"), "1 + 1")
        .await;
    team.inspect("contest-scoreboard").await;
    preview_a_rejudge(admin).await;

    admin.open(MANAGE).await;
    let duration = start.elapsed() + Duration::from_secs(5);
    let duration = format!("{}s", duration.as_secs());
    admin.paste("[name=duration]", &duration).await;
    admin.click("#save", "").await;
    team.wait_for_text("#phase", "Ended").await;
    reveal(admin).await;
    team.wait_for_text("#board .notice", "frozen").await;
    take_step(admin, "finalize", "#publish").await;
    take_step(admin, "publish", ".steps .notice").await;
    team.wait_for_text("#board tr:first-child", "Team 1").await;

    team.click("button", "Log out").await;
    team.wait_for_text(".who", "Log in").await;
    team.open("/signup?next=/contests/cup").await;
    team.type_in("[name=name]", "latecomer").await;
    let keys = format!("{PASSWORD}{}", Key::Enter);
    team.type_in("[name=password]", &keys).await;
    team.click("#start", "Start now").await;
    team.wait_for_text("#team", "Virtual").await;
    team.inspect("contest-overview").await;
    submit(team, "A", SUM_C, "Accepted").await;
    team.open(BOARD).await;
    team.wait_for_text(&format!("{OWN_ROW}:has(.good)"), "latecomer")
        .await;
    admin.open(BOARD).await;
    assert_eq!(rows(admin).await.as_array().unwrap().len(), 2);
}
