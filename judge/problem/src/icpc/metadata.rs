//! `problem.yaml`: the version, the kind of task, and who may submit what.

use super::yaml::Node;
use super::{Package, Version};
use crate::{LanguageId, Mode, Result};

/// The keys that can change a verdict.
const DECIDING: &str =
    "problem_format_version type validation validator_flags limits constants languages";
const DESCRIPTIVE: &str = "name uuid version author credits source source_url license rights_owner \
    embargo_until keywords grading scoring allow_file_writing";

/// The kind of task.
#[derive(Clone, Copy, Default)]
pub struct Task {
    pub interactive: bool,
    pub multi_pass: bool,
    /// Whether `validation` asks for a custom validator, if it is there.
    pub custom: Option<bool>,
    /// Whether the validator is declared to give scores.
    pub gives_scores: bool,
    /// Whether a lower score is better.
    pub minimizes: bool,
}

pub(super) fn version(metadata: &Node) -> Result<Version> {
    let versions = [
        ("legacy", Version::Legacy),
        ("legacy-icpc", Version::Legacy),
        ("2023-07-draft", Version::Draft),
        ("2023-07", Version::Draft),
        ("2025-09", Version::Current),
        ("2025-09-draft", Version::Current),
    ];
    let named = metadata.read("problem_format_version", |node| node.one_of(&versions))?;
    Ok(named.unwrap_or(Version::Legacy))
}

/// Our languages that run what the format calls `name`.
pub fn language_ids(name: &str) -> impl Iterator<Item = LanguageId> {
    std::iter::once(name)
        .chain((name == "python3").then_some("pypy3"))
        .map(LanguageId::new)
}

/// The words of a value, each of which must be one of `known`.
fn flags(metadata: &Node, key: &str, known: &[&'static str]) -> Result<Vec<&'static str>> {
    let Some(node) = metadata.get(key) else {
        return Ok(Vec::new());
    };
    let choices: Vec<_> = known.iter().map(|&word| (word, word)).collect();
    node.words()?
        .iter()
        .map(|word| node.choice(word, &choices))
        .collect()
}

impl Package<'_> {
    pub(super) fn read_metadata(&mut self) -> Result<Task> {
        let metadata = self.metadata;
        for stranger in metadata.strangers(&format!("{DECIDING} {DESCRIPTIVE}"))? {
            // Old packages have keys of no consequence, but a misspelt one must not pass.
            let meant = |key| stranger.help == Some(format!("did you mean `{key}`?"));
            if DECIDING.split_whitespace().any(meant) {
                return Err(stranger);
            }
            self.warn(crate::Error {
                help: None,
                ..stranger
            });
        }
        let types = flags(
            metadata,
            "type",
            &[
                "pass-fail",
                "scoring",
                "interactive",
                "multi-pass",
                "submit-answer",
            ],
        )?;
        let validation = flags(
            metadata,
            "validation",
            &["default", "custom", "score", "interactive", "multi-pass"],
        )?;
        let is = |word| types.contains(&word) || validation.contains(&word);
        for [one, other] in [
            ["pass-fail", "scoring"],
            ["submit-answer", "interactive"],
            ["submit-answer", "multi-pass"],
            ["default", "custom"],
        ] {
            if is(one) && is(other) {
                return Err(
                    metadata.error(format!("a problem cannot be both `{one}` and `{other}`"))
                );
            }
        }
        self.problem.scored = is("scoring");
        self.problem.absolute_points = true;
        if is("submit-answer") {
            self.problem.mode = Mode::OutputOnly;
        }
        let sources = metadata.get("source").map_or(&[][..], Node::items).iter();
        let sources = sources.map(|source| source.get("name").unwrap_or(source).text());
        let sources = sources.collect::<Result<Vec<_>>>()?;
        self.problem.source = Some(sources.join(", ")).filter(|source| !source.is_empty());
        let languages = metadata
            .read("languages", Node::words)?
            .filter(|names| names != &["all"]);
        let rules = &mut self.problem.build_rules;
        rules.languages = languages
            .iter()
            .flatten()
            .flat_map(|name| language_ids(name))
            .collect();
        (rules.drivers_by_name, rules.data_at_hand) = (true, true);
        let objective = metadata
            .get("grading")
            .or(metadata.get("scoring"))
            .and_then(|grading| grading.get("objective"));
        let minimizes = objective.map_or(Ok(false), |node| {
            node.one_of(&[("min", true), ("max", false)])
        })?;
        if let Some(node) = objective.filter(|_| minimizes) {
            self.warn(node.error(
                "a lower score is better here; scores are reported as they are, with no full score",
            ));
        }
        Ok(Task {
            interactive: is("interactive"),
            multi_pass: is("multi-pass"),
            custom: (!validation.is_empty()).then(|| !is("default")),
            gives_scores: is("score"),
            minimizes,
        })
    }
}
