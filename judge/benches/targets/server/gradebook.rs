//! The gradebook of a large class, beside that of a small one.

use serde_json::json;

use super::http::{HttpClient, in_parallel};
use super::{Database, add_accounts};
use crate::common::contest::{ContestSite, ScriptedWorker, from_now};
use crate::common::site::worker_info;
use crate::measure::Target::AtMost;
use crate::measure::{Table, interleaved_medians};

const ASSIGNMENTS: usize = 20;
const CLIENTS: usize = 4;

/// A class in which each student has a judged submission to each assignment.
fn class(students: usize) -> ContestSite {
    let app = ContestSite::new(None);
    let tokens = add_accounts(&Database::Sqlite, &app.site, students);
    app.admin.create("/classes", json!({ "id": "cs1" }));
    let roster = format!("name\n{}\n", tokens.join("\n"));
    let imported = app
        .admin
        .send("POST", "/api/v1/classes/cs1/roster", &[], roster.as_bytes());
    imported.unwrap().json(200);
    for number in 0..ASSIGNMENTS {
        let settings = json!({ "id": format!("hw{number}"), "title": "Homework", "class": "cs1",
            "scoring": "homework", "problems": ["sum", "other"], "due": from_now(86_400) });
        app.admin.create("/admin/contests", settings);
    }
    let program = json!({ "problem": "A", "language": "c", "source": "int main;" }).to_string();
    let info = worker_info("instant").to_string();
    in_parallel(CLIENTS, |client| {
        let mut worker = HttpClient::new(app.server.url(), &app.worker.0.token);
        for token in tokens.iter().skip(client).step_by(CLIENTS) {
            let mut student = HttpClient::new(app.server.url(), token);
            for number in 0..ASSIGNMENTS {
                student.post(&format!("/contests/hw{number}/submissions"), &program);
                worker.post("/worker/claim", &info);
                let result = json!({ "lease": worker.json()["lease"], "outcome": ScriptedWorker::outcome("AC", 1) });
                worker.post("/worker/deliver", &result.to_string());
            }
        }
    });
    app
}

/// Before each request, every assignment changes, so that no board is in a cache.
pub fn run(table: &mut Table) {
    let [large, small] = [1000, 100].map(class);
    let timer = |app: &ContestSite| {
        let admin = app.admin.clone();
        let mut client = HttpClient::new(&admin.url, &admin.token);
        let mut round = 0;
        move || {
            round += 1;
            for number in 0..ASSIGNMENTS {
                let change = json!({ "title": format!("Homework {round}") });
                admin
                    .call("PATCH", &format!("/admin/contests/hw{number}"), change)
                    .json(200);
            }
            client.get("/api/v1/classes/cs1/gradebook")
        }
    };
    let times = interleaved_medians(11, timer(&large), timer(&small));
    assert_eq!(
        large.admin.get("/classes/cs1/gradebook")["students"][999]["total"],
        2000.0
    );
    table.ratio(
        "the gradebook of 1,000 students / of 100",
        times,
        AtMost(12.0),
    );
}
