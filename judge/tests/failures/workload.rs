//! Students who submit all kinds of programs while failures are injected, and the audit of what
//! the site stored.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use checker::Random;
use serde_json::{Value, json};

use crate::common::site::{Api, Site, eventually};
use crate::service::only_result;

const PROBLEMS: [&str; 2] = ["first", "second"];
const STUDENTS: usize = 6;
const SENDERS: usize = 4;
/// The plan is this many times as long as is needed if every failure hits some work.
const PLAN_RESERVE: usize = 5;
/// No failure is injected while a job has had this many tries, so that none can use up its five.
const MAX_TRIES_BEFORE_FAILURE: u64 = 3;

/// What each program does before it prints the sum, and its share of the submissions.
const PROGRAMS: [(&str, usize); 8] = [
    ("", 12),
    ("a++;", 3),
    ("a += a > 1;", 3),
    ("abort();", 2),
    ("if (a > 1) return 3;", 2),
    ("no C;", 3),
    ("while (clock() < 5 * CLOCKS_PER_SEC);", 1),
    (
        "for (int i = 0; i < 128 << 8; i++) *(volatile char *)malloc(4096) = 1;",
        2,
    ),
];

/// The number defeats the build cache, and identifies the source's place in the plan.
fn source(program: usize, number: usize) -> String {
    format!(
        "// {number}\n#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n\
         int main(void) {{ int a, b; scanf(\"%d %d\", &a, &b); {} printf(\"%d\\n\", a + b); }}\n",
        PROGRAMS[program].0
    )
}

/// The verdict of a result, and that of each of its tests.
fn verdicts(result: &Value) -> Value {
    let tests = result["tests"].as_array().unwrap().iter();
    let tests: Vec<_> = tests
        .map(|test| [&test["name"], &test["verdict"]])
        .collect();
    json!([result["verdict"], tests])
}

struct PlannedSubmission {
    student: usize,
    problem: &'static str,
    program: usize,
}

pub struct Workload {
    tokens: Vec<String>,
    plan: Vec<PlannedSubmission>,
    /// How many submissions are sent around each failure.
    burst: usize,
    /// What `judge run` says of each program.
    expected: Vec<Value>,
    /// How much of the plan may be sent, and how much the senders have taken.
    allowed: AtomicUsize,
    taken: AtomicUsize,
    is_stopped: AtomicBool,
    /// The place in the plan for each ID that a server gave.
    acknowledged: Mutex<BTreeMap<String, usize>>,
    /// How many requests reached a server and then failed.
    pub broken_requests: AtomicUsize,
}

/// Stops the senders, also when a test fails.
pub struct StopOnDrop<'a>(pub &'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Workload {
    /// Gives a site its problems and students. They will send at least `count` submissions, in one
    /// burst more than there are `failures`.
    pub fn new(site: &Site, count: usize, failures: usize, random: &mut Random) -> Self {
        for problem in PROBLEMS {
            for (name, text) in [
                (
                    "problem.toml",
                    "[limits]\ntime = \"300ms\"\nmemory = \"32MiB\"\n",
                ),
                ("tests/sample/1.in", "1 2\n"),
                ("tests/sample/1.ans", "3\n"),
                ("tests/secret/1.in", "20 22\n"),
                ("tests/secret/1.ans", "42\n"),
            ] {
                site.folder
                    .write(&format!("problems/{problem}/{name}"), text);
            }
        }
        let run = |program| {
            site.folder.write("main.c", source(program, 0));
            verdicts(&site.judge("run first main.c --json").json())
        };
        let expected: Vec<_> = (0..PROGRAMS.len()).map(run).collect();
        let kinds: BTreeSet<_> = expected.iter().flat_map(|all| all[0].as_str()).collect();
        assert_eq!(kinds, ["AC", "CE", "MLE", "RE", "TLE", "WA"].into());
        let shares: Vec<_> = (0..PROGRAMS.len())
            .flat_map(|program| vec![program; PROGRAMS[program].1])
            .collect();
        let plan = |_| {
            let (student, problem) = (random.range(0..STUDENTS), random.range(0..PROBLEMS.len()));
            // Some students solve nothing, some one problem and some both.
            let program = random
                .pick(&shares)
                .max(&usize::from(student % 3 <= problem))
                .to_owned();
            PlannedSubmission {
                student,
                problem: PROBLEMS[problem],
                program,
            }
        };
        Self {
            tokens: (0..STUDENTS)
                .map(|n| site.account(&format!("student{n}")))
                .collect(),
            plan: (0..count * PLAN_RESERVE).map(plan).collect(),
            burst: count.div_ceil(failures + 1),
            expected,
            allowed: AtomicUsize::new(0),
            taken: AtomicUsize::new(0),
            is_stopped: AtomicBool::new(false),
            acknowledged: Mutex::default(),
            broken_requests: AtomicUsize::new(0),
        }
    }

