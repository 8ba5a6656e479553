//! The forms of a contest's organisers, without a browser.

use serde_json::{Value, json};

use crate::client::{Client, Fields, TestApp, between, package};
use crate::common::site::{Api, Response, Site};

pub const MANAGE: &str = "/admin/contests/cup";
const CUP: Fields = &[
    ("id", "cup"),
    ("title", "Spring Cup"),
    ("duration", "1h"),
    ("problems.0.problem", "sum"),
    ("problems.0.colour", "red"),
];

/// A site with the contest `cup`, which has not started, and the admin's API.
pub fn app_with_contest() -> (TestApp, Api) {
    let app = TestApp::new();
    app.admin.post("/admin/contests/new", CUP).redirect_target();
    let api = app.server.api(&app.site.token("admin"));
    (app, api)
}

pub fn take_step(app: &TestApp, step: &str) -> Response {
    (app.admin).post(
        &format!("{MANAGE}/steps"),
        &[("step", step), ("confirmed", "yes")],
    )
}

/// Sends the form with this ID as a browser would, with these fields changed.
pub fn submit(client: &Client, page: &Response, id: &str, changes: Fields) -> Response {
    let form = between(&page.text, &format!("<form id=\"{id}\""), "</form>");
    let mut fields = Vec::new();
    let mut select = "";
    for tag in form.split('<') {
        let tag = tag.split('>').next().unwrap();
        let attribute = |name| between(tag, &format!(" {name}=\""), "\"");
        let is_unchecked = tag.contains("checkbox") && !tag.contains(" checked");
        if tag.starts_with("select") {
            select = attribute("name");
        } else if tag.starts_with("option") && tag.contains(" selected") {
            fields.push((select, attribute("value")));
        } else if tag.starts_with("input") && !is_unchecked {
            fields.push((attribute("name"), attribute("value")));
        }
    }
    fields.retain(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    fields.extend(changes);
    client.post(between(form, "action=\"", "\""), &fields)
}

fn upload(app: &TestApp, nonce: &str, csv: &str) -> Response {
    let file = [("roster", "teams.csv", csv.as_bytes())];
    (app.admin).upload(&format!("{MANAGE}/roster"), &[("nonce", nonce)], &file)
}

pub fn logs_in(app: &TestApp, name: &str, password: &str) -> bool {
    let fields = [("name", name), ("password", password)];
    app.visitor.post("/login", &fields).status == 303
}

fn teams(api: &Api) -> Value {
    let list = api.get("/contests/cup/jury/teams");
    let teams = list["items"].as_array().unwrap().iter();
    teams.map(|it| json!([it["name"], it["members"]])).collect()
}

#[test]
fn a_refused_form_keeps_what_was_typed_and_a_sound_one_sets_every_key() {
    let app = TestApp::new();
    let typed = [
        ("id", "cup"),
        ("title", "A <b> cup"),
        ("start", "2099-03-01T09:00"),
        ("offset", "+08:00"),
        ("duration", "5"),
        ("freeze", "1h"),
        ("window", "2h"),
        ("scoring", "ioi"),
        ("penalty", "10"),
        ("feedback", "tests"),
        ("figures", "yes"),
        ("own_input", "yes"),
        ("languages.c", "yes"),
        ("registration", "code"),
        ("code", "sesame"),
        ("team_size", "3"),
        ("problems.2.problem", "sum"),
        ("problems.2.label", "S"),
        ("problems.2.colour", "#f00"),
        ("problems.2.points", "12.5"),
    ];
    let page = app.admin.get("/admin/contests/new");
    let page = submit(&app.admin, &page, "settings", &typed);
    page.assert_contains(
        400,
        &["Duration: a length of time has a unit", "A &#60;b&#62; cup"],
    );
    let page = submit(
        &app.admin,
        &page,
        "settings",
        &[("title", "Cup"), ("duration", "5h"), ("do", "more")],
    );
    page.assert_contains(200, &["problems.11.problem"]);
    submit(&app.admin, &page, "settings", &[("id", "new")]).assert_contains(400, &["`id`"]);
    let address = submit(&app.admin, &page, "settings", &[]).redirect_target();
    let page = app.admin.get(&address);
    page.assert_contains(200, &["<samp>sesame</samp>", "2099-03-01T01:00:00"]);
    let api = app.server.api(&app.site.token("admin"));
    let expected = json!({
        "title": "Cup", "start": "2099-03-01T01:00:00.000Z", "duration": "5h", "freeze": "1h", "window": "2h",
        "scoring": "ioi", "penalty": 10, "feedback": "tests", "figures": true, "own_input": true, "languages": ["c"],
        "registration": "code", "code": "sesame", "team_size": 3, "hide_problems": null,
        "problems": [{ "problem": "sum", "label": "S", "colour": "#f00", "points": 12.5 }],
    });
    assert_eq!(api.get(MANAGE), expected);
    submit(&app.admin, &page, "settings", &[]).redirect_target();
    assert_eq!(api.get(MANAGE), expected);
    let changes = [
        ("figures", ""),
        ("freeze", ""),
        ("start", "2099-03-02T01:00"),
    ];
    submit(&app.admin, &page, "settings", &changes).redirect_target();
    let saved = api.get(MANAGE);
    assert_eq!(
        json!([saved["figures"], saved["freeze"], saved["start"]]),
        json!([false, null, "2099-03-02T01:00:00.000Z"])
    );
    app.admin
        .get("/admin/contests")
        .assert_contains(200, &[MANAGE]);
}

#[test]
fn a_problem_without_a_version_gets_a_warning() {
    let app = TestApp::with_site(Site::new(None), "--workers 0");
    let file = [("package", "two.zip", &package()[..])];
    app.admin
        .upload("/admin/packages", &[], &file)
        .redirect_target();
    let fields = [CUP, &[("problems.1.problem", "two")]].concat();
    let address = app
        .admin
        .post("/admin/contests/new", &fields)
        .redirect_target();
    let page = app.admin.get(&address);
    page.assert_contains(200, &["<bdi>two</bdi> has no version yet"])
        .assert_lacks(&["<bdi>sum</bdi> has no"]);
}

#[test]
fn a_form_that_stood_open_undoes_no_step() {
    let (app, api) = app_with_contest();
    let page = app.admin.get(MANAGE);
    take_step(&app, "start").redirect_target();
    let extension = [("step", "extend"), ("by", "30m"), ("nonce", "once")];
    for _ in 0..2 {
        app.admin
            .post(&format!("{MANAGE}/steps"), &extension)
            .redirect_target();
    }
    let mut expected = api.get(MANAGE);
    assert_eq!(expected["duration"], "1h 30m");
    for (page, title) in [(page, "Old"), (app.admin.get(MANAGE), "New")] {
        submit(&app.admin, &page, "settings", &[("title", title)]).redirect_target();
        expected["title"] = title.into();
        assert_eq!(api.get(MANAGE), expected);
    }
}

#[test]
fn a_contest_goes_through_its_steps_and_is_deleted() {
    let (app, api) = app_with_contest();
    let steps = format!("{MANAGE}/steps");
    app.admin
        .post(&steps, &[("step", "start")])
        .assert_contains(400, &["cannot be undone"]);
    take_step(&app, "start").redirect_target();
    take_step(&app, "freeze").redirect_target();
    take_step(&app, "finalize")
        .assert_contains(409, &["has not ended for every team", "id=\"thaw\""]);
    take_step(&app, "thaw").redirect_target();
    let page = app.admin.get(MANAGE);
    submit(
        &app.admin,
        &page,
        "settings",
        &[("duration", "1ms"), ("freeze", "")],
    )
    .redirect_target();
    app.admin
        .get(MANAGE)
        .assert_contains(200, &["Finalize the results"]);
    for (step, phase) in [
        ("finalize", "finalized"),
        ("reopen", "ended"),
        ("finalize", "finalized"),
        ("publish", "published"),
    ] {
        let address = take_step(&app, step).redirect_target();
        app.admin.get(&address).assert_contains(200, &[]);
        assert_eq!(api.get("/contests/cup")["phase"], phase);
    }
    let delete = |name| {
        app.admin
            .post(&format!("{MANAGE}/delete"), &[("confirmation", name)])
    };
    delete("mug").assert_contains(400, &["type its name"]);
    delete("cup").redirect_target();
    assert_eq!(app.admin.get(MANAGE).status, 404);
}

#[test]
fn a_roster_gives_slips_whose_passwords_are_stored_nowhere() {
    let (app, api) = app_with_contest();
    let csv = "\u{FEFF}Name;Display name;Team;Password;Seat\r\nann;Ann;Red;;1\r\nStudent;;red;not applied;2\r\nfang;王芳;;from the file;3\r\n";
    let slips = upload(&app, "first", csv);
    slips.assert_contains(
        200,
        &[
            "Teams: 2",
            "Seat",
            "<bdi>Student</bdi>",
            "from the file",
            "/contests/cup</dd>",
        ],
    );
    assert_eq!(slips.header("cache-control"), "no-store");
    let password = between(&slips.text, "data-password>", "<");
    assert!(logs_in(&app, "ann", password) && logs_in(&app, "fang", "from the file"));
    assert!(!logs_in(&app, "student", "not applied"));
    let registered = json!([["Red", ["ann", "student"]], ["王芳", ["fang"]]]);
    assert_eq!(teams(&api), registered);

    upload(&app, "first", csv).assert_contains(200, &[password]);
    upload(&app, "second", csv)
        .assert_contains(200, &["Teams: 2"])
        .assert_lacks(&["data-password"]);
    assert_eq!(teams(&api), registered);
    assert!(logs_in(&app, "ann", password));
    let mut search = app.site.folder.program("grep");
    let found = search.args(["-rqF", "-e", password, "-e", "from the file", "."]);
    assert_eq!(found.status().unwrap().code(), Some(1));
}

#[test]
fn a_refused_roster_creates_nothing() {
    let (app, api) = app_with_contest();
    app.admin
        .post(&format!("{MANAGE}/jury"), &[("jury", "other")])
        .redirect_target();
    let team = [("members", "student"), ("name", "Blue")];
    app.admin
        .post(&format!("{MANAGE}/teams"), &team)
        .redirect_target();
    for (row, phrase) in [
        ("Bo Li,,", "cannot be the name of an account"),
        ("bo,,short", "a password has 8"),
        ("ANN,,", "is in row 2 too"),
        ("other,,", "other is in the jury"),
        ("student,Red,", "student is in the team Blue already"),
        ("bo,blue,", "is called blue already"),
        ("\u{430}dmin,,", "looks too much like admin"),
    ] {
        upload(&app, "", &format!("name,team,password\nann,Red,\n{row}\n"))
            .assert_contains(400, &["teams.csv: row 3: ", phrase]);
        assert_eq!(app.admin.get("/users/ann").status, 404);
    }
    assert_eq!(teams(&api), json!([["Blue", ["student"]]]));
    app.admin
        .post(&format!("{MANAGE}/teams/1/remove"), &[])
        .redirect_target();
    assert_eq!(teams(&api), json!([]));
}

#[test]
fn the_api_gives_the_passwords_even_if_the_teams_then_fail() {
    let (app, api) = app_with_contest();
    let send = |csv: &str| {
        api.send(
            "POST",
            &format!("/api/v1{MANAGE}/roster"),
            &[],
            csv.as_bytes(),
        )
        .unwrap()
    };
    let import = send("name\nann\nstudent\n").json(200);
    assert_eq!(
        json!([import["teams"], import["unchanged"]]),
        json!([2, ["student"]])
    );
    assert!(logs_in(
        &app,
        "ann",
        import["added"][0]["password"].as_str().unwrap()
    ));
    send("name\nann\nann\n").assert_error(400, "row 3");

    // A member joins the jury while the passwords are hashed. That may come too early or too late.
    for attempt in 0..10 {
        let names = String::from_iter((0..10).map(|number| format!("u{attempt}-{number}\n")));
        let rival = format!("rival{attempt}");
        app.site.account(&rival);
        let response = std::thread::scope(|scope| {
            let import = scope.spawn(|| send(&format!("name\n{names}{rival}\n")));
            std::thread::sleep(std::time::Duration::from_millis(20 << (attempt % 5)));
            api.call(
                "PUT",
                &format!("{MANAGE}/jury"),
                json!({ "members": [rival] }),
            );
            import.join().unwrap()
        });
        if response.status == 207 {
            let import = response.json(207);
            assert_eq!(import["teams_error"], format!("{rival} is in the jury"));
            let password = import["added"][0]["password"].as_str().unwrap();
            return assert!(logs_in(&app, &format!("u{attempt}-0"), password));
        }
    }
    panic!("the jury was never named during an import");
}
