//! A course in two browsers, a teacher's and a student's: from the roster to the gradebook.

use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::browser::{HEADLINE, authenticate};
use crate::chromium::Chromium;
use crate::common::contest::from_now;
use crate::common::site::Site;
use crate::common::{SUM_C, repository};
use crate::statements::add_problem;

/// As a spreadsheet saves it, and with an account that exists.
const ROSTER: &str = "\u{feff}Name;Display_Name;Student_ID\r\ns1;王芳;001\r\ns2;=1+1;002\r\ns3;李雷;003\r\nold;;004\r\n";
const HOMEWORK: &str = "/contests/cs1-hw1";
const GRADEBOOK: &str = "/classes/cs1/gradebook";
/// Eight hours ahead of UTC.
const ZONE: &str = "Asia/Shanghai";

/// What the pages say in one language.
struct Words {
    tag: &'static str,
    accepted: &'static str,
    late: &'static str,
    extended: &'static str,
}

struct Course {
    teacher: Chromium,
    student: Chromium,
    words: Words,
    passwords: Vec<String>,
}

impl Course {
    async fn inspect(&self, browser: &Chromium, name: &str) {
        let language = browser.script("return document.documentElement.lang").await;
        assert_eq!(language, self.words.tag);
        browser
            .inspect(&format!("class-{name}-{language}").replace('"', ""))
            .await;
    }

    async fn import_roster(&mut self, site: &Site) {
        let teacher = &self.teacher;
        teacher.click(".sections a[href='/classes']", "").await;
        teacher.type_in("#add-class [name=id]", "cs1").await;
        teacher
            .type_in("#add-class [name=title]", "程序设计 1")
            .await;
        self.inspect(teacher, "list").await;
        teacher.click("#add-class button", "").await;
        site.folder.write("roster.csv", ROSTER);
        let file = site.folder.path("roster.csv");
        teacher
            .type_in("[name=roster]", file.to_str().unwrap())
            .await;
        teacher.click("#roster .primary", "").await;
        teacher.wait_for_text("#enrolled", "old").await;
        self.inspect(teacher, "slips").await;
        let read =
            "return [...document.querySelectorAll('[data-password]')].map((it) => it.textContent)";
        let passwords = serde_json::from_value(teacher.script(read).await).unwrap();
        teacher.click(".tabs a[href$=members]", "").await;
        teacher.wait_for_text("#members", "王芳").await;
        self.inspect(teacher, "members").await;
        teacher.click("#members a[href$=s1]", "").await;
        teacher.wait_for_value("[name=student_id]", "001").await;
        self.inspect(teacher, "member").await;
        self.passwords = passwords;
    }

    /// Types a time that is this many hours from now, as a clock in the browser's zone shows it.
    async fn type_time(&self, field: &str, hours: i64) {
        let time = from_now((hours + 8) * 3600);
        (self.teacher.paste(&format!("[name={field}]"), &time[..16])).await;
    }

    async fn set_homework(&self) {
        let teacher = &self.teacher;
        teacher.open("/classes/cs1").await;
        teacher.click("#joining button", "").await;
        teacher.wait_for_text("#code", "").await;
        teacher.click("#new-assignment", "").await;
        teacher.wait_for_value("[name=due_offset]", "+08:00").await;
        for (field, text) in [
            ("problems.0.problem", "sum"),
            ("problems.0.points", "50"),
            ("problems.1.problem", "again"),
            ("late.0.until", "24h"),
            ("late.0.factor", "0.8"),
            ("weight", "2"),
        ] {
            teacher.paste(&format!("[name='{field}']"), text).await;
        }
        self.type_time("start", -48).await;
        self.type_time("due", 2).await;
        self.inspect(teacher, "form").await;
        teacher.click("#save", "").await;
        teacher.wait_for_text("#deadline", "").await;
        assert_eq!(teacher.path().await, HOMEWORK);
    }

