//! A contest whose servers and workers are killed while teams submit and a client follows its feed.

use std::io::{BufRead, BufReader};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::SUM_C;
use crate::common::contest::from_now;
use crate::common::postgres::Postgres;
use crate::common::site::{Api, Site, eventually};
use crate::service::{Service, running_jobs};

const FEED: &str = "/clics/contests/cup/event-feed";
/// A server learns the database's time only when its answer arrives, which is late on a busy host.
const CLOCK_ERROR_MS: u64 = 2000;
const TEAMS: usize = 3;
const SUBMISSIONS_PER_ROUND: usize = 2;

/// A submission's ID, and the times between which its request was under way.
struct Acknowledged {
    id: String,
    sent: String,
    answered: String,
    is_right: bool,
}

/// Sends a submission to each server in turn, until one acknowledges it.
fn submit(urls: &[String], token: &str, number: usize, is_right: bool) -> Acknowledged {
    let program = if is_right {
        SUM_C.to_owned()
    } else {
        SUM_C.replace("a + b", "a - b")
    };
    let body = json!({ "problem": "A", "language": "c", "source": format!("{program}// {token} {number}\n") });
    let mut servers = urls.iter().cycle().skip(number);
    eventually("a server acknowledges", || {
        let sent = from_now(0);
        let api = Api::new(servers.next()?, token);
        let response = api
            .try_call("POST", "/contests/cup/submissions", &body)
            .ok()?;
        let response = (response.status != 503).then(|| response.json(201))?;
        Some(Acknowledged {
            id: response["id"].as_str()?.into(),
            sent,
            answered: from_now(0),
            is_right,
        })
    })
}

/// Reads the feed after the last of `events` until the connection ends, or is idle.
fn follow(url: &str, token: &str, events: &mut Vec<Value>) {
    let since = events
        .last()
        .map(|last| format!("?since_token={}", last["token"].as_str().unwrap()));
    let config = ureq::Agent::config_builder()
        .proxy(None)
        .timeout_global(Some(Duration::from_secs(3)));
    let request =
        ureq::Agent::from(config.build()).get(format!("{url}{FEED}{}", since.unwrap_or_default()));
    let Ok(response) = request
        .header("authorization", format!("Bearer {token}"))
        .call()
    else {
        return std::thread::sleep(Duration::from_millis(50));
    };
    let lines = BufReader::new(response.into_body().into_reader())
        .lines()
        .map_while(Result::ok);
    events.extend(lines.filter_map(|line| serde_json::from_str(&line).ok()));
}

fn assert_nothing_is_missed(site: &Site, server_count: usize) {
    let start_server = |_| Service::server(site, "--workers 0 --lease-ms 3000");
    let mut servers = Vec::from_iter((0..server_count).map(start_server));
    let urls = Vec::from_iter(servers.iter().map(|server| server.process.url().to_owned()));
    let mut worker = Service::worker(
        site,
        "worker",
        &Vec::from_iter(urls.iter().map(String::as_str)),
    );
    let admin = Api::new(&urls[0], &site.account("admin"));
    let settings = json!({ "id": "cup", "title": "Cup", "problems": ["sum"], "start": from_now(-1), "duration": "1h" });
    admin.create("/admin/contests", settings);
    let teams = Vec::from_iter((0..TEAMS).map(|number| site.account(&format!("team{number}"))));
    for token in &teams {
        Api::new(&urls[0], token)
            .call("POST", "/contests/cup/join", Value::Null)
            .json(200);
    }

    let acknowledged = Mutex::new(Vec::new());
    let events = Mutex::new(Vec::new());
    let is_over = AtomicBool::new(false);
    let whole_feed = || {
        let text = admin
            .send("GET", &format!("{FEED}?stream=false"), &[], b"")
            .unwrap()
            .text;
        Vec::from_iter(
            text.lines()
                .filter_map(|line| serde_json::from_str::<Value>(line).ok()),
        )
    };
    std::thread::scope(|scope| {
        let _stop = crate::workload::StopOnDrop(&is_over);
        scope.spawn(|| {
            for url in urls.iter().cycle().take_while(|_| !is_over.load(Relaxed)) {
                follow(url, &admin.token, &mut events.lock().unwrap());
            }
        });
        for round in 0..4 {
            let (urls, acknowledged) = (&urls, &acknowledged);
            let send = move |token| {
                for number in round * SUBMISSIONS_PER_ROUND..(round + 1) * SUBMISSIONS_PER_ROUND {
                    let submission = submit(urls, token, number, round == 3);
                    acknowledged.lock().unwrap().push(submission);
                }
            };
            let senders =
                Vec::from_iter(teams.iter().map(|token| scope.spawn(move || send(token))));
            let has_sent = || senders.iter().all(|sender| sender.is_finished());
            if round % 2 == 0 {
                servers[round / 2 % server_count].kill_and_restart(site);
            } else {
                eventually("a job runs", || {
                    (!running_jobs(&admin).is_empty() || has_sent()).then_some(())
                });
                worker.kill_and_restart(site);
            }
            senders
                .into_iter()
                .for_each(|sender| sender.join().unwrap());
        }
        eventually("all is judged", || {
            (admin.get("/contests/cup/jury")["unfinished"]["unjudged"] == 0).then_some(())
        });
    });
    let mut events = events.into_inner().unwrap();
    assert!(!events.is_empty(), "the feed was not followed");
    follow(&urls[server_count - 1], &admin.token, &mut events);
    assert_eq!(events, whole_feed());

    let listed = admin.get("/contests/cup/submissions")["items"].take();
    let listed = listed.as_array().unwrap();
    for Acknowledged {
        id,
        sent,
        answered,
        is_right,
    } in acknowledged.into_inner().unwrap()
    {
        let stored = listed
            .iter()
            .find(|it| it["id"] == id)
            .expect("a submission is lost");
        assert_eq!(stored["verdict"], if is_right { "AC" } else { "WA" });
        let ms = |time: &str| time.parse::<server::model::Timestamp>().unwrap().unix_ms();
        let time = ms(stored["submitted_at"].as_str().unwrap());
        assert!(
            (ms(&sent) - CLOCK_ERROR_MS..=ms(&answered)).contains(&time),
            "{sent} {stored}"
        );
        let is_its =
            |event: &&Value| event["type"] == "judgements" && event["data"]["submission_id"] == id;
        assert_eq!(events.iter().filter(is_its).count(), 1, "submission {id}");
    }
    // A request that was stored but not acknowledged was sent again, and counts twice.
    for row in admin.get("/contests/cup/scoreboard")["rows"]
        .as_array()
        .unwrap()
    {
        let wrong = listed
            .iter()
            .filter(|it| it["team"] == row["id"] && it["verdict"] == "WA");
        assert_eq!(row["problems"][0]["attempts"], wrong.count() + 1, "{row}");
    }
}

#[test]
fn a_contest_on_sqlite_survives_its_server_and_worker() {
    assert_nothing_is_missed(&Site::new(None), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_contest_on_two_servers_survives_them_and_its_worker() {
    let postgres = Postgres::start();
    assert_nothing_is_missed(&Site::new(Some(postgres.database("site"))), 2);
}
