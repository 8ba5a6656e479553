//! The page of a background job: a run, a check of an output, a search, or the making of a version.

use askama::Template;
use engine::Verdict;
use protocol::{BackgroundJobId, HardeningReport, JobKind, JobSpec, RevisionReport};
use setter::{Gap, Severity};

use super::context::PageContext;
use super::extract::{PagePath, UserPage};
use super::format::{Label, sentence};
use super::grade::{Grade, Graded};
use super::locale::translate_error;
use super::response::{PageResult, page};
use super::result_panel::{Headline, ResultPanel};
use super::run_details::{Replay, RunDetails, TextPane, answer_title, side_panes};
use crate::error::Result;
use crate::model::User;
use crate::policy::{
    BackgroundJobView, CustomRunView, DetailedRunView, OutcomeView, VisibleProblem,
};
use crate::web::files;

/// The fragment that a script polls, on this page or below the form that started the job.
#[derive(Template)]
#[template(path = "parts/outcome.html")]
struct JobFragment<'a> {
    context: &'a PageContext,
    job: BackgroundJobView,
    panel: ResultPanel,
}

#[derive(Template)]
#[template(path = "parts/hardening.html")]
struct HardeningDetails<'a> {
    context: &'a PageContext,
    task: BackgroundJobId,
    report: &'a HardeningReport,
}

fn custom_run_panel(run: &CustomRunView, input: &str) -> ResultPanel {
    let test = &run.test;
    let output = test.output.as_deref().unwrap_or_default();
    let grade = Some(test.grade()).filter(|grade| run.unchecked.is_none() || !grade.is_perfect());
    let headline = match grade {
        Some(grade) => Headline::of(grade, t!("on your input")),
        None => Headline::new("plain", t!("Ran to its end"), t!("on your input")),
    };
    let mut panes = vec![TextPane::new(t!("Input"), input)];
    panes.extend(
        test.output
            .as_ref()
            .map(|output| TextPane::new(t!("Output"), output)),
    );
    let mut case = RunDetails::single(
        t!("The run"),
        panes.into_iter().chain(side_panes(test, &run.stderr)),
    );
    if let Some(why) = &run.unchecked {
        case.reason = t!("The output was not checked: {reason}")
            .with("reason", translate_error(why))
            .into();
    }
    let verdict = grade.map(|grade| grade.verdict());
    ResultPanel {
        cases: vec![case],
        replays: vec![Replay::new(
            t!("Your input"),
            [input, output],
            verdict,
            &test.message,
        )],
        ..ResultPanel::new(headline.with_usage(test.time_ms, test.memory_kib))
    }
    .with_message(t!("The reason"), &test.message)
}

fn check_panel(
    verdict: Verdict,
    message: &str,
    score: Option<f64>,
    pair: [&str; 2],
) -> ResultPanel {
    let mut headline = Headline::of(
        Grade::of_score(verdict, score, Some(1.0)),
        t!("says the checker"),
    );
    let share = |score: f64| (t!("Points"), format!("{} %", (100.0 * score).label()));
    headline.totals.extend(score.map(share));
    let panes = [
        TextPane::new(t!("Input"), pair[0]),
        TextPane::new(t!("Output"), pair[1]),
    ];
    ResultPanel {
        cases: vec![RunDetails::single(t!("What was checked"), panes)],
        replays: vec![Replay::new(t!("Your output"), pair, Some(verdict), message)],
        ..ResultPanel::new(headline)
    }
    .with_message(t!("The reason"), message)
}

fn detailed_run_panel(
    job: &BackgroundJobView,
    run: &DetailedRunView,
    problem: &VisibleProblem,
) -> ResultPanel {
    let test = &run.test;
    let (note, title) = match job.kind {
        JobKind::Search => (
            t!("on this small input"),
            t!("A failing input, made by the problem's generator"),
        ),
        _ => (
            t!("on {test}").with("test", &test.name),
            t!("This run, which may differ from the one that was judged"),
        ),
    };
    let answer_title = answer_title(problem.metadata().judging.special_checker);
    let texts = [
        (t!("Input"), "input", &run.input),
        (t!("Output"), "output", &run.output),
        (answer_title, "answer", &run.answer),
    ];
    let panes = texts.into_iter().filter_map(|(title, name, text)| {
        let url = format!("/tasks/{}/files/{name}", job.id);
        Some(TextPane::stored(title, text.as_ref()?, url))
    });
    let mut panel = ResultPanel::new(
        Headline::of(test.grade(), note).with_usage(test.time_ms, test.memory_kib),
    );
    panel.cases = vec![RunDetails::single(
        title,
        panes.chain(side_panes(test, &run.stderr)),
    )];
    if let (Some(input), Some(output)) = (&run.input, &run.output)
        && !input.cut
        && !output.cut
    {
        let texts = [input.text.as_str(), &output.text];
        panel.replays = vec![Replay::new(
            t!("This input"),
            texts,
            Some(test.verdict),
            &test.message,
        )];
    }
    panel
        .with_message(t!("The reason"), &test.message)
        .with_visualizer(problem)
}