    /// Sends bursts of submissions to these servers, and has `inject` cause a failure in the middle
    /// of each, until it returns false. `queue` gives `/admin/queue` if a server answers.
    pub fn submit_with_failures(
        &self,
        servers: &[&str],
        random: &mut Random,
        mut queue: impl FnMut() -> Option<Value>,
        mut inject: impl FnMut() -> bool,
    ) {
        let burst = self.burst;
        std::thread::scope(|scope| {
            let _stop = StopOnDrop(&self.is_stopped);
            for sender in 0..SENDERS {
                scope.spawn(move || self.send(servers, sender));
            }
            for sent in (0..=self.plan.len() - burst).step_by(burst) {
                let short = random.range(burst / 4..burst) as u64;
                let before = eventually("the queue is short", || {
                    queue().filter(|queue| {
                        queue["waiting"].as_u64().unwrap() <= short && has_tries_to_spare(queue)
                    })
                });
                // The start of the burst gives the workers something to be interrupted in.
                self.allowed.store(sent + burst / 4, Relaxed);
                self.wait_until_acknowledged(sent + burst / 4);
                eventually("a worker has started another job", || {
                    queue().filter(|now| now["waiting"] == 0 || has_started_a_job(&before, now))
                });
                self.allowed.store(sent + burst, Relaxed);
                self.wait_until_acknowledged(sent + random.range(burst / 3..burst * 3 / 4));
                let has_injected = inject();
                eventually("a server answers", &mut queue);
                self.wait_until_acknowledged(sent + burst);
                if !has_injected {
                    break;
                }
            }
        });
    }

    fn wait_until_acknowledged(&self, count: usize) {
        // This polls faster than `eventually`, since a burst is soon over.
        let is_reached = |_| {
            std::thread::sleep(Duration::from_micros(200));
            self.acknowledged.lock().unwrap().len() >= count
        };
        eventually("a burst is sent", || {
            (0..5000).any(is_reached).then_some(())
        });
    }

    /// Sends each submission until a server acknowledges it, as a student would.
    fn send(&self, servers: &[&str], mut turn: usize) {
        let mut number = self.taken.fetch_add(1, Relaxed);
        while !self.is_stopped.load(Relaxed) {
            if number >= self.allowed.load(Relaxed) {
                std::thread::sleep(Duration::from_millis(5));
                continue;
            }
            let PlannedSubmission {
                student,
                problem,
                program,
            } = self.plan[number];
            let body =
                json!({ "problem": problem, "language": "c", "source": source(program, number) });
            let server = servers[turn % servers.len()];
            let api = Api::with_timeout(server, &self.tokens[student], Duration::from_secs(3));
            match api.try_call("POST", "/submissions", &body) {
                Err(ureq::Error::Io(error))
                    if error.kind() == std::io::ErrorKind::ConnectionRefused => {}
                Ok(response) if response.status != 503 => {
                    let id = response.json(201)["id"].as_str().unwrap().to_owned();
                    let before = self.acknowledged.lock().unwrap().insert(id, number);
                    assert_eq!(before, None, "an ID was given twice");
                    number = self.taken.fetch_add(1, Relaxed);
                    continue;
                }
                _ => drop(self.broken_requests.fetch_add(1, Relaxed)),
            }
            turn += 1;
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits for the queue to drain, and checks every stored submission, acknowledged or not.
    /// Returns how many there are.
    pub fn audit(&self, admin: &Api) -> usize {
        eventually("the queue is empty", || {
            let queue = admin.try_call("GET", "/admin/queue", &Value::Null).ok();
            let queue = queue.filter(|response| response.status != 503)?.json(200);
            (queue["waiting"] == 0 && queue["running"] == json!([])).then_some(())
        });
        let (stored, mut unseen) = (
            oldest_first(admin),
            self.acknowledged.lock().unwrap().clone(),
        );
        assert_eq!(unseen.len(), self.allowed.load(Relaxed));
        for listed in &stored {
            let id = listed["id"].as_str().unwrap();
            let text = admin.get(&format!("/submissions/{id}/source"))["source"].take();
            let number = text
                .as_str()
                .unwrap()
                .split_whitespace()
                .nth(1)
                .unwrap()
                .parse()
                .unwrap();
            assert_eq!(
                unseen.remove(id).unwrap_or(number),
                number,
                "submission {id}"
            );
            let PlannedSubmission {
                student,
                problem,
                program,
            } = self.plan[number];
            assert_eq!(text, source(program, number));
            assert_eq!(listed["user"], format!("student{student}"));
            assert_eq!(listed["problem"], problem);
            let result = only_result(admin, id);
            assert_eq!(verdicts(&result), self.expected[program], "{result:#}");
            assert_eq!(listed["verdict"], result["verdict"]);
        }
        assert!(unseen.is_empty(), "lost: {unseen:?}");
        audit_counts(admin, &stored);
        stored.len()
    }
}

fn jobs<'a>(queue: &'a Value, list: &str) -> impl Iterator<Item = &'a Value> {
    queue[list].as_array().unwrap().iter()
}

