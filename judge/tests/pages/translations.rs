//! The site in Chinese: choosing the language, errors, statements and titles.

use serde_json::{Value, json};

use crate::browser::{HEADLINE, authenticate};
use crate::chromium::Chromium;
use crate::client::{Client, TestApp, between};
use crate::common::SUM_C;
use crate::common::site::{Api, Site};
use crate::statements::{RICH, add_problem};

const TESLA: &[(&str, &str)] = &[
    ("problem.toml", "title = \"Tesla\"\n"),
    (
        "statement.md",
        include_str!("../../../problems/tesla/statement.md"),
    ),
    (
        "statement.zh.md",
        include_str!("../../../problems/tesla/statement.zh.md"),
    ),
    (
        "statement.zh-TW.md",
        include_str!("../../../problems/tesla/statement.zh-TW.md"),
    ),
];

/// A site with translated problems and the running contest `cup`, and the admin's API.
fn app(arguments: &str) -> (TestApp, Api) {
    let site = Site::new(None);
    add_problem(&site, "tesla", TESLA);
    add_problem(&site, "rich", RICH);
    add_problem(
        &site,
        "maze",
        &[
            ("statement.md", "Get out.\n"),
            ("statement.zh.md", "# 迷宫\n\n走出去。\n"),
        ],
    );
    add_problem(
        &site,
        "parts",
        &[
            ("statement.md", "Add.\n"),
            ("statement.zh.md", "# 描述\n\n求和。\n\n# 输入\n"),
        ],
    );
    let app = TestApp::with_site(site, arguments);
    let admin = app.server.api(&app.site.token("admin"));
    let cup =
        json!({ "id": "cup", "title": "Cup", "problems": ["sum", "maze"], "duration": "90m" });
    admin.call("POST", "/admin/contests", cup).json(201);
    admin
        .call("POST", "/admin/contests/cup/start", Value::Null)
        .json(200);
    (app, admin)
}

fn reading(client: &Client, language: &str) -> Client {
    let mut client = client.clone();
    client
        .cookies
        .insert("judge_language".into(), language.into());
    client
}

#[test]
fn the_browser_chooses_the_language_until_the_switch_is_used() {
    let (app, admin) = app("--workers 0");
    let taiwan = [("accept-language", "en;q=0.5, zh-TW")];
    let page = app
        .visitor
        .send("GET", "/problems?search=a+b", &taiwan, b"");
    page.assert_contains(200, &["<html lang=\"zh-Hant\">", "登入"]);
    assert_eq!(page.header("vary"), "Accept-Language, Cookie");

    let rest = between(&page.text, "href=\"/language?to=zh-Hans", "\"").replace("&#38;", "&");
    let switched = app.visitor.get(&format!("/language?to=zh-Hans{rest}"));
    assert_eq!(switched.redirect_target(), "/problems?search=a+b");
    let mut visitor = app.visitor.clone();
    visitor.store_cookie(&switched, "/login");
    (visitor.send("GET", "/", &taiwan, b""))
        .assert_contains(200, &["<html lang=\"zh-Hans\">", "登录"]);
    assert_eq!(
        visitor
            .get("/language?to=en&next=//example.org")
            .redirect_target(),
        "/"
    );
    reading(&visitor, "tlh")
        .get("/")
        .assert_contains(200, &["<html lang=\"en\">"]);
    (visitor.send("GET", "/api/v1/problems/none", &taiwan, b""))
        .assert_error(404, "there is no such problem");

    let closed = json!({ "login_required": true });
    assert_eq!(admin.call("PUT", "/admin/settings", closed).status, 204);
    assert_eq!(
        visitor.get("/language?to=en&next=/login").redirect_target(),
        "/login"
    );
}

#[test]
fn each_reader_of_a_cached_scoreboard_gets_their_own_language() {
    let (app, _) = app("--workers 0");
    app.student
        .post("/contests/cup/join", &[])
        .redirect_target();
    for (language, heading) in [
        ("zh-Hans", ">罚时<"),
        ("en", ">Penalty<"),
        ("zh-Hant", ">罰時<"),
    ] {
        for path in ["/contests/cup/scoreboard", "/contests/cup/scoreboard/live"] {
            reading(&app.visitor, language)
                .get(path)
                .assert_contains(200, &[heading]);
        }
    }
}