    /// Logs in with a slip, which leads to what is due.
    async fn log_in(&self, number: usize) {
        let student = &self.student;
        if number > 1 {
            student.click(".who button", "").await;
            student.wait_for_text(".who a[href^='/login']", "").await;
        }
        student.open("/login").await;
        student.type_in("[name=name]", &format!("s{number}")).await;
        let keys = format!("{}{}", self.passwords[number - 1], Key::Enter);
        student.type_in("[name=password]", &keys).await;
        student.wait_for_text("#due", "程序设计 1").await;
    }

    /// Solves the first problem, starting from the home page.
    async fn submit(&self, source: &str) {
        let student = &self.student;
        student.click("#due .name", "").await;
        student.click("#problems a[href$='/A']", "").await;
        student.choose("#language", "c").await;
        student.paste("#source", source).await;
        student.click("#submit", "").await;
        student.wait_for_text(HEADLINE, self.words.accepted).await;
    }

    /// Sends a long program, which earns nothing, to the second problem.
    async fn submit_copy(&self, name: &str) {
        let path = repository().join("submissions/tesla/accepted/uses_every_move.c");
        let source = std::fs::read_to_string(path).unwrap().replace("cars", name);
        let student = &self.student;
        student.open(&format!("{HOMEWORK}/problems/B")).await;
        student.choose("#language", "c").await;
        student.paste("#source", &source).await;
        student.click("#submit", "").await;
        student.wait_for_text(".verdict.bad", "").await;
    }

    /// Makes the deadline pass. The first student's submission has to stay before it.
    async fn end_on_time(&self) {
        let teacher = &self.teacher;
        teacher.open(&format!("/admin{HOMEWORK}")).await;
        teacher
            .wait_for_value("[name='late.0.factor']", "0.8")
            .await;
        self.inspect(teacher, "edit").await;
        let due = from_now(8 * 3600 + 1);
        teacher
            .script("document.querySelector('[name=due]').step = 1")
            .await;
        teacher.paste("[name=due]", &due[..19]).await;
        teacher.click("#save", "").await;
        teacher
            .wait_for_text("#contest-heading .badge", "80%")
            .await;
    }

    async fn change_grade(&self, row: usize, fields: &[(&str, &str)]) {
        let teacher = &self.teacher;
        teacher.open(GRADEBOOK).await;
        teacher
            .click(&format!(".gradebook tbody tr:nth-child({row}) td a"), "")
            .await;
        for (field, text) in fields {
            teacher
                .type_in(&format!("#grade [name={field}]"), text)
                .await;
        }
        teacher.click("#grade button", "").await;
        teacher.wait_for_text(".notice.good", "").await;
    }

    async fn hand_in(&self) {
        let student = &self.student;
        self.log_in(1).await;
        self.submit(SUM_C).await;
        self.end_on_time().await;

        self.log_in(2).await;
        student.wait_for_text("#due .badge", "80%").await;
        self.submit(&SUM_C.replace("a + b", "b + a")).await;
        student.open("/submissions/2").await;
        student.wait_for_text("#factor", "80%").await;
        self.inspect(student, "late-submission").await;
        student.click(".tabs a[href$=submissions]", "").await;
        student.wait_for_text("#submissions .badge", "80%").await;
        self.inspect(student, "submissions").await;
        student.open(&format!("{HOMEWORK}/problems/A")).await;
        student.wait_for_text("#late", "80%").await;
        self.submit_copy("cars").await;

        self.change_grade(3, &[("extension", "2d")]).await;
        self.log_in(3).await;
        student.wait_for_text("#due .badge.busy", "48").await;
        self.inspect(student, "home").await;
        self.submit(SUM_C).await;
        self.submit_copy("autos").await;
        student.open(HOMEWORK).await;
        student.wait_for_text("#own-grade", "50 / 150").await;
        self.inspect(student, "assignment").await;
        student.click("#class-link", "").await;
        student.wait_for_text("#total", "100").await;
        self.inspect(student, "of-student").await;
        student.click(".who .me", "").await;
        student.wait_for_text("#homework", "cs1").await;
        self.inspect(student, "profile").await;
    }

