//! Writes the package's `problem.yaml`.

use anyhow::Result;
use problem::{Mode, Problem, Size, TOOL_LIMITS};

use super::output_validator::OutputValidator;
use super::version::IcpcVersion;
use super::yaml::YamlWriter;
use crate::convert::package::PackageWriter;

pub fn write(
    package: &mut PackageWriter,
    version: IcpcVersion,
    output_validator: OutputValidator,
    languages: &[String],
) -> Result<()> {
    let problem = package.context.problem;
    let judging = &problem.judging;
    let is_interactive = matches!(judging.mode, Mode::Interactive(..));
    let kind = if problem.scoring.scored {
        "scoring"
    } else {
        "pass-fail"
    };
    let base = judging.limits.base;
    let time = base.time.0;
    let mut yaml = YamlWriter::default();
    let mut limits = YamlWriter::default();
    if version == IcpcVersion::Current {
        yaml.set("problem_format_version", "2025-09");
        let mut kinds = vec![kind];
        kinds.extend(is_interactive.then_some("interactive"));
        kinds.extend((judging.passes > 1).then_some("multi-pass"));
        kinds.extend((judging.mode == Mode::OutputOnly).then_some("submit-answer"));
        yaml.set("type", kinds);
        let mut names = YamlWriter::default();
        for language in languages {
            names.set(
                &format!("\"{language}\""),
                problem.metadata.title_in(Some(language)),
            );
        }
        yaml.nest("name", &names);
        limits.set("time_limit", time.as_secs_f64());
        // The time limit has to be a multiple of `time_resolution`.
        if time.subsec_nanos() != 0 {
            limits.set("time_resolution", time.as_secs_f64());
        }
        if judging.passes > 1 {
            limits.set("validation_passes", judging.passes);
        }
    } else {
        yaml.set("type", kind);
        yaml.set("name", &problem.metadata.title);
        if output_validator.is_custom() {
            let mut words = vec!["custom"];
            words.extend(is_interactive.then_some("interactive"));
            words.extend(problem.scoring.scored.then_some("score"));
            yaml.set("validation", words.join(" "));
        }
    }
    if version == IcpcVersion::Domjudge {
        let flags = output_validator.shared_arguments(problem)?;
        if !output_validator.is_custom() && !flags.is_empty() {
            yaml.set("validator_flags", flags.join(" "));
        }
        let ini = format!("timelimit = {}\n", time.as_secs_f64());
        package.add_text("domjudge-problem.ini", ini)?;
    }
    if version == IcpcVersion::Legacy {
        // With these factors, a limit that is inferred from the submissions is close to ours.
        limits.set("time_multiplier", 2);
        limits.set("time_safety_margin", 1.5);
        package.add_text(".timelimit", format!("{}\n", time.as_secs_f64()))?;
        package.warn("the legacy format has no time limit: it is in .timelimit, and a judge that does not read that infers its own");
    }
    // DOMjudge before 8.3 would make the UUID the problem's label on the scoreboard.
    if version != IcpcVersion::Domjudge {
        yaml.set("uuid", uuid(problem));
    }
    if let Some(source) = &problem.metadata.source {
        yaml.set("source", source);
    }
    let mebibytes = |size: Size| size.0.div_ceil(1 << 20);
    for (key, size) in [("memory", base.memory), ("output", base.output)] {
        let rounded = mebibytes(size);
        limits.set(key, rounded);
        if Size::mib(rounded) != size {
            package.warn(format!("the {key} limit is rounded up to {rounded} MiB"));
        }
    }
    let tool_limits = judging.tool_limits;
    if tool_limits != TOOL_LIMITS {
        let seconds = tool_limits.time.0.as_millis().div_ceil(1000);
        limits.set("validation_time", seconds);
        limits.set("validation_memory", mebibytes(tool_limits.memory));
        limits.set("validation_output", mebibytes(tool_limits.output));
    }
    let rules = &problem.build.rules;
    if let Some(size) = rules.max_source_size {
        limits.set("code", size.0.div_ceil(1 << 10));
    }
    if let Some(time) = rules.compiler.time {
        limits.set("compilation_time", time.0.as_secs_f64().ceil() as u64);
    }
    if let Some(memory) = rules.compiler.memory {
        limits.set("compilation_memory", mebibytes(memory));
    }
    if !rules.languages.is_empty() {
        // The ICPC format has no separate ID for PyPy.
        let ids = rules
            .languages
            .iter()
            .map(|id| id.as_str().replace("pypy3", "python3"));
        yaml.set("languages", ids.collect::<std::collections::BTreeSet<_>>());
    }
    yaml.nest("limits", &limits);
    Ok(yaml.save("problem.yaml", package)?)
}

/// Derives a UUID that is the same for every export of a problem, so that a judge can tell an
/// update from a new problem.
fn uuid(problem: &Problem) -> String {
    let metadata = &problem.metadata;
    let cache_key = format!("{}\n{}\n{:?}", problem.id, metadata.title, metadata.source);
    let hex = blake3::hash(cache_key.as_bytes()).to_hex();
    format!(
        "{}-{}-8{}-a{}-{}",
        &hex[..8],
        &hex[8..12],
        &hex[12..15],
        &hex[15..18],
        &hex[18..30]
    )
}
