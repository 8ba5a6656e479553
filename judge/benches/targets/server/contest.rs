//! A contest of the size of an ICPC final, with workers that answer at once.
//!
//! `JUDGE_BENCH_CONTEST` can name a JSON file with a real contest's `submissions`, each with `team`,
//! `problem`, `time_ms` and `verdict`. Otherwise a random one of the same size stands in for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use checker::Random;
use serde_json::{Value, json};

use super::http::{HttpClient, in_parallel};
use super::{Database, add_accounts};
use crate::common::contest::{ContestSite, ScriptedWorker, from_now};
use crate::common::site::worker_info;
use crate::measure::Target::{self, AtMost};
use crate::measure::{Table, interleaved_medians, status_mib};

const SPEED: u64 = 100;
const BOARDS: usize = 500;
const SENDERS: usize = 8;
const WORKERS: usize = 4;
const BOARD: &str = "/contests/cup/scoreboard/live";

#[derive(Clone)]
struct Run {
    team: usize,
    problem: String,
    time_ms: u64,
    verdict: String,
}

fn runs() -> Vec<Run> {
    let Some(path) = std::env::var_os("JUDGE_BENCH_CONTEST") else {
        let mut random = Random::new(1);
        let run = |number: u64| Run {
            team: random.range(0..314),
            problem: char::from(b'A' + random.range(0..13_usize) as u8).into(),
            time_ms: number * 18_000_000 / 4842,
            verdict: random.pick(&["AC", "WA", "WA", "TLE"]).to_string(),
        };
        return (0..4842).map(run).collect();
    };
    let contest: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let mut teams = BTreeMap::new();
    let run = |it: &Value| {
        let next = teams.len();
        Run {
            team: *teams.entry(it["team"].to_string()).or_insert(next),
            problem: it["problem"].as_str().unwrap().into(),
            time_ms: it["time_ms"].as_u64().unwrap(),
            verdict: it["verdict"].as_str().unwrap().into(),
        }
    };
    contest["submissions"]
        .as_array()
        .unwrap()
        .iter()
        .map(run)
        .collect()
}

/// A running contest, and the token of each team.
struct Contest {
    app: ContestSite,
    tokens: Vec<String>,
}

impl Contest {
    fn new(database: &Database, name: &str, runs: &[Run]) -> Self {
        let site = database.site(name);
        let labels = BTreeSet::from_iter(runs.iter().map(|run| run.problem.as_str()));
        for label in &labels {
            ContestSite::write_problem(&site, label, label);
        }
        let app = ContestSite::serve(site, ContestSite::SERVE);
        let teams = runs.iter().map(|run| run.team + 1).max().unwrap();
        let tokens = add_accounts(database, &app.site, teams);
        let problems = labels
            .iter()
            .map(|label| json!({ "problem": label, "label": label }));
        app.add_contest(json!({ "problems": Value::from_iter(problems), "start": from_now(0), "duration": "5h" }));
        for token in &tokens {
            HttpClient::new(app.server.url(), token).post("/contests/cup/join", "");
        }
        Self { app, tokens }
    }

    /// Sends the runs, each no earlier than `pace` says, while workers give each its verdict.
    /// Returns the most seconds by which a verdict was stored after that time.
    fn play(&self, runs: &[Run], pace: impl Fn(&Run) -> Duration + Sync) -> f64 {
        let url = self.app.server.url();
        let start = Instant::now();
        let (sent, judged) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let most_late = Mutex::new(0.0_f64);
        let send = || {
            while let Some((number, run)) =
                Some(sent.fetch_add(1, Relaxed)).and_then(|it| Some((it, runs.get(it)?)))
            {
                std::thread::sleep(pace(run).saturating_sub(start.elapsed()));
                // The file's name tells the worker which run it has.
                let files = json!({ number.to_string(): "aW50IG1haW47" });
                let body = json!({ "problem": run.problem, "language": "c", "files": files });
                HttpClient::new(url, &self.tokens[run.team])
                    .post("/contests/cup/submissions", &body.to_string());
            }
        };
        let work = || {
            let mut client = HttpClient::new(url, &self.app.worker.0.token);
            let info = worker_info("instant").to_string();
            while judged.fetch_add(1, Relaxed) < runs.len() {
                client.post("/worker/claim", &info);
                while client.body.is_empty() {
                    client.post("/worker/wait", &info);
                    client.post("/worker/claim", &info);
                }
                let job = client.json();
                let mut names = job["work"]["program"]["files"].as_object().unwrap().keys();
                let run = &runs[names.next().unwrap().parse::<usize>().unwrap()];
                let body = json!({ "lease": job["lease"], "outcome": ScriptedWorker::outcome(&run.verdict, 5) });
                client.post("/worker/deliver", &body.to_string());
                let late = start.elapsed().saturating_sub(pace(run)).as_secs_f64();
                let mut most = most_late.lock().unwrap();
                *most = most.max(late);
            }
        };
        in_parallel(SENDERS + WORKERS, |thread| {
            if thread < SENDERS { send() } else { work() }
        });
        most_late.into_inner().unwrap()
    }