/// The headline of an outcome that has no verdict.
pub fn headline(outcome: &OutcomeView) -> Headline {
    let revised = match outcome {
        OutcomeView::Revised(revised) => revised,
        OutcomeView::Hardened(report) => return super::hardening::headline(report),
        OutcomeView::Refused { .. } => return Headline::new("warn", t!("Refused"), ""),
        OutcomeView::NotFound { .. } => {
            return Headline::new("plain", t!("No small failing input"), t!("was found"));
        }
        OutcomeView::Compared => {
            return Headline::new("good", t!("The pairs are on the jury's page"), "");
        }
        OutcomeView::Cancelled => {
            return Headline::new("plain", t!("Cancelled"), t!("by an admin"));
        }
        _ => return Headline::new("bad", t!("Failed"), ""),
    };
    let note = match (revised.version, revised.current) {
        (Some(number), true) => t!("version {number} was made the current one")
            .with("number", number)
            .into(),
        (Some(number), false) => t!("version {number} was stored, but not made current")
            .with("number", number)
            .into(),
        (None, _) => String::new(),
    };
    match (&revised.verified, &revised.added) {
        (Some(report), _) if report.ok => Headline::new("good", t!("Verified"), note),
        (Some(_), _) => Headline::new("bad", t!("Has errors"), note),
        (None, Some(_)) => Headline::new("good", t!("Test added"), note),
        (None, None) if !revised.found.is_empty() => Headline::new("good", t!("Tests added"), note),
        (None, None) if revised.current => Headline::new("good", t!("Ready"), note),
        (None, None) => Headline::new("warn", t!("Not in use"), note),
    }
}

async fn panel(context: &PageContext, user: &User, job: &BackgroundJobView) -> Result<ResultPanel> {
    // The problem is loaded only if needed, since that of a `Prepare` job may have no version yet.
    let problem = || context.site.problem(user.into(), job.problem.as_str());
    let request = || async {
        Result::<_>::Ok(match context.site.job_spec(job).await? {
            JobSpec::Try { input, .. } => (input.unwrap_or_default(), String::new()),
            JobSpec::Check { input, output, .. } => (input, output),
            _ => Default::default(),
        })
    };
    Ok(match &job.outcome {
        None => ResultPanel::pending(job.status, &job.live, 0),
        Some(OutcomeView::Judged(report)) => {
            let mut panel = ResultPanel::judged(report, Some(&problem().await?));
            if report.grade().is_perfect() {
                panel.headline.title = t!("The samples pass").into();
                panel.headline.note = t!("submit to be judged on all tests").into();
            }
            panel
        }
        Some(OutcomeView::Ran(run)) => {
            custom_run_panel(run, &request().await?.0).with_visualizer(&problem().await?)
        }
        Some(OutcomeView::Checked {
            verdict,
            message,
            score,
        }) => {
            let (input, output) = request().await?;
            check_panel(*verdict, message, *score, [&input, &output])
                .with_visualizer(&problem().await?)
        }
        Some(OutcomeView::Detailed(run)) => detailed_run_panel(job, run, &problem().await?),
        Some(
            outcome @ (OutcomeView::Refused { message }
            | OutcomeView::Failed { message }
            | OutcomeView::NotFound { message }),
        ) => ResultPanel::new(headline(outcome)).with_message(t!("The reason"), &sentence(message)),
        Some(
            outcome @ (OutcomeView::Revised(_)
            | OutcomeView::Hardened(_)
            | OutcomeView::Compared
            | OutcomeView::Cancelled),
        ) => ResultPanel::new(headline(outcome)),
    })
}

impl<'a> JobFragment<'a> {
    async fn load(
        context: &'a PageContext,
        user: &User,
        id: BackgroundJobId,
        after: Option<&str>,
    ) -> Result<Self> {
        let job = context.site.background_job(user, id, after).await?;
        let panel = panel(context, user, &job).await?;
        Ok(Self {
            context,
            job,
            panel,
        })
    }

    fn hardening(&self) -> Option<HardeningDetails<'_>> {
        match &self.job.outcome {
            Some(OutcomeView::Hardened(report)) => Some(HardeningDetails {
                context: self.context,
                task: self.job.id,
                report,
            }),
            _ => None,
        }
    }

    fn revised(&self) -> Option<&RevisionReport> {
        match &self.job.outcome {
            Some(OutcomeView::Revised(revised)) => Some(revised),
            _ => None,
        }
    }
}

#[derive(Template)]
#[template(path = "background-job.html")]
struct JobPage<'a> {
    context: &'a PageContext,
    fragment: JobFragment<'a>,
}

pub async fn show(
    UserPage(context, user): UserPage,
    PagePath(id): PagePath<BackgroundJobId>,
) -> PageResult {
    page(&JobPage {
        fragment: JobFragment::load(&context, &user, id, None).await?,
        context: &context,
    })
}

/// Long poll for the fragment.
pub async fn live(
    UserPage(context, user): UserPage,
    PagePath(id): PagePath<BackgroundJobId>,
) -> PageResult {
    page(&JobFragment::load(&context, &user, id, context.query("after").as_deref()).await?)
}

/// The whole input, output or answer of a job's run.
pub async fn file(
    UserPage(context, user): UserPage,
    PagePath((id, name)): PagePath<(BackgroundJobId, String)>,
) -> PageResult {
    let job = context.site.background_job(&user, id, None).await?;
    Ok(files::of_run(&context.site, &job, &name).await?)
}
