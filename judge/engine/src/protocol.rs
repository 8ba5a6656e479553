//! How a checker program is called, and what its exit status and messages mean.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use checker::Protocol;
use problem::text::{Keep, excerpt};

use crate::{Checked, Execution, Feed, Invocation, Outcome, Verdict};

const MESSAGE_LINES: usize = 20;
const FEEDBACK: &str = "feedback";
const JUDGE_MESSAGE: &str = "feedback/judgemessage.txt";
const TEAM_MESSAGE: &str = "feedback/teammessage.txt";
const JUDGE_ERROR: &str = "feedback/judgeerror.txt";
const SCORE: &str = "feedback/score.txt";
const MULTIPLIER: &str = "feedback/score_multiplier.txt";

pub fn invocation<'a>(protocol: Protocol, files: Checked<'a>) -> Invocation<'a> {
    let Checked {
        input,
        output,
        answer,
    } = files;
    let mut invocation = Invocation {
        files: vec![
            (Path::new("input"), input),
            (Path::new("answer"), answer.unwrap_or(Feed::Empty)),
        ],
        ..Invocation::default()
    };
    let args = match protocol {
        Protocol::Testlib => ["input", "output", "answer"],
        Protocol::Icpc => ["input", "answer", "feedback/"],
        _ => ["input", "answer", "output"],
    };
    invocation.args = args.map(Into::into).into();
    if protocol == Protocol::Icpc {
        invocation.stdin = output;
        invocation.folders = &[FEEDBACK];
        invocation.fetch = [JUDGE_MESSAGE, TEAM_MESSAGE, JUDGE_ERROR, SCORE, MULTIPLIER]
            .map(PathBuf::from)
            .into();
    } else {
        invocation.files.push((Path::new("output"), output));
    }
    invocation
}

/// What the checker concluded. Anything that its protocol does not provide for is an error.
pub fn interpret(protocol: Protocol, run: &Execution) -> Result<Outcome> {
    let status = run.status("the checker")?;
    let mut outcome = match protocol {
        Protocol::Testlib => testlib(status, &run.stderr),
        Protocol::Icpc => icpc(status, run),
        Protocol::Cms => cms(status, &run.stdout.preview()?, &run.stderr),
        Protocol::Hustoj => {
            let verdict = if status == 0 {
                Verdict::Accepted
            } else {
                Verdict::WrongAnswer
            };
            Ok(Outcome::new(verdict, run.stdout.preview()? + &run.stderr))
        }
        _ => bail!("the protocol {protocol} is not supported"),
    }
    .map_err(|error| {
        anyhow!(crate::diagnose::with_stderr(
            format!("the checker {error}"),
            &run.stderr
        ))
    })?;
    outcome.message = excerpt(&outcome.message, Keep::Start, MESSAGE_LINES);
    Ok(outcome)
}

fn number(text: &str) -> Result<f64> {
    let word = text.split_whitespace().next().unwrap_or_default();
    let number = word.parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| {
        anyhow!(
            "gave `{}` where a score belongs",
            excerpt(word, Keep::Start, 1)
        )
    })
}

fn partial(score: f64, message: &str) -> Outcome {
    checker::Outcome::partial(score, message.trim_start()).into()
}

fn undefined(status: i32, protocol: Protocol) -> anyhow::Error {
    anyhow!("exited with status {status}, which is no verdict in the {protocol} protocol")
}

fn testlib(status: i32, stderr: &str) -> Result<Outcome> {
    // Only at the start: further on, the message may quote the contestant.
    if let Some((percent, message)) = stderr
        .strip_prefix("partially correct (")
        .and_then(|rest| rest.split_once(')'))
    {
        return Ok(partial(number(percent)? / 100.0, message));
    }
    let (verdict, prefix) = match status {
        0 => (Verdict::Accepted, "ok "),
        1 => (Verdict::WrongAnswer, "wrong answer "),
        2 | 4 | 8 => (Verdict::PresentationError, "wrong output format "),
        3 => (Verdict::JudgeError, "FAIL "),
        7 => {
            let rest = stderr
                .strip_prefix("points ")
                .unwrap_or(stderr)
                .trim_start();
            return Ok(partial(
                number(rest)?,
                rest.trim_start_matches(|c: char| !c.is_whitespace()),
            ));
        }
        _ => return Err(undefined(status, Protocol::Testlib)),
    };
    Ok(Outcome::new(
        verdict,
        stderr.strip_prefix(prefix).unwrap_or(stderr),
    ))
}

fn icpc(status: i32, run: &Execution) -> Result<Outcome> {
    let read = |name| run.file(name).map(|file| file.preview()).transpose();
    let mut messages = [JUDGE_MESSAGE, TEAM_MESSAGE, JUDGE_ERROR]
        .into_iter()
        .flat_map(read)
        .flatten();
    let message = messages
        .find(|message| !message.trim().is_empty())
        .unwrap_or(run.stderr.clone());
    match (status, read(MULTIPLIER)?.or(read(SCORE)?)) {
        (42, Some(score)) => Ok(partial(number(&score)?, &message)),
        (42, None) => Ok(Outcome::new(Verdict::Accepted, message)),
        (43, _) => Ok(Outcome::new(Verdict::WrongAnswer, message)),
        _ if message == run.stderr => Err(undefined(status, Protocol::Icpc)),
        _ => bail!(
            "{}: {}",
            undefined(status, Protocol::Icpc),
            excerpt(&message, Keep::Start, 5)
        ),
    }
}

fn cms(status: i32, stdout: &str, stderr: &str) -> Result<Outcome> {
    if status != 0 {
        return Err(undefined(status, Protocol::Cms));
    }
    Ok(partial(
        number(stdout)?,
        stderr.strip_prefix("translate:").unwrap_or(stderr),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn testlib_scores_override_the_status_only_at_the_start() {
        let read = |status, stderr| testlib(status, stderr).map(|o| (o.verdict, o.score)).ok();
        assert_eq!(
            read(0, "partially correct (0) none"),
            Some((Verdict::WrongAnswer, Some(0.0)))
        );
        assert_eq!(
            read(50, "partially correct (50)"),
            Some((Verdict::Accepted, Some(0.5)))
        );
        assert_eq!(
            read(1, "found partially correct (100)"),
            Some((Verdict::WrongAnswer, None))
        );
        assert_eq!(
            read(7, "points 0.25 nearly"),
            Some((Verdict::Accepted, Some(0.25)))
        );
        assert_eq!(read(7, "points 1.5"), Some((Verdict::JudgeError, None)));
        assert_eq!(read(7, "points nan"), None);
        assert_eq!(read(42, ""), None);
    }
}
