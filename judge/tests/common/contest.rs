//! A site with a contest, and a worker whose verdicts the test chooses.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::site::{Api, Process, Site, worker_info};

/// A time in UTC, this many seconds from now.
pub fn from_now(seconds: i64) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
    let ms = now.as_millis() as i64 + seconds * 1000;
    server::model::Timestamp::from_unix_ms(ms as u64)
        .unwrap()
        .to_string()
}

/// A worker that runs nothing.
pub struct ScriptedWorker(pub Api);

impl ScriptedWorker {
    /// The first job in the queue, if there is one.
    pub fn claim(&self) -> Option<Value> {
        let response = self
            .0
            .call("POST", "/worker/claim", worker_info("scripted"));
        (response.status != 204).then(|| response.json(200))
    }

    /// The outcome of a program that passes the sample and this many secret tests, and then gets
    /// this verdict.
    pub fn outcome(verdict: &str, passed: usize) -> Value {
        let test = |name: String, verdict: &str| json!({ "name": name, "verdict": verdict, "message": "", "time_ms": 7.5 + passed as f64, "memory_kib": 999 });
        let mut tests = vec![test("sample/1".into(), "AC")];
        tests.extend((0..passed).map(|number| test(format!("secret/{number}"), "AC")));
        tests.push(test("secret/last".into(), verdict));
        tests.retain(|_| verdict != "CE");
        json!({ "kind": "judged", "verdict": verdict, "message": "", "tests": tests, "built": verdict != "CE" })
    }

    pub fn deliver(&self, job: &Value, outcome: Value) {
        let body = json!({ "lease": job["lease"], "outcome": outcome });
        self.0.call("POST", "/worker/deliver", body).json(204);
    }

    /// Gives the next jobs these verdicts.
    #[track_caller]
    pub fn judge(&self, verdicts: &[&str]) {
        for verdict in verdicts {
            self.deliver(&self.claim().expect("a job"), Self::outcome(verdict, 1));
        }
    }
}

/// A site with the problems `sum` and `other`, and no real worker.
pub struct ContestSite {
    pub server: Process,
    pub site: Site,
    pub admin: Api,
    pub visitor: Api,
    pub worker: ScriptedWorker,
}

impl ContestSite {
    pub const SERVE: &str = "--workers 0 --submissions-per-minute 0";

    pub fn new(database: Option<String>) -> Self {
        let site = Site::new(database);
        Self::write_problem(&site, "other", "Another");
        Self::serve(site, Self::SERVE)
    }

    pub fn write_problem(site: &Site, name: &str, title: &str) {
        let write =
            |file: &str, text: &str| site.folder.write(&format!("problems/{name}/{file}"), text);
        write("problem.toml", &format!("title = {title:?}\n"));
        write("statement.md", &format!("Solve {title}.\n"));
        for test in ["sample/1", "secret/1"] {
            write(&format!("tests/{test}.in"), "1 2\n");
            write(&format!("tests/{test}.ans"), "3\n");
        }
    }

    pub fn serve(site: Site, arguments: &str) -> Self {
        let server = site.serve(arguments);
        Self {
            admin: server.api(&site.account("admin")),
            visitor: server.api(""),
            worker: ScriptedWorker(server.api(&site.token("scripted --worker"))),
            server,
            site,
        }
    }

    /// Creates the contest `cup` of both problems, which started ten minutes ago and lasts an hour,
    /// unless `settings` say otherwise.
    #[track_caller]
    pub fn add_contest(&self, settings: Value) -> Value {
        let mut all = json!({ "id": "cup", "title": "Cup", "problems": ["sum", "other"], "start": from_now(-600), "duration": "1h" });
        all.as_object_mut()
            .unwrap()
            .extend(settings.as_object().unwrap().clone());
        self.admin.call("POST", "/admin/contests", all).json(201)
    }

    pub fn user(&self, name: &str) -> Api {
        self.server.api(&self.site.account(name))
    }

    /// A new user who has joined `cup`.
    #[track_caller]
    pub fn contestant(&self, name: &str) -> Api {
        let user = self.user(name);
        user.call("POST", "/contests/cup/join", Value::Null)
            .json(200);
        user
    }

    /// Takes a step such as `thaw` in `cup`.
    #[track_caller]
    pub fn step(&self, step: &str) -> Value {
        (self
            .admin
            .call("POST", &format!("/admin/contests/cup/{step}"), Value::Null))
        .json(200)
    }

    #[track_caller]
    pub fn configure(&self, change: Value) -> Value {
        self.admin
            .call("PATCH", "/admin/contests/cup", change)
            .json(200)
    }

    /// Moves the end of `cup` to now.
    pub fn end(&self) {
        let start: server::model::Timestamp = self.admin.get("/contests/cup")["start"]
            .as_str()
            .unwrap()
            .parse()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(5));
        let now: server::model::Timestamp = from_now(0).parse().unwrap();
        self.configure(json!({ "duration": now.since(start) }));
    }
}

impl Api {
    /// Submits a line of C to a problem of `cup`.
    #[track_caller]
    pub fn submit_to_cup(&self, label: &str) -> String {
        let body = json!({ "problem": label, "language": "c", "source": "int main;" });
        self.create("/contests/cup/submissions", body)
    }

    /// The board of `cup` as lines of rank, name, and each cell as `+attempts`, `-attempts` and `?pending`.
    #[track_caller]
    pub fn cup_board(&self, query: &str) -> Vec<String> {
        let board = self.get(&format!("/contests/cup/scoreboard?{query}"));
        let cell = |cell: &Value| {
            let sign = if cell["solved"] == true { '+' } else { '-' };
            let pending = (cell["pending"] != 0).then(|| format!("?{}", cell["pending"]));
            format!(" {sign}{}{}", cell["attempts"], pending.unwrap_or_default())
        };
        let line = |row: &Value| {
            let cells: String = row["problems"]
                .as_array()
                .unwrap()
                .iter()
                .map(cell)
                .collect();
            format!("{} {}{cells}", row["rank"], row["name"].as_str().unwrap())
        };
        board["rows"].as_array().unwrap().iter().map(line).collect()
    }
}