    fn peak_mib(&self) -> f64 {
        status_mib(self.app.server.child.id(), "VmHWM:").unwrap()
    }
}

/// Open boards poll as their pages do, while a marker is renamed on the board five times a second. A
/// board is as far behind as the oldest rename that it has not received.
pub fn replay(table: &mut Table, database: &Database) {
    let runs = runs();
    let contest = Contest::new(database, "replay", &runs);
    let url = contest.app.server.url();
    let lead = json!({ "adjustment": { "minutes": -100_000 } });
    let marker = contest.app.user("marker");
    let team = marker
        .call("POST", "/contests/cup/join", Value::Null)
        .json(200)["team"]["id"]
        .take();
    let team = format!("/contests/cup/jury/teams/{}", team.as_str().unwrap());
    contest.app.admin.call("PATCH", &team, lead).json(204);
    for label in BTreeSet::from_iter(runs.iter().map(|run| &run.problem)) {
        marker.submit_to_cup(label);
        contest.app.worker.judge(&["AC"]);
    }
    let renames = Mutex::new(Vec::<Instant>::new());
    let is_over = AtomicBool::new(false);
    let lags = Mutex::new(Vec::new());
    let watch = |number: usize| {
        let mut client = HttpClient::new(url, "");
        let mut stamp = String::new();
        let mut seen = None;
        std::thread::sleep(Duration::from_millis(number as u64 * 2));
        while !is_over.load(Relaxed) {
            client.get(&format!("{BOARD}?after={stamp}"));
            let head = String::from_utf8_lossy(&client.body[..client.body.len().min(16 << 10)]);
            stamp = head.split_once("after=").unwrap().1[..16].to_owned();
            let shown = head
                .split_once("marker-")
                .map(|(_, rest)| rest[..6].parse::<usize>().unwrap());
            if let Some(missed) =
                seen.and_then(|seen: usize| renames.lock().unwrap().get(seen + 1).copied())
            {
                lags.lock().unwrap().push(missed.elapsed().as_secs_f64());
            }
            seen = shown;
        }
    };
    let mut most_late = 0.0;
    std::thread::scope(|scope| {
        let watchers = Vec::from_iter((0..BOARDS).map(|number| scope.spawn(move || watch(number))));
        let (renames, contest, team) = (&renames, &contest, &team);
        scope.spawn(move || {
            for number in (0..).take_while(|_| watchers.iter().any(|it| !it.is_finished())) {
                let change = json!({ "name": format!("marker-{number:06}") });
                renames.lock().unwrap().push(Instant::now());
                contest.app.admin.call("PATCH", team, change).json(204);
                std::thread::sleep(Duration::from_millis(200));
            }
        });
        most_late = contest.play(&runs, |run| Duration::from_millis(run.time_ms / SPEED));
        is_over.store(true, Relaxed);
    });
    let mut lags = lags.into_inner().unwrap();
    lags.sort_by(f64::total_cmp);
    let name = database.name();
    let detail = format!(
        "median {:.2} s of {} updates",
        lags[lags.len() / 2],
        lags.len()
    );
    table.row(
        &format!("{name}: the most that one of {BOARDS} boards is behind"),
        lags[lags.len() - 1],
        "s",
        AtMost(2.0),
        &detail,
    );
    let detail = format!("{} submissions at {SPEED}x speed", runs.len());
    table.row(
        &format!("{name}: the latest that a verdict is stored"),
        most_late,
        "s",
        Target::None,
        &detail,
    );
    table.row(
        &format!("{name}: the server's peak memory"),
        contest.peak_mib(),
        "MiB",
        AtMost(256.0),
        "",
    );
}

/// Times a board that is in no cache, and then has every board open at once.
pub fn scale(table: &mut Table) {
    let runs = runs();
    let teams = runs.iter().map(|run| run.team + 1).max().unwrap();
    let copies = |run: &Run| {
        Vec::from_iter((0..10).map(|copy| Run {
            team: run.team + copy * teams,
            ..run.clone()
        }))
    };
    let larger = Vec::from_iter(runs.iter().flat_map(copies));
    let [large, small] = [&larger, &runs].map(|runs| {
        let contest = Contest::new(&Database::Sqlite, "scale", runs);
        contest.play(runs, |_| Duration::ZERO);
        contest
    });
    let timer = |contest: &Contest| {
        let mut client = HttpClient::new(contest.app.server.url(), "");
        let mut seconds = 20_000..;
        // Each time past the end is a new key for the cache, with all submissions on its board.
        move || {
            client.get(&format!(
                "/api/v1/contests/cup/scoreboard?at={}s",
                seconds.next().unwrap()
            ))
        }
    };
    let times = interleaved_medians(51, timer(&large), timer(&small));
    table.ratio(
        "a board with ten times the teams and submissions",
        times,
        AtMost(12.0),
    );
    in_parallel(BOARDS, |number| {
        HttpClient::new(large.app.server.url(), "")
            .get(&format!("{BOARD}?next={}", number % 30 * 100));
    });
    table.row(
        "that server's peak memory",
        large.peak_mib(),
        "MiB",
        AtMost(256.0),
        "",
    );
}