#[test]
fn an_error_is_translated_around_its_values() {
    let (app, _) = app("--workers 0");
    let admin = reading(&app.admin, "zh-Hans");
    admin
        .get("/problems/none")
        .assert_contains(404, &["未找到", "该题目不存在。"]);
    let taken = admin.post(
        "/admin/users",
        &[("name", "student"), ("password", "long enough")],
    );
    taken.assert_contains(409, &["用户名 student 已被占用。"]);
    let unknown = admin.post("/admin/contests/cup/teams", &[("members", "<b>")]);
    assert!(
        unknown.text.contains("&#60;b&#62;&#34; 不存在。"),
        "{}",
        unknown.text
    );
    let extension = admin.post(
        "/admin/contests/cup/steps",
        &[("step", "extend"), ("by", "5")],
    );
    extension.assert_contains(400, &["延长的时间：时长须带单位"]);
    let roster = [("roster", "a.csv", &b"name\nteam\nteam\n"[..])];
    (admin.upload("/admin/contests/cup/roster", &[], &roster)).assert_contains(
        400,
        &["a.csv：第 3 行：用户名“team”在第 2 行也出现了；请修改或删除其中一行。"],
    );
}

#[test]
fn the_statement_and_the_title_follow_the_reader() {
    let (app, admin) = app("--workers 0");
    for (language, title, phrase) in [
        ("en", "Tesla", "A parking lot"),
        ("zh-Hans", "特斯拉", "一个停车场"),
        ("zh-Hant", "特斯拉", "一座停車場"),
    ] {
        let page = reading(&app.visitor, language).get("/problems/tesla");
        page.assert_contains(200, &[&format!("<title>{title}"), phrase]);
    }
    let student = reading(&app.student, "zh-Hant");
    student
        .get("/problems/tesla?statement=0")
        .assert_contains(200, &["A parking lot"]);
    student
        .get("/problems/parts")
        .assert_contains(200, &["<title>parts", "求和"]);
    student
        .get("/contests/cup")
        .assert_contains(200, &[">迷宫<", "1 小時 30 分鐘"]);
    let submission = student
        .press("submit", "tesla", SUM_C, "")
        .redirect_target();
    let by_title = "/submissions?problem=%E7%89%B9%E6%96%AF%E6%8B%89";
    for path in [
        &submission,
        by_title,
        "/users/student",
        "/problems?search=%E7%89%B9%E6%96%AF",
    ] {
        student
            .get(path)
            .assert_contains(200, &[">特斯拉<"])
            .assert_lacks(&["Tesla"]);
        app.student.get(path).assert_contains(200, &[">Tesla<"]);
    }
    assert_eq!(admin.get("/problems/tesla")["title"], "Tesla");
    (app.site.judge("show problems/tesla --language zh-Hant")).expect(0, &["特斯拉", "一座停車場"]);
}

#[test]
fn an_icpc_package_names_its_titles() {
    let site = Site::new(None);
    let yaml =
        "problem_format_version: 2025-09\nname: {en: Sum, zh: 求和}\nlimits: {time_limit: 1}\n";
    (site.folder)
        .write("icpc/problem.yaml", yaml)
        .write("icpc/statement/problem.en.md", "Add them.\n")
        .write("icpc/statement/problem.zh.md", "把它们相加。\n")
        .write("icpc/data/secret/1.in", "1 2\n")
        .write("icpc/data/secret/1.ans", "3\n");
    (site.judge("show icpc --language zh-TW")).expect(0, &["求和", "把它们相加"]);
    (site.judge("show icpc --language de")).expect(0, &["Sum", "Add them"]);
}

#[tokio::test]
#[ignore = "needs Chromium and chromedriver"]
async fn the_pages_fit_a_phone_in_chinese_and_scripts_speak_it() {
    let (app, _) = app("");
    app.student
        .post("/contests/cup/join", &[])
        .redirect_target();
    let program = [("language", "c"), ("source", SUM_C)];
    app.student.result(
        &app.student
            .post("/contests/cup/problems/A/submit", &program),
    );
    let browser = Chromium::start(app.server.url()).await;
    browser.open("/login").await;
    authenticate(&browser, "admin").await;
    browser.click(".languages a", "简体中文").await;
    browser.wait_for_text("h1", "题目").await;
    browser.open("/problems/rich").await;
    browser.click("[data-copy]", "复制").await;
    browser.wait_for_text("[data-copy]", "已").await;
    browser.choose("#language", "c").await;
    browser
        .paste("#source", &SUM_C.replace("a + b", "a - b"))
        .await;
    browser.click("#submit", "").await;
    browser.wait_for_text(HEADLINE, "答案错误").await;
    let time = browser
        .wait_for_text("time", "")
        .await
        .text()
        .await
        .unwrap();
    assert!(time == "刚刚" || time.ends_with("前"), "{time}");
    browser.inspect("zh-submission").await;
    let pages = "problems problems/tesla submissions account admin admin/problems/rich admin/queue \
        contests/cup contests/cup/scoreboard contests/cup/jury admin/contests/cup admin/contests/cup/teams";
    for (index, path) in pages.split_whitespace().enumerate() {
        let language = ["zh-Hans", "zh-Hant"][index % 2];
        browser
            .open(&format!("/language?to={language}&next=/{path}"))
            .await;
        browser
            .inspect(&format!("{language}-{}", path.replace('/', "-")))
            .await;
    }
}