    async fn read_gradebook(&self) {
        let teacher = &self.teacher;
        self.change_grade(4, &[("score", "12.5"), ("reason", "On paper")])
            .await;
        teacher.open(GRADEBOOK).await;
        let read =
            "return [...document.querySelectorAll('.gradebook td b')].map((it) => it.textContent)";
        let scores = json!(["50", "100", "40", "80", "50", "100", "12.5", "25"]);
        assert_eq!(teacher.script(read).await, scores);
        let mark = |row, name| format!("tr:nth-child({row}) [data-mark={name}]");
        teacher
            .wait_for_text(&mark(2, "late"), self.words.late)
            .await;
        teacher
            .wait_for_text(&mark(3, "extension"), self.words.extended)
            .await;
        teacher.wait_for_text(&mark(4, "manual"), "").await;
        self.inspect(teacher, "gradebook").await;

        let download = "return fetch(document.getElementById('csv').href).then((it) => it.text())";
        let Value::String(csv) = teacher.script(download).await else {
            panic!("no CSV");
        };
        let rows = Vec::from_iter(csv.lines().skip(1));
        assert!(rows[0].contains("王芳") && rows[0].contains("001"), "{csv}");
        assert!(
            rows[1].ends_with(",40,80") && !rows[1].contains(",\"=1+1"),
            "{csv}"
        );

        teacher.click(&mark(2, "late"), "").await;
        teacher.wait_for_text("#grade", "=1+1").await;
        self.inspect(teacher, "grade").await;
        teacher
            .click("#problems a[href='/submissions/2']", "")
            .await;
        teacher.wait_for_text(".source", "b + a").await;
        self.inspect(teacher, "graded-submission").await;
        teacher.click("#inspect", "").await;
        teacher.wait_for_text(".cases .pane", "").await;
        for (path, name) in [
            ("/classes/cs1", "of-teacher"),
            ("/contests/cs1-hw1/scoreboard", "scoreboard"),
            ("/contests/cs1-hw1/jury", "jury"),
        ] {
            teacher.open(path).await;
            self.inspect(teacher, name).await;
        }
    }

    async fn open_similar_pair(&self) {
        let teacher = &self.teacher;
        teacher.open(GRADEBOOK).await;
        teacher.click(".gradebook a[href$=similarity]", "").await;
        teacher.click("#similarity .primary", "").await;
        let pair = teacher.wait_for_text("#pairs a[href$='/3/5']", "").await;
        self.inspect(teacher, "pairs").await;
        pair.click().await.unwrap();
        teacher.wait_for_text(".sides h3", "李雷").await;
        teacher.wait_for_text(".sides mark", "autos").await;
        self.inspect(teacher, "pair").await;
    }
}

async fn teach(words: Words) {
    let site = Site::new(None);
    add_problem(&site, "again", &[]);
    for name in ["teacher", "old"] {
        site.account(name);
    }
    let server = site.serve("--submissions-per-minute 0");
    let admin = server.api(&site.account("admin"));
    admin.create(
        "/classes",
        json!({ "id": "first", "teachers": ["teacher"] }),
    );
    let mut course = Course {
        teacher: Chromium::start(server.url()).await,
        student: Chromium::start(server.url()).await,
        words,
        passwords: Vec::new(),
    };
    for browser in [&course.teacher, &course.student] {
        browser.devtools(
            "Emulation.setTimezoneOverride",
            json!({ "timezoneId": ZONE }),
        );
        browser.open("/login").await;
        let tag = course.words.tag;
        browser
            .click(&format!(".languages a[lang={tag}]"), "")
            .await;
        browser
            .wait_for_text(&format!("html[lang={tag}]"), "")
            .await;
    }
    authenticate(&course.teacher, "teacher").await;
    course.import_roster(&site).await;
    course.set_homework().await;
    course.hand_in().await;
    course.read_gradebook().await;
    course.open_similar_pair().await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn a_course_is_taught_in_english() {
    teach(Words {
        tag: "en",
        accepted: "Accepted",
        late: "late",
        extended: "extended",
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Chromium and chromedriver"]
async fn a_course_is_taught_in_chinese() {
    teach(Words {
        tag: "zh-Hans",
        accepted: "答案正确",
        late: "迟交",
        extended: "已延期",
    })
    .await;
}