fn has_tries_to_spare(queue: &Value) -> bool {
    let mut all = jobs(queue, "running").chain(jobs(queue, "next"));
    all.all(|job| job["tries"].as_u64().unwrap() < MAX_TRIES_BEFORE_FAILURE)
}

fn has_started_a_job(before: &Value, now: &Value) -> bool {
    jobs(now, "running").any(|job| jobs(before, "running").all(|earlier| earlier != job))
}

fn oldest_first(api: &Api) -> Vec<Value> {
    let (mut all, mut next) = (Vec::new(), Some(String::new()));
    while let Some(from) = next {
        let page = api.get(&format!("/submissions?next={from}"));
        all.extend_from_slice(page["items"].as_array().unwrap());
        next = page["next"].as_str().map(Into::into);
    }
    all.reverse();
    all
}

/// Asserts that the site's counters and its ranking agree with its submissions.
fn audit_counts(api: &Api, stored: &[Value]) {
    let is_accepted = |one: &&Value| one["verdict"] == "AC";
    for problem in PROBLEMS {
        let sent = stored.iter().filter(|one| one["problem"] == problem);
        let shown = api.get(&format!("/problems/{problem}"));
        assert_eq!(shown["submissions"], sent.clone().count());
        assert_eq!(shown["accepted"], sent.filter(is_accepted).count());
    }
    let mut ranking = Vec::new();
    for name in (0..STUDENTS).map(|n| format!("student{n}")) {
        let (profile, mut solved_at) = (api.get(&format!("/users/{name}")), Vec::new());
        for (place, problem) in PROBLEMS.into_iter().enumerate() {
            let is_theirs = |one: &&Value| one["user"] == name && one["problem"] == problem;
            let sent = stored.iter().filter(is_theirs);
            let (standing, first) = (&profile["problems"][place], sent.clone().find(is_accepted));
            assert_eq!(standing["submissions"], sent.count(), "{profile}");
            assert_eq!(standing["solved_by"], json!(first.map(|one| &one["id"])));
            let moment = |one: &Value| one["submitted_at"].as_str().unwrap().to_owned();
            solved_at.extend(first.map(moment));
        }
        let solved = std::cmp::Reverse(solved_at.len());
        ranking.extend(solved_at.into_iter().max().map(|last| (solved, last, name)));
    }
    ranking.sort();
    let line = |(rank, (solved, last, name)): (u32, (std::cmp::Reverse<_>, _, _))| json!({ "rank": rank, "user": name, "solved": solved.0, "last_solved_at": last });
    let lines: Vec<_> = (1..).zip(ranking).map(line).collect();
    assert_eq!(api.get("/ranking")["items"], json!(lines));
}
