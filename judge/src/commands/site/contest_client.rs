//! The part of `judge submit` that finds a contest's problem, and explains a refusal.

use anyhow::Result;
use problem::{Error, did_you_mean};
use protocol::Slug;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use worker::{ClientError, HttpClient};

use super::submit::explain;

#[derive(Deserialize)]
struct ContestProblem {
    label: String,
    problem: String,
    title: String,
}

/// A contest, as the server shows it to the caller.
#[derive(Deserialize)]
pub struct Contest {
    id: Slug,
    phase: String,
    registration: String,
    /// Empty until the caller may see them.
    problems: Vec<ContestProblem>,
    team: Option<IgnoredAny>,
    jury: bool,
}

fn with_help(error: ClientError, help: Option<String>) -> anyhow::Error {
    let explained = explain(error).downcast::<Error>();
    explained.map_or_else(|other| other, |refusal| refusal.help(help).into())
}

/// Explains why a submission for practice failed, naming `--contest` if that is the fix.
pub fn suggest_flag(error: ClientError) -> anyhow::Error {
    let is_in_contest = error.to_string().contains(" of the contest ");
    with_help(
        error,
        is_in_contest.then(|| "give its ID with --contest".into()),
    )
}

impl Contest {
    pub fn get(client: &HttpClient, id: &Slug) -> Result<Self> {
        let path = format!("/contests/{}", id.url_encoded());
        client.get(&path).map_err(explain)
    }

    fn problem(&self, name: &str) -> problem::Result<Option<&ContestProblem>> {
        let problems = || self.problems.iter();
        let found = problems().find(|it| it.label.eq_ignore_ascii_case(name));
        let found = found.or_else(|| problems().find(|it| it.problem.eq_ignore_ascii_case(name)));
        if found.is_some() || self.problems.is_empty() {
            return Ok(found);
        }
        let names = problems().flat_map(|it| [it.label.as_str(), &it.problem]);
        let message = format!("the contest {} has no problem {name}", self.id);
        Err(Error::new(message).help(did_you_mean(name, names)))
    }

    /// What the caller has to do before submitting, if anything.
    fn missing_step(&self, server: &str) -> Option<String> {
        let page = format!("{server}/contests/{}", self.id);
        let is_running = self.phase == "running";
        if self.jury || !(is_running || self.phase == "upcoming") {
            None
        } else if self.team.is_some() {
            (is_running && self.problems.is_empty()).then(|| format!("start your time at {page}"))
        } else if self.registration == "closed" {
            Some("ask an organiser to register you".into())
        } else {
            Some(format!("join it at {page}"))
        }
    }

    /// Returns the problem's title, and the server's answer.
    pub fn submit(
        &self,
        client: &HttpClient,
        name: &Slug,
        mut request: Value,
    ) -> Result<(String, Value)> {
        // While the problems are hidden, the server says why it takes no submission.
        let problem = self.problem(name.as_str())?;
        request["problem"] = json!(problem.map_or(name.as_str(), |it| &it.label));
        let title = problem.map_or(name.to_string(), |it| format!("{}. {}", it.label, it.title));
        let created = client.post(&format!("/contests/{}/submissions", self.id), &request);
        let help = self.missing_step(client.server());
        Ok((title, created.map_err(|error| with_help(error, help))?))
    }
}
