//! A task: a trial run, a check of an output, or the making of a version.

use askama::Template;
use engine::Verdict;
use setter::Severity;

use super::reply::{Reply, page};
use super::result::{Case, Headline, Pane, Scene, Sheet};
use super::text::{Toned, Words, sentence};
use super::visit::{At, ByUser, Visit};
use crate::fault::Result;
use crate::model::{JobKind, Outcome, OwnRun, Revised, TaskId, TaskView, User, Work};

/// The part of the page that changes. Scripts also show it below the form that started the task.
#[derive(Template)]
#[template(path = "parts/outcome.html")]
struct Progressing {
    task: TaskView,
    sheet: Sheet,
}

fn texts(title: &str, panes: Vec<Pane>) -> Vec<Case> {
    vec![Case {
        title: title.into(),
        verdict: None,
        reason: String::new(),
        panes,
        is_open: true,
    }]
}

fn ran(run: &OwnRun, input: &str) -> Sheet {
    let (test, output) = (&run.test, run.test.output.as_deref().unwrap_or_default());
    let verdict =
        Some(test.verdict).filter(|&it| run.unchecked.is_none() || it != Verdict::Accepted);
    let headline = match verdict {
        Some(verdict) => Headline::new(verdict.tone(), verdict.words(), "on your input"),
        None => Headline::new("plain", "Ran to its end", "on your input"),
    };
    let mut panes = vec![Pane::new("Input", input), Pane::new("Output", output)];
    if !run.stderr.is_empty() {
        panes.push(Pane::new("Standard error", &run.stderr));
    }
    let mut cases = texts("The run", panes);
    for (case, why) in cases.iter_mut().zip(&run.unchecked) {
        case.reason = format!("The output was not checked: {why}");
    }
    Sheet {
        cases,
        scenes: vec![Scene::new(
            "Your input",
            [input, output],
            verdict,
            &test.message,
        )],
        ..Sheet::new(headline.using(test.time_ms, test.memory_kib))
    }
    .saying("The reason", &test.message)
}

fn checked(verdict: Verdict, message: &str, score: Option<f64>, pair: [&str; 2]) -> Sheet {
    let mut headline = Headline::new(verdict.tone(), verdict.words(), "says the checker");
    let share = |score: f64| ("Points", format!("{} %", (100.0 * score).words()));
    headline.figures.extend(score.map(share));
    let panes = vec![Pane::new("Input", pair[0]), Pane::new("Output", pair[1])];
    Sheet {
        cases: texts("What was checked", panes),
        scenes: vec![Scene::new("Your output", pair, Some(verdict), message)],
        ..Sheet::new(headline)
    }
    .saying("The reason", message)
}

/// The line that sums up an outcome that is not about a program or an output.
pub fn headline(outcome: &Outcome) -> Headline {
    let revised = match outcome {
        Outcome::Revised(revised) => revised,
        Outcome::Refused { .. } => return Headline::new("warn", "Refused", ""),
        _ => return Headline::new("bad", "Failed", ""),
    };
    let note = match (revised.version, revised.current) {
        (Some(number), true) => format!("version {number} was made the current one"),
        (Some(number), false) => format!("version {number} was stored, but not made current"),
        (None, _) => String::new(),
    };
    match (&revised.verified, &revised.added) {
        (Some(report), _) if report.ok => Headline::new("good", "Verified", note),
        (Some(_), _) => Headline::new("bad", "Has errors", note),
        (None, Some(_)) => Headline::new("good", "Test added", note),
        (None, None) => Headline::new("good", "Ready", note),
    }
}

async fn sheet(visit: &Visit, user: &User, task: &TaskView) -> Result<Sheet> {
    // A task that makes a version may be of a problem that has none.
    let problem = || visit.site.problem(Some(user), task.problem.as_str());
    let request = || async {
        Result::<_>::Ok(match visit.site.task_request(task).await? {
            Work::Try { input, .. } => (input.unwrap_or_default(), String::new()),
            Work::Check { input, output, .. } => (input, output),
            _ => Default::default(),
        })
    };
    Ok(match &task.outcome {
        None => Sheet::pending(task.status, &task.live, 0),
        Some(Outcome::Judged(report)) => {
            let mut sheet = Sheet::judged(report, &problem().await?);
            if report.verdict == Verdict::Accepted {
                sheet.headline.title = "The samples pass".into();
                sheet.headline.note = "submit to be judged on all tests".into();
            }
            sheet
        }
        Some(Outcome::Ran(run)) => ran(run, &request().await?.0).replayed_by(&problem().await?),
        Some(Outcome::Checked {
            verdict,
            message,
            score,
        }) => {
            let (input, output) = request().await?;
            checked(*verdict, message, *score, [&input, &output]).replayed_by(&problem().await?)
        }
        Some(outcome @ (Outcome::Refused { message } | Outcome::Failed { message })) => {
            Sheet::new(headline(outcome)).saying("The reason", &sentence(message))
        }
        Some(outcome @ Outcome::Revised(_)) => Sheet::new(headline(outcome)),
    })
}

impl Progressing {
    async fn load(visit: &Visit, user: &User, id: TaskId, after: Option<&str>) -> Result<Self> {
        let task = visit.site.task(user, id, after).await?;
        let sheet = sheet(visit, user, &task).await?;
        Ok(Self { task, sheet })
    }

    fn revised(&self) -> Option<&Revised> {
        match &self.task.outcome {
            Some(Outcome::Revised(revised)) => Some(revised),
            _ => None,
        }
    }
}

#[derive(Template)]
#[template(path = "task.html")]
struct TaskPage<'a> {
    visit: &'a Visit,
    progressing: Progressing,
}

/// The page.
pub async fn show(ByUser(visit, user): ByUser, At(id): At<TaskId>) -> Reply {
    page(&TaskPage {
        progressing: Progressing::load(&visit, &user, id, None).await?,
        visit: &visit,
    })
}

/// The part that changes, once it has.
pub async fn live(ByUser(visit, user): ByUser, At(id): At<TaskId>) -> Reply {
    page(&Progressing::load(&visit, &user, id, visit.asked("after").as_deref()).await?)
}
