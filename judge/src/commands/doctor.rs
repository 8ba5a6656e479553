//! `judge doctor` reports what this host can enforce and which languages work.

use anyhow::Result;
use engine::{Accounting, Engine, EngineError, Isolation, Language, Languages};
use serde::Serialize;

use crate::context::Context;
use crate::status::Status;
use crate::terminal::{self, BAD, BOLD, DIM, GOOD, Progress, WARN, indent, paint, plain, sayln};

/// A weakness of this host's sandbox, and how to fix it.
#[derive(Serialize)]
struct HostFinding {
    message: String,
    fix: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum LanguageStatus {
    Ok,
    Missing,
    Broken,
}

#[derive(Serialize)]
struct LanguageReport<'a> {
    id: &'a str,
    name: &'a str,
    dialects: Vec<&'a str>,
    status: LanguageStatus,
    version: Option<String>,
    message: String,
    memory_allowance_kib: u64,
    threads: u32,
}

#[derive(Serialize)]
struct DoctorReport<'a> {
    isolation: Option<Isolation>,
    accounting: Accounting,
    findings: Vec<HostFinding>,
    languages: Vec<LanguageReport<'a>>,
}

pub fn run(context: &Context) -> Result<Status> {
    let engine = context.engine()?;
    let isolation = engine.host().isolation().ok();
    let mut report = DoctorReport {
        isolation,
        accounting: engine.host().accounting(),
        findings: findings(engine, isolation),
        languages: Vec::new(),
    };
    let is_text = !context.flags.json;
    if is_text {
        show_host(engine, &report);
    }
    let progress = Progress::new("");
    for language in engine.languages().iter() {
        if language.is_executable() || language.is_dialect() || isolation.is_none() {
            continue;
        }
        progress.set(format!("trying {}", language.name));
        let (status, version, message) = match engine.check_language(language) {
            Ok(version) => (LanguageStatus::Ok, Some(version), String::new()),
            Err(EngineError::MissingTool { .. }) => {
                (LanguageStatus::Missing, None, language.install.clone())
            }
            Err(error) => (LanguageStatus::Broken, None, error.to_string()),
        };
        let language_report = LanguageReport {
            id: language.id.as_str(),
            name: &language.name,
            dialects: language.dialect_ids().map(|id| id.as_str()).collect(),
            memory_allowance_kib: language.memory_allowance.0 >> 10,
            threads: language.threads,
            status,
            version,
            message,
        };
        if is_text {
            progress.say(language_lines(language, &language_report));
        }
        report.languages.push(language_report);
    }
    drop(progress);
    if !is_text {
        terminal::json(&report);
    }
    let is_broken = |language: &LanguageReport| language.status == LanguageStatus::Broken;
    let is_healthy = isolation > Some(Isolation::None) && !report.languages.iter().any(is_broken);
    Ok(Status::success_if(is_healthy))
}

fn findings(engine: &Engine, isolation: Option<Isolation>) -> Vec<HostFinding> {
    let host = engine.host();
    let mut findings = Vec::new();
    let mut add = |message, fix| findings.push(HostFinding { message, fix });
    for (level, cause) in host.isolation_errors() {
        let message = format!("isolation `{level}` does not work: {cause}");
        add(message, engine::advice::for_isolation(level));
    }
    if let Some(cause) = host.cgroup_error()
        && isolation > Some(Isolation::None)
    {
        let message = format!("no cgroup is used, so memory is sampled: {cause}");
        add(message, engine::advice::for_cgroups());
    }
    if let Some(ceiling) = engine::stack_hard_limit() {
        let message = format!(
            "stacks have a hard limit of {ceiling}, which the judge can lift only for dynamically linked programs"
        );
        let fix =
            "start it from a shell without `ulimit -s`, or with LimitSTACK=infinity in its unit";
        add(message, fix.into());
    }
    findings
}

fn show_host(engine: &Engine, report: &DoctorReport) {
    let (style, meaning) = match report.isolation {
        Some(Isolation::Full) => (GOOD, "namespaces, a syscall filter and no capabilities"),
        Some(Isolation::Landlock) => (WARN, "Landlock, a syscall filter and no capabilities"),
        Some(Isolation::None) => (BAD, "limits only"),
        None => (BAD, "nothing can be run"),
    };
    let level = match report.isolation {
        Some(level) => paint(style, level),
        None => paint(style, "unavailable"),
    };
    let cache = plain(engine.cache_dir().display());
    sayln!("{} {level} ({meaning})", paint(BOLD, "Isolation: "));
    sayln!("{} {}", paint(BOLD, "Accounting:"), report.accounting);
    sayln!("{} {cache}", paint(BOLD, "Cache:     "));
    for HostFinding { message, fix } in &report.findings {
        sayln!("\n{} {}", paint(WARN, "!"), terminal::hanging(message));
        sayln!("  {}: {}", paint(BOLD, "fix"), terminal::hanging(fix));
    }
    let hint = Languages::config_path()
        .map(|path| format!(" (to add or change one: {})", path.display()))
        .unwrap_or_default();
    sayln!("\n{}{}", paint(BOLD, "Languages"), paint(DIM, hint));
}

fn language_lines(language: &Language, report: &LanguageReport) -> String {
    let (label, details) = match report.status {
        LanguageStatus::Ok => {
            let mebibytes = language.memory_allowance.0 >> 20;
            let allowance = format!("+{mebibytes} MiB, {} threads", language.threads);
            let version = plain(report.version.as_deref().unwrap_or_default());
            let mut details = format!(" {} {version}", paint(DIM, format!("{allowance:>20} ")));
            if !report.dialects.is_empty() {
                details += &paint(DIM, format!("; also {}", report.dialects.join(", ")));
            }
            (paint(GOOD, "ok     "), details)
        }
        LanguageStatus::Missing => {
            let details = format!(" to install it: {}", plain(&report.message));
            (paint(DIM, "missing"), details)
        }
        LanguageStatus::Broken => {
            let details = format!("\n{}", indent(&report.message, 6));
            (paint(BAD, "broken "), details)
        }
    };
    let id = terminal::pad(language.id.as_str(), 11);
    format!("  {label} {id}{details}")
}
